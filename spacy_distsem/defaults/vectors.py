"""Defaults for training, exporting and inspecting spaces."""

from typing import Final, Literal

TrainingMethod = Literal["skipgram", "glove", "ppmi", "lsa", "word2vec", "cbow", "fasttext"]
TRAINING_METHOD: Final[TrainingMethod] = "skipgram"

ExportFormat = Literal["text", "binary", "spacy"]

NEIGHBORS: Final = 10
RETRAININGS: Final = 10
# Analogies are asked and answered among so many of the commonest words.
ANALOGY_VOCABULARY: Final = 300_000
