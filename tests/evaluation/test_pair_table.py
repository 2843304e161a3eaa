import pandas as pd
import pytest

from cw2v import FormatError

PAIRS = pd.DataFrame({"word1": ["w1", "w3", "w5", "w7"], "word2": ["w2", "w4", "w6", "none"], "sim": [1.5, 9, 4, 2]})


@pytest.fixture
def clean(wv, write):
    return wv.evaluate_word_pairs(write(PAIRS.to_csv(header=False, index=False), "clean"))


def test_pairs_score_alike_in_any_kind_of_table(wv, write, pipe, clean):
    tagged = PAIRS.assign(POS="N")[["POS", "word1", "word2", "sim"]]
    texts = PAIRS.to_csv(), PAIRS.iloc[:, ::-1].to_csv(index=False), tagged.to_csv(header=False, index=False)
    for table in (PAIRS, pipe(PAIRS.to_csv()), write(PAIRS.to_parquet(), "p"), *map(write, texts, "abc", strict=True)):
        assert wv.evaluate_word_pairs(table) == clean


def test_several_columns_of_numbers_need_score(wv, write, clean):
    path = write(
        PAIRS.assign(POS="A", conc=[4, 3, 2, 1]).rename(columns={"sim": "SimLex999"}).to_csv(sep="\t", index=False)
    )
    with pytest.raises(FormatError, match=r"2: 'SimLex999'.*score="):
        wv.evaluate_word_pairs(path)
    assert wv.evaluate_word_pairs(path, score="SimLex999") == wv.evaluate_word_pairs(path, score=2) == clean


def test_a_hashtag_that_is_a_key_is_no_comment(wv, write):
    wv["#tag"] = wv["w1"]
    assert wv.evaluate_word_pairs(write("#tag w2 1\nw3 w4 2\n#old w4 3\nw5 none 4\n#tag w6 1\n")).coverage == 0.75


def test_a_number_that_would_choose_another_column_is_not_offered(wv, write):
    with pytest.raises(FormatError, match=r"0: 'word1', 'word2', 'sim', 3: '1', 4: '2'"):
        wv.evaluate_word_pairs(write(PAIRS.assign(**{"1": 3, "2": 4}).to_csv(index=False)))


def test_each_pair_may_have_its_own_number_of_ratings_after_the_score(wv, write, clean):
    path = write("w1 w2 1.5 1 2\nw3 w4 9 9 9 9\nw5 w6 4 4 4\nw7 none 2 2\n")
    assert wv.evaluate_word_pairs(path, score=2) == clean


def test_a_third_column_of_known_words_is_not_passed_over(wv, write, clean):
    table = PAIRS.assign(cue=["w8", "w9", "w1", "w2"])[["cue", "word1", "word2", "sim"]]
    with pytest.raises(FormatError, match="word1 and word2"):
        wv.evaluate_word_pairs(write(table.to_csv(index=False, header=False)))
    assert wv.evaluate_word_pairs(write(table.to_csv(index=False))) == clean


@pytest.mark.parametrize("score", ["about 1.5", "#DIV/0!", "inf"])
def test_a_first_pair_with_a_bad_score_is_not_dropped_as_a_header(wv, write, score):
    wv["cat"], wv["dog"] = wv["w1"], wv["w2"]
    with pytest.raises(FormatError, match="line 1"):
        wv.evaluate_word_pairs(write(f"cat\tdog\t{score}\nw3\tw4\t9\nw5\tw6\t4\nw7\tw8\t2\n"))
