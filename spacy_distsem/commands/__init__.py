"""The commands. Each has a module here, which holds its function, findings, methods and charts.

This table of contents is all that `distsem --help` needs, so that answers at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spacy_distsem.commands.command import Command

# By heading, and in the order of a study, which is also that of a report.
CONTENTS = {
    "Datasets": {
        "extract": "Search a corpus, and write a concordance.",
        "cluster": "Group words into named semantic classes.",
        "teach": "Learn your own classes from a few coded rows, or from a lexicon.",
        "annotate": "Add a class to each row of a table, or each word of a corpus.",
        "analyze": "Map a tagged table, and test its classes against other columns.",
        "evaluate agreement": "Compare two columns of labels.",
    },
    "Senses, expressions and change": {
        "senses": "Sort concordance lines into word senses.",
        "compare": "Test whether terms differ across authors, periods or genres.",
        "phrases": "Find multiword expressions, and score how literal each is.",
    },
    "Vectors": {
        "train": "Train word vectors on a corpus.",
        "check": "Look for faults in a space, and measure its coverage of your data.",
        "evaluate similarity": "Correlate cosines with human ratings of word pairs.",
        "evaluate analogy": "Score semantic and syntactic analogies.",
        "export": "Write a space for gensim, R, spaCy and other programs.",
        "neighbors": "List the words that are used most like the given ones.",
    },
    "Technical terms": {
        "characterize": "Find the corpus that is most like yours, to tune on.",
        "tune": "Choose settings for Nonce2Vec or Word2Vec on pseudo-terms.",
        "learn": "Learn vectors for technical terms from a small corpus.",
        "evaluate network": "Score term vectors against an expert's network.",
        "evaluate definitions": "Test a method on words learned from their definitions.",
        "evaluate chimeras": "Test a method on made-up words.",
    },
    "Results": {"report": "Turn results into one web page."},
}
NAMES = [name for commands in CONTENTS.values() for name in commands]


def function_named(name: str) -> Any:
    """The function of one of the `NAMES`, imported now."""
    function = name.replace(" ", "_")
    return getattr(import_module(f"{__name__}.{function}"), function)


def command_named(name: str) -> "Command":
    """How the report shows one of the `NAMES`."""
    found: Command = function_named(name).command
    return found
