"""Defaults of `cluster`, `annotate` and `distsem_classes`."""

from typing import Final, Literal

By = Literal["word", "use"]
BY: Final[By] = "word"

# A corpus's words are clustered if they occur this often, where that leaves enough of them.
CORPUS_MIN_COUNT: Final = 5
