"""Induce the senses of the words in a table."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from spacy_distsem.commands import options
from spacy_distsem.commands.command import Command, Result
from spacy_distsem.commands.phrasing import applying, vectors_named
from spacy_distsem.commands.run import TABLE, Dataset, Run, described, name_of
from spacy_distsem.core.coded import Coded
from spacy_distsem.core.defaults import SEED, SPACE
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.outputs import companion
from spacy_distsem.core.results import Record
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.corpus.layers import words_of
from spacy_distsem.corpus.uses import context_sample, uses_from_rows
from spacy_distsem.reporting import charts
from spacy_distsem.reporting.charts import pick
from spacy_distsem.reporting.figures import Figure, first_rows
from spacy_distsem.tables import writing
from spacy_distsem.tables.categories import read_categories
from spacy_distsem.tables.concordance import Concordance
from spacy_distsem.tables.corrections import (
    UNKNOWN_ROWS,
    leave_marks,
    require_unchanged,
    typed_over,
)
from spacy_distsem.tables.table import Table
from spacy_distsem.vectors.health import require_usable
from spacy_distsem.word_senses.induction import FEWEST_USES, distinct_uses
from spacy_distsem.word_senses.inventory import KIND, Induced, collect, induce
from spacy_distsem.word_senses.profiles import Profiler
from spacy_distsem.word_senses.reader import SenseReader

SENSE = "distsem_sense"


def _methods(record: Record) -> str:
    settings, figures = record.settings, record.figures
    how = "repeatedly halving the context vectors of each word's uses with 2-means"
    if settings["encoder"]:
        how = (
            f"clustering the vectors that the encoder {settings['encoder']} gave each word's uses "
            "with Ward's method (Ward 1963), or failing that by halving their context vectors with "
            "2-means"
        )
    return (
        f"Senses were induced from {counted(figures['rows'], 'line')} by {how}, keeping only "
        f"groups that lay clearly apart. Contexts were read with {vectors_named(settings['space'])}"
        f". Of {counted(figures['words'], 'word')}, {figures['split']:,} had more than one sense."
    )


def _charts(record: Record) -> Iterator[Figure]:
    senses = record.tables["senses"]
    words, note = first_rows(senses.drop_duplicates("word"), "first words")
    senses = senses[senses["word"].isin(words["word"])]
    if len(senses):
        numbers = senses.groupby("word").cumcount() + 1
        uses = pick(senses, name="word", value="uses").assign(group=numbers.map("Sense {}".format))
        yield Figure("senses", "Uses of each sense", note, charts.bars(uses, "Uses"))


@Command(title="Senses", methods=_methods, charts=_charts, reads=TABLE)
def senses(
    run: Run,
    table: options.Table,
    *,
    output: options.TableOutput = None,
    group_column: options.GroupColumn = None,
    space: options.Space = SPACE,
    encoder: options.Encoder = None,
    seed: options.Seed = SEED,
) -> Result[Any]:
    """Sort concordance lines into word senses, leaving a word whole if it seems to have one.

    The folder for the component `distsem_senses` goes beside the output, as NAME_senses.

    Example: `distsem senses hits.xlsx -o tagged.xlsx --encoder`

    Returns:
        In `value`: the table with `distsem_sense`. The tables are `senses` (word, sense, uses,
        share, typical_words) and `examples` (word, sense, left, node, right). Words with too few
        uses to be split are in neither.
    """
    loaded = run.space(space)
    opened = run.data(table, expect=[group_column])
    if not isinstance(opened, Dataset):
        raise DistsemError(
            f"{name_of(table)} is a corpus, and senses are found in concordance lines. Make some "
            """with `distsem extract CORPUS --query '"bank|banks"' -o hits.csv`."""
        )
    read, rows = opened.table, opened.rows
    if output is not None:
        writing.check_output(output, read)
        run.writes(folder := companion(output, KIND), folder=True, beside=Path(output))
    lang = run.lang
    words = words_of_rows(run, read, rows, group_column)
    require_usable(loaded, [], context=context_sample(rows), lang=lang)
    uses = uses_from_rows(rows, lang)
    reader, profiler = SenseReader.of(loaded, encoder, lang), Profiler(loaded)
    profiled, rare = [], []
    examples: list[tuple[str, ...]] = []

    def describing() -> Iterator[Induced]:
        for each in induce(uses, words, reader, seed=seed):
            yield each
            if len(distinct_uses(each.vectors[:, : loaded.dim])) < FEWEST_USES:
                rare.append(each.word)
                continue
            sample, count = uses.take(each.rows[each.sample]), each.division.count
            profiles = profiler.profiles(sample, each.vectors, each.senses[each.sample], count)
            for number, (label, profile) in enumerate(
                zip(each.division.labels(each.word), profiles, strict=True)
            ):
                size = int(np.count_nonzero(each.senses == number))
                typical = ", ".join(profile.typical_words)
                profiled.append((each.word, label, size, size / len(each.rows), typical))
                examples.extend((each.word, label, *line) for line in profile.lines)

    fitted, labels = collect(describing(), uses, reader)
    added = {SENSE: labels.tolist()}
    if read.find(SENSE):
        typed, unknown = typed_over(read, rows, SENSE, opened.path)
        differs = np.array(read.values(SENSE), object) != np.array(added[SENSE], object)
        why = "You changed those cells, and new senses may have other numbers."
        require_unchanged(read, SENSE, typed & differs, why)
        require_unchanged(read, SENSE, unknown & differs, UNKNOWN_ROWS)
    if output is not None:
        writing.write_table(read, added, output)
        fitted.to_bundle().save(folder)

    split = [word for word, division in fitted.divisions.items() if division.count > 1]
    whole = len(fitted.divisions) - len(split)
    untagged = added[SENSE].count("")
    doubts = {
        f"With fewer than {FEWEST_USES} different contexts, {counted(len(rare), 'word')} could not "
        f"be tested and stayed whole: {listed(rare)}.": bool(rare),
        f"For want of a word or of any known word around it, {counted(untagged, 'row')} got no "
        "sense.": untagged > 0,
        "Without --encoder only senses with unrelated topics are told apart, so a word that "
        "stayed whole may still have several.": encoder is None and whole > len(rare),
        "Read the examples: a split can follow a topic, a name or a fixed phrase.": bool(split),
    }
    found = pd.DataFrame(profiled, columns=["word", "sense", "uses", "share", "typical_words"])
    return Result(
        question=f"Which senses do the words of {described(table)} have?",
        value=writing.with_columns(read, added),
        answers=[
            f"Split {counted(len(split), 'word')} into senses"
            f"{f' ({listed(split)})' if split else ''}, and left {whole:,} whole."
        ],
        doubts=applying(doubts),
        figures={
            "rows": len(read),
            "words": len(fitted.divisions),
            "split": len(split),
            "untagged": untagged,
        },
        tables={
            "senses": found.sort_values(
                "word", key=lambda word: ~word.isin(split), kind="stable", ignore_index=True
            ),
            "examples": pd.DataFrame(examples, columns=["word", "sense", "left", "node", "right"]),
        },
        shown=["senses"],
        marks=leave_marks(rows, SENSE, added[SENSE], output),
    )


def words_of_rows(run: Run, table: Table, rows: Concordance, group_column: str | None) -> Coded:
    """Which word each row is a use of."""
    if not any(map(str.strip, [*rows.left, *rows.right])):
        raise DistsemError(
            f"{table.name} has no contexts, and meaning is judged from them. Give concordance "
            "lines, naming their columns with --left-column and --right-column if need be."
        )
    if group_column:
        [words], notes = read_categories(table, [group_column], keep_na=True)
        run.doubts += notes
        return Coded.of(words)
    return words_of(rows, run.lang)
