import datetime as dt

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from cw2v import Corpus, CorpusError, FormatError, Word2Vec

EVENTS = {"user": ["a", "b", "a", "b", "a"], "sku": [30, 7, 10, 8, 20], "time": [10, 1, 2, 1, 9]}
COLUMNS = {"group": "user", "item": "sku", "order": "time"}
CSV = "user,sku,time\na,30,10\nb,007,1\na,10,2\nb,8,1\na,20,9\n"


def test_every_kind_of_table_gives_the_same_sequences(tmp_path):
    frame = pd.DataFrame(EVENTS)
    frame.to_parquet(tmp_path / "e.parquet")
    frame.to_json(tmp_path / "e.jsonl.gz", orient="records", lines=True)
    typed = frame.astype({"user": "category", "sku": float}).assign(time=pd.to_datetime(frame.time, utc=True))
    dated = pl.DataFrame(EVENTS | {"time": [dt.date(2024, 1, day) for day in EVENTS["time"]]})
    for table in (frame, typed, dated, dated.lazy(), pa.table(EVENTS), EVENTS, *tmp_path.iterdir()):
        assert list(Corpus.from_table(table, **COLUMNS)) == [[10, 20, 30], [7, 8]]
    assert list(Corpus.from_table(frame, "user", "sku")) == [[30, 10, 20], [7, 8]]


def test_a_list_column_and_a_text_column():
    baskets = [["x", "y"], [], ["y"]]
    for make in (pd.DataFrame, pl.DataFrame):
        assert list(Corpus.from_table(make({"basket": baskets}), item="basket")) == baskets
        assert list(Corpus.from_table(make({"t": ["a b\nc", None, "d"]}), text="t")) == [["a", "b"], ["c"], ["d"]]


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        "Sales report,,\n# exported\n" + CSV.replace("user,sku", "USER,Sku") + "  \n",
        CSV.replace("\n", ",\n"),
        "\ufeff" + CSV.replace(",", ";").replace("\n", "\r\n;;\r\n\r\n"),
        "sep=\t\n" + CSV.replace(",", "\t"),
        '"' + CSV.replace(",", '","').replace("\n", '"\n"')[:-2],
        "\n" + CSV.replace(",", ", "),
        CSV.replace(",", ";").replace(";9", ";9,5"),
    ],
)
def test_a_spreadsheets_csv_reads_as_the_clean_one(write, text):
    assert list(Corpus.from_table(write(text, "e.csv"), **COLUMNS)) == [["10", "20", "30"], ["007", "8"]]


def ordered(values, **options):
    table = {"user": [1] * len(values), "sku": list(range(len(values))), "time": values}
    return next(iter(Corpus.from_table(table, **COLUMNS, **options)))


@pytest.mark.parametrize(
    "dates",
    [
        ["2024-02-01", "2023-12-31 23:59:59", "2024-01-13"],
        ["2024-01-01T00:00-05:00", "2024-01-01T03:00+02:00", "2024-01-01T02:00Z"],
        ["1/2/2024", "31/12/2023", "13/1/2024 09:30"],
        ["1/13/2024 1:00 PM", "12/31/2023 9:00 AM", "1/13/2024 11:00 AM"],
        ["01.02.2024", "12.12.2023", "02.01.2024"],
        ["1 Feb 2024", "31 Dec 2023", "13 January 2024"],
    ],
)
def test_dates_sort_as_dates(dates):
    assert ordered(dates) == [1, 2, 0]


def test_ambiguous_dates_are_refused_until_a_format_is_given():
    with pytest.raises(CorpusError, match=r"01/02/2024.*date_format"):
        ordered(["01/02/2024", "02/01/2024"])
    assert ordered(["01/02/2024", "02/01/2024"], date_format="%d/%m/%Y") == [1, 0]
    for values in (["1", "soon"], ["999", "1,234"]):
        with pytest.raises(CorpusError, match=values[1]):
            ordered(values)


@pytest.mark.parametrize(
    ("table", "columns", "message"),
    [
        (pd.DataFrame(EVENTS | {"sku": [1, 2, None, 4, 5]}), COLUMNS, "row 3 .* 'sku'"),
        (EVENTS | {"user": ["a", None, "a", "b", "a"]}, COLUMNS, "row 2 .* 'user'"),
        ({"b": [[1], [2, None]]}, {"item": "b"}, "row 2"),
        (EVENTS, {"group": "buyer", "item": "sku"}, r"no column 'buyer'.*\['user'"),
        (EVENTS, {"item": "sku"}, "group="),
        (EVENTS | {"sku": [0.5] * 5}, COLUMNS, "fractions"),
        (pd.DataFrame(EVENTS | {"sku": [1, "a", 2, 3, 4]}), COLUMNS, "one type"),
    ],
)
def test_a_bad_table_is_refused_with_the_place(table, columns, message):
    with pytest.raises(CorpusError, match=message):
        Corpus.from_table(table, **columns)


def test_a_broken_file_or_a_bare_frame_is_refused(write):
    for path in (write(CSV + "a,1\n", "e.csv"), write("text", "e.parquet")):
        with pytest.raises(FormatError, match=path.name):
            Corpus.from_table(path, **COLUMNS)
    with pytest.raises(CorpusError, match="from_table"):
        Word2Vec(pd.DataFrame(EVENTS))
