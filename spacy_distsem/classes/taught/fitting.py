"""Learn a tagset from coded uses, and find out by cross-validation how well it was learned."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from spacy_distsem.classes.calibration import calibrated, fit_calibration
from spacy_distsem.classes.learners import fit_blend
from spacy_distsem.classes.lexicon.entries import Lexicon
from spacy_distsem.classes.lexicon.tagger import lexicon_classes
from spacy_distsem.classes.taught.examples import Examples
from spacy_distsem.classes.taught.experts import USUAL_WEIGHTS, Experts
from spacy_distsem.classes.taught.features import Describer, Features
from spacy_distsem.classes.taught.fingerprints import sentence_groups
from spacy_distsem.classes.taught.tagger import TaughtClasses
from spacy_distsem.core.coded import Mask, Positions, Vectors
from spacy_distsem.core.defaults import MOST_LABELS, SEED
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.progress import track
from spacy_distsem.corpus.layers import pos_shares
from spacy_distsem.corpus.uses import Uses
from spacy_distsem.vectors.encoder.reading import Encoder
from spacy_distsem.vectors.space import Space
from spacy_distsem.vectors.uses import portable_space

_MANY_ROWS = 2000
_MOST_BLEND_CELLS = 500_000
_IMPOSSIBLE = -1e4
_PULL = 4


@dataclass(frozen=True, eq=False)
class Teaching:
    """The classes, and what each coded row got from a model that had not seen its sentence.

    Attributes:
        rows: The coded uses. The other arrays have one item for each.
        truth: The number of the label that the row was coded with.
        chances: Each label's cross-validated probability; None if there is only one sentence.
        baseline: The commonest label of the same word, or else of the same part of speech.
        seen: Whether that model had met the row's word.
    """

    classes: TaughtClasses
    rows: Positions
    truth: Positions
    chances: Vectors | None
    baseline: Positions
    seen: Mask


def teach_classes(
    uses: Uses,
    labels: Sequence[str],
    space: Space,
    *,
    encoder: Encoder | None = None,
    lexicon: Lexicon | None = None,
    lines: Sequence[int] | None = None,
    label_column: str | None = None,
    seed: int = SEED,
) -> Teaching:
    """Fit classes to the uses whose label is not "".

    Args:
        lexicon: A second teacher. Its labels join the coded ones if most coded rows use one of
            them; otherwise its classes are only clues.
        lines: Each use's line in the user's file, for the evidence to cite.
        label_column: The column that the labels came from.
    """
    rows = np.flatnonzero(np.array(list(map(bool, labels)), bool) & (uses.end > uses.start))
    given = [labels[row] for row in rows.tolist()]
    names = _label_set(given, lexicon)
    numbers = {name: number for number, name in enumerate(names)}
    truth = np.array([numbers[label] for label in given])
    coded, lang = uses.take(rows), uses.corpus.lang
    space = portable_space(space, uses.corpus.tokens.values)
    second = None if lexicon is None else lexicon_classes(lexicon, space, lang=lang, seed=seed)
    space = space if second is None else second.space
    describer = Describer.of(coded, names, space, encoder=encoder, lexicon=second)
    features, _ = describer.describe(coded, pos_shares(coded))

    listed = np.isin(names, [] if lexicon is None else lexicon.labels)
    trial = _Trial(features, truth, _folds(coded, seed), listed, seed)
    weights, calibration = trial.blend(np.ones(len(rows), bool))
    examples = Examples.of(coded, features, truth, lines and [lines[row] for row in rows.tolist()])
    experts = Experts.fit(features, truth, seed=seed)
    classes = TaughtClasses(describer, experts, examples, weights, calibration, lang, label_column)
    return Teaching(classes, rows, truth, trial.chances(), trial.baseline, trial.seen)


def _label_set(given: list[str], lexicon: Lexicon | None) -> list[str]:
    names = set(given)
    if len(names) > MOST_LABELS:
        raise DistsemError(
            f"The coded rows have {len(names):,} different labels; the limit is {MOST_LABELS}. "
            "Check that --label-column names the column of classes."
        )
    if lexicon is not None and given and np.isin(given, lexicon.labels).mean() >= 0.5:
        names |= set(lexicon.labels)
    if len(names) < 2:
        found = f"Every coded row has the label {given[0]!r}" if given else "No word has a label"
        raise DistsemError(
            f"{found}, so there is nothing to tell apart. Code some rows of at least two classes."
        )
    return sorted(names)


def _folds(uses: Uses, seed: int) -> Positions:
    groups = sentence_groups(uses)
    shuffled = np.random.default_rng(seed).permutation(groups.max() + 1)
    folds: Positions = shuffled[groups] % (5 if len(uses) > _MANY_ROWS else 10)
    return folds


class _Trial:
    """Every expert's opinion of each row, from experts that were fitted without its fold."""

    def __init__(
        self, features: Features, truth: Positions, folds: Positions, listed: Mask, seed: int
    ) -> None:
        self._truth, self._folds, self._seed = truth, folds, seed
        self._opinions = np.zeros((*features.named.shape, len(USUAL_WEIGHTS) + 1), np.float32)
        self._possible = np.zeros(len(truth), bool)
        self.baseline, self.seen = np.zeros_like(truth), np.zeros(len(truth), bool)
        for fold in track(range(folds.max() + 1) if folds.any() else (), "Cross-validating"):
            held, rest = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
            experts = Experts.fit(features.take(rest), truth[rest], seed=seed)
            unseen = features.take(held)
            # A label that only this fold has stands for those that the user has yet to meet.
            possible = experts.coded_labels | listed
            barred = np.broadcast_to(~possible, unseen.named.shape)
            self._opinions[held] = np.stack([*experts.opinions(unseen), barred], axis=2)
            self._possible[held] = possible[truth[held]]
            counts, by_pos = experts.same_word_counts(unseen), experts.pos_counts.astype(float)
            usual = by_pos[unseen.pos] + by_pos.sum(axis=0) / (len(rest) + 1)
            self.baseline[held] = (counts * (len(rest) + 1.0) + usual).argmax(axis=1)
            self.seen[held] = counts.any(axis=1)

    def blend(self, chosen: Mask) -> tuple[Vectors, Vectors]:
        """The opinions' weights and the calibration, as the chosen rows show them."""
        rows = np.random.default_rng(self._seed).permutation(np.flatnonzero(chosen))
        rows = rows[: _MOST_BLEND_CELLS // self._opinions.shape[1]]
        possible = rows[self._possible[rows]]
        usual = np.array([*USUAL_WEIGHTS.values(), _IMPOSSIBLE], np.float32)
        opinions, truth = self._opinions[possible], self._truth[possible]
        # Holding a row out makes its own label look rarer. A negative weight could exploit that,
        # and flatter the estimate, so such an opinion is silenced instead.
        while (weights := fit_blend(opinions, truth, usual, pull=_PULL)[:-1]).min() < -1e-3:
            opinions[..., weights.argmin()] = usual[weights.argmin()] = 0
        chances = self._blended(rows, weights)
        # A new word may well have a label that has not been coded yet; how often, the folds show.
        # The fewer the rows, the more the blend flatters itself.
        missing = (len(rows) - len(possible) + 1) / (len(rows) + 1)
        usual = np.array(
            [-0.1 - 3 * missing, 0.92 * len(rows) / (len(rows) + 10), 4 * missing], np.float32
        )
        right = (chances.argmax(axis=1) == self._truth[rows]) & self._possible[rows]
        return weights, fit_calibration(chances, self.seen[rows], right, usual)

    def chances(self) -> Vectors | None:
        """Each row's probabilities, with a blend that was also fitted without its fold."""
        if not self._folds.any():
            return None
        chances = np.zeros(self._opinions.shape[:2], np.float32)
        for fold in range(self._folds.max() + 1):
            held = np.flatnonzero(self._folds == fold)
            weights, calibration = self.blend(self._folds != fold)
            chances[held] = calibrated(self._blended(held, weights), self.seen[held], calibration)
        return chances

    def _blended(self, rows: Positions, weights: Vectors) -> Vectors:
        scores = self._opinions[rows] @ np.append(weights, np.float32(_IMPOSSIBLE))
        chances: Vectors = softmax(scores, axis=-1)
        return chances
