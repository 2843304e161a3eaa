import gzip
import os
import shutil
import struct
import subprocess
import threading
import tracemalloc

import numpy as np
import pytest

from cw2v import FastText, FormatError, KeyedVectors, Model, Word2Vec
from cw2v.cli import main
from cw2v.formats.facebook import Settings, is_facebook_file, read_facebook
from cw2v.models.facebook import load_facebook_model, load_facebook_vectors, save_facebook_model
from cw2v.vectors.facebook import write_vectors
from cw2v.vectors.subwords import Subwords

STEMS = ["walk", "příliš", "слово", "λόγος", "日本語", "كتاب", "किताब", "😀x", "a"]
WORDS = [stem + ending for stem in STEMS for ending in ("", "s", "ed", "ování", "ами")]
UNKNOWN = ["walking", "přílišný", "словарь", "λόγοι", "日本人", "كتابة", "किताबें", "😀😀", "q"]
SENTENCES = np.random.default_rng(0).choice(WORDS, (400, 8)).tolist()
SMALL = {"vector_size": 6, "bucket": 500, "epochs": 2, "workers": 1, "sample": 0}


def fasttext(*arguments, given=""):
    if not (program := shutil.which("fasttext")):
        pytest.skip("fasttext is not installed")
    command = [program, *map(str, arguments)]
    return subprocess.run(command, input=given, capture_output=True, encoding="utf-8", check=True, timeout=60).stdout


def trained_by_fasttext(folder, command="skipgram", *options):
    labels = ["__label__a ", "__label__b "] if command == "supervised" else ["", ""]
    lines = [labels[number % 2] + " ".join(sentence) + "\n" for number, sentence in enumerate(SENTENCES)]
    (folder / "text").write_text("".join(lines), encoding="utf-8")
    settings = ["-dim", 6, "-bucket", 500, "-thread", 1, "-epoch", 2, "-t", 0.1, *options]
    fasttext(command, "-input", folder / "text", "-output", folder / "theirs", *settings)
    return folder / "theirs.bin"


def check_fasttext_agrees(path, wv):
    words = [*wv.index_to_key, *UNKNOWN]
    lines = fasttext("print-word-vectors", path, given="\n".join(words)).splitlines()
    theirs = np.array([line.split()[1:] for line in lines], dtype=np.float64)
    ours = np.concatenate([wv.vectors, wv.subwords.unknown(UNKNOWN)])
    printing = 0.5 * 10 ** (np.floor(np.log10(np.abs(theirs) + 1e-30)) - 4)  # It prints five digits.
    assert (np.abs(ours - theirs) <= printing + 1e-6).all()


def packaged(name):
    return pytest.importorskip("gensim.test.utils").datapath(name)


def random_vectors(keys=WORDS, size=4, bucket=50):
    random = np.random.default_rng(0)
    wv = KeyedVectors.from_arrays(keys, random.normal(size=(len(keys), size)))
    wv.subwords = Subwords(3, 6, bucket, random.normal(size=(bucket, size)).astype(np.float32))
    return wv


@pytest.fixture
def path(tmp_path):
    save_facebook_model(random_vectors(), tmp_path / "small.bin")
    return tmp_path / "small.bin"


def edited(path, place, layout, *values):
    content = bytearray(path.read_bytes())
    struct.pack_into(layout, content, place, *values)
    path.write_bytes(content)
    return path


def input_shape_place(path):
    return path.read_bytes().index(struct.pack("<2q", len(WORDS) + 50, 4))


@pytest.mark.parametrize(
    "arguments",
    [
        ["skipgram"],
        ["cbow", "-loss", "hs", "-minn", 1, "-maxn", 2],
        ["skipgram", "-maxn", 0],
        ["supervised", "-minn", 2, "-maxn", 4],
        ["supervised", "-wordNgrams", 2],
    ],
)
def test_fasttexts_own_files_give_its_vectors_and_again_once_rewritten(tmp_path, arguments):
    path = trained_by_fasttext(tmp_path, *arguments)
    wv = load_facebook_vectors(path)
    assert sorted(wv) == sorted([*WORDS, "</s>"])
    assert wv.get_vecattr("</s>", "count") == len(SENTENCES)
    check_fasttext_agrees(path, wv)
    main(["convert", str(path), "-o", str(tmp_path / "ours.bin"), "--format", "fasttext"])
    check_fasttext_agrees(tmp_path / "ours.bin", wv)


@pytest.mark.parametrize("settings", [{"sg": 1}, {"hs": 1, "negative": 0}, {"max_n": 0}, {"bucket": 0}])
def test_fasttext_reads_a_trained_model(tmp_path, settings):
    model = FastText(SENTENCES, **SMALL | settings)
    save_facebook_model(model, tmp_path / "ours.bin")
    check_fasttext_agrees(tmp_path / "ours.bin", model.wv)
    again = load_facebook_model(tmp_path / "ours.bin")
    assert (again.sg, again.hs, again.negative, again.epochs) == (model.sg, model.hs, model.negative, 2)
    assert np.array_equal(again.wv.counts, model.wv.counts)
    assert np.allclose(again.wv.vectors, model.wv.vectors, rtol=0, atol=1e-5)


def test_buckets_that_are_not_stored_are_written_as_zeros(tmp_path):
    wv, stored = random_vectors(), np.array([299_999, 7, 262_144, 0])
    wv.subwords = Subwords(3, 6, 300_000, wv.subwords.vectors[:4], stored)
    write_vectors(wv, tmp_path / "ours.bin")
    rows = load_facebook_vectors(tmp_path / "ours.bin").subwords.vectors
    assert np.array_equal(rows[stored], wv.subwords.vectors)
    assert rows.any(axis=1).sum() == 4


@pytest.mark.parametrize(
    "name",
    [
        "lee_fasttext.bin",
        "lee_fasttext_new.bin",
        "toy-model.bin",
        "non_ascii_fasttext.bin",
        "cp852_fasttext.bin",
        "crime-and-punishment.bin",
    ],
)
def test_files_give_gensims_values(name):
    path, encoding = packaged(name), "cp852" if "cp852" in name else "utf-8"
    theirs = pytest.importorskip("gensim.models.fasttext").load_facebook_vectors(path, encoding)
    wv = load_facebook_vectors(path, encoding)
    assert is_facebook_file(path)
    assert wv.index_to_key == theirs.index_to_key
    words = [word for word in wv if word != "</s>"]  # To which gensim gives n-grams, and fastText none.
    assert np.allclose(wv[words], theirs[words], rtol=0, atol=1e-5)
    unknown = [word for word in UNKNOWN if word not in theirs.key_to_index]
    assert np.allclose(wv.subwords.unknown(unknown), theirs[unknown], rtol=0, atol=1e-5)


def test_a_classifier_loads_as_vectors_only():
    path = packaged("pang_lee_polarity_fasttext.bin")
    wv = load_facebook_vectors(path, unicode_errors="backslashreplace")
    assert wv.vectors.shape == (1694, 100)
    assert not any(key.startswith("__label__") for key in wv)
    with pytest.raises(FormatError, match=r"supervised.*load_facebook_vectors"):
        load_facebook_model(path)


def test_gensim_reads_what_is_written(tmp_path):
    peer = pytest.importorskip("gensim.models.fasttext")
    model = FastText(SENTENCES, **SMALL)
    save_facebook_model(model, tmp_path / "ours.bin")
    theirs = peer.load_facebook_model(str(tmp_path / "ours.bin"))
    assert np.allclose(theirs.wv[WORDS], model.wv[WORDS], rtol=0, atol=1e-5)
    assert np.array_equal(theirs.syn1neg, model._state.weights.outputs["output_weights"])
    peer.save_facebook_model(theirs, str(tmp_path / "theirs.bin"))
    assert np.allclose(load_facebook_model(tmp_path / "theirs.bin").wv[WORDS], model.wv[WORDS], rtol=0, atol=1e-5)


def test_words_that_are_not_in_the_encoding(tmp_path):
    write_vectors(wv := random_vectors(["abX", "abY", "other"]), path := tmp_path / "broken.bin")
    path.write_bytes(path.read_bytes().replace(b"abX", b"ab\xfe").replace(b"abY", b"ab\xff"))
    with pytest.raises(FormatError, match=r"broken\.bin, row 1.*unicode_errors"):
        load_facebook_vectors(path)
    assert load_facebook_vectors(path, "latin-1").index_to_key == ["abþ", "abÿ", "other"]
    assert load_facebook_vectors(path, unicode_errors="surrogateescape").index_to_key[0] == "ab\udcfe"
    with pytest.warns(UserWarning, match="repeat"):
        model = load_facebook_model(path, unicode_errors="ignore")
    assert (model.wv.index_to_key, model.wv.counts.tolist()) == (["ab", "other"], [3, 1])
    assert np.allclose(model.wv["other"], wv["other"], atol=1e-5)


@pytest.mark.parametrize("ending", ["", ".gz", ".xz"])
def test_limit_keeps_the_first_words_and_all_ngrams(tmp_path, ending):
    save_facebook_model(wv := random_vectors(), path := tmp_path / f"ours.bin{ending}")
    first = KeyedVectors.load_any(path, limit=3)
    assert first.index_to_key == WORDS[:3]
    assert np.allclose(first.vectors, wv.vectors[:3], atol=1e-5)
    assert np.array_equal(first.subwords.vectors, wv.subwords.vectors)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_looked_into_but_can_be_read(path, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    assert not is_facebook_file(pipe)
    threading.Thread(target=pipe.write_bytes, args=[path.read_bytes()], daemon=True).start()
    assert load_facebook_vectors(pipe, limit=2).index_to_key == WORDS[:2]


def test_other_files_are_not_mistaken(wv, tmp_path, write):
    wv.save_word2vec_format(tmp_path / "binary.bin", binary=True)
    wv.save_word2vec_format(tmp_path / "glove.txt.gz", write_header=False)
    wv.save(tmp_path / "own.cw2v")
    for path in [write(""), write("not gzip", "bad.gz"), *tmp_path.iterdir()]:
        assert not is_facebook_file(path)
        with pytest.raises(FormatError, match=path.name):
            load_facebook_vectors(path)


def test_word2vecs_reader_points_here(path):
    with pytest.raises(FormatError, match="load_facebook_vectors"):
        KeyedVectors.load_word2vec_format(path)


@pytest.mark.parametrize("options", [[], ["-cutoff", 300]])
def test_quantized_files_are_refused(tmp_path, options):
    trained_by_fasttext(tmp_path, "supervised", "-minn", 2, "-maxn", 4)
    fasttext("quantize", "-input", tmp_path / "text", "-output", tmp_path / "theirs", *options)
    with pytest.raises(FormatError, match=r"theirs\.ftz is a quantized"):
        KeyedVectors.load_any(tmp_path / "theirs.ftz")


def test_floret_files_are_refused(path):
    content = path.read_bytes()
    path.write_bytes(content[:52] + struct.pack("<2i", 2, 2) + content[52:])
    with pytest.raises(FormatError, match=r"small\.bin is a floret"):
        KeyedVectors.load_any(path)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_every_cut_is_refused(path, pack):
    content, cut = path.read_bytes(), path.with_name("cut.bin" if pack is bytes else "cut.bin.gz")
    for length in [*range(130), *range(130, len(content), 17), len(content) - 1]:
        cut.write_bytes(pack(content[:length]))
        with pytest.raises(FormatError, match=r"cut\.bin"):
            load_facebook_vectors(cut)


def test_a_wrong_gzip_checksum_is_noticed(path):
    (packed := path.with_suffix(".gz")).write_bytes(gzip.compress(path.read_bytes()))
    with pytest.raises(FormatError, match=r"small\.gz is damaged"):
        load_facebook_vectors(edited(packed, -8, "<i", 0))


@pytest.mark.parametrize(
    ("place", "values", "message"),
    [
        (4, [13], "version 13"),
        (8, [-1], "settings"),
        (8, [5], "shape"),
        (48, [2**31 - 1], "limits"),
        (64, [2**31 - 1, 2**31 - 1], "cut"),
        (64, [len(WORDS) + 3] * 2, "dictionary"),
    ],
)
def test_damaged_settings(path, place, values, message):
    with pytest.raises(FormatError, match=rf"small\.bin.*{message}"):
        load_facebook_vectors(edited(path, place, f"<{len(values)}i", *values))


@pytest.mark.parametrize("row", [0, len(WORDS) + 2])
def test_nan_is_refused(path, row):
    with pytest.raises(FormatError, match=rf"small\.bin.*row {row + 1} .*NaN"):
        load_facebook_vectors(edited(path, input_shape_place(path) + 16 + 16 * row, "<f", np.nan))


def peak_bytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_rows_that_the_file_cannot_hold_are_not_allocated(path, pack):
    edited(edited(path, input_shape_place(path), "<q", len(WORDS) + 10**7), 40, "<i", 10**7)
    (huge := path.with_name("huge" if pack is bytes else "huge.gz")).write_bytes(pack(path.read_bytes()))

    def refused():
        with pytest.raises(FormatError, match=r"huge.* is cut"):
            load_facebook_vectors(huge)

    assert peak_bytes(refused) < 5e6


def test_a_file_too_large_for_memory_is_refused(path, monkeypatch):
    monkeypatch.setenv("CW2V_MEMORY_GB", "1e-7")
    with pytest.raises(FormatError, match=r"small\.bin.*memory"):
        load_facebook_vectors(path)


def test_memory_stays_near_the_input_matrix(tmp_path):
    wv, matrix = random_vectors([f"w{number}" for number in range(20_000)], 300, 1), 4 * 300 * 60_000
    wv.subwords = Subwords(5, 5, 40_000, wv.subwords.vectors, np.array([3]))
    assert peak_bytes(lambda: write_vectors(wv, tmp_path / "ours.bin")) < 0.6 * matrix
    assert peak_bytes(lambda: load_facebook_vectors(tmp_path / "ours.bin")) < 1.2 * matrix


def test_a_word_may_be_very_long(tmp_path):
    write_vectors(wv := random_vectors(["a", "é" * 1_000_000, "b"]), tmp_path / "ours.bin")
    assert load_facebook_vectors(tmp_path / "ours.bin").index_to_key == wv.index_to_key


@pytest.mark.parametrize("key", ["new york", "a\0", "a\vb", ""])
def test_keys_that_fasttext_would_split_are_refused_or_respelt(path, key):
    wv, before = random_vectors(["x", key]), path.read_bytes()
    with pytest.raises(ValueError, match="cannot hold the key"):
        save_facebook_model(wv, path)
    assert path.read_bytes() == before
    save_facebook_model(wv, path, replace_spaces="_")
    assert np.allclose(load_facebook_vectors(path).vectors, wv.vectors, atol=1e-5)


def test_what_cannot_be_written(tmp_path):
    with pytest.raises(ValueError, match="no subwords"):
        save_facebook_model(Word2Vec(SENTENCES, vector_size=4, epochs=1), tmp_path / "ours.bin")
    with pytest.raises(ValueError, match=r"end the name with \.bin"):
        save_facebook_model(wv := random_vectors(), tmp_path / "ours.vec")
    wv.vectors[1] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        save_facebook_model(wv, tmp_path / "ours.bin")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("loss", ["ns", "hs"])
@pytest.mark.parametrize("is_saved", [False, True])
def test_an_update_holds_the_old_words_by_their_counts(tmp_path, loss, is_saved):
    path, moved = trained_by_fasttext(tmp_path, "skipgram", "-loss", loss, "-epoch", 5), []
    for inertia in (1, 0):
        model = load_facebook_model(path)
        assert (model.ns_exponent, model.sg, model.hs, model.bucket) == (0.5, 1, loss == "hs", 500)
        if is_saved:
            model.save(tmp_path / "own.cw2v")
            model = Model.load(tmp_path / "own.cw2v")
        model.inertia, model.workers, before = inertia, 1, model.wv[WORDS]
        model.update([["walk", "novel", "walks", "слово"]] * 5)
        assert "novel" in model.wv.key_to_index
        moved.append(np.linalg.norm(model.wv[WORDS] - before))
    assert 0 < moved[0] < 0.5 * moved[1]


def test_convert_writes_the_format_only_when_asked(tmp_path, wv, capsys):
    (model := FastText(SENTENCES, window=3, **SMALL)).save(own := tmp_path / "own.cw2v")
    command = ["convert", str(own), "-o", str(path := tmp_path / "out.bin")]
    assert not main(command)
    assert not is_facebook_file(path)
    assert not main([*command, "--format", "fasttext"])
    content = read_facebook(path, for_training=True)
    assert content.settings == Settings(size=6, window=3, epochs=2, model=1, bucket=500, sample=0)
    assert np.array_equal(content.outputs, model._state.weights.outputs["output_weights"])
    assert not main([*command, "--format", "fasttext", "--limit", "4"])
    assert np.allclose(load_facebook_vectors(path).vectors, model.wv.vectors[:4], atol=1e-5)
    wv.save(own)
    assert main([*command, "--format", "fasttext"])
    assert "no subwords" in capsys.readouterr().err
