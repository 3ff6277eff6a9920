"""Whatever `--classes` names, as `Classes`."""

from importlib import import_module
from pathlib import Path
from typing import TypeAlias

from spacy_distsem.classes.base import KIND, Classes
from spacy_distsem.classes.clustered.base import Clusters
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.storage import MANIFEST, Bundle

ClassesSource: TypeAlias = Classes | str | Path
SUPERSENSES = "supersenses"

# Imported on demand, since each kind needs other libraries.
_KINDS = {
    "word clusters": ("clustered.by_word", "WordClusters"),
    "use clusters": ("clustered.by_use", "UseClusters"),
    "taught": ("taught.tagger", "TaughtClasses"),
    "lexicon": ("lexicon.tagger", "LexiconClasses"),
}


def load_classes(source: ClassesSource) -> Classes:
    """Open a folder of `cluster` or `teach`, with the user's edits, or the built-in classes."""
    if isinstance(source, Classes):
        return source
    if source == SUPERSENSES and not (Path(SUPERSENSES) / MANIFEST).exists():
        from spacy_distsem.classes.lexicon.tagger import supersense_classes
        from spacy_distsem.vectors.loading import load_space

        return supersense_classes(load_space("en"))
    return with_edits(classes_from_bundle(Bundle.load(source, KIND)), Path(source))


def with_edits(classes: Classes, folder: Path) -> Classes:
    """Apply what the user has edited in the folder from which the classes came."""
    return classes.with_edits(folder) if isinstance(classes, Clusters) else classes


def classes_from_bundle(bundle: Bundle) -> Classes:
    """The inverse of any tagger's `to_bundle`."""
    if (method := bundle.meta.get("method")) not in _KINDS:
        raise DistsemError(f"This release has no {method!r} classes. Upgrade spacy-distsem.")
    module, name = _KINDS[method]
    kind = getattr(import_module(f"spacy_distsem.classes.{module}"), name)
    classes: Classes = kind.from_bundle(bundle)
    return classes


def earlier_clusters(folder: str | Path | None) -> Clusters | None:
    """The clusters that a refit into this folder would replace, with the user's edits."""
    if folder is None or not (Path(folder) / MANIFEST).exists():
        return None
    if not isinstance(classes := load_classes(folder), Clusters):
        raise DistsemError(f"{folder} holds taught classes. Save the clusters under another name.")
    return classes
