"""The encoder that `--encoder` means when it is given no name."""

from typing import Final

ENCODER: Final = "Xenova/all-MiniLM-L6-v2"
# The hidden layers that are averaged, as shares of the encoder's depth. The middle of an encoder
# says more about a word's meaning than its last layer does, and takes half the time to reach.
LAYERS: Final = (0.5, 0.5)
