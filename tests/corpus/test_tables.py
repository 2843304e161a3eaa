import datetime as dt
import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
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
        (pd.DataFrame(EVENTS | {"sku": [1, 2, None, 4, 5]}), COLUMNS, "row 3: .* 'sku'"),
        (EVENTS | {"user": ["a", None, "a", "b", "a"]}, COLUMNS, "row 2: .* 'user'"),
        ({"b": [[1], [2, None]]}, {"item": "b"}, "row 2"),
        (EVENTS, {"group": "buyer", "item": "sku"}, r"no column 'buyer'.*0: 'user'"),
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


@pytest.mark.usefixtures("splitter")
@pytest.mark.parametrize("mark", ["\t", "::", ",", " ", "|"])
def test_events_without_a_header_are_read_by_number(write, mark):
    path = write("196 242 3 881250949\n186 302 3 891717742\n196 377 1 878887116\n".replace(" ", mark), "u.data")
    with pytest.raises(CorpusError, match=r"no header.*0: '196', 1: '242'.*by number"):
        Corpus.from_table(path, **COLUMNS)
    assert list(Corpus.from_table(path, 0, 1, 3)) == list(Corpus.from_table(path, "0", "1", "3"))
    assert list(Corpus.from_table(path, 0, 1, 3)) == [["377", "242"], ["302"]]


def test_columns_by_number_pass_over_a_header_or_ask_about_it(write):
    assert list(Corpus.from_table(write(CSV), 0, 1)) == [["30", "10", "20"], ["007", "8"]]
    assert list(Corpus.from_table(write("ann,tea\nbob,jam\nann,jam\n"), 0, 1)) == [["tea", "jam"], ["jam"]]
    with pytest.raises(CorpusError, match="header="):
        Corpus.from_table(path := write("who,what\nann,tea\nann,jam\n"), 0, 1)
    assert list(Corpus.from_table(path, 0, 1, header=True)) == [["tea", "jam"]]


@pytest.mark.usefixtures("splitter")
@pytest.mark.parametrize("gap", ["", "NA", "NULL", "\\N"])
def test_a_missing_value_is_named_with_its_file_and_can_be_skipped(write, tmp_path, gap):
    rows = "".join(f"{number % 2},{number}\n" for number in range(400))
    write("user,sku\n" + rows, "events/1.csv")
    write(f"user,sku\n{rows}\n{gap},7\n1,8\n{gap},9\n", "events/2.csv")
    with pytest.raises(CorpusError, match=r"2\.csv, line 403: .*'user'.*skip_missing"):
        Corpus.from_table(tmp_path / "events", "user", "sku")
    with pytest.warns(UserWarning, match=r"skipped 2 rows.*2\.csv, line 403"):
        assert Corpus.from_table(tmp_path / "events", "user", "sku", skip_missing=True).total_tokens == 801


def test_gaps_in_frames_and_lists_can_be_skipped():
    for table in (pd.DataFrame({"b": [["x", None, "y"], ["y"]]}), {"b": [["x", None, "y"], ["y"]]}):
        with pytest.warns(UserWarning, match="skipped 1 row "):
            assert list(Corpus.from_table(table, item="b", skip_missing=True)) == [["x", "y"], ["y"]]
    frame = pd.DataFrame({"user": [1, None, 1, 1], "sku": ["a", "b", "", "c"]})
    with pytest.warns(UserWarning, match="skipped 2 rows"):
        assert list(Corpus.from_table(frame, "user", "sku", skip_missing=True)) == [["a", "c"]]


def reviews(mark, changes, column=2):
    rows = [[f"u{number}", f"s{number}", "fine", "5"] for number in range(100)]
    for number, cell in changes.items():
        rows[number][column] = cell
    return "".join(mark.join(row) + "\n" for row in [["user", "sku", "review", "stars"], *rows])


@pytest.mark.usefixtures("splitter")
@pytest.mark.parametrize("mark", [",", "\t"])
@pytest.mark.parametrize("column", range(4))
@pytest.mark.parametrize("changes", [{3: '"great'}, {3: '"great', 60: '"bad'}, {99: '"great'}, {3: '"great', 9: '12"'}])
def test_a_stray_quote_loses_no_row(write, mark, column, changes):
    path, is_paired = write(reviews(mark, changes, column)), '12"' in changes.values()
    if is_paired or (mark == "," and column < 2):
        with pytest.raises(FormatError, match=rf"line {min(changes) + 2}: a quotation mark.*quoted=False"):
            Corpus.from_table(path, "user", "sku")
    else:
        assert len(Corpus.from_table(path, "user", "sku")) == 100
    assert Corpus.from_table(path, "user", "sku", quoted=False).total_tokens == 100


@pytest.mark.usefixtures("splitter")
def test_quoted_cells_may_span_lines_and_blocks(write):
    texts = [f'#{number} says "hi",\nthen\n\nleaves' + " again" * number for number in range(150)]
    path = write(pd.DataFrame({"text": texts, "n": 1}).to_csv(index=False))
    assert list(Corpus.from_table(path, text="text")) == list(Corpus.from_texts(texts))


def test_a_pipe_gives_every_row(pipe):
    frame = pd.DataFrame({"user": np.arange(200_000) // 4, "sku": np.arange(200_000) % 1000})
    for content in (frame.to_csv(), frame.to_json(orient="records", lines=True), frame.to_parquet()):
        corpus = Corpus.from_table(pipe(content), "user", "sku")
        assert (len(corpus), corpus.total_tokens) == (50_000, 200_000)


def test_a_parquet_folder_is_read_as_a_dataset(tmp_path, write):
    folder, frame = tmp_path / "events", pd.DataFrame(EVENTS).rename(columns={"time": "day"})
    frame.to_parquet(folder, partition_cols=["day"])
    write(frame.to_parquet(), "events/_temporary/0/part-0.parquet")
    pq.write_metadata(pa.Schema.from_pandas(frame), folder / "_common_metadata")
    write("", "events/_SUCCESS")
    write("x", "events/day=1/.part-0.parquet.crc")
    for source in (folder, f"{folder}/**", sorted(folder.iterdir())):
        assert sorted(Corpus.from_table(source, "user", "sku", "day")) == [[7, 8], [10, 20, 30]]
    for name in ("x.parquet.gzip", "x.parquet.gz", "part-0"):
        pd.DataFrame(EVENTS).to_parquet(tmp_path / name, compression="gzip")
        assert list(Corpus.from_table(tmp_path / name, **COLUMNS)) == [[10, 20, 30], [7, 8]]
    pl.DataFrame(EVENTS).write_ipc(tmp_path / "e.feather")
    assert list(Corpus.from_table(tmp_path / "e.feather", **COLUMNS)) == [[10, 20, 30], [7, 8]]


@pytest.mark.usefixtures("splitter")
def test_json_keeps_large_ids_apart_and_ignores_unused_columns(write):
    rows = [{"user": 1, "sku": "a", "x": 1}] * 50 + [
        {"user": 2**63 + n, "sku": "b", "x": [{}, "s"][n - 1]} for n in (1, 2)
    ]
    for ordered in (rows, rows[::-1]):
        path = write("".join(json.dumps(row) + "\n" for row in ordered), "e.jsonl")
        assert sorted(map(len, Corpus.from_table(path, "user", "sku"))) == [1, 1, 50]
    assert [2**63 + 2, 2**63 + 1] in list(Corpus.from_table(path, "sku", "user"))
    with pytest.raises(FormatError, match="line 2: this is not JSON"):
        Corpus.from_table(write('{"user": 1, "sku": 2}\n{"user": 1,\n', "e.jsonl"), "user", "sku")
    with pytest.raises(CorpusError, match=r"row 1: .*too large to be exact"):
        Corpus.from_table(pd.DataFrame({"user": [2.0**60], "sku": [1]}), "user", "sku")


def test_any_type_of_value_can_group_rows():
    for users in (
        [dt.date(2024, 1, day) for day in (1, 2, 1)],
        [0.5, 1.5, 0.5],
        [True, False, True],
        [b"a", b"b", b"a"],
    ):
        for make in (dict, pd.DataFrame, pa.table):
            assert list(Corpus.from_table(make({"user": users, "sku": [1, 2, 3]}), "user", "sku")) == [[1, 3], [2]]


@pytest.mark.parametrize(
    ("dates", "format"),
    [
        (["01/15/00", "12/31/99", "01/02/00"], None),
        (["01/15/00", "12/31/99", "01/02/00"], "%m/%d/%y"),
        (["15-Jan-00", "31-Dec-99", "02-Jan-00"], "%d-%b-%y"),
        (["1/2/2024 9:00:00.5", "1/2/2024 9:00:00.05", "1/2/2024 9:00:00.25"], "%d/%m/%Y %H:%M:%S.%f"),
        (["1.1.2024 00:00 -0500", "1.1.2024 03:00 +0200", "1.1.2024 02:00 +0000"], "%d.%m.%Y %H:%M %z"),
        (["2024-01-01 00:00:00.5", "2024-01-01 00:00:00.05", "2024-01-01 00:00:00.25"], None),
        (["10:00", "8:30", "9:15"], "%H:%M"),
        (["20240301", "20231231", "20240229"], "%Y%m%d"),
        (["10,5", "-2", "9,25"], None),
        ([str(2**63 + n) for n in (3, 1, 2)], None),
    ],
)
def test_dates_sort_as_strptime_reads_them(dates, format):
    assert ordered(dates, date_format=format) == [1, 2, 0]


@pytest.mark.parametrize("date", ["02/30/2024", "12/31/99"])
def test_a_date_that_strptime_refuses_is_refused_with_its_row(date):
    with pytest.raises(CorpusError, match=f"row 2: '{date}' .*date_format"):
        ordered(["01/01/2024", date], date_format="%m/%d/%Y")


def test_the_shops_data_trains_by_invoice_and_by_customer(data):
    path = data / "retail.csv.xz"
    by_invoice = Corpus.from_table(path, "InvoiceNo", "StockCode")
    with pytest.warns(UserWarning, match="skipped 135,080 rows"):
        by_customer = Corpus.from_table(path, "CustomerID", "StockCode", "InvoiceDate", skip_missing=True)
    frame = pd.read_csv(path, dtype=str)
    assert list(by_invoice) == frame.groupby("InvoiceNo", sort=False).StockCode.agg(list).tolist()
    by_date = frame.sort_values("InvoiceDate", kind="stable")
    assert sorted(by_customer) == sorted(by_date.groupby("CustomerID").StockCode.agg(list))


@pytest.mark.usefixtures("splitter")
@pytest.mark.parametrize("before", [0, 1, 30, 995])
def test_a_stray_quote_near_the_top_of_a_long_table_loses_no_row(write, before):
    path = write("user,sku,review\n" + "1,a,ok\n" * before + '1,b,"great\n' + "1,c,ok\n" * 3000)
    assert list(Corpus.from_table(path, "user", "sku")) == [["a"] * before + ["b"] + ["c"] * 3000]


@pytest.mark.parametrize(
    ("cell", "tokens"), [('"' + "a b\n" * 3000 + '"', 6000), ("a " * 600_000, 600_000)], ids=["lines", "line"]
)
def test_a_first_row_of_any_length_is_read_in_any_file(write, cell, tokens):
    paths = [write("id,text\n1,a\n", "short.csv"), write(f"id,text\n1,{cell}\n2,c\n", "long.csv")]
    for table in (paths, paths[::-1]):
        assert Corpus.from_table(table, text="text").total_tokens == tokens + 2


@pytest.mark.usefixtures("splitter")
def test_quotes_after_backslashes_are_read_as_spark_writes_them(write):
    rows = r"""id,text
1,"say \"hi\", ok"
2,"5\""
3,"C:\"
4,"a\"" b"
"""
    assert list(Corpus.from_table(write(rows), text="text")) == [
        ["say", '"hi",', "ok"],
        ['5"'],
        ["C:\\"],
        ['a\\"', "b"],
    ]


def test_hives_own_separator_is_found(write):
    assert list(Corpus.from_table(write("1\x01green tea\n1\x01jam\n"), 0, 1)) == [["green tea", "jam"]]


def test_lists_that_pandas_wrote_as_text_are_sequences(write):
    frame = pd.DataFrame({"basket": [["green tea", "ann's"], [], np.array(["a", "b"]), [7, 8]]})
    expected = [["green tea", "ann's"], [], ["a", "b"], ["7", "8"]]
    assert list(Corpus.from_table(write(frame.to_csv()), item="basket")) == expected


def test_times_may_end_with_utc(write):
    path = write("user,sku,time\n1,b,2020-01-01 10:00:00 UTC\n1,a,2020-01-01 09:00:00 UTC\n")
    assert list(Corpus.from_table(path, **COLUMNS)) == [["a", "b"]]


def test_an_empty_file_is_called_empty(write):
    with pytest.raises(FormatError, match="is empty"):
        Corpus.from_table(write(""), **COLUMNS)
