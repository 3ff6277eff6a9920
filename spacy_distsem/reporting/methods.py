"""Words for a paper's methods: on maps, settings, columns, software and inputs."""

import re
from collections.abc import Iterable, Mapping, Sequence
from importlib import metadata

import pandas as pd

from spacy_distsem.core.defaults import MAPPED_POINTS
from spacy_distsem.core.results import Record
from spacy_distsem.core.wording import counted
from spacy_distsem.vectors.projection import FEWEST_FOR_TSNE

_LIBRARIES = {"spacy": "spaCy", "numpy": "NumPy", "python": "Python"}
_HASH_DIGITS = 12
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z])")
_OUR_COLUMNS = {"distsem_class": "semantic class", "distsem_sense": "sense"}
_SETTINGS = {
    "dim": "{} dimensions",
    "window": "a window of {} words on each side",
    "min_count": "a minimum count of {}",
    "epochs": "{} training pass(es)",
    "negative": "{} negative sample(s)",
    "sample": "subsampling at {:g}",
    "sample_decay": "a factor of {:g} for the tightening of subsampling",
    "learning_rate": "a learning rate of {:g}",
    "decay": "a decay constant of {:g}",
    "window_decay": "a window that narrows by {} word(s)",
    "schedule": "the {} schedule of decay",
    "informativeness": "the informativeness weighting “{}”",
    "x_max": "full weight from a count of {:g}",
}


def joined(items: Iterable[str]) -> str:
    """`a, b and c`."""
    *first, last = list(items) or [""]
    return f"{', '.join(first)} and {last}" if first else last


def column_named(column: str) -> str:
    """A column as a reader knows it. The user's own names stay."""
    return _OUR_COLUMNS.get(column, column)


def settings_named(settings: Mapping[str, object]) -> str:
    """Those of the settings that shape training, in words."""
    return joined(
        re.sub(r"\((e?s)\)", "" if settings[name] == 1 else r"\1", text.format(settings[name]))
        for name, text in _SETTINGS.items()
        if name in settings
    )


def learner_settings(settings: Mapping[str, object], names: Iterable[str]) -> str:
    """A sentence on some settings of a learner, which is the same from `tune` and `learn`."""
    learner = {"nonce2vec": "Nonce2Vec", "word2vec": "skip-gram"}[str(settings["method"])]
    named = settings_named({name: settings[name] for name in names if name in settings})
    return f"For {learner}, we chose {named}." * bool(named)


def _is_tsne(points: pd.DataFrame) -> bool:
    # Points with the same vector count once.
    return len(points[["x", "y"]].drop_duplicates()) >= FEWEST_FOR_TSNE


def map_note(points: pd.DataFrame, by: str) -> str:
    """How to read a map."""
    return (
        f"A {'t-SNE' if _is_tsne(points) else 'principal-components'} map of "
        f"{counted(len(points), by)}. Near {by}s are alike in meaning; distances between far "
        "groups mean little. Labels that do not fit are left out."
    )


def map_methods(points: pd.DataFrame, by: str) -> str:
    """How a map was laid out."""
    how = "by their first two principal components"
    if _is_tsne(points):
        how = "with Barnes-Hut t-SNE (van der Maaten and Hinton 2008; van der Maaten 2014)"
    rest = len(points) - MAPPED_POINTS
    return f"We mapped {counted(min(len(points), MAPPED_POINTS), by)} {how}" + (
        f", and put {rest:,} more beside their nearest neighbours." if rest > 0 else "."
    )


def paragraph(texts: Iterable[str]) -> str:
    """The texts of a study's steps. What several of them say alike is said once."""
    return " ".join(dict.fromkeys(s for text in texts for s in _SENTENCE_END.split(text) if s))


def provenance(records: Sequence[Record]) -> str:
    """The software, seeds and inputs of some runs."""
    text = _software(records)
    if seeds := sorted({str(r.settings["seed"]) for r in records if "seed" in r.settings}):
        text += f" Random steps had the seed{'s' * (len(seeds) > 1)} {joined(seeds)}."
    inputs = (pair for record in records for pair in record.inputs.items())
    if hashes := dict.fromkeys(f"{name} ({digest[:_HASH_DIGITS]})" for name, digest in inputs):
        text += f" The inputs, with the start of each one's SHA-256 hash, were {joined(hashes)}."
    return text


def _software(records: Sequence[Record]) -> str:
    versions: dict[str, dict[str, None]] = {}
    for record in records:
        for name, version in record.versions.items():
            versions.setdefault(name, {})[version] = None
    own = " and ".join(versions.pop("spacy-distsem", [metadata.version("spacy-distsem")]))
    others = [f"{_LIBRARIES.get(name, name)} {' and '.join(v)}" for name, v in versions.items()]
    return f"We used spacy-distsem {own}" + (f" ({', '.join(others)})." if others else ".")
