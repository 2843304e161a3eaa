import numpy as np
import pandas as pd
import pytest

from cw2v import FormatError
from cw2v.evaluation.labels import as_labels
from cw2v.tables import Request

KEYS = {"a": "a", "b": "b", "#c": "#c", "1": 1, "2": 2}


def read(source, **columns):
    return as_labels(source, KEYS.get, Request(), **columns)


@pytest.mark.parametrize(
    "text",
    [
        "a x y\nb x\n",
        "a\tx\nb\tx\na\ty\n",
        "node,labels\na,x,y\nb,x,\n",
        "Report;;\nClass;Node;Remarks\nx;a;ok\ny;a;ok\nx;b;\n",
        ",node,subject\n0,a,x\n1,a,y\n2,b,x\n",
        ",subject\na,x\na,y\nb,x\n",
        '"node" "subject"\n"1" "a" "x"\n"2" "a" "y"\n"3" "b" "x"\n',
        "id,name,label1,label2\n7,a,x,y\n8,b,x,\n",
        "# a comment\na x y\n#another\nb x\n",
    ],
)
def test_labels_as_people_save_them_read_alike(write, text):
    assert read(write(text)) == {"a": ["x", "y"], "b": ["x"]}


def test_a_frame_is_read_as_its_file_is(write):
    frame = pd.DataFrame({"subject": ["x", "y", None], "node": [1, 2, 2]})
    tables = frame, frame.set_index("node"), write(frame.to_csv(), "l.csv"), write(frame.to_parquet(), "l.parquet")
    for table in (*tables, frame.assign(subject=[["x"], ["y"], []])):
        assert read(table) == {1: ["x"], 2: ["y"]}


@pytest.mark.parametrize(
    ("text", "message", "remedy", "expected"),
    [
        ("id,year,subject\na,1999,x\nb,2001,y\n", "1: 'year', 2: 'subject'.*label=", {"label": "subject"}, "xy"),
        ("a\t0\t1\t0\tx\nb\t1\t1\t0\ty\n", "label=", {"label": 4}, "xy"),
        ("a 1999 x\nb 2001 y\n", "label=", {"label": "2"}, "xy"),
        ("Id,Label,class\na,Ann,x\nb,Bob,y\n", "label=", {"label": "class"}, "xy"),
        ("node,x,y\na,1,0\nb,0,1\n", "label=", {"label": ["x", "y"]}, "xy"),
        ("key,name,label\nb,a,x\na,b,y\n", "key=", {"key": "name"}, "xy"),
    ],
)
def test_further_columns_are_not_taken_for_labels(write, text, message, remedy, expected):
    with pytest.raises(FormatError, match=message):
        read(write(text))
    assert read(write(text), **remedy) == {"a": [expected[0]], "b": [expected[1]]}


def test_keys_with_equally_many_labels_and_hashtags_are_read(write):
    assert read(write("a x y\nb y z\n#c x z\n")) == {"a": ["x", "y"], "b": ["y", "z"], "#c": ["x", "z"]}


def test_random_vectors_score_no_better_than_chance_beside_features(wv, write):
    random = np.random.default_rng(0)
    rows = [[key, *random.integers(2, size=20), "xy"[random.integers(2)]] for key in wv]
    path = write("".join("\t".join(map(str, row)) + "\n" for row in rows))
    with pytest.raises(FormatError, match=r"\.\.\., 20: .*21: .*label="):
        wv.evaluate_node_classification(path)
    assert wv.evaluate_node_classification(path, label=21).micro_f1 < 0.6


@pytest.mark.parametrize(("no", "yes"), [("0.0", "1.0"), ("FALSE", "TRUE"), ("false", "true")])
def test_flags_are_read_however_they_are_spelt(write, no, yes):
    assert read(write(f"id,x,y\na,{no},{yes}\nb,{yes},{no}\n"), label=["x", "y"]) == {"a": ["y"], "b": ["x"]}


def test_two_columns_of_flags_without_a_header_are_not_two_labels_for_every_key(write):
    path = write("a,0,1\nb,1,0\n")
    with pytest.raises(FormatError, match="label="):
        read(path)
    assert read(path, label=[1, 2]) == {"a": [2], "b": [1]}


def test_a_gap_among_numbers_is_no_label(write):
    assert read(write("id,label\na,NA\nb,3\n")) == {"b": ["3"]}
    assert read(write("id,label\na,NA\nb,EU\n")) == {"a": ["NA"], "b": ["EU"]}


def test_lists_of_labels_mean_the_same_in_a_frame_and_in_its_csv_file(write):
    frame = pd.DataFrame({"id": ["a", "b"], "labels": [np.array(["x", "y"]), ["x"]]})
    assert read(frame) == read(write(frame.to_csv(index=False))) == {"a": ["x", "y"], "b": ["x"]}
