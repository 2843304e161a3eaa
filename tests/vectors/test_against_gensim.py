"""On the same vectors, gensim's answers."""

import numpy as np
import pytest

from cw2v import KeyedVectors

gensim = pytest.importorskip("gensim")
VECTOR = np.linspace(-2, 3, 21, dtype=np.float32)


def as_gensim(wv):
    peer = gensim.models.KeyedVectors(wv.vector_size)
    peer.add_vectors(wv.index_to_key, wv.vectors)
    return peer


def assert_same(ours, theirs):
    if isinstance(theirs, list | tuple):
        assert len(ours) == len(theirs)
        for a, b in zip(ours, theirs, strict=True):
            assert_same(a, b)
    elif isinstance(theirs, str):
        assert ours == theirs
    else:
        np.testing.assert_allclose(ours, theirs, atol=1e-5)


QUERIES = [
    lambda wv: wv["w1"],
    lambda wv: wv[["w1", "w0"]],
    lambda wv: wv[("w1", "w0")],
    lambda wv: wv.get_vector("w1", norm=True),
    lambda wv: wv.get_normed_vectors(),
    lambda wv: wv.get_mean_vector(["w1", "none", "w2"], weights=[2, 5, -1]),
    lambda wv: wv.get_mean_vector(["w1", VECTOR], pre_normalize=False, post_normalize=True),
    lambda wv: wv.similarity("w1", "w2"),
    lambda wv: wv.n_similarity(["w1", "w2"], ["w3", "w4", "w5"]),
    lambda wv: wv.distance("w1", "w2"),
    lambda wv: wv.distances("w1"),
    lambda wv: wv.distances(VECTOR, ["w5", "w2"]),
    lambda wv: wv.rank("w1", "w2"),
    lambda wv: wv.closer_than("w1", "w2"),
    lambda wv: wv.most_similar("w1"),
    lambda wv: wv.most_similar("w1", topn=None),
    lambda wv: wv.most_similar("w1", topn=0),
    lambda wv: wv.most_similar("w1", topn=1000),
    lambda wv: wv.most_similar(negative="w1"),
    lambda wv: wv.most_similar(["w1", ("w2", 0.3), VECTOR], ["w3", ("w4", -2)], 20),
    lambda wv: wv.most_similar("w100", restrict_vocab=50),
    lambda wv: wv.most_similar("w100", clip_start=90, clip_end=120),
    lambda wv: wv.most_similar(VECTOR),
    lambda wv: wv.most_similar_cosmul(["w1", "w2"], ["w3"]),
    lambda wv: wv.most_similar_cosmul("w1"),
    lambda wv: wv.similar_by_word("w1", 3),
    lambda wv: wv.similar_by_key("w1", restrict_vocab=9),
    lambda wv: wv.similar_by_vector(VECTOR),
    lambda wv: wv.most_similar_to_given("w1", ["w2", "w3", "w4"]),
    lambda wv: wv.doesnt_match(["w1", "w2", "w3", "w4"]),
    lambda wv: wv.rank_by_centrality(["w1", "w2", "w3", "w4"]),
]


@pytest.mark.usefixtures("kernel")
@pytest.mark.parametrize("query", QUERIES)
def test_a_query_gives_gensims_answer(wv, query):
    assert_same(query(wv), query(as_gensim(wv)))


@pytest.fixture
def cased():
    """Few dimensions, so that many answers are right, and some keys that differ only in case."""
    keys = [f"w{i}" for i in range(30)] + [f"W{i}" for i in range(0, 40, 3)]
    return KeyedVectors.from_arrays(keys, np.random.default_rng(1).normal(size=(len(keys), 5)))


OPTIONS = [{}, {"restrict_vocab": 25}, {"case_insensitive": False}, {"dummy4unknown": True}]


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_analogies_are_scored_as_gensim_scores_them(cased, write, options):
    random = np.random.default_rng(2)
    lines = [" ".join(f"w{i}" for i in random.permutation(38)[:4]) for _ in range(1000)]
    path = write("\n".join([": one", *lines[:300], ": two", *lines[300:]]))
    ours, theirs = (each.evaluate_word_analogies(path, **options) for each in (cased, as_gensim(cased)))
    assert ours[0] == theirs[0] > 0
    assert [{name: section[name] for name in theirs[1][0]} for section in ours[1]] == theirs[1]


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_pairs_are_scored_as_gensim_scores_them(cased, write, options):
    numbers = np.random.default_rng(2).integers(38, size=(200, 3))
    path = write("# comment\n" + "".join(f"w{a}\tw{b}\t{score}\n" for a, b, score in numbers if a != b))
    assert_same(*(each.evaluate_word_pairs(path, **options) for each in (cased, as_gensim(cased))))


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("name", ["v", "v.gz"])
def test_each_reads_what_the_other_writes(wv, tmp_path, binary, name):
    wv["naïve\xa0語"] = VECTOR
    for writer, reader in [(wv, gensim.models.KeyedVectors), (as_gensim(wv), KeyedVectors)]:
        writer.save_word2vec_format(str(tmp_path / name), binary=binary)
        loaded = reader.load_word2vec_format(str(tmp_path / name), binary=binary)
        assert loaded.index_to_key == wv.index_to_key
        np.testing.assert_array_equal(loaded.vectors, wv.vectors)


REAL_FILES = {
    "EN.1-10.cbow1_wind5_hs0_neg10_size300_smpl1e-05.txt": (20, 300),
    "crime-and-punishment.vec": (291, 5),
    "lee_fasttext.vec": (1762, 10),
    "euclidean_vectors.bin": (2747, 10),
    "w2vc_lee.bin": (1762, 10),
    "w2vc_lee.txt": (1762, 10),
    "high_precision.kv.bin": (2, 2),
    "high_precision.kv.txt": (2, 2),
    "glove_lee.txt": (343, 10),
    "glove_lee_header.txt": (343, 10),
    "karate.emb": (34, 128),
    "w2vc_unicode.bin": (7, 4),
    "w2vc_unicode.txt": (7, 4),
    "w2v_keyedvectors_load_test.modeldata": (2, 3),
}


@pytest.mark.parametrize("name", REAL_FILES)
def test_other_tools_files_read_as_in_gensim(data, name):
    path = data / "vectors" / name
    ours = KeyedVectors.load_word2vec_format(path, unicode_errors="replace")
    layout = {"binary": name.endswith(".bin"), "no_header": name == "glove_lee.txt"}
    theirs = gensim.models.KeyedVectors.load_word2vec_format(path, unicode_errors="replace", **layout)
    assert ours.vectors.shape == REAL_FILES[name]
    assert ours.index_to_key[: len(theirs)] == theirs.index_to_key
    np.testing.assert_array_equal(ours.vectors[: len(theirs)], theirs.vectors)
