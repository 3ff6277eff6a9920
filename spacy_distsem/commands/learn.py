"""Learn vectors for technical terms from a small corpus."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, cast, get_args

import pandas as pd

from spacy_distsem.commands import options
from spacy_distsem.commands.backgrounds import (
    choose_method,
    open_background,
    open_map_corpus,
    with_alacarte,
)
from spacy_distsem.commands.command import Command, Result
from spacy_distsem.commands.phrasing import forms_column, learning_method, vectors_named
from spacy_distsem.commands.run import TEXT, Run, described, name_of
from spacy_distsem.core.defaults import (
    MAX_CONTEXTS,
    PRESET,
    SEED,
    SPACE,
    TRAINING_METHOD,
    FewShotMethod,
    Method,
)
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.options import Option
from spacy_distsem.core.progress import track
from spacy_distsem.core.results import Record
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.corpus.terms import Term, TermMatcher
from spacy_distsem.reporting import term_figures
from spacy_distsem.reporting.methods import learner_settings
from spacy_distsem.tables.writing import write_frame
from spacy_distsem.terms.background import Background
from spacy_distsem.terms.contexts import collect_contexts
from spacy_distsem.terms.learned import describe, with_terms
from spacy_distsem.terms.learners import LearnedTerm, Learner
from spacy_distsem.terms.lists import TermsSource
from spacy_distsem.terms.nonce2vec import NonceSettings
from spacy_distsem.terms.register import RANKED_APART, Neighborhoods, describe_register
from spacy_distsem.terms.scratch import judge_from_scratch
from spacy_distsem.terms.tuning import GRIDS
from spacy_distsem.vectors.health import require_usable
from spacy_distsem.vectors.space import Space

_TABLE = "terms.csv"
_FEW_CONTEXTS = 10
_UNSTABLE = 0.5
_MOST_NAMED = 50
_MOST_WITH_NEIGHBORS = 300
_NEIGHBORS = 5


def _methods(record: Record) -> str:
    table, settings = record.tables["terms"], record.settings
    method, name, words = settings["method"], record.output_name, record.figures.get("words")
    text = (
        f"Vectors for {counted(len(table), 'term')}{f' (“{name}”)' * bool(name)} were learned from "
        f"{counted(int(table['used'].sum()), 'context')}"
        f"{f' in a corpus of {words:,} words' if words else ''} with {learning_method(record)}"
    )
    if method != "word2vec":
        text += f", on a background of {vectors_named(settings['space'])}"
    text += "."
    if method == "blend":
        text += f" The corpus's median share in a vector was {table['corpus_share'].median():.0%}."
    if method in GRIDS:
        text += f" {learner_settings(settings, GRIDS[method])}"
    return text


@Command(title="Term vectors", methods=_methods, charts=term_figures.terms, reads=TEXT)
def learn(
    run: Run,
    corpus: options.Corpus,
    *,
    terms: Annotated[TermsSource, Option("One term a line, a table with `term`, or a network.")],
    output: options.SpaceOutput = None,
    space: options.Space = SPACE,
    method: Annotated[Method | None, Option("How to learn.", shown=options.METHOD_SHOWN)] = None,
    params: options.Params = None,
    max_contexts: Annotated[
        int, Option("Learn a commoner term from a random sample of so many.", least=1)
    ] = MAX_CONTEXTS,
    map_corpus: options.MapCorpus = None,
    preset: options.OwnPreset = None,
    processes: options.Processes = None,
    seed: options.Seed = SEED,
) -> Result[Space]:
    """Learn vectors for technical terms from a small corpus, and say how far to trust each.

    `blend` mixes the corpus's contexts with general usage, and shows each term's share from the
    corpus. The other methods use the corpus alone. --space is the background: `word2vec` trains
    from scratch, and only compares with it. The folder also holds the table of terms.

    Example: `distsem learn quine/ --terms terms.txt -o quine_terms`

    Returns:
        In `value`: the background with the learned terms in it. The table `terms` has term,
        contexts (in the corpus), used, corpus_share, stability, moved (see `LearnedTerm`), forms
        (those that were matched), and for up to 300 terms nearest (words) and nearest_terms (see
        `Neighborhoods`). The figure `not_found` lists the other terms.
    """
    chosen, given = choose_method(run, method, params, get_args(Method))
    background = open_background(run, space, chosen)
    preset = preset or background.space.preset or PRESET
    reader = run.corpus(corpus, against=None if chosen == "word2vec" else background.space)
    map_text = open_map_corpus(run, map_corpus, background, chosen)
    matcher = TermMatcher(run.terms(terms), run.lang)
    found = collect_contexts(
        reader, matcher, most=max_contexts, preset=preset, processes=processes, seed=seed
    )
    counts = dict(zip(matcher.terms, found.counts.tolist(), strict=True))
    if not len(found.contexts):
        raise DistsemError(
            f"None of the terms occurs in a sentence of the corpus "
            f"({listed(term.name for term in counts)}). Check their spelling, and that this is "
            "the right corpus."
        )
    sample = found.contexts.words.take(slice(5_000)).tolist()
    doubts, is_suited = [], True
    try:
        require_usable(background.space, [], context=sample, lang=run.lang)
    except DistsemError:
        if chosen != "word2vec":
            raise
        is_suited = False
        doubts.append("The background does not suit this corpus, so `moved` is left empty.")

    if chosen == "word2vec":
        from spacy_distsem.commands.train import train_on

        trained = train_on(
            reader, TRAINING_METHOD, given, matcher.terms, preset, seed, threads=processes
        ).value
        given = {key: value for key, value in trained.meta["training"].items() if key != "method"}
        compared = background if is_suited else None
        learned = judge_from_scratch(
            Background(trained, reader.lang), compared, matcher.terms, found.contexts, seed
        )
        used, made = counts, trained
    else:
        if map_text is not None or (chosen == "alacarte" and background.space.alacarte is None):
            background = with_alacarte(background, map_text or reader, preset, seed)
        background = replace(background, corpus_words=found.corpus_words)
        learner = Learner(background, cast("FewShotMethod", chosen), NonceSettings(**given), seed)
        given = learner.in_effect()
        evidence = dict(
            zip(counts, background.evidence(found.contexts, matcher.terms), strict=True)
        )
        used = {term: len(own) for term, own in evidence.items()}
        steps = track([term for term in counts if used[term]], "Learning terms")
        learned = {term: learner.learn(term, evidence[term]) for term in steps}
        vectors = {term.key: each.vector for term, each in learned.items()}
        made = with_terms(background, matcher.terms, vectors)
        made.meta["register"] = describe_register(learner, {t.key: evidence[t] for t in learned})
    if not learned:
        raise DistsemError(
            "The space knows no word in the terms' contexts. Give a --space for this language."
        )
    notes = {term.key: describe(each, counts[term]) for term, each in learned.items()}
    origin = {"method": chosen, "background": name_of(space) if is_suited else None}
    made = replace(made, meta=made.meta | origin | {"learned": dict(sorted(notes.items()))})
    table = _table(made, learned, counts, used)
    forms = dict(zip(counts, forms_column(found.forms, len(counts)), strict=True))
    table["forms"] = [forms[term] for term in learned]
    if output is not None:
        made.save(output)
        write_frame(table, Path(output) / _TABLE)

    absent = [term.name for term, count in counts.items() if not count]
    unusable = [term.name for term, count in counts.items() if count and term not in learned]
    answer, *details = _summary(table, chosen, len(counts), found.words)
    return Result(
        question=f"What does “{chosen}” learn of the terms from {described(corpus, reader)}?",
        value=made,
        answers=[answer],
        details=details,
        doubts=[*doubts, *_doubts(table, absent, unusable)],
        figures={
            "learned": len(learned),
            "not_found": absent + unusable,
            "words": found.words,
        },
        tables={"terms": table},
        shown=["terms"],
        settings=given | {"method": chosen, "preset": preset},
        outputs=[] if output is None else [str(Path(output) / _TABLE)],
    )


def _table(
    space: Space, learned: dict[Term, LearnedTerm], counts: dict[Term, int], used: dict[Term, int]
) -> pd.DataFrame:
    table = pd.DataFrame(
        [
            (term.name, counts[term], used[term], each.corpus_share, each.stability, each.moved)
            for term, each in learned.items()
        ],
        columns=["term", "contexts", "used", "corpus_share", "stability", "moved"],
    ).round(4)
    if len(learned) <= _MOST_WITH_NEIGHBORS:
        around, rows = Neighborhoods(space), [space.index[term.key] for term in learned]
        columns = {"nearest": around.words}
        if around.ranks_terms:
            columns["nearest_terms"] = around.terms
        for column, find in columns.items():
            found = (find(row, _NEIGHBORS)[0] for row in rows)
            table[column] = [", ".join(space.words[other] for other in near) for near in found]
    return table


def _summary(table: pd.DataFrame, method: str, terms: int, words: int) -> list[str]:
    share = table["corpus_share"]
    sources = "Each vector comes wholly from the corpus's contexts."
    if method == "blend":
        sources = (
            f"The corpus's share in a vector runs from {share.min():.0%} to {share.max():.0%} "
            f"(median {share.median():.0%}). The rest is general usage, not the author's."
        )
    return [
        f"Learned {len(table):,} of {counted(terms, 'term')} by {method}, from "
        f"{counted(int(table['used'].sum()), 'context')} in {counted(words, 'word')}.",
        sources,
        "Stability is the cosine between two random halves of a term's contexts. Moved is 0 for "
        "general usage, and about 1 for an unrelated meaning.",
        *[RANKED_APART] * ("nearest_terms" in table),
    ]


def _doubts(table: pd.DataFrame, absent: list[str], unusable: list[str]) -> list[str]:
    is_few = table["used"] < _FEW_CONTEXTS
    groups = {
        "Not found in any sentence, so without a vector": absent,
        "Without a vector, since no word around them is known": unusable,
        f"With fewer than {_FEW_CONTEXTS} contexts, the corpus says little about": table["term"][
            is_few
        ].tolist(),
        f"The contexts disagree (stability under {_UNSTABLE}) about": table["term"][
            ~is_few & (table["stability"] < _UNSTABLE)
        ].tolist(),
    }
    return [f"{what}: {listed(names, _MOST_NAMED)}." for what, names in groups.items() if names]
