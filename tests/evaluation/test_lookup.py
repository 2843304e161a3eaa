import numpy as np
import pytest

from cw2v import KeyedVectors
from cw2v.evaluation.lookup import Lookup


@pytest.mark.parametrize("pair", [("sınır", "sinir"), ("maße", "masse"), ("Maße", "Masse"), ("Sınır", "Sinir")])
def test_words_that_share_their_capitals_stay_apart(pair):
    for first, second in (pair, pair[::-1]):
        assert Lookup([first], True).row(second) == -1
        for keys in ([first, second], [first.upper(), first, second]):
            lookup = Lookup(keys, True)
            assert lookup.row(first) != lookup.row(second)
            assert lookup.same_as()[-2:] == [lookup.row(first), lookup.row(second)]


@pytest.mark.parametrize(
    "pair",
    [
        ("Athens", "athens"),
        ("SINIR", "sınır"),
        ("SİNİR", "sinir"),
        ("Işık", "ışık"),
        ("İstanbul", "istanbul"),
        ("İstanbul", "İstanbul".lower()),
        ("STRASSE", "straße"),
        ("STRAẞE", "Straße"),
        ("ΛΌΓΟΣ", "λόγος"),
        ("λόγοσ", "λόγος"),
        ("ﬁnd", "Find"),
    ],
)
def test_spellings_that_differ_only_in_case_are_one_word(pair):
    for first, second in (pair, pair[::-1]):
        assert Lookup([first], True).row(second) == 0
        assert Lookup([first, second], True).same_as() == [0, 0]
        assert Lookup([first], False).row(second) == -1


def test_turkish_capitals_with_and_without_dots_stay_apart():
    assert Lookup(["SINIR", "SİNİR"], True).same_as() == [0, 1]
    assert Lookup(["sınır", "sinir"], True).row("SİNİR") == 1


def test_evaluations_tell_the_words_apart_and_report_capitals(write):
    wv = KeyedVectors.from_arrays(["sinir", "sınır", "a", "b", "c"], [[-1, 0], [1, 0.1], [0, 1], [0.1, 1], [1, 0]])
    total = wv.evaluate_word_analogies(write("a b c sınır\nA B C Sinir\n")).sections[-1]
    assert total["correct"] == total["incorrect"] == [("A", "B", "C", "SINIR")]
    pairs = write("sınır c 9\nsinir c 1\na c 5\n")
    assert np.isclose(wv.evaluate_word_pairs(pairs).spearman.statistic, 1)
