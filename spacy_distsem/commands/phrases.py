"""Discover multiword expressions, or score a list of them."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from spacy_distsem.commands.inputs import check_output, input_hashes, name_of
from spacy_distsem.commands.result import Result
from spacy_distsem.commands.spaces import space_paths
from spacy_distsem.core.defaults import (
    LANG,
    MAX_WORDS,
    MEASURE,
    MIN_COUNT,
    SPACE,
    THRESHOLD,
    Measure,
)
from spacy_distsem.core.errors import require_at_least
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.corpus.sources import CorpusSource, open_corpus
from spacy_distsem.expressions.composition import FEWEST_USES, Meanings, learn_meanings
from spacy_distsem.expressions.discovery import check_settings, discover, score_listed
from spacy_distsem.expressions.lists import ExpressionSource, read_expressions
from spacy_distsem.expressions.matching import ExpressionMatcher
from spacy_distsem.expressions.patterns import Expression
from spacy_distsem.expressions.whole_corpus import find_throughout, read_tokens
from spacy_distsem.language.keys import word_key
from spacy_distsem.tables import writing
from spacy_distsem.vectors.health import require_usable
from spacy_distsem.vectors.loading import SpaceSource, load_space
from spacy_distsem.vectors.space import Space

_RECORDED = 200
_IDIOMS = 15
_FIRM_USES = 20
_LANGUAGE_SAMPLE = 5000


def phrases(
    corpus: CorpusSource,
    *,
    output: str | Path | None = None,
    candidates: ExpressionSource | None = None,
    measure: Measure = MEASURE,
    min_count: int = MIN_COUNT,
    max_words: int = MAX_WORDS,
    threshold: float = THRESHOLD,
    top: int | None = None,
    space: SpaceSource = SPACE,
    vectors: str | Path | None = None,
    lang: str = LANG,
    encoding: str | None = None,
    processes: int | None = None,
) -> Result[pd.DataFrame]:
    """List a corpus's expressions with their count, association and compositionality.

    Args:
        output: The table to write, which `distsem_phrases` can load.
        candidates: Expressions to score in place of discovering any: a list or a file.
        measure: The measure in the `association` column, by which discoveries are sorted.
        min_count: Discover only what occurs so often without a gap.
        threshold: The least normalised PMI of a discovery.
        top: Keep only so many discoveries.
        vectors: A space folder to write, with `space`'s words and a vector for each expression.

    Returns:
        In `value`: phrase, count, association, compositionality, and gappy (how many of the
        occurrences have a gap). The table `phrases` has its first rows, and `least_compositional`
        those with the lowest scores among the well attested.
    """
    check_settings(measure, min_count, max_words, threshold)
    require_at_least(1, top=top)
    reader = open_corpus(corpus, lang=lang, encoding=encoding)
    inputs = reader.paths, candidates, space_paths(space)
    check_output(output, *inputs)
    check_output(vectors, corpus, *inputs, folder=True)
    if output is not None:
        writing.check_output(output)
    given, skipped = (
        (None, [])
        if candidates is None
        else read_expressions(candidates, reader.lang, encoding=encoding)
    )
    # The built-in space is English, and the other columns need no vectors.
    has_space = not (space == SPACE and reader.lang != LANG and vectors is None)
    loaded = load_space(space) if has_space else None

    text = read_tokens(reader, processes=processes)
    if loaded is not None:
        sample = text.tokens.take(slice(None, None, len(text) // _LANGUAGE_SAMPLE + 1))
        require_usable(loaded, [], context=sample.tolist(), lang=reader.lang)
    if given is None:
        table = discover(
            text, measure=measure, min_count=min_count, max_words=max_words, threshold=threshold
        ).iloc[:top]
    matcher = ExpressionMatcher(given or map(Expression, table["phrase"]), reader.lang)
    found = find_throughout(matcher, text)
    names = [expression.name for expression in matcher.expressions]
    owners = found.names.apply(dict(zip(names, range(len(names)), strict=True)).__getitem__, int)
    rows = np.array(matcher.same_as, np.int64)
    counts = np.bincount(owners, minlength=len(names))[rows]
    strength = table["association"] if given is None else score_listed(text, names, counts, measure)
    scores = np.full(len(names), np.nan)
    if loaded is not None:
        meanings = learn_meanings(text, found, matcher.expressions, loaded)
        scores = meanings.compositionality[rows].astype(float)
    frame = pd.DataFrame(
        {
            "phrase": names,
            "count": counts,
            "association": np.round(np.asarray(strength, float), 3),
            "compositionality": scores.round(3),
            "gappy": np.bincount(owners[found.gappy], minlength=len(names))[rows],
        }
    )
    if given is None:
        # Discovery pools all inflections, and some that it pooled are not one expression.
        # Matching pools more than discovery does, such as *confine myself* and *confine itself*.
        kept = (counts >= min_count) & (rows == np.arange(len(rows)))
        frame = frame[kept].reset_index(drop=True)
    result = _describe(frame, measure, discovered=given is None, has_space=has_space)
    result.doubts += reader.doubts
    if skipped:
        result.doubts.append(f"These are not expressions, and were left out: {listed(skipped)}.")
    if output is not None:
        writing.write_frame(frame, output)
    if vectors is not None and loaded is not None:
        _with_expressions(loaded, names, meanings, rows).save(vectors)
        result.outputs.append(str(vectors))
    result.settings = {
        "measure": measure,
        "space": name_of(space) if has_space else None,
        "lang": lang,
    }
    if given is None:
        result.settings |= {
            "min_count": min_count,
            "max_words": max_words,
            "threshold": threshold,
            "top": top,
        }
    result.inputs = input_hashes(*inputs)
    return result.keep_with(output)


def _with_expressions(
    space: Space, names: list[str], meanings: Meanings, rows: np.ndarray
) -> Space:
    """The space and the expressions, whose new vectors replace any that it had for them."""
    learned = {
        word_key(name): row
        for name, row in zip(names, rows.tolist(), strict=True)
        if meanings.vectors[row].any()
    }
    kept = [row for row, word in enumerate(space.words) if word not in learned]
    return replace(
        space,
        words=[*(space.words[row] for row in kept), *learned],
        vectors=np.vstack([space.vectors[kept], meanings.vectors[list(learned.values())]]),
        counts=None,
        output_weights=None,
        alacarte=None,
        meta={},
    )


def _describe(
    frame: pd.DataFrame, measure: Measure, *, discovered: bool, has_space: bool
) -> Result[pd.DataFrame]:
    seen = frame[frame["count"] > 0]
    scored = seen.dropna(subset="compositionality")
    summary = [
        f"Discovered {counted(len(frame), 'expression')}, ranked by {measure}."
        if discovered
        else f"Found {len(seen):,} of {counted(len(frame), 'expression')} in the corpus."
    ]
    if len(scored):
        summary.append(
            "Compositionality is high where an expression keeps the company of its words, and "
            "low for an idiom, a name, or a term whose words have other uses in this corpus."
        )
    absent = frame["phrase"][frame["count"] == 0]
    unscored = seen["phrase"][seen["compositionality"].isna()]
    rare = scored["phrase"][scored["count"] < _FIRM_USES]
    doubts = {
        "Nothing is frequent and strongly enough associated. Lower --min-count or --threshold, or "
        "give more text.": frame.empty,
        f"These never occur: {listed(absent, 30)}.": len(absent) > 0,
        "Compositionality is left empty, since it needs vectors of the text's language. Give "
        "some with --space.": not has_space,
        f"For want of {FEWEST_USES} contexts or of a known word, there is no compositionality for "
        f"{counted(len(unscored), 'expression')}: {listed(unscored)}.": has_space
        and len(unscored) > 0,
        f"From fewer than {_FIRM_USES} uses compositionality is rough and tends to be low. That "
        f"concerns {counted(len(rare), 'expression')}.": len(rare) > 0,
    }
    idioms = scored[scored["count"] >= _FIRM_USES].nsmallest(_IDIOMS, "compositionality")
    return Result(
        command="phrases",
        value=frame,
        summary=summary,
        doubts=[doubt for doubt, applies in doubts.items() if applies],
        figures={"phrases": len(frame), "occurrences": int(frame["count"].sum())},
        tables={"phrases": frame.head(_RECORDED), "least_compositional": idioms},
        shown=["phrases"],
    )
