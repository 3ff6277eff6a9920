"""Learn vectors for technical terms from a small corpus."""

import math
from dataclasses import replace
from pathlib import Path
from typing import cast, get_args

import numpy as np
import pandas as pd

from spacy_distsem.commands.backgrounds import (
    choose_method,
    open_background,
    open_map_corpus,
    with_alacarte,
)
from spacy_distsem.commands.inputs import check_output, input_hashes, name_of
from spacy_distsem.commands.result import Result
from spacy_distsem.commands.spaces import space_paths
from spacy_distsem.core.coded import Vectors
from spacy_distsem.core.defaults import (
    MAX_CONTEXTS,
    PRESET,
    SEED,
    SPACE,
    FewShotMethod,
    Method,
    Preset,
)
from spacy_distsem.core.errors import DistsemError, require_at_least
from spacy_distsem.core.progress import track
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.corpus.sources import CorpusSource, open_corpus
from spacy_distsem.corpus.terms import Term, TermMatcher
from spacy_distsem.tables.writing import write_frame
from spacy_distsem.terms.background import Background
from spacy_distsem.terms.blend import GeneralUsage, general_usage
from spacy_distsem.terms.contexts import Contexts, collect_contexts
from spacy_distsem.terms.learned import describe, with_terms
from spacy_distsem.terms.learners import LearnedTerm, Learner, movement
from spacy_distsem.terms.lists import TermsSource, read_terms
from spacy_distsem.terms.nonce2vec import NonceSettings
from spacy_distsem.terms.parameters import ParamsSource
from spacy_distsem.terms.register import RANKED_APART, Neighborhoods, describe_register
from spacy_distsem.vectors.health import require_usable
from spacy_distsem.vectors.loading import SpaceSource
from spacy_distsem.vectors.space import Space, unit_rows

_TABLE = "terms.csv"
_FEW_CONTEXTS = 10
_UNSTABLE = 0.5
_MOST_NAMED = 50
_MOST_WITH_NEIGHBORS = 300
_NEIGHBORS = 5
_ALIGNED_WORDS = 5_000


def learn(
    corpus: CorpusSource,
    *,
    terms: TermsSource,
    output: str | Path | None = None,
    space: SpaceSource = SPACE,
    method: Method | None = None,
    params: ParamsSource | None = None,
    max_contexts: int = MAX_CONTEXTS,
    map_corpus: CorpusSource | None = None,
    preset: Preset | None = None,
    lang: str | None = None,
    encoding: str | None = None,
    processes: int | None = None,
    seed: int = SEED,
) -> Result[Space]:
    """Learn a vector for each term that occurs in the corpus, against a frozen background.

    Args:
        terms: A terms file, a network or a list.
        output: The space folder to write. It also holds the table of terms, as terms.csv.
        space: The background. `word2vec` trains from scratch, and only compares with it.
        method: By default the one that `params` were tuned for, or else `blend`.
        params: The file that `tune` wrote, or settings by name; see `NonceSettings` and `train`.
        max_contexts: A term with more is learned from a random sample of so many.
        map_corpus: A large corpus on which to fit the à la carte map, for a space that has none.
        preset, lang: By default the background's.

    Returns:
        In `value`: the background with the learned terms in it. The table `terms` has term,
        contexts (in the corpus), used, corpus_share, stability, moved (see `LearnedTerm`), and
        for up to 300 terms nearest (words) and nearest_terms (see `Neighborhoods`). The figure
        `not_found` lists the other terms.
    """
    chosen, given = choose_method(method, params, get_args(Method))
    require_at_least(1, max_contexts=max_contexts)
    require_at_least(0, seed=seed)
    background = open_background(space, lang, chosen)
    preset = preset or background.space.preset or PRESET
    reader = open_corpus(corpus, lang=background.lang, encoding=encoding)
    map_text = open_map_corpus(map_corpus, background, chosen, encoding)
    inputs = [reader.paths, terms, space_paths(space), params, map_corpus]
    check_output(output, corpus, *inputs, folder=True)
    matcher = TermMatcher(read_terms(terms, encoding=encoding), reader.lang)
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
    doubts, is_suited = [*reader.doubts], True
    try:
        require_usable(background.space, [], context=sample, lang=lang)
    except DistsemError:
        if chosen != "word2vec":
            raise
        is_suited = False
        doubts.append("The background does not suit this corpus, so `moved` is left empty.")

    if chosen == "word2vec":
        from spacy_distsem.commands.train import train

        given |= {"preset": preset, "lang": reader.lang, "encoding": encoding, "seed": seed}
        source = cast("CorpusSource", reader.paths or reader.items)
        trained = train(source, terms=matcher.terms, threads=processes, **given).value
        given = {key: value for key, value in trained.meta["training"].items() if key != "method"}
        compared = background if is_suited else None
        learned = _from_scratch(
            Background(trained, reader.lang), compared, matcher.terms, found.contexts, seed
        )
        used, made = counts, trained
    else:
        if map_text is not None or (chosen == "alacarte" and background.space.alacarte is None):
            text = map_text or reader
            background = with_alacarte(background, text, preset, seed)
            doubts += text.doubts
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
    if output is not None:
        made.save(output)
        write_frame(table, Path(output) / _TABLE)

    absent = [term.name for term, count in counts.items() if not count]
    unusable = [term.name for term, count in counts.items() if count and term not in learned]
    return Result(
        command="learn",
        value=made,
        summary=_summary(table, chosen, len(counts), found.corpus_words.total()),
        doubts=[*dict.fromkeys(doubts), *_doubts(table, absent, unusable)],
        figures={"learned": len(learned), "not_found": absent + unusable},
        tables={"terms": table},
        shown=["terms"],
        settings={"method": chosen, "space": name_of(space), "max_contexts": max_contexts}
        | given
        | {"preset": preset, "lang": reader.lang, "seed": seed},
        inputs=input_hashes(*inputs),
        outputs=[] if output is None else [str(Path(output) / _TABLE)],
    ).keep_with(output)


def _from_scratch(
    trained: Background,
    background: Background | None,
    terms: list[Term],
    contexts: Contexts,
    seed: int,
) -> dict[Term, LearnedTerm]:
    """Diagnose the terms of a new space. To measure movement, it is turned onto the background."""
    judge = Learner(trained, "blend", NonceSettings(), seed)
    turn = np.eye(0, dtype=np.float32) if background is None else _rotation(trained, background)
    learned = {}
    for term, evidence in zip(terms, trained.evidence(contexts, terms), strict=True):
        if len(evidence) and term.key in trained.space.index:
            vector = trained.space[term.key]
            general, moved = GeneralUsage(np.zeros(0, np.float32), 0.0), math.nan
            if background is not None:
                general = general_usage(background, term)
                moved = movement(background, (vector - trained.mean_word) @ turn, general)
            learned[term] = LearnedTerm(vector, general, 1, judge.stability(term, evidence), moved)
    return learned


def _rotation(source: Background, target: Background) -> Vectors:
    """The orthogonal map that best takes the common words of one space to the other's."""
    rows = target.space.rows(source.space.words[:_ALIGNED_WORDS])
    shared = np.flatnonzero(rows >= 0)
    ours = unit_rows(source.space.vectors[shared] - source.mean_word)
    theirs = unit_rows(target.space.vectors[rows[shared]] - target.mean_word)
    left, _, right = np.linalg.svd(ours.T @ theirs, full_matrices=False)
    rotation: Vectors = left @ right
    return rotation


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
