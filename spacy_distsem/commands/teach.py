"""Learn the user's own classes from coded rows, from a lexicon, or from both."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, cast

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from spacy_distsem.classes.base import Classes
from spacy_distsem.classes.calibration import calibration_error
from spacy_distsem.classes.lexicon.entries import TEMPLATE
from spacy_distsem.classes.lexicon.reading import read_lexicons
from spacy_distsem.classes.lexicon.tagger import LexiconClasses, lexicon_classes
from spacy_distsem.classes.taught.fitting import Teaching, teach_classes
from spacy_distsem.classes.taught.scores import accuracy_table, calibration_table, class_table
from spacy_distsem.classes.taught.slips import find_slips, label_variants
from spacy_distsem.classes.taught.suggestions import drawn_sample, lottery, random_sample, suggest
from spacy_distsem.commands import options
from spacy_distsem.commands.command import Command, Result
from spacy_distsem.commands.phrasing import vectors_named
from spacy_distsem.commands.run import TABLE, Run, described, name_of
from spacy_distsem.core.coded import Positions
from spacy_distsem.core.defaults import LABEL_COLUMN, SEED, SPACE, SUGGESTIONS
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.estimates import Estimate
from spacy_distsem.core.options import Option
from spacy_distsem.core.outputs import marks_in, record_path
from spacy_distsem.core.results import Record
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.corpus.uses import Uses, uses_from_rows
from spacy_distsem.language.language import language_for
from spacy_distsem.reporting import charts
from spacy_distsem.reporting.charts import pick
from spacy_distsem.reporting.figures import Figure, table_of
from spacy_distsem.tables.categories import read_categories
from spacy_distsem.tables.reading import TableSource
from spacy_distsem.tables.table import Table
from spacy_distsem.tables.writing import write_frame
from spacy_distsem.vectors.encoder.reading import load_encoder
from spacy_distsem.vectors.health import require_usable

_MOST_SUGGESTIONS = 2000
_LISTS = ("suggestions", "slips")
_FEW_ROWS = 50
_QUOTED_TOKENS = 8
_ALL_ROWS, _RANDOM_ROWS = "all coded rows", "random rows"


def _methods(record: Record) -> str:
    figures, settings = record.figures, record.settings
    vectors = vectors_named(settings["space"])
    if "coded_rows" not in figures:
        return (
            f"Classes were taken from a lexicon of {figures['entries']:,} entries, and extended to "
            f"other words by {vectors}."
        )
    clues = [f"each word's spelling, its context and {vectors}"]
    clues += ["WordNet (Miller 1995)"] * bool(language_for(settings["lang"]).wordnet)
    clues += [f"the encoder {settings.get('encoder')}"] * bool(settings.get("encoder"))
    clues += ["a lexicon"] * bool(settings.get("lexicon"))
    text = (
        f"An ensemble of classifiers was trained on {counted(figures['coded_rows'], 'coded row')} "
        f"in {counted(figures['k'], 'class')}, drawing on {' and on '.join(clues)}."
    )
    if figures.get("accuracy") is None:
        return text
    scored = _ALL_ROWS
    if figures["scored_on"] != scored:
        scored = f"a random sample of {figures['scored_rows']:,} of them"
    kappa = f", and κ (Cohen 1960) was {figures['kappa']:.2f}" if pd.notna(figures["kappa"]) else ""
    return (
        f"{text} On {scored}, its cross-validated accuracy was "
        f"{Estimate(figures['accuracy'], *figures['accuracy_interval']):.2f}{kappa}. The best "
        f"simple baseline scored {figures['baseline']:.2f}."
    )


def _charts(record: Record) -> Iterator[Figure]:
    if (scores := table_of(record, "accuracy")).empty:
        return
    scores = pick(
        scores, name="words", value="accuracy", low="low", high="high", baseline="baseline"
    )
    scores = scores.dropna().assign(name=scores["name"] + " words")
    note = "With 95% intervals. The black tick is the best simple baseline."
    yield Figure("accuracy", "Cross-validated accuracy", note, charts.intervals(scores, "Accuracy"))
    kept = pick(record.tables["calibration"], x="confidence", y="accuracy").dropna()
    spec = charts.lines(kept, ("Least confidence", "Accuracy"))
    yield Figure("calibration", "Accuracy of the rows that are at least so confident", "", spec)


@Command(title="Teaching", methods=_methods, charts=_charts, reads=TABLE)
def teach(
    run: Run,
    table: Annotated[
        TableSource | None, Option("A table in which some rows have a label.", "[TABLE]")
    ] = None,
    *,
    output: options.ClassesOutput = None,
    label_column: Annotated[str, Option("The column with your labels.")] = LABEL_COLUMN,
    keep_na: options.KeepNa = False,
    lexicon: Annotated[
        TableSource | Sequence[TableSource],
        Option(
            "A word,label table or a USAS lexicon. May be repeated; later ones win.",
            typed=list[str],
        ),
    ] = (),
    full_tags: Annotated[
        bool, Option("Keep USAS tags whole: A5.1+/X2.1 rather than A5.1.")
    ] = False,
    space: options.Space = SPACE,
    encoder: options.Encoder = None,
    suggestions: Annotated[
        int, Option("How many rows to suggest.", least=0, most=_MOST_SUGGESTIONS)
    ] = SUGGESTIONS,
    seed: options.Seed = SEED,
) -> Result[Classes]:
    """Learn your own classes from a few coded rows, or from a lexicon.

    Reports how accurate the classes are, which rows to code next and which labels look like
    slips. `distsem annotate --classes` then fills in the other rows.

    Example: `distsem teach hits.xlsx -o my_classes --label-column meaning`

    Returns:
        The classes in `value`. From coded rows, the figures are `accuracy`, `kappa`, `baseline`
        and others, and the tables are:

        - `accuracy`: words, rows, accuracy, low, high, kappa, baseline
        - `classes`: class, coded, precision, recall, confused_with
        - `calibration`: confidence, rows, accuracy (of the rows at least that confident)
        - `suggestions`: row (from 0), line, left, node, right, guess, confidence, reason
        - `slips`: row, line, left, node, right, label, likely, reason

        From a lexicon alone, the one table is `classes`: class, entries, examples.
    """
    single = isinstance(lexicon, str) or not isinstance(lexicon, Sequence)
    sources = list(cast("Sequence[TableSource]", [lexicon] if single else lexicon))
    if table is None and not sources:
        raise DistsemError("Give a table in which some rows have a label, or a --lexicon, or both.")
    vectors = run.space(space)
    labels: list[str] = []
    if table is not None:
        coded = run.dataset(table, expect=[label_column])
        labels = _labels(run, coded.table, label_column, keep_na=keep_na, optional=bool(sources))
    words = None
    if sources:
        run.reads(sources)
        words, notes = read_lexicons(sources, full_tags=full_tags, encoding=run.reading.encoding)
        run.doubts += notes

    # More threads are no faster on these small matrices, and would round differently.
    with threadpool_limits(1):
        if words is not None and not any(labels):
            if encoder is not None:
                raise DistsemError(
                    "An encoder learns from coded rows, and there are none. Leave out --encoder, "
                    "or give a table in which some rows have a label."
                )
            singles = (w for w, pos in zip(words.words, words.pos, strict=True) if pos != TEMPLATE)
            require_usable(vectors, (w for w in singles if "*" not in w), lang=run.lang)
            result = _describe_lexicon(lexicon_classes(words, vectors, lang=run.lang, seed=seed))
            result.question = f"Which classes does the lexicon {described(sources)} give to words?"
            if table is not None:
                run.doubts.append(
                    f"No row has a label in {label_column!r}, so only the lexicon taught."
                )
        else:
            rows = coded.rows
            nodes = [] if any(rows.left) or any(rows.right) else rows.node
            require_usable(vectors, nodes, context=[*rows.left, *rows.right], lang=run.lang)
            uses = uses_from_rows(rows, run.lang)
            teaching = teach_classes(
                uses,
                labels,
                vectors,
                encoder=None if encoder is None else load_encoder(encoder, run.lang),
                lexicon=words,
                lines=coded.table.lines,
                label_column=coded.table.find(label_column),
                seed=seed,
            )
            result = _describe_teaching(
                teaching, uses, coded.table, label_column, output, suggestions
            )
            result.question = (
                f"How well can the column {label_column} of {described(table)} be filled in from "
                "the rows that are coded?"
            )
            if len(lost := np.setdiff1d(np.flatnonzero(labels), teaching.rows)):
                lines = listed(map(coded.table.line, lost))
                run.doubts.append(f"Rows with a label but no word were left out: line {lines}.")
    result.settings = {"lexicon": list(map(name_of, sources))}
    if output is not None:
        _save(result, Path(output))
    return result


def _save(result: Result[Classes], output: Path) -> None:
    """Write the classes, and the lists that users work through beside their spreadsheet."""
    result.value.save(output)
    names = [name for name in _LISTS if len(result.tables.get(name, ()))]
    for name in names:
        write_frame(result.for_readers(name), output / f"{name}.csv")
    if names:
        files = " and ".join(f"{output.name}/{name}.csv" for name in names)
        result.advice.append(f"Those rows are in {files}. Find each in your table by its `line`.")


def _labels(run: Run, table: Table, column: str, *, keep_na: bool, optional: bool) -> list[str]:
    """Each row's label, or "" for a row that is still to be tagged."""
    if not table.find(column):
        if optional and column == LABEL_COLUMN:
            return []
        raise DistsemError(
            f"{table.name} has no column {column!r}. Add it and type a class in some rows, or "
            f"name another with --label-column. Its columns are: {listed(table.columns, 20)}."
        )
    [labels], notes = read_categories(table, [column], keep_na=keep_na)
    run.doubts += notes
    if not any(labels) and not optional:
        raise DistsemError(
            f"No row of {table.name} has a label in {column!r}. Type a class in 20 or more rows, "
            "and leave the others empty."
        )
    return labels


def _describe_teaching(
    teaching: Teaching,
    uses: Uses,
    table: Table,
    label_column: str,
    output: options.Place,
    suggestions: int,
) -> Result[Classes]:
    """Scores, slips and suggestions."""
    classes, typed, lines = teaching.classes, table.values(label_column), table.lines
    counts = Counter(classes.labels[label] for label in teaching.truth.tolist())
    coded = np.isin(np.arange(len(uses)), teaching.rows)
    order, tickets = lottery(uses)
    drawn = _drawn_earlier(output)
    result: Result[Classes] = Result(value=classes)
    result.figures = {"coded_rows": len(teaching.rows), "k": len(classes.labels)}
    result.answers.append(
        f"Learned {counted(len(classes.labels), 'class')} from "
        f"{counted(len(teaching.rows), 'coded row')} of {len(uses):,}."
    )
    if drawn:
        sample, which = drawn_sample(tickets, drawn, coded), "rows that were suggested at random"
    else:
        sample, which = random_sample(order, coded), "coded rows that form a random sample"
    complete = bool(coded[order].all())
    _add_scores(result, teaching, None if complete else sample, which, complete=complete)

    slips = find_slips(teaching, uses, typed)
    rows = np.array([slip.row for slip in slips], np.int64)
    result.tables["slips"] = _quote(uses, rows, lines).assign(
        label=[typed[row] for row in rows.tolist()],
        likely=[slip.likely for slip in slips],
        reason=[slip.reason for slip in slips],
    )
    rows, is_random = suggest(classes, uses, order, coded, suggestions)
    result.marks = " ".join(map(str, sorted({*drawn, *tickets[rows[is_random]].tolist()})))
    guesses = classes.tag(uses.take(rows))
    # Random rows will test the model, so its guess must not sway whoever codes them.
    result.tables["suggestions"] = _quote(uses, rows, lines).assign(
        guess=np.where(is_random, "", np.array(guesses.labels.tolist(), object)),
        confidence=np.where(is_random, np.nan, np.array(guesses.confidence, float).round(3)),
        reason=np.where(is_random, "random", "informative"),
    )
    result.shown = ["suggestions", "slips", *(["accuracy"] if "accuracy" in result.tables else [])]
    if slips:
        result.advice.append(f"Check {counted(len(slips), 'possible slip')}. No label was changed.")
    if len(rows):
        result.advice.append(
            f"Next, code the {counted(len(rows), 'suggested row')} and teach again. The random "
            "ones keep the accuracy estimate fair."
        )

    if variants := label_variants(counts):
        pairs = listed(f"{label!r} and {usual!r}" for label, usual in variants.items())
        result.doubts.append(f"These labels look alike, but count as different classes: {pairs}.")
    if single := [label for label, count in counts.items() if count == 1]:
        result.doubts.append(
            f"Only one row was coded as {listed(map(repr, single))}. Such a class is seldom "
            "assigned, and cannot be checked."
        )
    if not set(counts).issuperset(classes.labels):
        result.details.append("The lexicon's labels are classes too, since your rows use them.")
    elif classes.describer.lexicon is not None:
        result.details.append("The lexicon served as a clue; every class is one that you coded.")
    words = uses.nodes.take(order)
    space = classes.describer.space
    if unknown := [word for word in words.values if not all(map(space.__contains__, word.split()))]:
        result.doubts.append(
            f"The space lacks {counted(len(unknown), 'word')} of {len(words.values):,}, where the "
            f"tag rests on spelling, dictionaries and context: {listed(unknown)}."
        )
    return result


def _drawn_earlier(output: options.Place) -> list[int]:
    """The `lottery` tickets of the rows that runs into this folder have suggested at random."""
    return [] if output is None else list(map(int, marks_in(record_path(output)).split()))


def _add_scores(
    result: Result[Classes],
    teaching: Teaching,
    sample: Positions | None,
    which: str,
    *,
    complete: bool,
) -> None:
    if teaching.chances is None:
        result.figures |= {"accuracy": None, "kappa": None}
        result.doubts.append(
            "All coded rows are from one sentence, so accuracy cannot be estimated. Code more."
        )
        return
    scored = np.arange(len(teaching.rows))
    if sample is not None:
        scored = np.searchsorted(teaching.rows, sample)
    chances, truth = teaching.chances[scored], teaching.truth[scored]
    table = accuracy_table(chances, truth, teaching.baseline[scored], teaching.seen[scored])
    overall, seen, unseen = table.to_dict("records")
    result.tables |= {
        "accuracy": table,
        "classes": class_table(teaching.chances, teaching.truth, teaching.classes.labels),
        "calibration": calibration_table(chances, truth),
    }
    result.figures |= {name: overall[name] for name in ("accuracy", "kappa", "baseline")} | {
        "accuracy_interval": [overall["low"], overall["high"]],
        "seen_accuracy": seen["accuracy"],
        "unseen_accuracy": unseen["accuracy"],
        "calibration_error": calibration_error(chances.max(1), chances.argmax(1) == truth),
        "scored_rows": len(scored),
        "scored_on": _ALL_ROWS if sample is None else _RANDOM_ROWS,
    }
    accuracy = Estimate(*(overall[name] for name in ("accuracy", "low", "high", "baseline")))
    by_word = accuracy.baseline > np.bincount(truth).max() / len(truth)
    result.answers.append(
        f"On the {len(scored):,} {'coded rows' if sample is None else which}, cross-validated "
        f"accuracy is {accuracy:.2f} and κ is {overall['kappa']:.2f}. Giving "
        f"{'each word its' if by_word else 'every row the'} commonest label scores "
        f"{accuracy.baseline:.2f}."
    )
    if not accuracy.beats_baseline:
        result.doubts.append(
            f"The accuracy is not shown to be above its baseline of {accuracy.baseline:.2f}."
        )
    if sample is None and not complete:
        result.doubts.append(
            "The estimate holds for the uncoded rows only if the coded ones are typical of them. "
            "Once you have coded the suggested rows, it rests on a random sample."
        )
    if len(scored) < _FEW_ROWS:
        result.doubts.append(f"With {counted(len(scored), 'row')} to score, the estimate is rough.")


def _quote(uses: Uses, rows: Positions, lines: Sequence[int]) -> pd.DataFrame:
    quoted = uses.take(rows).lines(_QUOTED_TOKENS)
    numbers = {"row": rows, "line": np.array([lines[row] for row in rows.tolist()], np.int64)}
    return pd.DataFrame(
        {**numbers, "left": quoted.left, "node": quoted.node, "right": quoted.right}
    )


def _describe_lexicon(classes: LexiconClasses) -> Result[Classes]:
    """What a lexicon holds, and how well it extends to other words."""
    lexicon = classes.lexicon
    examples = list(map(", ".join, classes.typical_words(5)))
    entries = np.bincount(lexicon.shares.indices)
    table = pd.DataFrame({"class": lexicon.labels, "entries": entries, "examples": examples})
    answers = [f"Learned {counted(len(table), 'class')} from {len(lexicon):,} lexicon entries."]
    if classes.extension_accuracy is not None:
        answers.append(
            "An unlisted word takes the class of its nearest listed words. Tried on listed words, "
            f"that gives their first label {classes.extension_accuracy:.0%} of the time."
        )
    doubts = [
        "Without coded rows, accuracy on your data is unknown, and the confidence for listed words "
        "is only a guide. Code some rows and give their table too."
    ]
    if len(table) == 1:
        doubts.append("The lexicon has one class only, so only the words that it lists are tagged.")
    return Result(
        value=classes,
        answers=answers,
        doubts=doubts,
        figures={
            "k": len(table),
            "entries": len(lexicon),
            "extension_accuracy": classes.extension_accuracy,
        },
        tables={"classes": table.sort_values("entries", ascending=False, ignore_index=True)},
        shown=["classes"],
    )
