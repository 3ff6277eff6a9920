"""A t-SNE map of a table's words or uses, as in Desagulier's Figures A.1 to A.3."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from zlib import crc32

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from spacy_distsem.core.coded import Coded, Positions, Vectors
from spacy_distsem.core.defaults import LANG, MAPPED_POINTS, SEED, By
from spacy_distsem.corpus.layers import words_of
from spacy_distsem.corpus.uses import Uses, uses_from_rows
from spacy_distsem.language.language import language_for
from spacy_distsem.tables.concordance import Concordance
from spacy_distsem.vectors.space import Space, unit_rows
from spacy_distsem.vectors.unknown import estimate, estimated_vectors
from spacy_distsem.vectors.uses import use_vectors, word_vectors

PERPLEXITY = 30
FEWEST_FOR_TSNE = 8
_FEW_WORDS = 30
_NEIGHBORS = 4
_BLOCK = 4000


@dataclass(frozen=True, eq=False)
class PointMap:
    """Places on a plane for a table's rows.

    Attributes:
        points: word, count, x, y; on a map of uses also `row`, from 0.
        of_row: Each row's point, or -1 if it is not on the map.
    """

    by: By
    points: pd.DataFrame
    of_row: Positions


def word_types(words: list[str], lang: str = LANG) -> Coded:
    """Words as they are shown: without regard to case or spacing."""
    return Coded.of(words).map(lambda word: language_for(lang).key(word).replace("_", " "))


def choose_unit(rows: Concordance, lang: str) -> By:
    """Map the words, unless there are too few to make a map and their contexts could."""
    few = len(words_of(rows, lang).values) < min(_FEW_WORDS, len(rows) / 2)
    return "use" if few and (any(rows.left) or any(rows.right)) else "word"


def map_rows(
    rows: Concordance,
    space: Space,
    *,
    by: By,
    lang: str,
    most: int = MAPPED_POINTS,
    layout: pd.DataFrame | None = None,
    read: Callable[[Uses], Vectors] | None = None,
    seed: int = SEED,
) -> PointMap:
    """Map the `most` commonest words, or so many random uses, of which anything is known.

    t-SNE lays out the first `MAPPED_POINTS`, unless `layout` holds an earlier map's points. The
    others are put beside their nearest neighbours. `read` gives the vectors by which senses were
    told apart, so that the map shows what made them.
    """
    words = word_types(rows.node, lang)
    if by == "word":
        points = pd.DataFrame({"word": words.values, "count": words.counts()})
        # Equally common words come in an order that favours no part of the alphabet.
        lots = [crc32(word.encode(errors="replace")) for word in words.values]
        points = points.iloc[np.lexsort((np.array(lots), -words.counts()))[: 2 * most]]
        lemmas = dict(zip(words.tolist(), rows.lemma or [], strict=False))
        found = [estimate(w, space, lang=lang, lemma=lemmas.get(w, "")) for w in points["word"]]
        vectors = estimated_vectors(found, space)
    else:
        chosen = np.random.default_rng(seed).permutation(len(rows))[:most]
        points = pd.DataFrame({"word": words.take(chosen).tolist(), "row": chosen}, index=chosen)
        points["count"] = 1
        uses = uses_from_rows(rows.take(chosen.tolist()), lang)
        # By lemma, or else the map would show little but inflection.
        uses = replace(uses, nodes=words_of(rows, lang).take(chosen))
        if read is None:
            vectors = use_vectors(uses, space)
        else:
            vectors = unit_rows(np.hstack([word_vectors(uses.nodes, space), unit_rows(read(uses))]))
    known = np.flatnonzero(vectors.any(axis=1) & (points["word"] != "").to_numpy())[:most]
    points, vectors = points.iloc[known].copy(), vectors[known]

    places = np.full((len(points), 2), np.nan)
    if layout is not None:
        key = "word" if by == "word" else "row"
        places[:] = layout.set_index(key)[["x", "y"]].reindex(points[key]).to_numpy()
    if np.isnan(places).all():
        places[:MAPPED_POINTS] = tsne(vectors[:MAPPED_POINTS], seed=seed)
    rest = np.isnan(places[:, 0])
    places[rest] = _beside_neighbors(vectors[rest], vectors[~rest], places[~rest], seed)
    points[["x", "y"]] = places.round(3)

    numbers = np.full(len(words.values) if by == "word" else len(rows), -1)
    numbers[points.index] = np.arange(len(points))
    return PointMap(
        by, points.reset_index(drop=True), numbers[words.ids] if by == "word" else numbers
    )


def tsne(vectors: Vectors, *, seed: int = SEED) -> NDArray[np.float64]:
    """Barnes-Hut t-SNE; for a handful of points, their first two principal components."""
    distinct, first, copies = np.unique(vectors, axis=0, return_index=True, return_inverse=True)
    places = np.zeros((len(distinct), 2))
    if len(distinct) >= FEWEST_FOR_TSNE:
        from sklearn.manifold import TSNE

        perplexity = min(PERPLEXITY, (len(first) - 1) / 3)
        model = TSNE(perplexity=perplexity, max_iter=750, angle=0.7, random_state=seed)
        places[:] = model.fit_transform(distinct)
    elif len(distinct) > 1:
        left, values, _ = np.linalg.svd(distinct - distinct.mean(axis=0), full_matrices=False)
        places[:, : len(values)] = (left * values)[:, :2]
    return places[copies]


def _beside_neighbors(
    vectors: Vectors, landmarks: Vectors, places: NDArray[np.float64], seed: int
) -> NDArray[np.float64]:
    """Near the most similar landmark, towards the next ones but never far into empty space."""
    found = np.zeros((len(vectors), 2))
    random = np.random.default_rng(seed)
    for start in range(0, len(vectors), _BLOCK):
        step = np.ptp(places, axis=0).max() / np.sqrt(len(places)) / 2 or 1
        cosines = vectors[start : start + _BLOCK] @ landmarks.T
        count = min(_NEIGHBORS, len(places))
        nearest = np.argpartition(-cosines, np.arange(count), axis=1)[:, :count]
        home = places[nearest[:, 0]]
        pull = np.median(places[nearest], axis=1) - home
        pull *= step / np.maximum(np.linalg.norm(pull, axis=1, keepdims=True), step)
        found[start : start + _BLOCK] = home + pull + random.normal(0, step / 3, home.shape)
    return found
