"""Learn the user's own classes from coded rows, from a lexicon, or from both."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd

from spacy_distsem.classes.base import KIND, Classes
from spacy_distsem.classes.lexicon.entries import TEMPLATE
from spacy_distsem.classes.lexicon.reading import read_lexicons
from spacy_distsem.classes.lexicon.tagger import METHOD as LEXICON
from spacy_distsem.classes.lexicon.tagger import lexicon_classes
from spacy_distsem.classes.taught.fitting import teach_classes
from spacy_distsem.classes.taught.tagger import METHOD as TAUGHT
from spacy_distsem.commands.inputs import check_output, input_hashes, name_of
from spacy_distsem.commands.result import Result
from spacy_distsem.commands.spaces import space_paths
from spacy_distsem.commands.teach_findings import describe_lexicon, describe_teaching
from spacy_distsem.core.defaults import LABEL_COLUMN, LANG, SEED, SPACE, SUGGESTIONS
from spacy_distsem.core.errors import DistsemError, require_at_least
from spacy_distsem.core.results import load_record, record_path
from spacy_distsem.core.storage import MANIFEST, Bundle, atomic_folder
from spacy_distsem.core.wording import listed
from spacy_distsem.corpus.uses import uses_from_rows
from spacy_distsem.tables.cells import MISSING, unify
from spacy_distsem.tables.concordance import read_concordance
from spacy_distsem.tables.reading import TableSource, read_table
from spacy_distsem.tables.table import Table
from spacy_distsem.tables.writing import write_frame
from spacy_distsem.vectors.encoder import load_encoder
from spacy_distsem.vectors.health import require_usable
from spacy_distsem.vectors.loading import SpaceSource, load_space

_MISSING = (*MISSING, "None", "null", "NULL")
_MOST_SUGGESTIONS = 2000
# Each list, and its column that users may take for the place to code.
_LISTS = {"suggestions": "guess", "slips": "label"}


def teach(
    table: TableSource | None = None,
    *,
    output: str | Path | None = None,
    label_column: str = LABEL_COLUMN,
    lexicon: TableSource | Sequence[TableSource] = (),
    full_tags: bool = False,
    space: SpaceSource = SPACE,
    encoder: str | None = None,
    suggestions: int = SUGGESTIONS,
    seed: int = SEED,
    lang: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    word_column: str | None = None,
    left_column: str | None = None,
    right_column: str | None = None,
    node_words: int = 1,
) -> Result[Classes]:
    """Learn classes from the rows of a table that have a label. `annotate` then fills the rest.

    Args:
        table: A file or data frame in which some rows have a label. Optional with a lexicon.
        output: The folder to write.
        lexicon: One or more word,label tables or USAS lexicons. Later ones win.
        full_tags: Keep USAS tags whole (`A5.1+/X2.1`) rather than their core (`A5.1`).
        encoder: An ONNX encoder's name or folder.
        suggestions: How many rows to suggest for coding next.
        lang: By default that of the space.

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
    require_at_least(0, suggestions=suggestions, seed=seed)
    if suggestions > _MOST_SUGGESTIONS:
        raise DistsemError(f"suggestions is {suggestions:,}; the limit is {_MOST_SUGGESTIONS:,}.")
    check_output(output, table, sources, space_paths(space), encoder, folder=True)
    _spare_clusters(output)
    _spare_coding(output)
    columns = {"word_column": word_column, "left_column": left_column, "right_column": right_column}
    labels: list[str] = []
    if table is not None:
        expected = [*columns.values(), label_column]
        coded = read_table(table, encoding=encoding, sheet=sheet, expect=expected)
        rows = read_concordance(
            coded, node_words=node_words, forms=(), lang=lang or "en", **columns
        )
        labels = _labels(coded, label_column, optional=bool(sources))
    words, notes = None, list[str]()
    if sources:
        words, notes = read_lexicons(sources, full_tags=full_tags, encoding=encoding)
    vectors = load_space(space)
    language = (lang or vectors.lang or LANG).lower()

    result: Result[Classes]
    if words is not None and not any(labels):
        if encoder is not None:
            raise DistsemError(
                "An encoder learns from coded rows, and there are none. Leave out --encoder, or "
                "give a table in which some rows have a label."
            )
        singles = (w for w, pos in zip(words.words, words.pos, strict=True) if pos != TEMPLATE)
        require_usable(vectors, singles, lang=lang)
        result = describe_lexicon(lexicon_classes(words, vectors, lang=language, seed=seed))
        if table is not None:
            notes.append(f"No row has a label in {label_column!r}, so only the lexicon taught.")
    else:
        has_context = any(rows.left) or any(rows.right)
        nodes = [] if has_context else rows.node
        require_usable(vectors, nodes, context=[*rows.left, *rows.right], lang=lang)
        uses = uses_from_rows(rows, language)
        teaching = teach_classes(
            uses,
            unify(labels),
            vectors,
            encoder=None if encoder is None else load_encoder(encoder),
            lexicon=words,
            lines=coded.lines,
            label_column=coded.find(label_column),
            seed=seed,
        )
        result = describe_teaching(teaching, uses, labels, coded.lines, suggestions=suggestions)
        if len(lost := np.setdiff1d(np.flatnonzero(labels), teaching.rows)):
            lines = listed(map(coded.line, lost))
            notes.append(f"Rows with a label but no word were left out: line {lines}.")
        if marks := sorted(set(_MISSING) & set(labels)):
            notes.append(f"{marks[0]!r} was learned as a class. Empty those cells if it is none.")
    result.doubts += notes
    result.settings = {
        "label_column": label_column,
        "lexicon": list(map(name_of, sources)),
        "full_tags": full_tags,
        "space": name_of(space),
        "encoder": name_of(encoder),
        "suggestions": suggestions,
        "lang": language,
        "seed": seed,
        **columns,
        "node_words": node_words if node_words > 1 else None,
    }
    result.inputs = input_hashes(table, sources, space_paths(space))
    if output is not None:
        _save(result, Path(output))
    return result.keep_with(output)


def _save(result: Result[Classes], output: Path) -> None:
    """Write the classes, and the lists that users work through beside their spreadsheet."""
    lists = {
        f"{name}.csv": result.for_readers(name)
        for name in _LISTS
        if len(result.tables.get(name, ()))
    }
    with atomic_folder(output) as folder:
        result.value.write(folder)
        for name, table in lists.items():
            write_frame(table, folder / name)
    if lists:
        files = " and ".join(f"{output.name}/{name}" for name in lists)
        result.summary.append(f"Those rows are in {files}. Find each in your table by its `line`.")


def _spare_coding(output: str | Path | None) -> None:
    """Labels that were typed into one of our lists would be lost with it."""
    if output is None or not (record := record_path(output)).is_file():
        return
    for name, column in _LISTS.items():
        if not (path := Path(output, f"{name}.csv")).is_file():
            continue
        now, ours = read_table(path), load_record(record).tables.get(name, pd.DataFrame())
        typed = Counter(filter(None, now.values(column) if now.find(column) else ()))
        if set(now.columns) - set(ours) or typed - Counter(ours[column]):
            raise DistsemError(
                f"You have typed in {path}, which would be overwritten. Copy your labels into "
                "your own table, and move that file out of the folder."
            )


def _labels(table: Table, column: str, *, optional: bool) -> list[str]:
    """Each row's label, or "" for a row that is still to be tagged."""
    if not table.find(column):
        if optional and column == LABEL_COLUMN:
            return []
        raise DistsemError(
            f"{table.name} has no column {column!r}. Add it and type a class in some rows, or "
            f"name another with --label-column. Its columns are: {listed(table.columns, 20)}."
        )
    labels = table.values(column)
    for mark in _MISSING:
        if labels.count(mark) > len(labels) / 2:
            raise DistsemError(
                f"Most cells of {column!r} in {table.name} say {mark}, which would be learned as a "
                'class. Empty the cells of uncoded rows (in R: write.csv(..., na = "")), or give '
                "that class another name."
            )
    if not any(labels) and not optional:
        raise DistsemError(
            f"No row of {table.name} has a label in {column!r}. Type a class in 20 or more rows, "
            "and leave the others empty."
        )
    return labels


def _spare_clusters(output: str | Path | None) -> None:
    """A folder of clusters may hold the user's edits, which teaching could not carry over."""
    if output is None or not (Path(output) / MANIFEST).exists():
        return
    if Bundle.load(output, KIND).meta.get("method") not in (TAUGHT, LEXICON):
        raise DistsemError(f"{output} holds clusters. Save taught classes under another name.")
