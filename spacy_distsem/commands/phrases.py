"""Discover multiword expressions, or score a list of them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

import numpy as np
import pandas as pd

from spacy_distsem.commands import options
from spacy_distsem.commands.command import Command, Result
from spacy_distsem.commands.phrasing import applying, vectors_named
from spacy_distsem.commands.run import TEXT, Run, described
from spacy_distsem.core.defaults import MAX_WORDS, MEASURE, MIN_COUNT, SPACE, THRESHOLD, Measure
from spacy_distsem.core.options import Option
from spacy_distsem.core.results import Record
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.expressions.composition import FEWEST_USES, Meanings, learn_meanings
from spacy_distsem.expressions.discovery import check_settings, discover, score_listed
from spacy_distsem.expressions.lists import ExpressionSource, read_expressions
from spacy_distsem.expressions.matching import ExpressionMatcher
from spacy_distsem.expressions.patterns import Expression
from spacy_distsem.expressions.whole_corpus import find_throughout, read_tokens
from spacy_distsem.reporting import charts
from spacy_distsem.reporting.charts import pick
from spacy_distsem.reporting.figures import MOST_BARS, MOST_DOTS, Figure, table_of
from spacy_distsem.tables import writing
from spacy_distsem.vectors.health import require_usable
from spacy_distsem.vectors.space import Space

_RECORDED = 200
_IDIOMS = 15
_FIRM_USES = 20
_LANGUAGE_SAMPLE = 5000


def _methods(record: Record) -> str:
    settings, count = record.settings, counted(record.figures["phrases"], "multiword expression")
    text = f"We looked up {count} from a list"
    if "threshold" in settings:
        text = (
            f"We discovered {count} of up to {settings['max_words']} words that occur at least "
            f"{settings['min_count']} times and have a normalised pointwise mutual information of "
            f"{settings['threshold']:g} or more"
        )
    measure = settings["measure"].replace("pmi", "PMI").replace("nPMI", "normalised PMI")
    return f"{text}, and scored their association by {measure}." + bool(settings["space"]) * (
        " Compositionality is the cosine between the vector of an expression's contexts and the "
        f"weighted sum of its words' vectors, from {vectors_named(settings['space'])}."
    )


def _charts(record: Record) -> Iterator[Figure]:
    if len(lowest := table_of(record, "least_compositional")):
        dots = pick(lowest.head(MOST_BARS), name="phrase", value="compositionality")
        note = "The lower the score, the less an expression's contexts are like its words'."
        spec = charts.intervals(dots, "Compositionality")
        yield Figure("least_compositional", "The least compositional expressions", note, spec)
    dots = pick(record.tables["phrases"], name="phrase", x="association", y="compositionality")
    if len(dots := dots.dropna().head(MOST_DOTS)):
        spec = charts.scatter(dots, ("Association", "Compositionality"))
        spec["encoding"]["x"] |= {"scale": {"type": "sqrt", "zero": False}}
        held, total = len(record.tables["phrases"]), record.figures["phrases"]
        note = "Idioms lie towards the lower right."
        note += f" The first {held:,} of {total:,} expressions." * (held < total)
        yield Figure("phrases", "Association against compositionality", note, spec)


@Command(
    title="Expressions",
    methods=_methods,
    charts=_charts,
    notes={"phrases": f"At most the first {_RECORDED}. The command's own table has them all."},
    reads=TEXT,
)
def phrases(
    run: Run,
    corpus: options.Corpus,
    *,
    output: options.TableOutput = None,
    candidates: Annotated[
        ExpressionSource | None, Option("Score these expressions, one a line, and discover none.")
    ] = None,
    measure: Annotated[Measure, Option("The association measure to report and sort by.")] = MEASURE,
    min_count: Annotated[int, Option("Discover nothing rarer.")] = MIN_COUNT,
    max_words: Annotated[int, Option("Discover nothing longer.")] = MAX_WORDS,
    threshold: Annotated[
        float, Option("The least normalised PMI of a discovery, from 0 to 1.")
    ] = THRESHOLD,
    top: Annotated[int | None, Option("Keep only the strongest discoveries.", least=1)] = None,
    space: options.Space = SPACE,
    vectors: Annotated[
        options.Place,
        Option(
            "Save a space here, with a vector for each expression.", writes="folder", setting=False
        ),
    ] = None,
    processes: options.Processes = None,
) -> Result[pd.DataFrame]:
    """Find multiword expressions, and score how far each is the sum of its parts.

    Example: `distsem phrases texts/ -o phrases.csv`

    Returns:
        In `value`: phrase, count, association, compositionality, and gappy (how many of the
        occurrences have a gap). The table `phrases` has its first rows, and `least_compositional`
        those with the lowest scores among the well attested.
    """
    check_settings(measure, min_count, max_words, threshold)
    # The default space has one language, and the other columns need no vectors.
    has_space = bool(space != SPACE or run.language.space or vectors is not None)
    loaded = run.space(space) if has_space else None
    reader = run.corpus(corpus, against=loaded)
    if output is not None:
        writing.check_output(output)
    given, skipped = None, list[str]()
    if candidates is not None:
        run.reads(candidates, aid=True)
        given, skipped = read_expressions(candidates, run.lang, encoding=reader.encoding)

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
    result.question = (
        f"Which expressions does {described(corpus, reader)} have, and how literal are they?"
    )
    if skipped:
        result.doubts.append(f"These are not expressions, and were left out: {listed(skipped)}.")
    if output is not None:
        writing.write_frame(frame, output)
    if vectors is not None and loaded is not None:
        _with_expressions(loaded, names, meanings, rows).save(vectors)
    result.settings = {} if has_space else {"space": None}
    result.unused = () if given is None else ("min_count", "max_words", "threshold", "top")
    return result


def _with_expressions(
    space: Space, names: list[str], meanings: Meanings, rows: np.ndarray
) -> Space:
    """The space and the expressions, whose new vectors replace any that it had for them."""
    learned = {
        space.language.key(name): row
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
    answers = [
        f"Discovered {counted(len(frame), 'expression')}, ranked by {measure}."
        if discovered
        else f"Found {len(seen):,} of {counted(len(frame), 'expression')} in the corpus."
    ]
    details = []
    if len(scored):
        details.append(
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
        value=frame,
        answers=answers,
        details=details,
        doubts=applying(doubts),
        figures={"phrases": len(frame), "occurrences": int(frame["count"].sum())},
        tables={"phrases": frame.head(_RECORDED), "least_compositional": idioms},
        shown=["phrases"],
    )
