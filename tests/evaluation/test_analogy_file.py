import pytest

from cw2v import FormatError
from cw2v.evaluation.analogy_file import read_questions

FIRST, SECOND = ["man", "king", "woman", "queen"], ["one", "two", "three", "four"]
TEXT = ": family\nman king woman queen\n: numbers\none two three four\n"


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        TEXT.replace(" ", "\t"),
        TEXT.replace(" ", "\t").replace("two\t", "two "),
        TEXT.replace(" ", ","),
        TEXT.replace(" ", ", "),
        TEXT.replace("\n", ";;\r\n"),
        ": family,,,\nman,king,woman,queen\n,,,\n: numbers,,,\none,two,three,four,\n",
        'sep=;\n": family";"";"";""\n"man";"king";"woman";"queen"\n": numbers"\n"one";"two";"three";"four"\n',
        '": family"\n"man" "king" "woman" "queen"\n: numbers\n"one" "two" "three" "four"\n',
        '"' + TEXT.replace("\n", '"\n"')[:-1],
        "\ufeffA,B,C,D\n" + TEXT.replace(" ", ","),
        "Word 1\tWord 2\tWord 3\tAnswer\n" + TEXT.replace(" ", "\t"),
        ",: family\n,man,king,woman,queen\n,: numbers\n,one,two,three,four\n",
        "My analogies\n\na,b,c,d\n" + TEXT.replace(" ", ","),
        ",category,d,c,b,a\n0,family,queen,woman,king,man\n1,numbers,four,three,two,one\n",
    ],
)
def test_questions_are_read_as_people_and_spreadsheets_save_them(write, text):
    assert read_questions(write(text), "utf-8") == [("family", [FIRST]), ("numbers", [SECOND])]


def test_punctuation_in_plain_text_is_part_of_the_word(write):
    words = ["1,000", "2,000", '"', "3,000;"]
    assert read_questions(write(": a,b\n" + " ".join(words)), "utf-8") == [("a,b", [words])]


@pytest.mark.parametrize("first", ["word1 word2 word3 word4", "a b c d", '"a b" c d', "1, 2, 3, 4", "% a;b;c;d | ```"])
def test_any_four_words_are_a_question(write, first):
    assert read_questions(write(f"{first}\n{' '.join(FIRST)}"), "utf-8") == [("questions", [first.split(), FIRST])]


def test_a_cell_may_hold_a_phrase(write):
    assert read_questions(write('new york,"a, b",c,d'), "utf-8") == [("questions", [["new york", "a, b", "c", "d"]])]


@pytest.mark.parametrize("line", ["a,b,c", "a,,c,d", "a,b,c,d,e", "Total,,,4"])
def test_a_bad_row_is_refused_with_its_line(write, line):
    with pytest.raises(FormatError, match="line 5"):
        read_questions(write(TEXT.replace(" ", ",") + line), "utf-8")
