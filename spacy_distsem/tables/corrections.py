"""Telling the classes that a user has typed over ours from those that we wrote."""

import base64
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from spacy_distsem.core.coded import Mask
from spacy_distsem.core.outputs import RECORD_NAME, marks_in
from spacy_distsem.tables.concordance import Concordance


def _checksums(rows: Concordance, labels: Sequence[str]) -> NDArray[np.uint32]:
    lines = map("\t".join, zip(rows.left, rows.node, rows.right, labels, strict=True))
    return np.fromiter((zlib.crc32(line.encode(errors="replace")) for line in lines), "<u4")


def marks_of(rows: Concordance, labels: Sequence[str], ours: Mask) -> str:
    """A checksum of each row that we tagged, with its class. The run's record keeps them."""
    return base64.b64encode(np.unique(_checksums(rows, labels)[ours]).tobytes()).decode()


def typed_over(rows: Concordance, labels: Sequence[str], folder: Path) -> Mask | None:
    """The rows whose class is not the one that we wrote, or None if no record knows the table.

    Any record in the table's folder serves, as tables get sorted and saved under other names.
    """
    checksums, filled = _checksums(rows, labels), np.array(list(map(bool, labels)), bool)
    known = np.zeros(len(rows), bool)
    for path in folder.glob(f"*.{RECORD_NAME}"):
        with suppress(ValueError):
            marks = np.frombuffer(base64.b64decode(marks_in(path)), "<u4")
            known = max(known, np.isin(checksums, marks) & filled, key=np.count_nonzero)
    return filled & ~known if known.any() else None
