"""Induce the senses of the words in a table."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from spacy_distsem.commands.datasets import Dataset, open_data
from spacy_distsem.commands.inputs import check_output, input_hashes, name_of
from spacy_distsem.commands.result import Result
from spacy_distsem.commands.spaces import space_paths
from spacy_distsem.core.coded import Coded
from spacy_distsem.core.defaults import LANG, SEED, SPACE
from spacy_distsem.core.errors import DistsemError, require_at_least
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.corpus.layers import words_of
from spacy_distsem.corpus.uses import context_sample, uses_from_rows
from spacy_distsem.tables import writing
from spacy_distsem.tables.categories import read_categories
from spacy_distsem.tables.concordance import Concordance
from spacy_distsem.tables.reading import TableSource
from spacy_distsem.tables.table import Table
from spacy_distsem.vectors.health import require_usable
from spacy_distsem.vectors.loading import SpaceSource, load_space
from spacy_distsem.word_senses.induction import FEWEST_USES, distinct_uses
from spacy_distsem.word_senses.inventory import Induced, collect, induce, senses_folder
from spacy_distsem.word_senses.profiles import Profiler
from spacy_distsem.word_senses.reader import SenseReader


def senses(
    table: TableSource,
    *,
    output: str | Path | None = None,
    group_column: str | None = None,
    space: SpaceSource = SPACE,
    encoder: str | None = None,
    seed: int = SEED,
    lang: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    word_column: str | None = None,
    left_column: str | None = None,
    right_column: str | None = None,
    node_words: int = 1,
) -> Result[Any]:
    """Give each row its word's sense, and leave a word whole where the evidence says one.

    Args:
        output: The table to write. The folder for `distsem_senses` goes beside it, as
            `<name>_senses`.
        group_column: The column that says which word a row is a use of; by default `lemma` if
            there is one, or else the node.
        encoder: An ONNX encoder's name or folder, which tells closer senses apart.
        lang: By default that of the space.

    Returns:
        In `value`: the table with `distsem_sense`. The tables are `senses` (word, sense, uses,
        share, typical_words) and `examples` (word, sense, left, node, right). Words with too few
        uses to be split are in neither.
    """
    require_at_least(0, seed=seed)
    opened = open_data(
        table,
        lang=lang or LANG,
        encoding=encoding,
        sheet=sheet,
        word_column=word_column,
        left_column=left_column,
        right_column=right_column,
        node_words=node_words,
    )
    if not isinstance(opened, Dataset):
        raise DistsemError(
            f"{name_of(table)} is a corpus, and senses are found in concordance lines. Make some "
            """with `distsem extract CORPUS --query '"bank|banks"' -o hits.csv`."""
        )
    read, rows = opened.table, opened.rows
    inputs = table, space_paths(space)
    if output is not None:
        writing.check_output(output, read)
        check_output(output, *inputs)
        check_output(senses_folder(output), *inputs, folder=True)
    loaded = load_space(space)
    lang = (lang or loaded.lang or LANG).lower()
    words = words_of_rows(read, rows, group_column, lang)
    require_usable(loaded, [], context=context_sample(rows), lang=lang)
    uses = uses_from_rows(rows, lang)
    reader, profiler = SenseReader.of(loaded, encoder, lang), Profiler(loaded)
    described, rare = [], []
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
                described.append((each.word, label, size, size / len(each.rows), typical))
                examples.extend((each.word, label, *line) for line in profile.lines)

    fitted, labels = collect(describing(), uses, reader)
    added = {"distsem_sense": labels.tolist()}
    if output is not None:
        writing.write_table(read, added, output)
        fitted.to_bundle().save(senses_folder(output))

    split = [word for word, division in fitted.divisions.items() if division.count > 1]
    whole = len(fitted.divisions) - len(split)
    untagged = added["distsem_sense"].count("")
    doubts = {
        f"With fewer than {FEWEST_USES} different contexts, {counted(len(rare), 'word')} could not "
        f"be tested and stayed whole: {listed(rare)}.": bool(rare),
        f"For want of a word or of any known word around it, {counted(untagged, 'row')} got no "
        "sense.": untagged > 0,
        "Without --encoder only senses with unrelated topics are told apart, so a word that "
        "stayed whole may still have several.": encoder is None and whole > len(rare),
        "Read the examples: a split can follow a topic, a name or a fixed phrase.": bool(split),
    }
    found = pd.DataFrame(described, columns=["word", "sense", "uses", "share", "typical_words"])
    return Result(
        command="senses",
        value=writing.with_columns(read, added),
        summary=[
            f"Split {counted(len(split), 'word')} into senses"
            f"{f' ({listed(split)})' if split else ''}, and left {whole:,} whole."
        ],
        doubts=[doubt for doubt, applies in doubts.items() if applies],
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
        settings={
            "group_column": group_column,
            "space": name_of(space),
            "encoder": name_of(encoder),
            "lang": lang,
            "seed": seed,
        },
        inputs=input_hashes(*inputs),
        outputs=[] if output is None else [str(senses_folder(output))],
    ).keep_with(output)


def words_of_rows(table: Table, rows: Concordance, group_column: str | None, lang: str) -> Coded:
    """Which word each row is a use of. Without a lemma, *banks* joins *bank* if both are there."""
    if not len(rows):
        raise DistsemError(f"{table.name} has a header but no rows. Give a table with hits in it.")
    if not any(map(str.strip, [*rows.left, *rows.right])):
        raise DistsemError(
            f"{table.name} has no contexts, and meaning is judged from them. Give concordance "
            "lines, naming their columns with --left-column and --right-column if need be."
        )
    if group_column:
        return Coded.of(read_categories(table, [group_column])[0][0])
    return words_of(rows, lang)
