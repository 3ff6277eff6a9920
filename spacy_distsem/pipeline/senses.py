"""The `distsem_senses` component."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Self

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_distsem.core.coded import ranges
from spacy_distsem.core.defaults import SEED, SPACE
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.storage import Bundle
from spacy_distsem.core.wording import listed
from spacy_distsem.corpus.docs import corpus_from_docs
from spacy_distsem.corpus.terms import Term, TermMatcher
from spacy_distsem.pipeline.base import Component, set_token_values
from spacy_distsem.vectors.health import require_usable
from spacy_distsem.vectors.loading import load_space
from spacy_distsem.word_senses.induction import FEWEST_USES
from spacy_distsem.word_senses.inventory import (
    KIND,
    Senses,
    collect,
    induce,
    senses_folder,
    term_uses,
)
from spacy_distsem.word_senses.reader import SenseReader
from spacy_distsem.word_senses.text import possible_homonyms

SENSE = "distsem_sense"


class SenseTagger(Component):
    """Sets `token._.distsem_sense`: `bank_1`, `bank` for a word left whole, or "" for any other.

    Example:
        nlp.add_pipe("distsem_senses").from_disk("tagged_senses")
    """

    kind = KIND
    token_extensions = {SENSE: ""}  # noqa: RUF012

    def __init__(self, nlp: Language, name: str) -> None:
        super().__init__(nlp, name)
        self.senses: Senses | None = None

    @property
    def labels(self) -> tuple[str, ...]:
        """The names of the senses."""
        divisions = self.senses.divisions if self.senses else {}
        return tuple(label for word, each in divisions.items() for label in each.labels(word))

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        senses: str | None = None,
        words: list[str] | None = None,
        space: str = SPACE,
        encoder: str | None = None,
        seed: int = SEED,
    ) -> None:
        """Load the folder `senses`, or induce the senses of `words` from the examples' text.

        Without `words`, senses that are loaded already stay; else common words that may
        be homonyms are taken.
        """
        if senses:
            self.from_disk(senses)
        if self.senses is not None and not words:
            return
        docs = [example.reference for example in get_examples()] if get_examples else []
        if not docs:
            raise self._no_senses()
        corpus, _ = corpus_from_docs(docs)
        counts = corpus.tokens.map(self.language.key).tally()
        terms: Sequence[Term | str] = words or possible_homonyms(counts, self.language)
        if not terms:
            raise self._no_senses()
        uses, names = term_uses(corpus, TermMatcher(terms, self.lang))
        if absent := [w for w, n in zip(names.values, names.counts(), strict=True) if not n]:
            raise DistsemError(
                f"The examples have no use of {listed(absent)}. Give texts with {FEWEST_USES} or "
                "more uses of each word, or take these off the list."
            )
        loaded = load_space(space)
        require_usable(loaded, [], context=[doc.text for doc in docs[:200]], lang=self.lang)
        reader = SenseReader.of(loaded, encoder, self.lang)
        self.senses, _ = collect(induce(uses, names, reader, seed=int(seed)), uses, reader)

    def annotate(self, docs: Sequence[Doc]) -> None:
        if self.senses is None:
            raise self._no_senses()
        corpus, _ = corpus_from_docs(docs, self.senses.lang)
        uses, words = self.senses.find(corpus)
        labels = self.senses.tag(uses, words)
        self.clear_earlier_run(docs)
        lengths = uses.end - uses.start
        tokens = ranges(uses.start, lengths)
        values = [
            label
            for label, n in zip(labels.tolist(), lengths.tolist(), strict=True)
            for _ in range(n)
        ]
        set_token_values(docs, SENSE, corpus.document_of(tokens), corpus.starts[tokens], values)

    def to_bundle(self) -> Bundle | None:
        return self.senses.to_bundle() if self.senses else None

    def load_bundle(self, bundle: Bundle) -> None:
        senses = Senses.from_bundle(bundle)
        if "xx" not in (self.lang, senses.lang) and senses.lang != self.lang:
            raise DistsemError(
                f"These senses are for the language {senses.lang!r}, and the pipeline is for "
                f"{self.lang!r}. Induce senses with --lang {self.lang}."
            )
        self.senses = senses

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Load the folder of `distsem senses` or `to_disk`, or find it from the command's table."""
        return super().from_disk(senses_folder(Path(path)) if Path(path).is_file() else path)

    def _no_senses(self) -> DistsemError:
        pipe = f'nlp.get_pipe("{self.name}")'
        return DistsemError(
            f"The component {self.name} has no senses yet. Load those of `distsem senses` with "
            f'{pipe}.from_disk("FOLDER"), or induce some with {pipe}.initialize(get_examples, '
            f"words=[...]) from texts with {FEWEST_USES} or more uses of each word."
        )
