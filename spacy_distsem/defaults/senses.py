"""Defaults of `senses`, `distsem_senses` and `compare`."""

from typing import Final, Literal

# Where no words are named, so many of the commonest content words are taken.
SENSE_WORDS: Final = 2000
COMPARED_WORDS: Final = 100

Unit = Literal["auto", "documents", "blocks", "rows"]
UNIT: Final[Unit] = "auto"
# A sample of each group's uses of a term.
MAX_USES: Final = 500
