import gzip
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from cw2v import FormatError, KeyedVectors
from cw2v.formats import word2vec_reader

load = KeyedVectors.load_word2vec_format
ROWS = "a 1 2.5 -3e-1\nb 4 .5 +6\n"
VALUES = np.array([[1, 2.5, -0.3], [4, 0.5, 6]], dtype="<f4")
BINARY = b"2 3\na " + VALUES[0].tobytes() + b"b " + VALUES[1].tobytes()


@pytest.mark.parametrize(
    "content",
    [
        ROWS,
        "2 3\n" + ROWS,
        "1 3\n" + ROWS,
        "\ufeff2 3\r\n" + ROWS.replace("\n", " \r\n\r\n"),
        "\ufeff" + ROWS.replace("\n", "\r").replace(" ", "\t").rstrip(),
        BINARY,
        BINARY.replace(b"b ", b"\nb ") + b"\n",
        BINARY.replace(b"2 3", b"1 3"),
    ],
)
def test_the_layout_is_told_from_the_content(write, content):
    wv = load(write(content))
    assert wv.index_to_key == ["a", "b"]
    np.testing.assert_array_equal(wv.vectors, VALUES)


def test_flags_override_the_guess_and_a_wrong_one_gives_no_garbage(write):
    assert load(write("1 2\n3 4\n"), no_header=True).index_to_key == ["1", "3"]
    for content, flags in [
        ("2 3\n" + ROWS, {"binary": True}),
        (BINARY, {"binary": False}),
        (ROWS, {"no_header": False}),
    ]:
        with pytest.raises(FormatError):
            load(write(content), **flags)


def test_compression_encodings_and_limit(write, tmp_path):
    assert load(write(gzip.compress(BINARY), "v.bin.gz"), limit=1).index_to_key == ["a"]
    assert load(write("9 3\n" + ROWS + "c 1"), limit=2).index_to_key == ["a", "b"]
    for encoding in ("utf-16", "latin-1"):
        path = write(ROWS.replace("a", "é").encode(encoding))
        with pytest.raises(FormatError, match="encoding="):
            load(path)
        assert load(path, encoding=encoding).index_to_key == ["é", "b"]
    with zipfile.ZipFile(tmp_path / "v.zip", "w") as archive:
        archive.writestr("50d.txt", ROWS)
    assert len(load(tmp_path / "v.zip")) == 2
    with zipfile.ZipFile(tmp_path / "v.zip", "a") as archive:
        archive.writestr("100d.txt", ROWS)
    with pytest.raises(FormatError, match="several files"):
        load(tmp_path / "v.zip")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("2 3\na 1 2 3\nb 7\n", "row 2: expected a key and 3 numbers, found 1"),
        ("2 3\nb 7\na 1 2 3\n", "row 1: expected a key and 3 numbers, found 1"),
        ("2 2\n" + ROWS, "row 1: expected a key and 2 numbers, found 3"),
        ("3 3\n" + ROWS, "row 3: expected 3 rows.* found 2"),
        (ROWS + "c 1 nan 3", "row 3: .*NaN"),
        (ROWS + "c 1 1e39 3", "row 3: .*too large"),
        (ROWS + "c 1 2 3e", "row 3"),
        (BINARY[:-5], "row 2: .*expected 3 numbers, found 1"),
        (BINARY[:-4] + np.float32("inf").tobytes(), "row 2: .*infinity"),
        (f"{10**12} 3\n" + ROWS, "1,000,000,000,000 rows"),
        (f"{10**9} 300\n", "expected 1000000000 rows.* found 0"),
        ("", "empty"),
        ("just some text\n", "not a cw2v model or a file of vectors"),
    ],
)
def test_a_bad_file_is_refused_with_the_row(write, content, message):
    with pytest.raises(FormatError, match=message):
        load(write(content))


def test_the_first_of_duplicates_is_kept_with_one_warning(write):
    with pytest.warns(UserWarning, match="2 rows") as warnings:
        wv = load(write("a 1\nb 2\na 3\nb 4\nc 5\n"))
    assert (len(warnings), wv.index_to_key, wv.vectors.ravel().tolist()) == (1, ["a", "b", "c"], [1, 2, 5])


def test_keys_may_hold_spaces(write):
    keys = [". . .", "a\xa0b", "\x85", "x\u2028y", "new york", "12"]
    assert load(write("".join(f"{key} 1 2\n" for key in keys))).index_to_key == keys
    with pytest.warns(UserWarning, match="row 2.*route 66"):
        assert "route 66" in load(write("a 1 2\nroute 66 1 2\n"))


def test_a_key_cut_inside_a_character_names_the_remedy(write):
    path = write(b"a 1 2\nb\xe8\xaa 3 4\n")
    with pytest.raises(FormatError, match=r"row 2.*unicode_errors="):
        load(path)
    assert load(path, unicode_errors="ignore").index_to_key == ["a", "b"]


def test_a_bad_key_has_its_row_named_when_the_codec_drops_a_mark(write):
    with pytest.raises(FormatError, match="row 2"):
        load(write(b"a 1\n\xef\xbb\xbfb\xff 2\n"), encoding="utf-8-sig")


def test_an_overlong_line_does_not_end_the_file_silently(write, monkeypatch):
    monkeypatch.setattr(word2vec_reader, "BLOCK", 100)
    with pytest.raises(FormatError, match="a line of over 100 bytes"):
        load(write("a 1\nb 2" + " " * 500 + "\nc 3\n"))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("pretrained.vec", "expected 3 rows.* found 1"),
        ("crime-and-punishment.bin", "fastText model"),
        ("w2vc_unicode.bin", "row 2.*unicode_errors="),
        ("w2v_keyedvectors_load_test.modeldata", "row 1.*unicode_errors="),
    ],
)
def test_real_files_that_must_be_refused(data, name, message):
    with pytest.raises(FormatError, match=message):
        load(data / "vectors" / name)


@pytest.mark.parametrize("binary", [False, True])
def test_any_float32_reads_back_exactly_across_blocks(tmp_path, monkeypatch, binary):
    monkeypatch.setattr(word2vec_reader, "BLOCK", 10_000)
    values = np.random.default_rng(0).integers(2**32, size=10**6, dtype=np.uint32).view(np.float32)
    edges = [0.0, -0.0, 1e-45, np.finfo("f4").max, *10.0 ** np.arange(-40, 39), *2.0 ** np.arange(-140, 128)]
    values[: len(edges)] = edges
    values = np.nan_to_num(values).reshape(-1, 50)
    KeyedVectors.from_arrays(range(len(values)), values).save_word2vec_format(tmp_path / "v", binary=binary)
    assert load(tmp_path / "v").vectors.tobytes() == values.tobytes()
    if not binary:
        assert np.loadtxt(tmp_path / "v", dtype="f4", skiprows=1)[:, 1:].tobytes() == values.tobytes()


@given(
    st.lists(st.text(max_size=3) | st.integers(0, 3), min_size=3, max_size=3, unique=True),
    arrays(
        "f4",
        array_shapes(max_dims=1, max_side=3).map(lambda shape: (3, *shape)),
        elements={"allow_nan": False},
    ),
    st.booleans(),
    st.booleans(),
)
def test_what_is_written_reads_back(tmp_path_factory, keys, vectors, binary, header):
    path = tmp_path_factory.mktemp("export") / "v"
    try:
        KeyedVectors.from_arrays(keys, vectors).save_word2vec_format(path, binary=binary, write_header=header)
    except ValueError:
        assert not list(path.parent.iterdir())
    else:
        assert (load(path).index_to_key, load(path).vectors.tolist()) == (
            list(map(str, keys)),
            vectors.tolist(),
        )


def test_a_key_with_a_space_is_refused_unless_replaced(tmp_path):
    wv = KeyedVectors.from_arrays(["new york", "a\nb"], VALUES)
    with pytest.raises(ValueError, match=r"new york.*replace_spaces"):
        wv.save_word2vec_format(tmp_path / "v")
    wv.save_word2vec_format(tmp_path / "v", replace_spaces="_")
    assert (tmp_path / "v").read_text() == "2 3\nnew_york 1 2.5 -0.3\na_b 4 0.5 6\n"


@pytest.mark.parametrize("blank", ["\xa0", "\u3000", "\ufeff"])
def test_a_label_that_the_projector_would_skip_is_refused_or_replaced(tmp_path, blank):
    wv, paths = KeyedVectors.from_arrays([blank, "a"], np.eye(2)), (tmp_path / "v.tsv", tmp_path / "k.tsv")
    with pytest.raises(ValueError, match="replace_spaces"):
        wv.save_projector_format(*paths)
    wv.save_projector_format(*paths, replace_spaces="_")
    assert paths[1].read_text() == "_\na\n"
