"""Programs written for gensim, with only the import changed."""

import copy
import io
import math
import pickle
import sys
from unittest.mock import MagicMock

import networkx as nx
import numpy as np
import pytest

import cw2v
from cw2v import FastText, FrozenPhrases, KeyedVectors, LineSentence, Phraser, Phrases, Word2Vec

TEXT = [["i", "love", "new", "york"], ["bank", "of", "england", "is", "big"], ["new", "york", "bank", "of", "england"]]
PHRASES = {"min_count": 1, "threshold": 1, "connector_words": ["of"]}


@pytest.fixture
def gensim():
    return pytest.importorskip("gensim")


def test_frozen_phrases_are_a_class_and_do_not_follow_their_source(tmp_path):
    phrases = Phrases(TEXT, progress_per=10, max_vocab_size=10**7, **PHRASES)
    frozen = Phraser(phrases)
    phrases.threshold = 1000
    frozen.save(tmp_path / "p")
    assert (isinstance(phrases.freeze(), Phraser), isinstance(phrases, Phraser), phrases[TEXT[0]]) == (
        True,
        False,
        TEXT[0],
    )
    assert FrozenPhrases.load(tmp_path / "p")[TEXT[0]] == frozen[TEXT][0] == ["i", "love", "new_york"]


def test_phrases_that_are_counted_in_steps_are_gensims(gensim):
    ours, theirs = Phrases(**PHRASES), gensim.models.Phrases(**PHRASES)
    assert ours[TEXT[0]] == TEXT[0]
    for each in (ours, theirs):
        each.add_vocab(TEXT[:2])
        each.add_vocab(iter(TEXT[2:] * 2))
        each.threshold = 2
    assert (ours.vocab, ours.corpus_word_count) == (dict(theirs.vocab), theirs.corpus_word_count)
    assert ours.phrasegrams == pytest.approx(theirs.freeze().phrasegrams)
    assert ours.find_phrases(TEXT[:1]) == pytest.approx(theirs.find_phrases(TEXT[:1]))
    assert (ours[TEXT][-1], ours[TEXT][:2]) == (theirs[TEXT[-1]], list(theirs[TEXT[:2]]))


def score(worda_count, wordb_count, bigram_count, len_vocab, min_count, corpus_word_count):
    return bigram_count * len_vocab * min_count / (worda_count + wordb_count + corpus_word_count)


def test_a_scoring_function_gets_gensims_arguments(gensim):
    ours, theirs = (kind(TEXT, 2, 1.9, scoring=score) for kind in (Phrases, gensim.models.Phrases))
    assert ours.export_phrases() == pytest.approx(theirs.export_phrases()) != {}


def test_saved_phrases_can_only_be_made_fewer():
    phrases = pickle.loads(pickle.dumps(Phrases(TEXT + TEXT[:1], **PHRASES)))
    assert "new_york" in phrases.phrasegrams
    phrases.threshold = 3.5
    assert set(phrases.export_phrases()) == {"i_love", "bank_of_england"}
    for change in (lambda: phrases.add_vocab(TEXT), lambda: setattr(phrases, "threshold", 0.1), lambda: phrases.vocab):
        with pytest.raises(ValueError, match="learn them again"):
            change()


def test_frozen_phrases_obey_edits_as_gensims_do(gensim):
    text = [["a", "b", "new", "york", "bank", "of", "england", "i", "love"]]
    edits = [
        lambda frozen: frozen.phrasegrams.__setitem__("a_b", 99),
        lambda frozen: setattr(frozen, "threshold", 50),
        lambda frozen: setattr(frozen, "threshold", PHRASES["threshold"]),
        lambda frozen: frozen.phrasegrams.pop("new_york"),
        lambda frozen: setattr(frozen, "phrasegrams", {"york_bank": 9}),
    ]
    ours, theirs = (kind(TEXT, **PHRASES).freeze() for kind in (Phrases, gensim.models.Phrases))
    for edit in edits:
        before = ours[text[0]]
        edit(ours), edit(theirs)
        assert before != ours[text[0]] == theirs[text[0]] == pickle.loads(pickle.dumps(ours))[text[0]]


def test_no_edit_of_phrases_is_lost_or_shared(tmp_path):
    phrases = Phrases(TEXT, **PHRASES)
    with pytest.raises(TypeError, match="freeze"):
        del phrases.phrasegrams["new_york"]
    phrases.save(tmp_path / "phrases")
    loaded = Phrases.load(tmp_path / "phrases")
    loaded.phrasegrams |= {"a_b": 99}
    other = copy.copy(loaded)
    other.phrasegrams["new_york"] = 0
    words = ["a", "b", "new", "york"]
    assert (loaded[words], other[words]) == (["a_b", "new_york"], ["a_b", "new", "york"])


def test_the_movers_distance_is_gensims(gensim, wv):
    words, others = ["w1", "w2", "w2", "none"], ["w3", "w1"]
    for norm in (True, False):
        expected = wv.to_gensim().wmdistance(words, others, norm)
        assert wv.wmdistance(words, others, norm) == pytest.approx(expected, rel=1e-4)
    assert (wv.wmdistance(["none"], others), wv.wmdistance(others, others[::-1])) == (math.inf, 0)
    with pytest.raises(TypeError, match="list of words"):
        wv.wmdistance("w1 w2", others)


def test_line_sentence_takes_limits_and_open_files(write):
    text = "a b c\n\nd e\nf\n"
    for source in (write(text), io.StringIO(text), io.BytesIO(text.encode())):
        assert list(LineSentence(source, limit=3, max_sentence_length=2)) == [["a", "b"], ["c"], ["d", "e"]]
    assert list(LineSentence(write(text))) == [["a", "b", "c"], ["d", "e"], ["f"]]


def test_training_goes_by_a_subclass_of_line_sentence(write):
    class Upper(LineSentence):
        def __iter__(self):
            return ([word.upper() for word in words] for words in super().__iter__())

    class Own(LineSentence):
        def __init__(self):
            pass

        def __iter__(self):
            yield from [["A", "B"]] * 5

    for corpus in (Upper(write("a b\n" * 5)), Own()):
        assert Word2Vec(corpus, epochs=1).wv.index_to_key == [*corpus].pop() == ["A", "B"]


def test_a_batch_of_unknown_words_trains_nothing(model):
    vectors, epochs = model.wv.vectors.copy(), len(model.history)
    with pytest.warns(UserWarning, match="nothing to learn"):
        assert model.train([["hello", "world"]], total_examples=1, epochs=1) == (0, 2)
    assert (np.array_equal(model.wv.vectors, vectors), len(model.history)) == (True, epochs)


def test_only_unknown_words_give_gensims_answers_and_a_warning(model):
    with pytest.warns(UserWarning, match="no vector"):
        assert (model.wv.n_similarity(["x"], ["t1w1"]), model.predict_output_word(["x"])) == (0, None)


def test_the_output_layers_have_gensims_names_and_shapes(model):
    assert model.syn1neg.shape == model.syn1.shape == model.wv.vectors.shape
    model.syn1neg[:] = 0
    assert model.predict_output_word(["t1w1"], topn=1)[0][1] == pytest.approx(1 / 120)
    assert not hasattr(Word2Vec(), "syn1neg")


def test_a_vocabulary_is_built_from_counts(sentences):
    model = Word2Vec(min_count=3, epochs=1)
    model.build_vocab_from_freq({"t0w0": 4, "t0w1": 9, "rare": 2}, corpus_count=7)
    model.build_vocab_from_freq({"rare": 1}, update=True)
    assert (model.wv.index_to_key, model.wv.counts.tolist()) == (["t0w1", "t0w0", "rare"], [9, 4, 3])
    assert model.train(sentences)[0] > 0
    with pytest.raises(ValueError, match="whole number"):
        Word2Vec().build_vocab_from_freq({"a": -1})


def test_a_trim_rule_drops_and_keeps_tokens():
    model = Word2Vec(TEXT, min_count=2, trim_rule=lambda word, count, min_count: {"of": 1, "big": 2}.get(word, 0))
    assert (model.wv.index_to_key, model.wv.expandos["count"][-1]) == (["new", "york", "bank", "england", "big"], 1)


def test_the_small_methods_give_gensims_values(gensim, wv):
    theirs, words = wv.to_gensim(), ["w1", "w2", "w2", "none"]
    assert type(theirs) is gensim.models.KeyedVectors
    for ask in (
        lambda each: each.cosine_similarities(each["w1"], each.vectors[:5]),
        lambda each: each.relative_cosine_similarity("w1", "w2"),
        lambda each: each.vectors_for_all(words).vectors,
        lambda each: (each.fill_norms(), each.norms)[1],
        lambda each: (each.unit_normalize_all(), each.vectors)[1],
    ):
        np.testing.assert_allclose(ask(wv), ask(theirs), rtol=1e-4, atol=1e-6)


def test_init_sims_scales_the_vectors_only_if_asked_to_replace_them(model):
    model.init_sims()
    assert model.wv.norms.max() > 1.1
    model.wv.init_sims(replace=True)
    np.testing.assert_allclose(model.wv.norms, 1, rtol=1e-5)


def test_room_for_keys_may_be_asked_for():
    wv = KeyedVectors(2, 3, dtype=np.float32)
    assert [wv.add_vector(key, [1, 2]) for key in "ab"] == [0, 1]


def test_counts_go_to_a_file_of_their_own_and_back(model, tmp_path):
    model.wv.save_word2vec_format(tmp_path / "v.bin", tmp_path / "counts", binary=True)
    assert (KeyedVectors.load_word2vec_format(tmp_path / "v.bin", tmp_path / "counts").counts == model.wv.counts).all()


@pytest.mark.usefixtures("gensim")
def test_subwords_reach_gensims_class(sentences):
    wv = FastText(sentences, bucket=5000, epochs=1).wv
    theirs = wv.to_gensim()
    np.testing.assert_allclose(theirs["t1w1x"], wv["t1w1x"], atol=1e-6)
    theirs.recalc_char_ngram_buckets()
    theirs.adjust_vectors()
    np.testing.assert_allclose(theirs.vectors, wv.vectors, atol=1e-5)
    np.testing.assert_allclose(
        theirs.get_sentence_vector(["t1w1", "t2"]), wv.get_sentence_vector(["t1w1", "t2"]), atol=1e-5
    )


@pytest.mark.parametrize("options", [{}, {"deacc": True}, {"min_len": 1, "max_len": 4}], ids=str)
def test_simple_preprocess_gives_gensims_tokens(gensim, options):
    text = "Zoë's 2nd café_bar, a _hidden İstanbul ǅ x²; 日本語 नमस्ते supercalifragilistic e\u0301te\u0301"
    for each in (text, text.encode()):
        assert cw2v.simple_preprocess(each, **options) == gensim.utils.simple_preprocess(each, **options)


def test_the_node2vec_package_runs_on_cw2v(gensim, monkeypatch):
    package = pytest.importorskip("node2vec")
    monkeypatch.setattr(gensim.models, "Word2Vec", Word2Vec)
    model = package.Node2Vec(nx.barbell_graph(6, 0), dimensions=8, quiet=True).fit(window=5, min_count=1, batch_words=4)
    assert {key for key, _ in model.wv.most_similar("0", topn=4)} < set("12345")
    edges = pytest.importorskip("node2vec.edges").HadamardEmbedder(model.wv, quiet=True)
    np.testing.assert_array_equal(edges["0", "1"], model.wv["0"] * model.wv["1"])


@pytest.mark.usefixtures("gensim")
def test_pecanpy_runs_on_cw2v(monkeypatch, tmp_path):
    # Neither its compiler nor its annotations import beside this NumPy. Without them it walks in plain Python.
    stand_in = MagicMock(njit=lambda function=None, **_: function or (lambda each: each), prange=range)
    for name in ("nptyping", "numba", "numba.np.ufunc.parallel", "numba_progress"):
        monkeypatch.setitem(sys.modules, name, stand_in)
    pecanpy = pytest.importorskip("pecanpy.pecanpy")
    monkeypatch.setattr(pecanpy, "Word2Vec", Word2Vec)
    nx.write_edgelist(nx.barbell_graph(6, 0), tmp_path / "g", data=False, delimiter="\t")
    graph = pecanpy.FirstOrderUnweighted(workers=1, random_state=0)
    graph.read_edg(str(tmp_path / "g"), weighted=False, directed=False)
    wv = KeyedVectors.from_arrays(graph.nodes, graph.embed(dim=8, epochs=5))
    assert {key for key, _ in wv.most_similar("0", topn=4)} < set("12345")
