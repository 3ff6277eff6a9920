"""What the encoder is asked to do with the vector of a use."""

from collections import Counter, defaultdict

import numpy as np
import torch
from data import Corpus
from torch import Tensor, nn
from torch.nn import functional

LOSSES = ("own_glosses", "all_glosses", "supersenses", "pairs", "neighbours")
# Cosines are multiplied by these before a softmax or sigmoid.
OWN_GLOSS_SCALE = 10
ALL_GLOSS_SCALE = 20
SUPERSENSE_SCALE = 12
PAIR_SCALE = 10
NEIGHBOUR_SCALE = 10
# The cosine that should part one sense from two, the same for every word.
PAIR_BOUNDARY = 0.55
# A sense with more uses than this weighs less for each, as rare senses matter as much.
FREQUENT_USES = 20
IMPOSSIBLE = -1e4


def numbered(keys: list) -> Tensor:
    numbers = {}
    return torch.tensor([numbers.setdefault(key, len(numbers)) for key in keys])


def weighted_mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / weights.sum().clamp(min=1e-6)


class Objective(nn.Module):
    """The losses, and the two heads that they train: a map of glosses, and supersense vectors."""

    def __init__(self, corpus: Corpus, width: int) -> None:
        super().__init__()
        senses, names = corpus.senses, corpus.supersenses
        self.glosses = torch.from_numpy(corpus.glosses)
        self.gloss = torch.tensor([sense.gloss for sense in senses])
        self.supersense = torch.tensor(
            [names.index(sense.supersense) if sense.supersense else -1 for sense in senses]
        )
        self.word = numbered([sense.word for sense in senses])
        self.group = numbered([(sense.word, sense.group) for sense in senses])
        self.senses_of = defaultdict(list)
        for number, word in enumerate(self.word.tolist()):
            self.senses_of[word].append(number)
        counts = Counter(use.sense for sentence in corpus.sentences for use in sentence.uses)
        frequency = torch.tensor([counts[number] for number in range(len(senses))])
        self.weight = (FREQUENT_USES / frequency).sqrt().clamp(max=1)
        self.gloss_map = nn.Parameter(torch.zeros(self.glosses.shape[1], width))
        self.supersense_offsets = nn.Parameter(torch.zeros(len(names) + 1, width))
        self.supersense_vectors = nn.Parameter(torch.zeros(len(names), width))

    @torch.no_grad()
    def fit_heads(self, vectors: np.ndarray, senses: Tensor) -> None:
        """Start from a ridge regression, so that early gradients are not those of random heads."""
        vectors = functional.normalize(torch.from_numpy(vectors))
        kinds = functional.one_hot(self.supersense[senses] + 1, len(self.supersense_offsets))
        glosses = self.glosses[self.gloss[senses]] * (self.gloss[senses] >= 0)[:, None]
        features = torch.cat([glosses, kinds], 1)
        gram = features.T @ features + 3 * torch.eye(features.shape[1])
        solved = torch.linalg.solve(gram, features.T @ vectors) * 5
        self.gloss_map.copy_(solved[: len(self.gloss_map)])
        self.supersense_offsets.copy_(solved[len(self.gloss_map) :])
        self.supersense_vectors.copy_(functional.normalize(kinds.T.float() @ vectors)[1:])

    def forward(self, vectors: Tensor, senses: Tensor, focal: Tensor) -> dict[str, Tensor]:
        """Return each of `LOSSES`. `focal` marks the uses for which the batch was drawn."""
        vectors = functional.normalize(vectors)
        weights = torch.where(focal, 1, self.weight[senses])
        return {
            **self.gloss_losses(vectors, senses, weights),
            "supersenses": self.supersense_loss(vectors, senses, weights),
            **self.contrastive_losses(vectors, senses, weights),
        }

    def gloss_losses(self, vectors: Tensor, senses: Tensor, weights: Tensor) -> dict[str, Tensor]:
        """Pick a use's gloss among those of its word, and among those of the batch's words."""
        glossed = self.gloss[senses] >= 0
        vectors, senses, weights = vectors[glossed], senses[glossed], weights[glossed]
        words = self.word[senses].unique().tolist()
        rivals = torch.tensor([sense for word in words for sense in self.senses_of[word]])
        rivals = rivals[self.gloss[rivals] >= 0]
        targets = self.glosses[self.gloss[rivals]] @ self.gloss_map
        targets = targets + self.supersense_offsets[self.supersense[rivals] + 1]
        cosines = vectors @ functional.normalize(targets).T
        # Synonyms, and one sense in two inventories, share a gloss: none is wrong.
        right = self.gloss[senses, None] == self.gloss[rivals]
        own = self.word[senses, None] == self.word[rivals]
        among_own = (OWN_GLOSS_SCALE * cosines).masked_fill(~own, IMPOSSIBLE)
        return {
            "own_glosses": weighted_mean(surprise(among_own, right), weights * (own.sum(1) > 1)),
            "all_glosses": weighted_mean(surprise(ALL_GLOSS_SCALE * cosines, right), weights),
        }

    def supersense_loss(self, vectors: Tensor, senses: Tensor, weights: Tensor) -> Tensor:
        labels = self.supersense[senses]
        logits = SUPERSENSE_SCALE * vectors @ self.supersense_vectors.T
        losses = functional.cross_entropy(logits, labels, ignore_index=-1, reduction="none")
        return weighted_mean(losses, weights * (labels >= 0))

    def contrastive_losses(
        self, vectors: Tensor, senses: Tensor, weights: Tensor
    ) -> dict[str, Tensor]:
        """Compare the uses of a word: against a fixed boundary, and against each other.

        Two WordNet senses that a dictionary treats as one are neither drawn together nor parted.
        """
        cosines = vectors @ vectors.T
        # Overlapping windows can show one use twice.
        distinct = cosines.detach() < 0.999
        same = (senses[:, None] == senses) & distinct
        same_word = self.word[senses, None] == self.word[senses]
        different = same_word & (self.group[senses, None] != self.group[senses])
        pair_weights = weights[:, None] * weights
        margins = PAIR_SCALE * (cosines - PAIR_BOUNDARY)
        together = weighted_mean(functional.softplus(-margins), same * pair_weights)
        apart = weighted_mean(functional.softplus(margins), different * pair_weights)
        logits = (NEIGHBOUR_SCALE * cosines).masked_fill(~(same | different), IMPOSSIBLE)
        has_both = same.any(1) & different.any(1)
        return {
            "pairs": (together + apart) / 2,
            "neighbours": weighted_mean(surprise(logits, same), weights * has_both),
        }


def surprise(logits: Tensor, right: Tensor) -> Tensor:
    """Return each row's cross-entropy when any of its `right` columns will do."""
    return logits.logsumexp(1) - logits.masked_fill(~right, IMPOSSIBLE).logsumexp(1)
