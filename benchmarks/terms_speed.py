"""The speed of learning terms and of tuning.

Usage: python benchmarks/terms_speed.py --data DIR
"""

import tempfile
from dataclasses import replace
from pathlib import Path

from common import argument_parser, run_command, timed
from terms import LEGAL_TERMS, METHODS, english

from spacy_distsem.corpus.sources import open_corpus
from spacy_distsem.corpus.terms import TermMatcher
from spacy_distsem.terms.contexts import collect_contexts
from spacy_distsem.terms.lists import read_terms


def main():
    data = argument_parser(__doc__).parse_args().data
    blend, matcher = english(), TermMatcher(read_terms(LEGAL_TERMS), "en")
    found = collect_contexts(open_corpus(data / "legal"), matcher, most=100, seed=0)
    evidence = blend.background.evidence(found.contexts, matcher.terms)
    full = [(t, own) for t, own in zip(matcher.terms, evidence, strict=True) if len(own) == 100]
    for method in METHODS:
        learner = replace(blend, method=method)
        seconds = [min(timed(learner.vector, *item)[1] for _ in range(5)) for item in full]
        print(f"{method}, a term from 100 contexts: {1000 * sum(seconds) / len(full):.2f} ms")

    shelf, network = data / "philosophy", data / "quine" / "network.csv"
    with tempfile.TemporaryDirectory() as folder:
        params, space = Path(folder) / "params.json", Path(folder) / "space"
        for corpus in ("legal", "wikipedia"):
            cost = run_command("tune", data / corpus, "--terms", LEGAL_TERMS, "-o", params)
            print(f"tune, 200 settings, {corpus}: {cost}")
        print("learn, philosophy:", run_command("learn", shelf, "--terms", network, "-o", space))
        print("evaluate network:", run_command("evaluate", "network", space, "--network", network))


if __name__ == "__main__":
    main()
