import numpy as np
import pytest

from spacy_distsem.stats.significance import holm, smallest_p


def test_holm_matches_r():
    assert holm(np.array([0.03, 0.01, 0.04])) == pytest.approx([0.06, 0.03, 0.06])


@pytest.mark.parametrize(
    ("sizes", "deals"), [([1, 1, 1], 1), ([2, 2], 3), ([3, 3], 10), ([3, 0, 4], 35), ([1, 30], 31)]
)
def test_the_smallest_p_is_one_deal_in_all(sizes, deals):
    assert smallest_p(sizes) == pytest.approx(1 / deals)
