import numpy as np
import pytest

from spacy_distsem.tables.concordance import Concordance
from spacy_distsem.vectors import projection
from spacy_distsem.vectors.space import Space


@pytest.fixture
def space():
    """Three tight groups of twenty words."""
    random = np.random.default_rng(0)
    vectors = np.repeat(np.eye(3, 10), 20, axis=0) + random.normal(0, 0.05, (60, 10))
    return Space([f"{group}{n}" for group in "abc" for n in range(20)], vectors.astype(np.float32))


def mapped(words, space, **options):
    rows = Concordance([""] * len(words), words, [""] * len(words))
    return projection.map_rows(rows, space, by="word", lang="xx", **options)


@pytest.mark.parametrize("laid_out", [1500, 45])
def test_words_lie_beside_their_own_group(space, monkeypatch, laid_out):
    monkeypatch.setattr(projection, "MAPPED_POINTS", laid_out)
    points = mapped(space.words, space).points
    places, groups = points[["x", "y"]].to_numpy(), points["word"].str[0].to_numpy()
    distances = np.linalg.norm(places[:, None] - places, axis=2) + 1e9 * np.eye(60)
    assert (groups[distances.argmin(axis=1)] == groups).all()


def test_row_order_and_case_do_not_matter_and_unknown_words_have_no_point(space):
    words = [*space.words, "A3", "zzzz", ""]
    found = mapped(words, space)
    assert found.points.equals(mapped(words[::-1], space).points)
    assert found.of_row[-3:].tolist() == [found.of_row[3], -1, -1]
    assert found.points.iloc[0][["word", "count"]].tolist() == ["a3", 2]


def test_an_earlier_layout_is_kept(space):
    earlier = mapped(space.words[::2], space).points
    later = mapped(space.words, space, layout=earlier).points.set_index("word")
    assert len(later) == 60
    assert (later.loc[earlier["word"], "x"].to_numpy() == earlier["x"]).all()


@pytest.mark.parametrize("size", [1, 2, 7])
def test_a_handful_of_words_get_distinct_places(space, size):
    assert len(mapped(space.words[:size], space).points[["x", "y"]].drop_duplicates()) == size
