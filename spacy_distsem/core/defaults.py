"""Every default and stated limit, defined once for the commands, the functions and the components.

spaCy imports this module for every pipeline, so it needs only the standard library.
"""

from typing import Final, Literal

SEED: Final = 0
LANG: Final = "en"
SPACE: Final = "en"

Preset = Literal["words", "cased", "meyer"]
PRESET: Final[Preset] = "words"

# Defaults of `extract`.
# Tokens on each side of the node: enough for `senses` and `teach` to work from the table alone.
CONTEXT: Final = 20

# Defaults of `cluster`, `annotate` and `distsem_classes`.
By = Literal["word", "use"]
BY: Final[By] = "word"

# A corpus's words are clustered if they occur this often, where that leaves enough of them.
CORPUS_MIN_COUNT: Final = 5

# Defaults of `teach`.
LABEL_COLUMN: Final = "label"
SUGGESTIONS: Final = 30
MOST_LABELS: Final = 500

# The encoder that `--encoder` means when it is given no name.
ENCODER: Final = "Xenova/all-MiniLM-L6-v2"
ENCODER_REVISION: Final = "751bff37182d3f1213fa05d7196b954e230abad9"
# The hidden layers that are averaged, as shares of the encoder's depth. The middle of an encoder
# says more about a word's meaning than its last layer does, and takes half the time to reach.
LAYERS: Final = (0.5, 0.5)

# Defaults of `senses`, `distsem_senses` and `compare`.
# Where no words are named, so many of the commonest content words are taken.
SENSE_WORDS: Final = 2000
COMPARED_WORDS: Final = 100

Unit = Literal["auto", "documents", "blocks", "rows"]
UNIT: Final[Unit] = "auto"
# A sample of each group's uses of a term.
MAX_USES: Final = 500

# Defaults of `phrases` and `distsem_phrases`.
Measure = Literal["log-likelihood", "npmi", "pmi", "log-dice", "t-score"]
MEASURE: Final[Measure] = "log-likelihood"

MIN_COUNT: Final = 5
MAX_WORDS: Final = 5
# Normalised PMI runs from -1 to 1, whatever the corpus's size.
THRESHOLD: Final = 0.35

# Defaults for training, exporting and inspecting spaces.
TrainingMethod = Literal["skipgram", "glove", "ppmi", "lsa", "word2vec", "cbow", "fasttext"]
TRAINING_METHOD: Final[TrainingMethod] = "skipgram"

ExportFormat = Literal["text", "binary", "spacy"]

NEIGHBORS: Final = 10
RETRAININGS: Final = 10
# Analogies are asked and answered among so many of the commonest words.
ANALOGY_VOCABULARY: Final = 300_000

# Defaults of `characterize`.
FEATURE_PRESET: Final[Preset] = "meyer"
# With fewer contexts than this, a decile rests on one or two sentences.
FEATURE_CONTEXTS: Final = 30

# Defaults of `learn`, `tune`, and the evaluations of term vectors.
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

# Defaults and limits of `analyze`, `evaluate agreement` and `report`.
FigureFormat = Literal["svg", "pdf", "png"]
FIGURE_FORMAT: Final[FigureFormat] = "svg"

Weights = Literal["linear", "quadratic"]
WEIGHTS: Final[Weights] = "linear"

PERMUTATIONS: Final = 1999
SIGNIFICANT: Final = 0.05
# The values in a column that is tested or compared.
MOST_CATEGORIES: Final = 500
# The points that t-SNE lays out. A report puts any others beside their nearest neighbours.
MAPPED_POINTS: Final = 1500
REPORT_ROWS: Final = 20_000
REPORT_POINTS: Final = 6000
REPORT_TITLE: Final = "Distributional semantics report"
