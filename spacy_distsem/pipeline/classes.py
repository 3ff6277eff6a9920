"""The `distsem_classes` component."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from threadpoolctl import threadpool_limits

from spacy_distsem.classes.base import KIND, Classes
from spacy_distsem.classes.expression_units import tag_units
from spacy_distsem.classes.loading import classes_from_bundle, load_classes, with_edits
from spacy_distsem.core.defaults import BY, SEED, SPACE, By
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.storage import Bundle
from spacy_distsem.corpus.docs import corpus_from_docs
from spacy_distsem.corpus.uses import uses_at, word_uses
from spacy_distsem.expressions.spans import occurrences_in
from spacy_distsem.pipeline.base import Component, reference_docs, set_token_values
from spacy_distsem.vectors.loading import load_space

CLASS, CONFIDENCE = "distsem_class", "distsem_confidence"


class ClassTagger(Component):
    """Sets `token._.distsem_class`, and for taught classes `token._.distsem_confidence`.

    It runs the same object as `distsem annotate`. An untagged token has "" and NaN.

    Example:
        nlp.add_pipe("distsem_classes").from_disk("adjective_classes")
    """

    kind = KIND
    token_extensions = {CLASS: "", CONFIDENCE: float("nan")}  # noqa: RUF012

    def __init__(self, nlp: Language, name: str, *, min_confidence: float = 0.0) -> None:
        super().__init__(nlp, name)
        if not 0 <= min_confidence <= 1:
            raise DistsemError(f"min_confidence is {min_confidence:g}. Give a number from 0 to 1.")
        self.min_confidence = min_confidence
        self.classes: Classes | None = None

    @property
    def labels(self) -> tuple[str, ...]:
        """The names of the classes."""
        return tuple(self.classes.labels) if self.classes else ()

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        classes: str | None = None,
        words: Iterable[str] | None = None,
        space: str = SPACE,
        k: int | None = None,
        by: By = BY,
        encoder: str | None = None,
        seed: int = SEED,
    ) -> None:
        """Load or fit the classes, from the first of these that is given.

        1. `classes`: a saved folder, or "supersenses".
        2. `words`: a list to cluster.
        3. Examples whose reference tokens have `distsem_class`: the classes are taught from them.
        4. Other examples: their content words are clustered, unless classes are loaded already.
        """
        if classes:
            self._adopt(load_classes(classes))
            return
        from spacy_distsem.classes.clustered.fitting import Clusterer
        from spacy_distsem.tables.concordance import Concordance

        docs = reference_docs(get_examples)

        def clusterer() -> Clusterer:
            settings: dict[str, Any] = {"by": by, "encoder": encoder, "lang": self.lang}
            return Clusterer(space=load_space(space), k=k and int(k), seed=int(seed), **settings)

        if nodes := _word_list(words):
            blanks = [""] * len(nodes)
            self._adopt(clusterer().fit_rows(Concordance(blanks, nodes, blanks)))
        elif any(getattr(token._, CLASS) for doc in docs if doc.user_data for token in doc):
            self._adopt(self._teach(docs, space, encoder, int(seed)))
        elif self.classes is None:
            if not docs:
                raise self._no_classes()
            self._adopt(clusterer().fit_text(lambda: [corpus_from_docs(docs)[0]]))

    def _teach(self, docs: list[Doc], space: str, encoder: str | None, seed: int) -> Classes:
        from spacy_distsem.classes.taught.fitting import teach_classes
        from spacy_distsem.vectors.encoder.reading import load_encoder
        from spacy_distsem.vectors.health import require_usable

        corpus, indices = corpus_from_docs(docs)
        numbers = corpus.document_of(np.arange(len(corpus))).tolist()
        places = zip(numbers, indices.tolist(), strict=True)
        labels = [getattr(docs[number][index]._, CLASS) or "" for number, index in places]
        uses = uses_at(corpus, np.flatnonzero(list(map(bool, labels))))
        loaded = load_space(space)
        require_usable(
            loaded, uses.nodes.values, context=[doc.text for doc in docs[:200]], lang=self.lang
        )
        reader = load_encoder(encoder, self.lang) if encoder else None
        with threadpool_limits(1):
            coded = list(filter(None, labels))
            return teach_classes(uses, coded, loaded, encoder=reader, seed=seed).classes

    def annotate(self, docs: Sequence[Doc]) -> None:
        if self.classes is None:
            raise self._no_classes()
        corpus, indices = corpus_from_docs(docs, self.classes.lang)
        uses = word_uses(corpus)
        expressions = occurrences_in(docs, corpus, indices)
        tags = tag_units(self.classes, uses, expressions).at_least(self.min_confidence)
        self.clear_earlier_run(docs)
        tagged = np.flatnonzero(tags.labels.apply(bool, bool))
        place = corpus.document_of(uses.start[tagged]), corpus.starts[uses.start[tagged]]
        set_token_values(docs, CLASS, *place, tags.labels.take(tagged).tolist())
        if tags.confidence is not None:
            confidence = tags.confidence[tagged].astype(float).round(3).tolist()
            set_token_values(docs, CONFIDENCE, *place, confidence)
        elif self.follows_own_kind():
            # The earlier component's confidence was in the class that this one replaces.
            set_token_values(docs, CONFIDENCE, *place, [float("nan")] * len(tagged))

    def score(self, examples: Iterable[Example], **_: object) -> dict[str, float | None]:
        """Accuracy and coverage over the reference tokens that have a class."""
        total = right = tagged = 0
        for example in examples:
            alignment = example.alignment.y2x
            for token in example.reference:
                if gold := getattr(token._, CLASS):
                    guesses = [getattr(example.predicted[i]._, CLASS) for i in alignment[token.i]]
                    total += 1
                    tagged += any(guesses)
                    right += set(guesses) - {""} == {gold}
        return {
            "distsem_class_acc": right / total if total else None,
            "distsem_class_coverage": tagged / total if total else None,
        }

    def to_bundle(self) -> Bundle | None:
        return self.classes.to_bundle() if self.classes else None

    def load_bundle(self, bundle: Bundle) -> None:
        self._adopt(classes_from_bundle(bundle))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Load a folder of `cluster`, `teach` or `to_disk`, with the user's edits."""
        super().from_disk(path)
        if self.classes is not None:
            self.classes = with_edits(self.classes, Path(path))
        return self

    def _adopt(self, classes: Classes) -> None:
        if "xx" not in (self.lang, classes.lang) and classes.lang != self.lang:
            raise DistsemError(
                f"These classes are for the language {classes.lang!r}, and the pipeline is for "
                f"{self.lang!r}. Make classes with --lang {self.lang}."
            )
        self.classes = classes

    def _no_classes(self) -> DistsemError:
        pipe = f'nlp.get_pipe("{self.name}")'
        return DistsemError(
            f"The component {self.name} has no classes yet. Load some with "
            f'{pipe}.from_disk("FOLDER") or {pipe}.initialize(classes="supersenses"), or fit with '
            f"{pipe}.initialize(words=[...])."
        )


def _word_list(words: Iterable[object] | None) -> list[str]:
    """The words of a list, generator or column, without its missing values."""
    if isinstance(words, str | Path):
        raise DistsemError(
            'Give `words` as a list, such as ["red", "sad"]. For a file, run `distsem cluster` '
            "and load its folder with from_disk."
        )
    return [] if words is None else [word.strip() for word in words if isinstance(word, str)]
