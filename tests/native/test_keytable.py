import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cw2v._native.keytable import KeyTable, pack_keys, unpack_keys

KEYS = st.text("ab\0é\ud800", max_size=20) | st.integers() | st.tuples(st.integers(0, 2), st.text(max_size=2))


@given(st.lists(KEYS, max_size=300))
def test_keys_are_numbered_by_first_appearance(keys):
    table, distinct = KeyTable(), list(dict.fromkeys(keys))
    assert table.add_keys(keys).tolist() == [distinct.index(key) for key in keys]
    assert table.keys() == pickle.loads(pickle.dumps(table)).keys() == distinct
    assert unpack_keys(*pack_keys(keys)) == keys


def test_an_integer_is_the_same_key_in_any_type_and_differs_from_its_text():
    table, extremes = KeyTable(), [0, -(2**63), 2**63 - 1]
    assert table.add_integers(np.array(extremes)).tolist() == table.add_keys(extremes).tolist() == [0, 1, 2]
    assert table.add_keys([np.uint8(0), np.int64(-(2**63)), "0", np.str_("0")]).tolist() == [0, 1, 3, 3]


@pytest.mark.parametrize("key", [object(), float("nan"), frozenset([1])])
def test_a_key_that_could_not_be_read_back_is_refused(key):
    with pytest.raises(TypeError, match="cannot store the key"):
        pack_keys([key])
