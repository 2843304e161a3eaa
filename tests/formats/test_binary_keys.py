import numpy as np
import pytest

from cw2v import FormatError, KeyedVectors
from cw2v.formats import word2vec_reader

load = KeyedVectors.load_word2vec_format
PHRASES = ["new york", " ", "", "  ", " a", "a ", "a  b", "new york city", "são tomé", "東京 都", "a b\tc", "a b\nc"]
PHRASES += [f"a {letter * length}" for letter in "x7A" for length in range(1, 13)] + ["so on and " * 300]


def binary(keys, vectors, gap):
    spelt = [key.encode() if isinstance(key, str) else key for key in keys]
    rows = (key + b" " + row.astype("<f4").tobytes() + gap for key, row in zip(spelt, vectors, strict=True))
    return b"%d %d\n" % vectors.shape + b"".join(rows)


def normal(rows, size):
    return np.random.default_rng(0).normal(size=(rows, size)).astype("f4")


def assert_loads(path, keys, vectors, **options):
    wv = load(path, **options)
    assert wv.index_to_key == keys
    assert wv.vectors.tobytes() == vectors.astype("f4").tobytes()


@pytest.fixture(params=[b"", b"\n"], ids=["gensim", "word2vec.c"])
def gap(request):
    return request.param


@pytest.mark.parametrize("size", [20, 100])
@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_key_with_spaces_is_read_in_any_row(write, gap, size, place):
    for phrase, vectors in zip(PHRASES, normal(3 * len(PHRASES), size).reshape(-1, 3, size), strict=True):
        keys = ["cat", "12345"]
        keys.insert(place, phrase)
        path = write(binary(keys, vectors, gap))
        assert_loads(path, keys, vectors)
        assert_loads(path, keys[: place + 1], vectors[: place + 1], limit=place + 1)


def test_keys_with_spaces_are_read_as_gensim_writes_them(tmp_path):
    theirs = pytest.importorskip("gensim.models").KeyedVectors(20)
    theirs.add_vectors(PHRASES, normal(len(PHRASES), 20))
    theirs.save_word2vec_format(str(tmp_path / "v"), binary=True)
    assert_loads(tmp_path / "v", PHRASES, theirs.vectors)


KINDS = {
    "normal": lambda values: values,
    "zero": lambda values: np.zeros_like(values),
    "sparse": lambda values: np.where(values > 1, values, 0),
    "signs": np.sign,
    "constant": lambda values: np.full_like(values, 0.1),
    "half precision": lambda values: values.astype("f2"),
    "counts": lambda values: (values * 1e5).round(),
    "tiny": lambda values: values * 1e-12,
    "huge": lambda values: values * 1e30,
}


@pytest.mark.parametrize("kind", KINDS)
def test_phrases_are_read_across_blocks_unless_the_values_are_extreme(write, monkeypatch, gap, kind):
    monkeypatch.setattr(word2vec_reader, "BLOCK", 4099)
    keys, vectors = [f"w{i} {'x' * (i % 9)}" for i in range(2000)], KINDS[kind](normal(2000, 30))
    path = write(binary(keys, vectors, gap))
    if kind in ("tiny", "huge"):
        with pytest.raises(FormatError, match=r"row \d: .*as text"):
            load(path)
    else:
        assert_loads(path, keys, vectors, binary=True)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("size", [1, 2, 10])
def test_unusual_values_are_not_taken_for_part_of_a_key(write, gap, kind, size):
    keys, vectors = [f"{'wé'[i % 2] * (i % 3)}{i}" for i in range(5000)], KINDS[kind](normal(5000, size))
    assert_loads(write(binary(keys, vectors, gap)), keys, vectors)


@pytest.mark.parametrize("size", [1, 2, 3, 50])
def test_plain_keys_are_read_beside_any_bits(write, gap, size):
    bits = np.random.default_rng(0).integers(2**32, size=(3000, size), dtype="u4")
    keys, vectors = [f"word{i}" for i in range(3000)], np.nan_to_num(bits.view("f4"))
    assert_loads(write(binary(keys, vectors, gap)), keys, vectors)


def test_a_small_file_with_two_sound_readings_is_read_plainly_with_a_warning(write):
    vectors = np.frombuffer(b"abc " + np.float32(0.5).tobytes(), "<f4").reshape(2, 1)
    with pytest.warns(UserWarning, match="row 1: .*extreme values"):
        assert_loads(write(binary(["a", "1234567"], vectors, b"")), ["a", "1234567"], vectors)


def test_a_value_that_spells_a_word_and_a_space_is_still_a_value(write, gap):
    vectors = normal(3, 8)
    vectors[:, 0] = np.frombuffer(b"abc ", "<f4")[0]
    assert_loads(write(binary(["house", "mouse", "louse"], vectors, gap)), ["house", "mouse", "louse"], vectors)


def test_phrases_are_read_in_another_encoding(write, gap):
    keys, vectors = ["são tomé", "été", "new yörk", "à été", "él"], normal(5, 20)
    assert_loads(
        write(binary([key.encode("latin-1") for key in keys], vectors, gap)), keys, vectors, encoding="latin-1"
    )


def test_a_key_too_long_to_follow_is_refused_with_its_row(write, gap):
    with pytest.raises(FormatError, match=r"row 2: .*where it ends.*as text"):
        load(write(binary(["a", "so on and " * 2000, "b"], normal(3, 20), gap)))


@pytest.mark.parametrize("values", [b"\xcd\xcc\xcc>a\xbe 5", b"5\n\x80\xbf\xcd\xcc\xcc>"])
def test_a_tiny_file_whose_bytes_end_like_a_number_is_binary(write, gap, values):
    vectors = np.frombuffer(values, "<f4").reshape(1, 2)
    assert_loads(write(binary(["a"], vectors, gap)), ["a"], vectors)
