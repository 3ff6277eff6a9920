"""Classes that coded rows have taught. `teach_classes` fits them."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from spacy_distsem.classes.base import KIND, YOUR_LABEL, Classes, Tags
from spacy_distsem.classes.blockwise import content_words, tag_in_blocks
from spacy_distsem.classes.calibration import calibrated
from spacy_distsem.classes.lexicon.tagger import LexiconClasses
from spacy_distsem.classes.taught.examples import Examples
from spacy_distsem.classes.taught.experts import Experts
from spacy_distsem.classes.taught.features import NO_POS, Describer, Features
from spacy_distsem.classes.taught.words import identity_of, taught_words
from spacy_distsem.core.coded import Mask, Vectors
from spacy_distsem.core.storage import Bundle
from spacy_distsem.corpus.layers import pos_shares
from spacy_distsem.corpus.uses import Uses
from spacy_distsem.language.pos import TAG_COLUMNS
from spacy_distsem.vectors.encoder.reading import restore_encoder
from spacy_distsem.vectors.space import Space
from spacy_distsem.vectors.uses import space_from_bundle, space_to_bundle

METHOD = "taught"
_LEAST_POS_SHARE = 0.02
_LEAST_COVER = 0.3
# If fewer coded rows than this have a word of their own, the table is about a fixed set of words.
_FEW_NEW_WORDS = 0.03


@dataclass(frozen=True, eq=False)
class TaughtClasses(Classes):
    """Blends its experts' opinions into a calibrated probability for each label.

    Attributes:
        weights: Of each opinion.
        calibration: Corrects the blend's confidence, for coded words and for new ones.
        column: Where the user's table keeps its labels, which `annotate` must not change.
    """

    describer: Describer
    experts: Experts
    examples: Examples
    weights: Vectors
    calibration: Vectors
    lang: str
    column: str | None = None

    @property
    def labels(self) -> list[str]:
        return self.describer.labels

    @property
    def label_column(self) -> str | None:
        return self.column

    @property
    def known_words(self) -> Space:
        return self.describer.space

    @property
    def needs_context(self) -> bool:
        return True

    def tag(self, uses: Uses, *, evidence: bool = False) -> Tags:
        return tag_in_blocks(uses, self.labels, lambda block: self._weigh(block, evidence=evidence))

    def tag_text(self, uses: Uses) -> Tags:
        """Tag the parts of speech that were coded, or only the coded words if they are few."""
        return tag_in_blocks(uses, self.labels, lambda block: self._weigh(block, text=True))

    def chances(self, features: Features) -> Vectors:
        """Shape (uses, labels): each label's probability."""
        scores = np.zeros_like(features.named)
        for weight, opinion in zip(self.weights, self.experts.opinions(features), strict=True):
            scores += weight * opinion
        return calibrated(softmax(scores, axis=-1), features.identity >= 0, self.calibration)

    def _weigh(
        self, uses: Uses, *, text: bool = False, evidence: bool = False
    ) -> tuple[Vectors, list[str] | None]:
        shares = pos_shares(uses)
        rows = np.flatnonzero(
            (uses.end > uses.start) & (self._about(uses, shares) if text else True)
        )
        chances = np.zeros((len(uses), len(self.labels)), np.float32)
        texts = np.full(len(uses), "", object)
        if len(rows):
            chosen = uses.take(rows)
            features, reading = self.describer.describe(chosen, shares[rows])
            # A word of which nothing is known, in no context, could only get the commonest label.
            known = features.likeness.any(axis=1) | (features.identity >= 0)
            known |= features.listed.any(axis=1) | features.word[:, : -NO_POS - 1].any(axis=1)
            chances[rows] = self.chances(features) * known[:, None]
            coded = self.examples.recall(chosen, features)
            chances[rows[coded >= 0]] = np.eye(len(self.labels))[coded[coded >= 0]]
            if evidence:
                best = np.where(known, chances[rows].argmax(axis=1), -1)
                texts[rows] = self.examples.nearest(features, best)
                if reading is not None and self.describer.lexicon is not None:
                    entries = np.array(self.describer.lexicon.explain(reading), object)
                    backed = known & (features.listed[np.arange(len(rows)), best] > 0.05)
                    use_entry = backed & ((features.identity < 0) | (texts[rows] == ""))
                    texts[rows[use_entry]] = entries[use_entry]
                texts[rows[coded >= 0]] = YOUR_LABEL
        return chances, texts.tolist() if evidence else None

    def _about(self, uses: Uses, shares: Vectors) -> Mask:
        """Which words of running text are of the kind that was coded."""
        experts, describer = self.experts, self.describer
        words, which = taught_words(uses, shares)
        counts = np.bincount(experts.pair_words, experts.pair_counts)
        if describer.lexicon is None and (counts == 1).sum() < _FEW_NEW_WORDS * counts.sum():
            lemmas = {identity.partition(" ")[0] for identity in describer.identities}
            return np.array([not lemmas.isdisjoint(word[:2]) for word in words])[which]
        coded = experts.pos_counts.sum(axis=1) >= _LEAST_POS_SHARE * counts.sum()
        coded[TAG_COLUMNS["PROPN"]] = coded[TAG_COLUMNS["NOUN"]]
        covered = coded[:NO_POS]
        if describer.lexicon is not None and not experts.coded_labels.all():
            covered = covered | (describer.lexicon.covered == 1)
        about: Mask = shares @ covered >= _LEAST_COVER
        if not self.language.has_grammar:
            met = np.isin([identity_of(word) for word in words], describer.identities)[which]
            untagged = ~shares.any(axis=1) | coded[NO_POS]
            about |= untagged & (met | content_words(uses))
        return about

    def __reduce__(self) -> tuple[object, ...]:
        """spaCy's worker processes get a copy without the caches, which cannot be sent."""
        return self.from_bundle, (self.to_bundle(),)

    def to_bundle(self) -> Bundle:
        describer = self.describer
        meta = {
            "method": METHOD,
            "lang": self.lang,
            "label_column": self.label_column,
            "encoder": describer.encoder and describer.encoder.description,
            **{name: getattr(describer, name) for name in ("labels", "names", "identities")},
        }
        arrays = {
            "weights": self.weights,
            "calibration": self.calibration,
            "projection": describer.projection,
            "name_maps": describer.name_maps,
        }
        parts = {
            "experts": Bundle("experts", arrays=vars(self.experts)),
            "examples": self.examples.to_bundle(),
        }
        if describer.lexicon is None:
            parts["space"] = space_to_bundle(describer.space)
        else:
            parts["lexicon"] = describer.lexicon.to_bundle()
        return Bundle(KIND, meta, arrays, parts)

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> "TaughtClasses":
        """The inverse of `to_bundle`."""
        meta, arrays, parts = bundle.meta, bundle.arrays, bundle.parts
        lexicon = LexiconClasses.from_bundle(parts["lexicon"]) if "lexicon" in parts else None
        describer = Describer(
            meta["labels"],
            meta["lang"],
            space_from_bundle(parts["space"]) if lexicon is None else lexicon.space,
            restore_encoder(meta["encoder"]),
            lexicon,
            meta["names"],
            meta["identities"],
            arrays["projection"],
            arrays["name_maps"],
        )
        experts = Experts(**parts["experts"].arrays)
        examples = Examples(parts["examples"].meta["quotes"], **parts["examples"].arrays)
        settings = arrays["calibration"], meta["lang"], meta["label_column"]
        return cls(describer, experts, examples, arrays["weights"], *settings)
