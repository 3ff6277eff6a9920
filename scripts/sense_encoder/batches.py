"""Training batches, in which a few uses of each word stand side by side."""

import numpy as np
from data import INVENTORIES, Corpus, Sentence, window

USES_PER_SENSE = 2
# Beyond this many uses a sense is drawn no more often, or "be" would fill the batches.
PLENTY_OF_USES = 100
# Lone senses teach the glosses and supersenses, but nothing about telling senses apart.
SINGLE_SENSE_WEIGHT = 0.15


class Batches:
    """Draws words, then senses of each, then uses of those. Held-out lemmas are never labelled."""

    def __init__(self, corpus: Corpus, mix: list[float], context_words: int) -> None:
        self.mix = np.array(mix) / sum(mix)
        self.context_words = context_words
        self.held_out = [sense.held_out for sense in corpus.senses]
        concordances = corpus.concordances(held_out=False)
        self.words, self.cumulative_weights = [], []
        for inventory in INVENTORIES:
            words = [
                list(senses.values())
                for (source, _, _), senses in concordances.items()
                if source == inventory
            ]
            weights = [
                sense_weights(senses).sum() * (1 if len(senses) > 1 else SINGLE_SENSE_WEIGHT)
                for senses in words
            ]
            self.words.append(words)
            self.cumulative_weights.append(np.cumsum(weights) / np.sum(weights))

    def draw(self, size: int, random: np.random.Generator) -> list[Sentence]:
        """Return at least `size` sentences, each with the use it was drawn for first."""
        batch = []
        while len(batch) < size:
            inventory = random.choice(len(self.mix), p=self.mix)
            word = self.cumulative_weights[inventory][:-1].searchsorted(random.random())
            senses = self.words[inventory][word]
            weights = sense_weights(senses)
            count = min(len(senses), random.integers(2, 4))
            for sense in random.choice(len(senses), count, False, weights / weights.sum()):
                uses = senses[sense]
                for index in random.choice(len(uses), min(len(uses), USES_PER_SENSE), False):
                    (text, labelled), focus = uses[index]
                    others = [use for use in labelled if not self.held_out[use.sense]]
                    words = random.integers(self.context_words // 2, self.context_words + 1)
                    batch.append(window(text, focus, words, others))
        return batch


def sense_weights(senses: list[list]) -> np.ndarray:
    return np.minimum([len(uses) for uses in senses], PLENTY_OF_USES) ** 0.6
