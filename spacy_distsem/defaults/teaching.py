"""Defaults of `teach`."""

from typing import Final

LABEL_COLUMN: Final = "label"
SUGGESTIONS: Final = 30
MOST_LABELS: Final = 500
