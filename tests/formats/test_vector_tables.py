import csv
import gzip
import io
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cw2v import FormatError, KeyedVectors
from cw2v.formats import word2vec_reader

load = KeyedVectors.load_word2vec_format
KEYS = ["king", '"', ",", '"hello"', "new york", "NA", "3.5", "a;b", "'-", " é", "a\tb", "a\nb"]
VALUES = np.random.default_rng(0).normal(size=(len(KEYS), 3)).astype("f4")
ODD_TEXT = st.text("'=-\" \\,;\t\r\n1.aé", max_size=5)


def assert_loads(path, keys=KEYS, vectors=VALUES, **options):
    wv = load(path, **options)
    assert wv.index_to_key == keys
    np.testing.assert_array_equal(wv.vectors, np.array(vectors, "f4"))


@pytest.mark.parametrize("name", ["v.csv", "v.csv.gz", "v.parquet"])
@given(st.lists(ODD_TEXT | st.text(max_size=3), min_size=1, max_size=6, unique=True), st.integers(1, 3))
def test_saved_tables_come_back_exactly(tmp_path_factory, name, keys, size):
    if name.endswith("parquet"):
        pytest.importorskip("pyarrow")
    path, vectors = tmp_path_factory.mktemp("table") / name, VALUES[: len(keys), :size]
    KeyedVectors.from_arrays(keys, vectors).save_table(path)
    assert_loads(path, keys, vectors)
    assert_loads(path, keys[:1], vectors[:1], limit=1)


@pytest.mark.parametrize(
    "keys", [[3, -1, 2], ['\\",-\r', "a", "b"], [7, "7", "=7"], ["=a", "'=a", "''=a"], ["0.5", "1.5", "2.5"]]
)
def test_saved_keys_keep_their_type_and_apostrophes(tmp_path, keys):
    KeyedVectors.from_arrays(keys, VALUES[:3]).save_table(tmp_path / "v.csv")
    assert_loads(tmp_path / "v.csv", keys, VALUES[:3])


@pytest.mark.parametrize("size", [1, 2, 3])
@pytest.mark.parametrize(
    "options",
    [{}, {"sep": "\t"}, {"sep": ";", "decimal": ","}, {"quoting": csv.QUOTE_ALL}, {"index_label": "word", "sep": ";"}],
    ids=str,
)
def test_pandas_tables_are_read(write, options, size):
    frame = pytest.importorskip("pandas").DataFrame(VALUES[:, :size], index=KEYS)
    assert_loads(write(frame.to_csv(**options)), vectors=VALUES[:, :size])
    assert_loads(write(frame.reset_index(names="word").to_csv()), vectors=VALUES[:, :size])
    assert_loads(write(frame.reset_index(drop=True).to_csv()), list(map(str, range(len(KEYS)))), VALUES[:, :size])


@pytest.mark.parametrize("separator", ",\t;")
def test_polars_tables_are_read_with_the_keys_first_or_last(write, separator):
    polars = pytest.importorskip("polars")
    frame = polars.DataFrame(VALUES).with_columns(label=polars.Series(KEYS))
    assert_loads(write(frame.write_csv(separator=separator)))
    assert_loads(write(frame.select("label", polars.exclude("label")).write_csv(separator=separator)))


@pytest.mark.parametrize(
    "text",
    [
        '"V1" "V2"\n"a" 1 2.5\n"b c" -3e-04 4\n',
        '"V1"\t"V2"\n"a"\t1\t2.5\n"b c"\t-3e-04\t4\n',
        '"a" 1 2.5\n"b c" -3e-04 4\n',
        '"","V1","V2"\n"a",1,2.5\n"b c",-3e-04,4\n',
        '"";"V1";"V2"\n"a";1;2,5\n"b c";-3e-04;4\n',
        '"word" "X1" "X2"\n"1" "a" 1 2.5\n"2" "b c" -3e-04 4\n',
        "a,1,2.5\nb c,-3e-04,4",
        "a, 1, 2.5\nb c, -3e-04, 4",
        "word\t0\t1\na\t1\t2.5\nb c\t-3e-04\t4\n",
        "word,dim 1,dim 2\ra,1,2.5\r\rb c,-3e-04,4\r",
        "\ufeffsep=;\r\nWord;x;y;\r\na;1;2.5;\r\n;;;\r\nb c;-3e-04;4;\r\n;;;\r\n",
        ",0.0e+00,1\na,1,2.5\nb c,-3e-04,4\n",
        ",word,0,1\n,a,1,2.5\n,b c,-3e-04,4\n",
        "word|x|y\na|1|2.5\nb c|-3e-04|4\n",
        "v1,v0,key\n2.5,1,a\n4,-3e-04,b c\n",
    ],
)
def test_tables_from_r_and_spreadsheets_are_read(write, text):
    assert_loads(write(text), ["a", "b c"], [[1, 2.5], [-3e-4, 4]])


def test_quotation_marks_in_keys_are_read_as_each_writer_means_them(write):
    assert load(write('"V1" "V2"\n"a\\"b\\"c" 1 2\n"d" 2 3\n')).index_to_key == ['a"b"c', "d"]
    assert load(write('"V1" "V2"\n"a\\"b" 1 2\n"d" 2 3\n')).index_to_key == ['a"b', "d"]
    assert load(write('word\tx\ty\n"\t1\t2\na\t3\t4\n')).index_to_key == ['"', "a"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('"V1" "V2"\n"a 1 3\nc 2 4\n', "line 2: a quotation mark is not closed .write the file as CSV"),
        ('word\tx\ty\n"a\t3\t4\nb"\t5\t6\n', "line 2: .* looks like a row .write the file as CSV"),
        ('word,x\n"a\r\nb",1\n', "line break.*Parquet"),
        ("word,v0,v1,v3\na,0.5,1.5,2.5\n", "skip or repeat"),
        ("word,v0,v1,v2x\na,0.5,1.5,2.5\n", "is column 'v2x' part of the vector"),
        ("word,v0,v1,\na,0.5,1.5,2.5\n", "is column 3 part of the vector"),
        ("word,v0,v1\na,0.5,x\nb,1.5,y\n", "line 2: each value must be a number"),
        ("a,0.5,x\nb,1.5,2\nc,1.5,2\n", "line 1"),
    ],
)
def test_a_table_in_doubt_is_refused(write, text, message):
    with pytest.raises(FormatError, match=message):
        load(write(text))


@pytest.mark.parametrize("with_arrow", [True, False])
@pytest.mark.parametrize(("separator", "decimal"), [",.", ";,"])
def test_a_large_table_is_read_exactly_and_its_faults_are_placed(write, monkeypatch, with_arrow, separator, decimal):
    monkeypatch.setattr("cw2v.tables.text.BLOCK", 500)
    monkeypatch.setattr("cw2v._util.files.BLOCK", 500)
    if not with_arrow:
        monkeypatch.setitem(sys.modules, "pyarrow", None)
    keys, vectors = [f" w{i}" for i in range(120)], np.tile(VALUES, (10, 1))
    rows = [[key, *(str(value).replace(".", decimal) for value in row)] for key, row in zip(keys, vectors, strict=True)]
    lines = ["My vectors", "", *map(separator.join, [["word", "0", "1", "2"], *rows])]
    assert_loads(write("\n".join(lines)), keys, vectors)
    for cell in ("", "x", "nan", "1e39"):
        with pytest.raises(FormatError, match="line 101"):
            load(write("\n".join([*lines[:100], separator.join(["k", "1", cell, "2"]), *lines[100:]])))


@pytest.mark.parametrize("header", ["", "5 {}\n"])
@pytest.mark.parametrize("size", [1, 3])
@pytest.mark.parametrize("first", ['"', ",", '"hello"', "1,2,3,4,5", "a;1;2", "3.5", "PAR1", "key"])
def test_punctuation_in_word2vec_text_is_part_of_the_key(write, header, size, first):
    keys = [first, '"x"', '""', "1,000", "the"]
    rows = [" ".join([key, *map(str, row)]) for key, row in zip(keys, VALUES[:5, :size], strict=True)]
    path = write(header.format(size) + "\n".join(rows))
    assert_loads(path, keys, VALUES[:5, :size])
    assert_loads(path, keys[:1], VALUES[:1, :size], limit=1)


def test_other_columns_stay_out_of_the_vector_with_a_warning(write):
    with pytest.warns(UserWarning, match="ignored the columns 'count', 'pos'"):
        assert_loads(write("word,count,v0,v1,pos\na,90,1,2,noun\n"), ["a"], [[1, 2]])


def test_a_choice_of_key_columns_is_refused_with_a_remedy_that_works(write):
    text = "node,label,v0,v1\n7,red,1,2\n"
    with pytest.raises(FormatError, match=r"'node', 'label'.*name one 'key'"):
        load(write(text))
    with pytest.warns(UserWarning, match="label"):
        assert_loads(write(text.replace("node", "key")), ["7"], [[1, 2]])


@pytest.mark.parametrize("row", ["c,1,", "c,1", "c,1,2,3", "c,NA,2", "c,nan,2", "c,1x,2", '"c,1,2', "Total,,"])
@pytest.mark.parametrize("place", [0, 2])
def test_a_bad_row_is_refused_with_its_number(write, row, place):
    rows = ["a,1,2", "b,3,4", "d,5,6"]
    rows.insert(place, row)
    with pytest.raises(FormatError, match=f"input.txt, line {place + 2}: "):
        load(write("\n".join(["word,x,y", *rows])))


def test_a_point_among_decimal_commas_is_refused(write):
    with pytest.raises(FormatError, match=r"line 3: 1\.200 may be thousands"):
        load(write("word;x;y\na;0,5;1\nb;1.200;2\n"))


def test_a_table_is_read_across_blocks_and_encodings(tmp_path, write, monkeypatch):
    monkeypatch.setattr(word2vec_reader, "BLOCK", 101)
    keys, vectors = [f"é{i}" + "\r\n" * (i % 2) for i in range(300)], np.tile(VALUES, (25, 1))
    KeyedVectors.from_arrays(keys, vectors).save_table(tmp_path / "v.csv")
    assert_loads(tmp_path / "v.csv", keys, vectors)
    for encoding in ("utf-16", "cp1252"):
        path = write("word\tx\né\t1\n".encode(encoding))
        with pytest.raises(FormatError, match="encoding="):
            load(path)
        assert_loads(path, ["é"], [[1]], encoding=encoding)


@pytest.mark.parametrize(
    "options", [{}, {"delimiter": ","}, {"fmt": "%g"}, {"delimiter": ",", "header": "0,1,2", "comments": ""}], ids=str
)
@pytest.mark.parametrize("values", [VALUES, np.maximum(VALUES - 0.5, 0)[::-1]], ids=["dense", "sparse"])
def test_rows_of_numbers_alone_are_refused(write, options, values):
    np.savetxt(text := io.StringIO(), values, **options)
    for limit in (None, 1):
        with pytest.raises(FormatError, match=r"numbers alone.*from_arrays"):
            load(write(text.getvalue()), limit=limit)


def test_the_projectors_file_is_refused(wv, tmp_path):
    wv.save_projector_format(tmp_path / "v.tsv", tmp_path / "k.tsv")
    with pytest.raises(FormatError, match="numbers alone"):
        load(tmp_path / "v.tsv")


def test_keys_that_are_numbers_are_read(write):
    for keys in (["1", "2", "-3"], ["17850.0", "13047.0"], ["3.5", "0.5", "the"], ["1", "2", "3.5"]):
        assert load(write("".join(f"{key} 0.5 1.5\n" for key in keys))).index_to_key == keys
    assert load(write("2 2\n0.5 1 2\n1.5 3 4\n")).index_to_key == ["0.5", "1.5"]


@pytest.mark.parametrize("keys", [["0.5", "1.5"], ['"a"', '"b"']])
def test_keys_that_need_the_header_are_not_written_without_it(tmp_path, keys):
    with pytest.raises(ValueError, match="write_header"):
        KeyedVectors.from_arrays(keys, VALUES[:2]).save_word2vec_format(tmp_path / "v", write_header=False)


def test_parquet_is_read_from_other_writers_and_its_faults_are_named(tmp_path, write):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")

    def saved(**columns):
        parquet.write_table(arrow.table(columns), tmp_path / "v.parquet")
        return tmp_path / "v.parquet"

    content = saved(embedding=[[1.0, 2.0], [3.0, 4.0]], item=[5, 6]).read_bytes()
    assert_loads(write(gzip.compress(content), "v.gz"), [5, 6], [[1, 2], [3, 4]])
    with pytest.raises(FormatError, match="not a readable table"):
        load(write(content[:-20]))
    for key, vector in [("b", [1.0]), ("b", None), ("b", [1.0, None]), ("b", [1.0, 1e300]), (None, [1.0, 2.0])]:
        with pytest.raises(FormatError, match="row 2"):
            load(saved(key=["a", key], vector=[[1.0, 2.0], vector]))
    assert_loads(saved(x=[1.0], key=["a"], y=[2.0]), ["a"], [[1, 2]])
