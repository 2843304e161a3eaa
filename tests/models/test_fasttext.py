"""What subwords add to the contract of a model."""

import copy

import numpy as np
import pytest
from samples import MODES, as_text

from cw2v import FastText, KeyedVectors, Model, Word2Vec, save_facebook_model
from cw2v.cli import main
from cw2v.vectors.subwords import spelt

STEMS = ["walk", "jump", "sing", "cook", "paint", "build", "drink", "sleep"]
ENDINGS = ["", "s", "ed", "ing", "er", "ers"]
QUICK = {"vector_size": 16, "epochs": 5, "workers": 1, "sample": 0}


@pytest.fixture(scope="module")
def text():
    """Each sentence has the forms of one stem."""
    random = np.random.default_rng(0)
    return [[stem + ending for ending in random.choice(ENDINGS, 6)] for stem in random.choice(STEMS, 1500)]


@pytest.mark.usefixtures("kernel")
@pytest.mark.parametrize("mode", MODES, ids=str)
def test_an_unseen_form_lies_with_its_stem(text, mode):
    wv = FastText(text, **QUICK, **mode).wv
    for stem in STEMS:
        assert all(key.startswith(stem) for key, _ in wv.most_similar(f"{stem}able", topn=5))


def test_only_the_buckets_of_three_words_or_more_are_stored_unless_the_words_are_few(monkeypatch):
    words = [["abx", "aby", "abz", "cdx", "cdy"]] * 5
    assert "cde" in FastText(words, min_n=3, max_n=3, **QUICK).wv
    monkeypatch.setattr("cw2v.vectors.subwords.SMALL_VOCABULARY", 3)
    wv = FastText(words, min_n=3, max_n=3, **QUICK).wv
    assert (len(wv.subwords.vectors), "abc" in wv, "cde" in wv) == (1, True, False)


def test_an_update_stores_more_ngrams_and_moves_no_word_that_it_lacks(text):
    model = FastText(text, **QUICK)
    before, stored = model.wv.vectors.copy(), len(model.wv.subwords.vectors)
    model.update([["swim", "swims", "swimmer", "walking"]] * 20)
    assert len(model.wv.subwords.vectors) > stored
    assert [model.wv.index_to_key[row] for row in np.flatnonzero((model.wv.vectors[:48] != before).any(axis=1))] == [
        "walking"
    ]
    assert model.wv.most_similar("swimming")[0][0].startswith("swim")


def test_a_new_word_starts_from_its_ngrams(text):
    model = FastText(text, **QUICK)
    unknown = model.wv["walkable"]
    model.build_vocab([["walkable", "walk"]] * 5, update=True)
    assert model.wv.similarity("walkable", unknown) > 0.9


def test_a_run_that_moves_nothing_leaves_every_vector_as_it_was(text):
    model = FastText(text, **QUICK)
    model.wv["walk"] = np.arange(16)
    before = model.wv[[*model.wv, "walkable"]]
    model.train(text, start_alpha=1e-12, end_alpha=0)
    np.testing.assert_allclose(model.wv[[*model.wv, "walkable"]], before, atol=1e-5)


def test_a_callback_sees_the_vectors_of_its_epoch(text):
    seen = []
    model = FastText(text, callbacks=[lambda model: seen.append(model.wv[["walk", "walkable"]])], **QUICK)
    np.testing.assert_array_equal(seen[-1], model.wv[["walk", "walkable"]])
    assert (seen[0] != seen[1]).any(axis=1).all()


def test_a_callbacks_edit_is_kept(text):
    def edit(model):
        model.wv["walk"] = np.full(16, len(model.history))

    model = FastText(text, callbacks=[edit], **QUICK)
    np.testing.assert_allclose(model.wv["walk"], 5, rtol=1e-5)


def test_gensims_ngrams_are_taken_over(text):
    theirs = pytest.importorskip("gensim.models").FastText(text, vector_size=8, bucket=1000, workers=1).wv
    model = FastText(pretrained=theirs)
    np.testing.assert_allclose(model.wv["walkable"], theirs["walkable"], atol=1e-6)


def test_a_facebook_file_is_updated_by_the_command(text, write, tmp_path):
    save_facebook_model(FastText(text, bucket=1000, **QUICK), tmp_path / "m.bin")
    assert main(["update", str(tmp_path / "m.bin"), str(write("swim walk\n" * 9)), "-o", str(tmp_path / "m")]) == 0
    assert FastText.load(tmp_path / "m").wv.has_index_for("swim")


def test_pretrained_subwords_are_taken_over_and_left_unchanged(text):
    wv = FastText(text, min_n=2, max_n=4, **QUICK).wv
    original = copy.deepcopy(wv)
    model = FastText(text[:50], pretrained=wv, workers=1)
    assert (model.min_n, model.max_n) == (2, 4)
    assert model.wv.similarity("walkable", wv["walkable"]) > 0.99
    np.testing.assert_array_equal(wv.subwords.vectors, original.subwords.vectors)
    assert Word2Vec(text[:50], pretrained=wv, epochs=1).wv.subwords is None
    with pytest.raises(ValueError, match="max_n=4, not 6"):
        FastText(text, pretrained=wv, max_n=6)


def test_plain_pretrained_vectors_gain_subwords(text):
    wv = FastText(text[:20], pretrained=Word2Vec(text, **QUICK).wv, **QUICK).wv
    assert all(wv.most_similar(f"{stem}able")[0][0].startswith(stem) for stem in STEMS)


@pytest.mark.parametrize("settings", [{"max_n": 0}, {"bucket": 0}, {"min_n": 3, "max_n": 2}], ids=str)
def test_without_ngrams_it_has_only_its_words(text, settings, tmp_path):
    FastText(text, **QUICK, **settings).save(tmp_path / "m")
    wv = Model.load(tmp_path / "m").wv
    assert ("walkable" in wv, wv.most_similar("walk")[0][0][:4]) == (False, "walk")


@pytest.mark.parametrize("mode", MODES, ids=str)
@pytest.mark.parametrize("window", [5, 50])
def test_runs_of_one_token_and_ids_that_share_their_ngrams_train(text, mode, window):
    runs = [["max", *["ax"] * 14] * 200, ["walking"] * 2000] * 4
    ids = [[f"product-000{i % 97}" for i in range(start, start + 30)] for start in range(200)]
    model, plain = (kind(text + runs + ids, window=window, alpha=0.1, **QUICK, **mode) for kind in (FastText, Word2Vec))
    assert np.linalg.norm(model.wv.vectors, axis=1).max() < 2 * np.linalg.norm(plain.wv.vectors, axis=1).max()
    assert model.wv.most_similar("jumpable")[0][0].startswith("jump")


def test_a_token_of_a_million_characters_trains(text):
    long = "walk" * 250_000
    assert FastText([*text[:99], *[[long, "walks"]] * 5], **QUICK).wv.similarity(long, "walks") > 0.5


def test_the_hash_is_fasttexts():
    from cw2v._native.ngrams import hash_ngrams

    starts, buckets = hash_ngrams(*spelt(["a", "é", "</s>"]), 1, 1, 10**9)
    assert (starts.tolist(), buckets.tolist()) == ([0, 1, 2, 2], [826002220, 23043777])
    assert hash_ngrams(*spelt(["日本語"]), 3, 3, 10**9)[1][1] == 308035559


def test_ranks_train_subwords_through_the_command(mpiexec, text, write):
    corpus = write(as_text(text * 5), "corpus.txt")
    mpiexec(2, "-m", "cw2v", "train", corpus, "--subwords", "--sg=1", "--mpi", "--epochs=10", "--sample=0", "-o", "m")
    wv = KeyedVectors.load(corpus.with_name("m"))
    assert all(wv.most_similar(f"{stem}able")[0][0].startswith(stem) for stem in STEMS)
