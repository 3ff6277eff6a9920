"""The accuracy of term vectors, and of the objectives by which they are tuned.

Usage: python benchmarks/terms.py --data DIR [definitions] [chimeras] [categories] [quine]

`categories` scores every second Battig category. docs/terms.md says what `blend` was designed on.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import argument_parser
from scipy.stats import spearmanr

import spacy_distsem as distsem
from spacy_distsem.corpus.sources import open_corpus
from spacy_distsem.corpus.terms import Term, TermMatcher
from spacy_distsem.language.language import language_for
from spacy_distsem.terms import triplets as scoring
from spacy_distsem.terms.background import Background
from spacy_distsem.terms.contexts import collect_contexts
from spacy_distsem.terms.learners import Learner
from spacy_distsem.terms.lists import read_network, read_terms
from spacy_distsem.terms.nonce2vec import NonceSettings
from spacy_distsem.terms.pseudo import pseudo_corpus
from spacy_distsem.terms.tuning import GRIDS, Trials, settings_to_try

LEGAL_TERMS = Path(__file__).parent.parent / "corpus" / "legal_terms.txt"
METHODS = ("blend", "nonce2vec", "alacarte", "additive")
WORDS_A_CATEGORY = 15


def english(method="blend", **settings):
    return Learner(Background(distsem.load_space("en"), "en"), method, NonceSettings(**settings), 0)


def definitions(data):
    def reciprocal_ranks(**options):
        path = data / "gold" / "definitions_dev.txt"
        return 1 / distsem.evaluate_definitions("en", data=path, **options).value["rank"].to_numpy()

    for method in METHODS:
        print(f"definitions, {method}: MRR {reciprocal_ranks(method=method).mean():.3f}")
    grid = settings_to_try(GRIDS["nonce2vec"], 30, 0)
    trials = np.array([reciprocal_ranks(method="nonce2vec", params=setting) for setting in grid])
    halves = trials[:, ::2].mean(axis=1), trials[:, 1::2].mean(axis=1)
    crossed = (halves[0][halves[1].argmax()] + halves[1][halves[0].argmax()]) / 2
    print(f"definitions, nonce2vec tuned on the other half: MRR {crossed:.3f}")


def chimeras(data):
    paths = [data / "gold" / f"chimeras_l{size}_dev.txt" for size in (2, 4, 6)]
    for method in METHODS:
        runs = [distsem.evaluate_chimeras("en", data=path, method=method) for path in paths]
        print(f"chimeras, {method}:", *(run.summary[0].split("rho")[1][:36] for run in runs))


def triplets(vectors, labels):
    groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    related = scoring.related_pairs(groups, len(labels))
    return scoring.count_triplets(scoring.cosine_matrix(np.array(vectors)), related)


def difference(one, other):
    gain, margin = one.accuracy - other.accuracy, one.without_each - other.without_each
    return f"{gain:+.3f} ± {scoring.margin(margin):.3f}"


def made_up(term, random):
    """The term under a name of three random syllables, with its real forms still hidden."""
    name = "".join(random.choice(list(letters)) for letters in ["bdfgklmnprstvz", "aeiou"] * 3)
    return Term(name + "x", tuple(language_for("en").inflections(term.key.split("_"))))


def categories(data):
    network, legal = read_network(data / "gold" / "categories_battig.csv"), read_terms(LEGAL_TERMS)
    blend, random = english(), np.random.default_rng(0)
    words = [term for term in network.terms if term.key.isalpha()]
    matcher = TermMatcher(legal + words, "en")
    found = collect_contexts(open_corpus(data / "wikipedia"), matcher, most=100, seed=0)
    evidence = blend.background.evidence(found.contexts, matcher.terms)
    frequent = {
        term.name: (made_up(term, random), own.take(random.permutation(len(own))))
        for term, own, count in zip(matcher.terms, evidence, found.counts, strict=True)
        if count >= 100
    }
    design, held_out = (
        [
            (label, *frequent[name])
            for label in sorted(network.clusters)[half::2]
            for name in random.permutation([n for n in network.clusters[label] if n in frequent])[
                :WORDS_A_CATEGORY
            ]
        ]
        for half in (0, 1)
    )

    def score(learner, items, size):
        vectors = [
            learner.vector(term, own.take(np.arange(size)[: len(own)])) for _, term, own in items
        ]
        return triplets(vectors, np.array([label for label, _, _ in items]))

    grid = settings_to_try(GRIDS["nonce2vec"], 40, 0)
    nonces = [replace(blend, method="nonce2vec", settings=NonceSettings(**s)) for s in grid]
    print(f"categories: {len(held_out)} held-out words")
    for size in (2, 10, 100):
        scores = {
            method: score(replace(blend, method=method), held_out, size) for method in METHODS
        }
        best = max(nonces, key=lambda learner: score(learner, design, size).accuracy)
        scores["tuned nonce2vec"] = score(best, held_out, size)
        print(f"categories, {size} contexts:", {m: round(s.accuracy, 3) for m, s in scores.items()})
        for rival in ("nonce2vec", "tuned nonce2vec"):
            print(f"  blend - {rival}: {difference(scores['blend'], scores[rival])}", flush=True)

    usable = list(range(len(legal)))
    pseudo = pseudo_corpus(matcher.terms, found.contexts, usable, size=100, pairs=10, seed=0)
    objectives = np.array(list(map(Trials("nonce2vec", pseudo, blend.background, 0), grid)))
    accuracies = np.array([score(learner, held_out, 100).accuracy for learner in nonces])
    for name, values in zip(("recovery", "paper"), objectives.T, strict=False):
        print(
            f"objective {name}: Spearman {spearmanr(values, accuracies)[0]:.2f} with accuracy; its "
            f"choice scores {accuracies[values.argmax()]:.3f} (best {accuracies.max():.3f})"
        )


def quine(data):
    corpus, path = data / "philosophy", data / "quine" / "network.csv"
    spaces = {"blend": distsem.learn(corpus, terms=path).value}
    with tempfile.TemporaryDirectory() as folder:
        for method in ("nonce2vec", "word2vec"):
            params = Path(folder) / f"{method}.json"
            distsem.tune(data / "wikipedia", terms=LEGAL_TERMS, method=method, output=params)
            spaces[f"tuned {method}"] = distsem.learn(corpus, terms=path, params=params).value
    result = distsem.evaluate_network(spaces, network=path, min_contexts=5)
    for name in ("scores", "comparisons"):
        print(result.tables[name].round(3).to_string())
    print(result.summary[0])

    network, blend = read_network(path), english()
    matcher = TermMatcher(network.terms, "en")
    found = collect_contexts(open_corpus(corpus), matcher, most=2_000, seed=0)
    blend = replace(blend, background=replace(blend.background, corpus_words=found.corpus_words))
    evidence = dict(
        zip(matcher.terms, blend.background.evidence(found.contexts, matcher.terms), strict=True)
    )
    scored = result.tables["terms"].query("space == 'blend'")
    terms = [term for term in matcher.terms if term.name in set(scored["term"])]
    labels = scored["cluster"].to_numpy(str)
    own = triplets([blend.vector(term, evidence[term]) for term in terms], labels)
    space = blend.background.space
    summed = [
        sum(space[w] for w in term.key.replace("-", "_").split("_") if w in space)
        + 0 * space["the"]
        for term in terms
    ]
    plain = triplets(summed, labels)
    print(f"sum of the names' words {plain.accuracy:.3f}; blend {difference(own, plain)}")

    random, swaps = np.random.default_rng(0), []
    while len(swaps) < 20:
        if ((order := random.permutation(len(terms))) != np.arange(len(terms))).all():
            vectors = [
                blend.vector(term, evidence[terms[i]]) for term, i in zip(terms, order, strict=True)
            ]
            swaps.append(triplets(vectors, labels))
    swapped = scoring.Triplets(*np.mean([list(vars(swap).values()) for swap in swaps], axis=0))
    print(
        f"blend with other terms' contexts {swapped.accuracy:.3f}; blend {difference(own, swapped)}"
    )


def main():
    parts = {part.__name__: part for part in (definitions, chimeras, categories, quine)}
    parser = argument_parser(__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        parts[name](arguments.data)


if __name__ == "__main__":
    main()
