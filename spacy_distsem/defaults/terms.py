"""Defaults of `learn`, `tune`, and the evaluations of term vectors."""

from typing import Final, Literal

Method = Literal["blend", "nonce2vec", "alacarte", "additive", "word2vec"]
METHOD: Final[Method] = "blend"
# More contexts than this hardly change a vector.
MAX_CONTEXTS: Final = 2_000

TunedMethod = Literal["nonce2vec", "word2vec"]
TUNED_METHOD: Final[TunedMethod] = "nonce2vec"
Objective = Literal["recovery", "paper"]
OBJECTIVE: Final[Objective] = "recovery"
TUNING_CONTEXTS: Final = 100
TUNING_PAIRS: Final = 10
TRIALS: Final[dict[TunedMethod, int]] = {"nonce2vec": 200, "word2vec": 24}
MOST_TRIALS: Final = 100_000

# The methods that can learn a word from a few sentences, against a background.
FewShotMethod = Literal["blend", "nonce2vec", "alacarte", "additive"]

MIN_CONTEXTS: Final = 1
MOST_NETWORK_TERMS: Final = 6_000
