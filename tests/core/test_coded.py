from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from spacy_distsem.core.coded import Coded, ranges

strings = st.lists(st.text("aAb", max_size=2))


@given(strings, strings)
def test_coded_behaves_as_its_list(first, second):
    coded = Coded.concatenate([Coded.of(first), Coded.of(second)])
    both = first + second
    assert coded.tolist() == both
    assert dict(zip(coded.values, coded.counts(), strict=True)) == Counter(both)
    assert coded.map(str.lower).tolist() == [string.lower() for string in both]
    assert coded.apply(len, int).tolist() == list(map(len, both))
    taken = coded.take(slice(None, None, 2))
    assert taken.tolist() == both[::2]
    assert sorted(taken.values) == sorted(set(both[::2]))


def test_ranges():
    assert ranges(np.array([5, 9, 2]), np.array([2, 0, 3])).tolist() == [5, 6, 2, 3, 4]
