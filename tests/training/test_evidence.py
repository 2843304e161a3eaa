"""Training again: each row moves in proportion to the new evidence about it."""

import lzma
from itertools import islice

import numpy as np
import pytest
from samples import MODES, planted, planted_purity, topic_sentences

from cw2v import CorpusError, Graph, KeyedVectors, Node2Vec, Word2Vec
from cw2v.training import run

OLD, NEW = [["a", "b", "c"]] * 30, [["a", "b", "new"]] * 10
QUICK = {"epochs": 5, "workers": 1, "vector_size": 8}


@pytest.fixture
def rates(monkeypatch):
    """Those of each run: input, output and node rows."""
    seen, make = [], run.make_kernel
    monkeypatch.setattr(run, "make_kernel", lambda *arguments: seen.append(arguments[3].rates) or make(*arguments))
    return seen


@pytest.fixture(scope="module")
def english(data):
    with lzma.open(data / "english.txt.xz", "rt", encoding="utf-8") as lines:
        return [line.split() for line in islice(lines, 110_000)]


def test_a_first_training_has_no_rates_however_it_is_divided(rates):
    whole, streamed = Word2Vec(OLD, hs=1, **QUICK), Word2Vec(**QUICK)
    whole.train(OLD[::-1])
    streamed.build_vocab(OLD + NEW)
    for part in (OLD, NEW, OLD, NEW):
        streamed.train(part)
    Node2Vec(graph := Graph.from_edges([(1, 2), (2, 3)]), **QUICK).train(graph)
    assert rates == [(None, None, None)] * 8


@pytest.mark.parametrize(("inertia", "epochs", "held"), [(1, 5, 1 / 4), (1, 1, 1 / 4), (1, 15, 1 / 10), (2, 5, 1 / 7)])
def test_the_rates_are_the_ones_worked_by_hand(rates, inertia, epochs, held):
    model = Word2Vec(OLD, hs=1, inertia=inertia, **QUICK)
    model.update(NEW, epochs=epochs, freeze=["b"])
    inputs, outputs, nodes = rates[-1]
    assert inputs.tolist() == pytest.approx([held, 0, 0, 1])
    assert outputs.tolist() == pytest.approx([held, held, 0, 1])
    assert (nodes[0], nodes[-1]) == pytest.approx((held, 1))  # The root, and the node that "new" brought.


def test_without_inertia_only_frozen_rows_are_held(rates):
    model = Word2Vec(OLD, inertia=0, **QUICK)
    model.update(NEW)
    model.update(NEW, freeze=["b"])
    assert (rates[1].inputs, rates[2].inputs.tolist(), rates[2].outputs) == (None, [1, 0, 1, 1], None)


def test_gensims_two_steps_are_an_update_and_the_same_data_again_is_more_epochs(rates, tmp_path):
    model = Word2Vec(OLD, **QUICK)
    model.build_vocab(NEW, update=True)
    for _ in range(3):
        model.save(tmp_path / "m")
        model = Word2Vec.load(tmp_path / "m")
        model.train(NEW, epochs=2)
    assert [each.inputs[0] for each in rates[1:]] == pytest.approx([1 / 4, 1 / 4, 1 / 4.6])
    assert [each.inputs[3] for each in rates[1:]] == [1, 1, 1]


def test_train_on_other_data_is_new_evidence_too(rates):
    Word2Vec(OLD, **QUICK).train([["a", "b"]] * 10)
    assert rates[-1].inputs.tolist() == pytest.approx([1 / 4, 1 / 4, 0])


def test_data_beyond_what_was_just_counted_moves_its_keys_too(rates):
    model = Word2Vec(OLD, **QUICK)
    model.build_vocab([["x", "y"]] * 5, update=True)
    model.train(OLD)
    assert rates[-1].inputs.tolist() == [0.5, 0.5, 0.5, 1, 1]


def test_data_that_was_barely_learnt_barely_holds(rates):
    model = Word2Vec(**QUICK)
    model.build_vocab(OLD)
    model.train(OLD, epochs=1)
    model.wv["new"] = np.ones(8)
    model.update(NEW)
    assert rates[-1].inputs.tolist() == pytest.approx([10 / 11.2, 10 / 11.2, 0, 1])


@pytest.mark.parametrize("scale", [1e-4, 0.03, 1, 30])
def test_pretrained_vectors_of_any_scale_are_kept(scale):
    wv = Word2Vec(planted(500, 60_000, 8, 0.7), epochs=6, workers=1).wv
    scaled = KeyedVectors.from_arrays(wv.index_to_key, wv.vectors * scale)
    assert planted_purity(Word2Vec(planted(500, 4000, 8, 0.7, seed=1), pretrained=scaled, workers=1).wv) > 0.95


def test_pretrained_keys_are_held_by_their_counts_or_else_by_their_rank(rates):
    for counts in ([30, 30, 90], None):
        wv = KeyedVectors.from_arrays(["a", "c", "b"], np.eye(3), counts)
        model = Word2Vec(pretrained=wv, epochs=5)
        model.build_vocab(OLD)
        model.build_vocab(NEW)
        model.train()
    assert rates[0].inputs.tolist() == pytest.approx([1 / 4, 0, 1 / 10, 1])
    assert rates[1].inputs.tolist() == pytest.approx([10 / 30, 0, 10 / 15, 1])
    assert rates[0].outputs is rates[1].outputs is None


def test_an_objective_that_is_added_later_learns_at_the_full_rate(rates):
    model = Word2Vec(OLD, hs=1, negative=0, **QUICK)
    model.negative = 5
    model.update(NEW)
    assert (rates[-1].outputs, rates[-1].nodes[0]) == (None, 1 / 4)


@pytest.mark.parametrize("mode", MODES, ids=str)
def test_a_resumed_update_ends_with_the_same_bits(sentences, mode, tmp_path):
    def crash(model):
        if len(model.history) == 7:
            raise ZeroDivisionError

    whole, broken, resumed = (Word2Vec(sentences, **QUICK, **mode) for _ in range(3))
    data, call = topic_sentences(500, topics=12, seed=1), {"epochs": 4, "freeze": ["t1w1"]}
    whole.update(data, **call)
    with pytest.raises(ZeroDivisionError):
        broken.update(data, callbacks=[crash], checkpoint=tmp_path / "run", checkpoint_every=0, **call)
    resumed.update(data, checkpoint=tmp_path / "run", resume=True, **call)
    for model in (whole, resumed):
        model.update(sentences[:100])
    np.testing.assert_array_equal(resumed.wv.vectors, whole.wv.vectors)


@pytest.mark.parametrize("mode", MODES, ids=str)
def test_many_small_updates_do_not_wear_a_model_down(mode):
    model = Word2Vec(planted(500, 60_000, 8, 0.5), workers=1, **mode)
    before = planted_purity(model.wv)
    for seed in range(1, 41):
        model.update(planted(500, 800, 8, 0.5, seed=seed))
    assert planted_purity(model.wv) >= before - 0.01


@pytest.mark.parametrize("mode", MODES, ids=str)
def test_a_word_whose_use_changes_in_plenty_of_text_moves_to_its_new_neighbours(sentences, mode):
    model = Word2Vec(sentences, workers=1, **mode)
    swap = {"t1w1": "t2w1", "t2w1": "t1w1"}
    model.update([[swap.get(word, word) for word in each] for each in topic_sentences(4000, seed=1)])
    assert {key[:2] for key, _ in model.wv.most_similar("t1w1", topn=5)} == {"t2"}


@pytest.mark.parametrize("sg", [0, 1])
def test_fine_tuning_a_file_of_vectors_keeps_its_analogies(data, english, sg, tmp_path):
    def accuracy(wv):
        return wv.evaluate_word_analogies(data / "eval/questions-words.txt", restrict_vocab=8000).accuracy

    wv = Word2Vec(english[:100_000], epochs=5, sg=sg).wv
    wv.save_word2vec_format(tmp_path / "vectors.bin", binary=True)
    tuned, freed = (Word2Vec(english[-4000:], pretrained=tmp_path / "vectors.bin", sg=sg, inertia=x) for x in (1, 0))
    assert accuracy(tuned.wv) > accuracy(wv) - 0.01 > accuracy(freed.wv)


def test_a_hundred_daily_updates_keep_the_similarity_of_words(data, english):
    model = Word2Vec(english[:38_000], sg=1, epochs=10, workers=1)
    words = list(model.wv)
    before = model.wv.evaluate_word_pairs(data / "eval/wordsim353.tsv").spearman[0]
    for day in range(100):
        model.update(english[38_000 + 200 * day :][:200])
    assert model.wv.subset(words).evaluate_word_pairs(data / "eval/wordsim353.tsv").spearman[0] >= before


def community_edges(count, random):
    sources = random.integers(1000, size=count)
    near = 10 * random.integers(100, size=count) + sources % 10
    return Graph.from_edges(
        np.c_[sources, np.where(random.random(count) < 0.65, near, random.integers(1000, size=count))]
    )


def test_a_graph_keeps_its_communities_through_updates_and_new_nodes_join_theirs():
    random = np.random.default_rng(0)
    model = Node2Vec(community_edges(6000, random), workers=1)
    before = planted_purity(model.wv, 10)
    for _ in range(10):
        model.update(community_edges(100, random))
    assert planted_purity(model.wv, 10) >= before > 0.7
    new = np.arange(1000, 1050)
    model.update(Graph.from_edges([(node, 10 * random.integers(100) + node % 10) for node in new.tolist() * 3]))
    assert np.mean(model.wv.most_similar_batch(new.tolist())[0].astype(int) % 10 == new[:, None] % 10) > before


def test_new_edges_are_read_as_the_models_were(write):
    model = Node2Vec(Graph.from_edges([("a", "b"), ("b", "a")], directed=True), **QUICK)
    model.update(write("a c\n"))
    assert model.history[-1].tokens_read == 30  # Ten walks of a and c, and ten that end where they start.
    model = Node2Vec(Graph.from_edges([(1, 1), (2, 1)], two_sided=True), **QUICK)
    with pytest.raises(CorpusError, match=r"source:ID and target:ID.*two_sided=True"):
        model.update(write("3 1\n"))
    with pytest.raises(CorpusError, match="like 'customer:3'"):
        model.update(Graph.from_edges([("customer:3", "target:1")]))
