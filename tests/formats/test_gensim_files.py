"""Files that gensim itself saved."""

import gzip
import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import MODES, topic_purity, topic_sentences

from cw2v import FastText, FormatError, KeyedVectors, Model, Phrases, Word2Vec

models = pytest.importorskip("gensim.models")
datapath = pytest.importorskip("gensim.test.utils").datapath
SMALL = {"vector_size": 20, "workers": 1, "sample": 0, "window": 4, "seed": 3}


@pytest.fixture
def path(tmp_path):
    return str(tmp_path / "saved")


@pytest.mark.parametrize("mode", MODES, ids=str)
@pytest.mark.parametrize("kind", [Word2Vec, FastText])
def test_a_model_carries_over_and_trains_on(kind, mode, sentences, path):
    settings = SMALL | mode | ({"bucket": 2000} if kind is FastText else {})
    theirs = getattr(models, kind.__name__)(sentences, **settings)
    theirs.save(path, sep_limit=500)
    ours = kind.load(path)
    assert ours.wv.index_to_key == theirs.wv.index_to_key
    assert_array_equal(ours.wv.vectors, theirs.wv.vectors)
    assert_array_equal(ours.wv.counts, theirs.wv.expandos["count"])
    assert (settings | {"alpha": 0.025, "epochs": 5}).items() <= vars(ours.config).items()
    assert (ours.corpus_count, ours.corpus_total_words) == (2000, 20_000)
    if kind is FastText:
        assert_allclose(ours.wv["t3wé"], theirs.wv["t3wé"], atol=1e-6)
    if mode["negative"]:
        predicted, expected = (dict(each.predict_output_word(["t1w1", "t1w2"])) for each in (ours, theirs))
        assert predicted == pytest.approx(expected, rel=1e-4)
    still = kind.load(path)
    still.train(sentences, epochs=1, start_alpha=1e-9)
    fresh = kind(sentences, epochs=1, alpha=1e-9, **settings)
    assert still.history[-1].loss < 0.7 * fresh.history[-1].loss
    assert len(ours.update(topic_sentences(500, topics=12, seed=1)).new_keys) == 24
    assert topic_purity(ours.wv.subset(theirs.wv.index_to_key)) > 0.97
    ours.save(f"{path}.cw2v")
    assert_array_equal(Model.load(f"{path}.cw2v").wv.vectors, ours.wv.vectors)


def test_the_tree_gives_each_word_its_old_probability(sentences, path):
    theirs = models.Word2Vec(sentences, hs=1, negative=0, **SMALL)
    theirs.save(path)
    Word2Vec.load(path, "r").save(f"{path}.cw2v")
    weights, context = Word2Vec.load(f"{path}.cw2v")._state.weights, theirs.wv.vectors[0]
    offsets, links = weights.tree.paths()
    for row, key in enumerate(theirs.wv.index_to_key):
        own, code = links[offsets[row] : offsets[row + 1]], theirs.wv.get_vecattr(key, "code")
        scores = weights.outputs["node_weights"][own >> 1] @ context * np.where(own & 1, 1, -1)
        expected = theirs.syn1[theirs.wv.get_vecattr(key, "point")] @ context * np.where(code, -1, 1)
        assert_allclose(scores, expected, atol=1e-5)


@pytest.mark.parametrize("ending", ["", ".gz", ".bz2"])
@pytest.mark.parametrize("options", [{"sep_limit": 1}, {}, {"pickle_protocol": 2}, {"pickle_protocol": 5}], ids=str)
def test_every_way_of_saving(ending, options, sentences, path):
    theirs = models.Word2Vec(sentences[:200], hs=1, **SMALL | {"vector_size": 600})
    theirs.save(path + ending, **options)
    theirs.wv.save(f"{path}.kv{ending}", **options)
    mapped = Model.load(path + ending, "r")
    assert isinstance(mapped.wv.vectors, np.memmap) == ("sep_limit" in options and not ending)
    for wv in (mapped.wv, KeyedVectors.load(f"{path}.kv{ending}"), Word2Vec(pretrained=path + ending).wv):
        assert_array_equal(wv.vectors, theirs.wv.vectors)
    mapped.update(sentences[:50])
    assert_array_equal(KeyedVectors.load_any(path + ending, limit=3).vectors, theirs.wv.vectors[:3])


def test_keys_of_any_type_and_rows_that_were_never_filled(path):
    keys, theirs = [7, np.int64(9), np.str_("é"), (1, "a"), b"x", 2.5], models.KeyedVectors(2, 9, np.float64)
    for key in keys:
        theirs.add_vector(key, np.ones(2))
    Path(path).write_bytes(pickle.dumps(theirs))
    assert KeyedVectors.load(path).index_to_key == [7, 9, "é", (1, "a"), b"x", 2.5]


def test_documents_tagged_by_their_rows(sentences, path):
    tagged = [models.doc2vec.TaggedDocument(words, [number]) for number, words in enumerate(sentences[:20])]
    theirs = models.Doc2Vec(tagged, vector_size=8, min_count=1, epochs=1).dv
    theirs.save(path)
    assert_array_equal(KeyedVectors.load(path)[7], theirs[7])


def test_a_model_that_was_compressed_afterwards_finds_its_side_files(sentences, path):
    theirs = models.Word2Vec(sentences, vector_size=8, epochs=1)
    theirs.save(path, sep_limit=1)
    Path(f"{path}.gz").write_bytes(gzip.compress(Path(path).read_bytes()))
    assert_array_equal(KeyedVectors.load(f"{path}.gz").wv.vectors, theirs.wv.vectors)


def test_counts_that_gensim_made_up_are_dropped(wv, path):
    wv.save_word2vec_format(f"{path}.txt")
    models.KeyedVectors.load_word2vec_format(f"{path}.txt").save(path)
    assert KeyedVectors.load(path).counts is None


def test_locked_keys_stay_frozen(sentences, path):
    theirs = models.Word2Vec(sentences, **SMALL)
    theirs.wv.vectors_lockf = np.float32(np.arange(120) >= 5)
    theirs.save(path)
    (ours := Word2Vec.load(path)).update(sentences)
    assert_array_equal((ours.wv.vectors != theirs.wv.vectors).any(axis=1), theirs.wv.vectors_lockf)


@pytest.mark.parametrize("lost", ["lock factors", "alpha", "colour"])
def test_what_cannot_carry_over_is_warned_of(lost, sentences, path):
    theirs = models.Word2Vec(sentences[:100], **SMALL)
    theirs.wv.vectors_lockf[0], theirs.alpha = 0.5 if lost == "lock factors" else 1, -1 if lost == "alpha" else 0.1
    theirs.wv.set_vecattr(0, "colour" if lost == "colour" else "count", 7)
    theirs.save(path)
    with pytest.warns(UserWarning, match=lost):
        Word2Vec.load(path)


@pytest.mark.parametrize("kind", ["Word2Vec", "FastText"])
@pytest.mark.parametrize("is_counted", [False, True])
def test_an_untrained_model_trains(kind, is_counted, sentences, path):
    theirs = getattr(models, kind)(**SMALL | ({"bucket": 500} if kind == "FastText" else {}))
    if is_counted:
        theirs.build_vocab(sentences)
    theirs.save(path)
    ours = Model.load(path)
    assert not ours.history
    ours.train(sentences)
    assert topic_purity(ours.wv) > 0.9


def test_old_versions(sentences):
    names = ["model-from-gensim-3.8.0.w2v", "word2vec_3.3", "word2vec_old_sep", "compatible-hash-true.model"]
    for name in names:
        ours, theirs = Model.load(datapath(name)), models.Word2Vec.load(datapath(name))
        assert_array_equal(ours.wv.vectors, theirs.wv.vectors)
        context = theirs.wv.index_to_key[:2]
        assert dict(ours.predict_output_word(context, 99)) == pytest.approx(
            dict(theirs.predict_output_word(context, 99))
        )
    older = ["w2v-lee-v0.12.0", "word2vec_pre_kv_sep_py2", *names]
    for path in [*Path(datapath("old_w2v_models")).iterdir(), *map(datapath, older)]:
        assert Model.load(path).update(sentences[:100], epochs=1).new_keys
    old = datapath("old_keyedvectors_320.dat")
    assert_array_equal(KeyedVectors.load(old).vectors, models.KeyedVectors.load(old).vectors)
    assert KeyedVectors.load(datapath("ft_kv_3.6.0.model.gz"))["graphs"].any()


@pytest.mark.parametrize(
    ("load", "name", "message"),
    [
        (Model.load, "fasttext_old", "FastText of gensim 3.2 or earlier"),
        (KeyedVectors.load, "doc2vec_old", "Doc2Vec"),
        (KeyedVectors.load_any, "tfidf_model.tst.bz2", "TfidfModel"),
        (FastText.load, "word2vec_3.3", "open it with Word2Vec.load"),
        (Model.load, "old_keyedvectors_320.dat", "open it with KeyedVectors.load"),
        (KeyedVectors.load, "phrases-3.6.0.model", "open it with Phrases.load"),
        (Phrases.load, "word2vec_3.3", "open it with Word2Vec.load"),
    ],
)
def test_other_files_are_named(load, name, message):
    with pytest.raises(FormatError, match=message):
        load(datapath(name))


@pytest.mark.parametrize("scoring", [{"threshold": 0.5}, {"scoring": "npmi", "threshold": 0.1}], ids=str)
@pytest.mark.parametrize("delimiter", ["_", " + ", ""])
def test_phrases_join_as_they_did(scoring, delimiter, path):
    text = [line.split() for line in Path(datapath("lee.cor")).read_text("latin-1").lower().splitlines()] * 2
    for _ in range(2):
        theirs = models.Phrases(text, 3, delimiter=delimiter, connector_words={"of", "the", "a"}, **scoring)
        theirs.save(path)
        loaded = Phrases.load(path)
        assert (loaded.vocab, loaded.threshold, loaded.min_count) == (theirs.vocab, theirs.threshold, theirs.min_count)
        for each in (theirs, theirs.freeze()) if delimiter else (theirs,):
            each.save(path)
            assert list(Phrases.load(path)[text]) == [each[sentence] for sentence in text]
        text = list(theirs[text])


@pytest.mark.parametrize("kind", ["phrases", "phraser"])
@pytest.mark.parametrize("ending", ["3.6.0.model", "no-common-terms.pkl", "no-scoring.pkl", "scoring-str.pkl"])
def test_old_phrases(kind, ending):
    path = datapath(f"{kind}-{ending}")
    assert Phrases.load(path).export_phrases() == pytest.approx(
        models.Phrases.load(path).export_phrases() if kind == "phrases" else models.Phrases.load(path).phrasegrams
    )
