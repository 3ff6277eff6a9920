"""The three small models that taught classes are made of.

scikit-learn has near relatives of each. Its ridge solves one class at a time for sparse input,
its network has no dropout, and it has no logit whose weights are shared by all classes.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import log_softmax, softmax

from spacy_distsem.core.coded import Positions, Vectors

Network = tuple[Vectors, Vectors, Vectors]

_HIDDEN = 128
_EPOCHS = 12
_LEAST_STEPS = 100
_BATCH = 128
_DROPOUT = 0.3
_LEARNING_RATE = 0.008


def fit_ridge(dense: Vectors, sparse: csr_array, targets: Vectors) -> tuple[Vectors, Vectors]:
    """The dense and the sparse features' weights in a ridge regression with a penalty of 1.

    Conjugate gradients on the dual, for all targets at once, take time linear in the rows.
    """
    transposed = sparse.T.tocsr()
    solution, residual, direction = np.zeros_like(targets), targets.copy(), targets.copy()
    error = (residual**2).sum(axis=0)
    enough = 1e-4 * error.sum()
    for _ in range(200):
        if error.sum() <= enough:
            break
        image = dense @ (dense.T @ direction) + sparse @ (transposed @ direction) + direction
        step = error / ((direction * image).sum(axis=0) + 1e-12)
        solution += step * direction
        residual -= step * image
        error, previous = (residual**2).sum(axis=0), error
        direction = residual + error / (previous + 1e-12) * direction
    return dense.T @ solution, transposed @ solution


def fit_network(inputs: Vectors, targets: Vectors, *, seed: int) -> Network:
    """One hidden layer with dropout, by Adam: the hidden weights, their bias, the output's."""
    random = np.random.default_rng(seed)
    weights = [
        0.2 * random.standard_normal((inputs.shape[1], _HIDDEN), np.float32),
        np.zeros(_HIDDEN, np.float32),
        0.05 * random.standard_normal((_HIDDEN, targets.shape[1]), np.float32),
    ]
    means, squares = ([np.zeros_like(each) for each in weights] for _ in range(2))

    def drop(values: Vectors) -> Vectors:
        kept = random.integers(256, size=values.shape, dtype=np.uint8) >= 256 * _DROPOUT
        return values * kept * np.float32(1 / (1 - _DROPOUT))

    per_epoch = -(-len(inputs) // _BATCH)
    batches = [
        batch
        for _ in range(max(_EPOCHS, _LEAST_STEPS // per_epoch))
        for batch in np.array_split(random.permutation(len(inputs)), per_epoch)
    ]
    for step, batch in enumerate(batches):
        seen = drop(inputs[batch])
        hidden = drop(np.maximum(seen @ weights[0] + weights[1], 0))
        error = softmax(hidden @ weights[2], axis=-1) - targets[batch]
        back = error @ weights[2].T * (hidden > 0)
        rate = np.float32(_LEARNING_RATE * (1 - step / len(batches)))
        gradients = seen.T @ back, back.sum(axis=0), hidden.T @ error
        for weight, mean, square, gradient in zip(weights, means, squares, gradients, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            weight -= rate * mean / (np.sqrt(square) + 1e-6)
    return weights[0], weights[1], weights[2]


def run_network(inputs: Vectors, weights: Network) -> Vectors:
    """The log probabilities of a network from `fit_network`."""
    hidden = inputs @ weights[0]
    hidden += weights[1]
    logs: Vectors = log_softmax(np.maximum(hidden, 0, out=hidden) @ weights[2], axis=-1)
    return logs


def fit_blend(scores: Vectors, truth: Positions, usual: Vectors, *, pull: float = 1) -> Vectors:
    """Weights for `scores` (rows, classes, kinds) whose softmax gives `truth` most probability.

    A conditional logit, by Newton's method. `pull` draws the weights towards the `usual` ones.
    """
    rows = np.arange(len(truth))

    def evaluate(weights: Vectors) -> tuple[float, Vectors]:
        logs = log_softmax(scores @ weights, axis=-1)
        return pull / 2 * ((weights - usual) ** 2).sum() - logs[rows, truth].sum(), np.exp(logs)

    weights = usual
    loss, chances = evaluate(weights)
    for _ in range(30):
        expected = np.einsum("nc,nck->nk", chances, scores)
        gradient = (expected - scores[rows, truth]).sum(axis=0) + pull * (weights - usual)
        spread = ((scores - expected[:, None]) * np.sqrt(chances)[..., None]).reshape(
            -1, len(usual)
        )
        hessian = spread.T @ spread + pull * np.eye(len(usual))
        step = np.linalg.solve(hessian, gradient).astype(np.float32)
        if gradient @ step < 0.05:
            break
        while (trial := evaluate(weights - step))[0] > loss and np.abs(step).max() > 1e-4:
            step /= 2
        weights, (loss, chances) = weights - step, trial
    return weights
