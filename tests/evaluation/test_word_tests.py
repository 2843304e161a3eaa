import numpy as np
import pytest

from cw2v import FormatError, KeyedVectors

PAIRS = "w1\tw2\t1.5\nw3\tw4\t9\nw5\tw6\t4\nw7\tnone\t2\n"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + PAIRS.replace("\n", "\r\n"),
        PAIRS.replace("\t", "  ").rstrip(),
        "Word 1,Word 2,Human (mean)\n" + PAIRS.replace("\t", ","),
        PAIRS.replace("\t", ";").replace(".", ",") + ";;\n",
        '"' + PAIRS.replace("\t", '","').replace("\n", '"\n"')[:-1],
    ],
)
def test_pairs_as_people_save_them_score_as_the_clean_file(wv, write, text):
    clean = wv.evaluate_word_pairs(write(PAIRS))
    assert wv.evaluate_word_pairs(write(text)) == clean
    assert clean.coverage == 0.75


@pytest.mark.parametrize("line", ["w1\tw2", "w1\tw2\thigh", "w1\tw2\tnan", "Total\t\t9"])
def test_a_bad_pair_is_refused_with_its_line(wv, write, line):
    with pytest.raises(FormatError, match="line 5"):
        wv.evaluate_word_pairs(write(PAIRS + line))


@pytest.mark.parametrize(("name", "query"), [("3CosAdd", "most_similar"), ("3CosMul", "most_similar_cosmul")])
def test_each_method_agrees_with_its_query_and_reports_coverage(wv, write, name, query):
    triples = [[f"w{i}" for i in row] for row in np.random.default_rng(0).permutation(300).reshape(-1, 3)]
    lines = [f"{a}\t{b} {c} {getattr(wv, query)([b, c], [a])[0][0]}" for a, b, c in triples]
    score = wv.evaluate_word_analogies(write("\r\n".join(lines + ["a b c d"] * 25)), similarity_function=name)
    assert (score.accuracy, score.coverage) == (1, 0.8)


def test_words_match_however_their_accents_were_typed(wv, write):
    wv = KeyedVectors.from_arrays(["caf\xe9", "zoe\u0308", "a", "b"], wv.vectors[:4])
    assert wv.evaluate_word_pairs(write("cafe\u0301 a 1\nzo\xeb b 2")).coverage == 1
    assert wv.evaluate_word_analogies(write("cafe\u0301 zo\xeb a b")).coverage == 1


def test_no_coverage_and_bad_lines_are_plain(wv, write):
    assert wv.evaluate_word_analogies(write("a b c d")).coverage == 0
    with pytest.raises(FormatError, match="line 2"):
        wv.evaluate_word_analogies(write(": s\na b c"))
    with pytest.raises(ValueError, match="only 0 of its 1 pairs"):
        wv.evaluate_word_pairs(write("a b 1"))
