"""What every fitted tagger offers. Commands, functions and components all run this one object."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from spacy_distsem.core.coded import Coded
from spacy_distsem.core.outputs import atomic_folder
from spacy_distsem.core.storage import Bundle
from spacy_distsem.corpus.uses import Uses
from spacy_distsem.language.language import Language, language_for
from spacy_distsem.vectors.space import Space

KIND = "classes"
# Evidence that other code acts on.
YOUR_LABEL, YOUR_CORRECTION = "your label", "your correction"
NEW_WORD, FAR_WORD = "new word, nearest class", "new word, far from every class"


@dataclass(frozen=True, eq=False)
class Tags:
    """One tag for each use.

    Attributes:
        labels: The class, or "" for a use that stays untagged.
        confidence: Taught classes: a calibrated probability; NaN where untagged.
        stability: Clustered classes: how firmly the word belongs to its class; NaN where unknown.
        evidence: Why the use got its tag, in a few words, if that was asked for.
    """

    labels: Coded
    confidence: NDArray[np.float32] | None = None
    stability: NDArray[np.float32] | None = None
    evidence: Coded | None = None

    def at_least(self, min_confidence: float) -> "Tags":
        """The same, but untagged wherever the confidence is lower."""
        if not min_confidence or self.confidence is None:
            return self
        labels = self.labels
        ids = np.where(self.confidence < min_confidence, np.int32(len(labels.values)), labels.ids)
        return replace(self, labels=Coded([*labels.values, ""], ids).map(str))


class Classes(ABC):
    """A tagger that holds everything it needs, so that it tags the same wherever it is opened.

    Its bundle has the kind "classes", and names the subclass in `meta["method"]`.
    """

    lang: str

    @property
    def language(self) -> Language:
        """The object for `lang`."""
        return language_for(self.lang)

    @property
    @abstractmethod
    def labels(self) -> list[str]:
        """The names of the classes."""

    @property
    def label_column(self) -> str | None:
        """The column that taught these classes, whose filled cells `annotate` keeps as they are."""
        return None

    @property
    def known_words(self) -> Space | None:
        """The space whose words the tagger knows, by which other languages are recognised."""
        return None

    @property
    @abstractmethod
    def needs_context(self) -> bool:
        """False if a tag depends only on the node, its lemma and its part of speech."""

    @abstractmethod
    def tag(self, uses: Uses, *, evidence: bool = False) -> Tags:
        """Tag the rows of a table: the user chose these uses, so tag all that can be tagged.

        A use's tag does not depend on which other uses are in the batch.
        """

    def tag_text(self, uses: Uses) -> Tags:
        """Tag every word of running text, leaving out the words that the classes are not about."""
        return self.tag(uses)

    @abstractmethod
    def to_bundle(self) -> Bundle:
        """The tagger as it is stored."""

    def save(self, path: str | Path) -> None:
        """Write the folder that `--classes` and the component's `from_disk` read."""
        Bundle(KIND).require_room(path)
        with atomic_folder(path) as folder:
            self.write(folder)

    def write(self, folder: Path) -> None:
        """Write the tagger's files into an open `atomic_folder`."""
        self.to_bundle().write(folder)
