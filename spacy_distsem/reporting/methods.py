"""A methods paragraph for a paper, with citations, settings, versions and input hashes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import metadata

from spacy_distsem.core.results import Record
from spacy_distsem.reporting.references import REFERENCES
from spacy_distsem.vectors.projection import FEWEST_FOR_TSNE

_LIBRARIES = {"spacy": "spaCy", "numpy": "NumPy", "python": "Python"}
_HASH_DIGITS = 12


@dataclass(frozen=True)
class Methods:
    """A paragraph on what was done, one on software and inputs, and the works that they cite."""

    paragraphs: list[str]
    references: list[str]


def mapped_by(points: int) -> str:
    """How so many points were laid out, to follow "were"."""
    if points < FEWEST_FOR_TSNE:
        return "mapped by their first two principal components"
    return "mapped with Barnes-Hut t-SNE (van der Maaten and Hinton 2008; van der Maaten 2014)"


def methods(
    records: Sequence[Record],
    texts: Sequence[str],
    *,
    own_maps: Sequence[Mapping[str, object]] = (),
) -> Methods:
    """Describe the runs. `own_maps` holds the settings of maps that the report made itself."""
    sentences = [
        *texts,
        *(
            f"{str(each['by']).capitalize()}s were {mapped_by(int(str(each['points'])))}."
            for each in own_maps
        ),
    ]
    provenance = [_software(records)]
    hashes = [
        f"{name} ({digest[:_HASH_DIGITS]})"
        for record in records
        for name, digest in record.inputs.items()
    ]
    if hashes:
        names = ", ".join(dict.fromkeys(hashes))
        provenance.append(f"The inputs, with the start of each one's SHA-256 hash, were {names}.")
    paragraph = " ".join(dict.fromkeys(sentences))
    cited = [work for words, work in REFERENCES.items() if words in paragraph]
    return Methods([*filter(None, [paragraph]), " ".join(provenance)], cited)


def _software(records: Sequence[Record]) -> str:
    versions: dict[str, dict[str, None]] = {}
    for record in records:
        for name, version in record.versions.items():
            versions.setdefault(name, {})[version] = None
    own = " and ".join(versions.pop("spacy-distsem", [metadata.version("spacy-distsem")]))
    others = [f"{_LIBRARIES.get(name, name)} {' and '.join(v)}" for name, v in versions.items()]
    return f"We used spacy-distsem {own}" + (f" ({', '.join(others)})." if others else ".")
