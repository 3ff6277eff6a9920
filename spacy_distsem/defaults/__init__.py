"""Every default, defined once for the commands, the functions and the components.

These modules import only the standard library, so that `--help` answers at once.
"""

from typing import Final, Literal

SEED: Final = 0
LANG: Final = "en"
SPACE: Final = "en"

Preset = Literal["words", "cased", "meyer"]
PRESET: Final[Preset] = "words"
