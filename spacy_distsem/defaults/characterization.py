"""Defaults of `characterize`."""

from typing import Final

from spacy_distsem.defaults import Preset

PRESET: Final[Preset] = "meyer"
# With fewer contexts than this, a decile rests on one or two sentences.
MIN_CONTEXTS: Final = 30
