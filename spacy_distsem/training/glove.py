"""GloVe (Pennington et al. 2014) by AdaGrad, reproducible on any number of threads."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spacy_distsem.core.coded import Vectors
from spacy_distsem.core.progress import track
from spacy_distsem.training.blocks import run_diagonals
from spacy_distsem.training.compiled import (
    LANES,
    kernel,
    load,
    padded_zeros,
    prefetch,
    root,
    spread,
    store,
    total,
)
from spacy_distsem.training.cooccurrence import Cooccurrences

WEIGHT_POWER = 0.75


@dataclass(frozen=True)
class Glove:
    """A fitted model, in which word @ context + both biases estimates the log count.

    Attributes:
        losses: For each epoch, half the mean weighted squared error as training met it.
    """

    words: Vectors
    contexts: Vectors
    word_biases: Vectors
    context_biases: Vectors
    losses: list[float]


def train_glove(
    cells: Cooccurrences,
    *,
    dim: int,
    epochs: int,
    x_max: float,
    learning_rate: float,
    threads: int,
    seed: int,
) -> Glove:
    """Fit GloVe. Counts of `x_max` and above get full weight."""
    random = np.random.default_rng(seed)
    size, groups = cells.words, cells.groups
    # Context c is row `size + c`. AdaGrad's sums of squares start at 1.
    vectors, squares = padded_zeros(2 * size, dim), padded_zeros(2 * size, dim)
    vectors[:, :dim] = (random.random((2 * size, dim), np.float32) - 0.5) / dim
    squares += 1
    # A bias and its sum of squares get a cache line, which threads would otherwise fight over.
    biases = padded_zeros(2 * size, 2)
    biases[:, 1] = 1
    errors = np.zeros((groups, groups))
    rate = np.float32(learning_rate)

    def train_block(row: int, column: int) -> None:
        block = cells.block(row, column)
        logs = np.log(np.ascontiguousarray(block["count"]))
        weights = np.exp(WEIGHT_POWER * np.minimum(logs - float(np.log(x_max)), 0))
        errors[row, column] = train_cells(vectors, squares, biases, block, logs, weights, rate)

    losses = []
    with ThreadPoolExecutor(threads) as pool:
        for _ in track(range(epochs), "Training GloVe"):
            shifts = random.permutation(groups).tolist()
            run_diagonals(train_block, shifts, groups=groups, pool=pool, threads=threads)
            losses.append(float(errors.sum()) / (2 * len(cells)))
    return Glove(
        vectors[:size, :dim], vectors[size:, :dim], biases[:size, 0], biases[size:, 0], losses
    )


@kernel
def train_cells(
    vectors: Vectors,
    squares: Vectors,
    biases: Vectors,
    cells: NDArray[Any],
    logs: Vectors,
    weights: Vectors,
    rate: np.float32,
) -> float:
    """Take an AdaGrad step for each cell, in place, and return the weighted squared error."""
    size, width = len(vectors) // 2, vectors.shape[1]
    descent = spread(-rate)
    loss = 0.0
    for i in range(len(cells)):
        word, context = np.intp(cells[i]["word"]), size + cells[i]["context"]
        upcoming = cells[min(i + 2, len(cells) - 1)]
        products = spread(0)
        for j in range(0, width, LANES):
            products = products + load(vectors, word, j) * load(vectors, context, j)
        error = total(products) + biases[word, 0] + biases[context, 0] - logs[i]
        gradient = weights[i] * error
        loss += gradient * error
        slope = spread(gradient)
        for j in range(0, width, LANES):
            for row in (np.intp(upcoming["word"]), size + upcoming["context"]):
                prefetch(vectors, row, j)
                prefetch(squares, row, j)
            x, y = load(vectors, word, j), load(vectors, context, j)
            dx, dy = slope * y, slope * x
            xx, yy = load(squares, word, j) + dx * dx, load(squares, context, j) + dy * dy
            store(vectors, word, j, x + descent * dx / root(xx))
            store(vectors, context, j, y + descent * dy / root(yy))
            store(squares, word, j, xx)
            store(squares, context, j, yy)
        for row in (word, context):
            biases[row, 1] += gradient * gradient
            biases[row, 0] -= rate * gradient / np.sqrt(biases[row, 1])
    return loss
