"""What every fitted tagger offers. Commands, functions and components all run this one object."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from spacy_distsem.coded import Coded
from spacy_distsem.storage import Bundle
from spacy_distsem.text.uses import Uses

KIND = "classes"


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


class Classes(ABC):
    """A tagger that holds everything it needs, so that it tags the same wherever it is opened.

    Its bundle has the kind "classes", and names the subclass in `meta["method"]`.
    """

    lang: str

    @property
    @abstractmethod
    def labels(self) -> list[str]:
        """The names of the classes."""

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

    def write(self, folder: Path) -> None:
        """Write the tagger's files into an open `storage.atomic_folder`."""
        self.to_bundle().write(folder)
