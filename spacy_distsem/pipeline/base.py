"""The life cycle that all our components share: batching, saving and loading."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

from spacy.language import Language
from spacy.tokens import Doc, Token
from spacy.training import Example

from spacy_distsem.core.coded import Positions
from spacy_distsem.core.storage import EMPTY, Bundle
from spacy_distsem.language.language import language_for

_BATCH_TOKENS = 100_000


class Component(ABC):
    """A subclass annotates a batch of Docs, and turns its data into a bundle and back.

    Attributes:
        kind: The kind of bundle that the component saves and loads.
        token_extensions: The stored token attributes that it sets, with their defaults.
    """

    kind: ClassVar[str]
    token_extensions: ClassVar[Mapping[str, object]] = {}

    def __init__(self, nlp: Language, name: str) -> None:
        self.nlp, self.name = nlp, name
        self.lang = nlp.lang or "xx"
        self.language = language_for(self.lang)
        self.register_extensions()

    @property
    def name(self) -> str:
        """The component's name in its pipeline."""
        return self._name

    @name.setter
    def name(self, name: str) -> None:
        # A component taken with `source=` is not told of its new pipeline, but is named by it.
        if isinstance(caller := sys._getframe(1).f_locals.get("self"), Language):
            self.nlp = caller
        self._name = name

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A spawned worker gets the component without calling its constructor.
        self.__dict__.update(state)
        self.register_extensions()

    def register_extensions(self) -> None:
        """Declare the component's attributes, unless they exist."""
        for name, default in self.token_extensions.items():
            if not Token.has_extension(name):
                Token.set_extension(name, default=default)

    def follows_own_kind(self) -> bool:
        """Whether another such component runs before this one, which then adds to its tags."""
        return self in [pipe for _, pipe in self.nlp.pipeline if type(pipe) is type(self)][1:]

    def clear_earlier_run(self, docs: Sequence[Doc]) -> None:
        """Reset tags that would otherwise linger on the tokens that get none now."""
        if not self.follows_own_kind():
            clear_token_values(docs, *self.token_extensions)

    @abstractmethod
    def annotate(self, docs: Sequence[Doc]) -> None:
        """Annotate one or more Docs in place."""

    @abstractmethod
    def to_bundle(self) -> Bundle | None:
        """The component's data, or None if it has none yet."""

    @abstractmethod
    def load_bundle(self, bundle: Bundle) -> None:
        """Take over the data that `to_bundle` gave."""

    def __call__(self, doc: Doc) -> Doc:
        self.annotate([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        """Annotate Docs in batches, which is much faster than one at a time."""
        batch: list[Doc] = []
        tokens = 0
        for doc in stream:
            batch.append(doc)
            tokens += len(doc)
            if len(batch) >= batch_size or tokens >= _BATCH_TOKENS:
                self.annotate(batch)
                yield from batch
                batch, tokens = [], 0
        if batch:
            self.annotate(batch)
            yield from batch

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Save the component's data as a folder."""
        (self.to_bundle() or Bundle(EMPTY)).save(path)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Load what `to_disk`, or the matching command, saved."""
        return self._restore(Bundle.load(path, self.kind, EMPTY))

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """The component's data as bytes."""
        return (self.to_bundle() or Bundle(EMPTY)).to_bytes()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Load what `to_bytes` gave."""
        return self._restore(Bundle.from_bytes(data, self.kind, EMPTY))

    def _restore(self, bundle: Bundle) -> Self:
        if bundle.kind != EMPTY:
            self.load_bundle(bundle)
        return self


def reference_docs(get_examples: Callable[[], Iterable[Example]] | None) -> list[Doc]:
    """The examples' reference Docs, without spaCy's stand-in for no examples."""
    docs = [example.reference for example in get_examples()] if get_examples else []
    return [] if len(docs) == 1 and docs[0].text == "x y z " else docs


def set_token_values(
    docs: Sequence[Doc], name: str, doc_numbers: Positions, starts: Positions, values: Sequence[Any]
) -> None:
    """Write a stored token extension in bulk, some twenty times as fast as `token._.name = x`.

    Args:
        doc_numbers: Each token's Doc, in rising order.
        starts: Each token's character offset in its Doc.
        values: Plain Python values, one for each token.
    """
    # This is the key under which spaCy's Underscore keeps a token's value.
    keys: list[Any] = [("._.", name, start, None) for start in starts.tolist()]
    bounds = doc_numbers.searchsorted(range(len(docs) + 1)).tolist()
    for doc, first, last in zip(docs, bounds, bounds[1:], strict=False):
        doc.user_data.update(zip(keys[first:last], values[first:last], strict=True))


def clear_token_values(docs: Sequence[Doc], *names: str) -> None:
    """Reset stored token extensions to their defaults."""
    prefixes = {("._.", name) for name in names}
    for doc in docs:
        stored: dict[Any, Any] = doc.user_data
        for key in [key for key in stored if type(key) is tuple and key[:2] in prefixes]:
            del stored[key]
