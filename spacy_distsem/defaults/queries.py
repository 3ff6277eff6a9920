"""Defaults of `extract`."""

from typing import Final

# Tokens on each side of the node: enough for `senses` and `teach` to work from the table alone.
CONTEXT: Final = 20
