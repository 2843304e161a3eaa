import pickle

import numpy as np
import pytest

from cw2v import KeyedVectors


def test_editing_or_adding_vectors_after_a_query_gives_the_right_answer(wv):
    wv.most_similar("w1")
    wv.vectors[7] = 70 * wv["w1"]
    assert wv.most_similar("w1")[0] == ("w7", pytest.approx(1))
    wv["w7"] = -wv["w1"]
    wv.add_vectors(["new"], [9 * wv["w1"]])
    ranking = wv.most_similar("w1", topn=300)
    assert (ranking[0], ranking[-1]) == (("new", pytest.approx(1)), ("w7", pytest.approx(-1)))


def test_adding_keeps_a_present_key_unless_told_to_replace():
    wv = KeyedVectors(1)
    wv.add_vectors(["a", "b", "a"], [[1], [2], [3]])
    wv.add_vectors(["b", "c"], [[4], [5]])
    assert (wv.index_to_key, wv.vectors.ravel().tolist()) == (["a", "b", "c"], [1, 2, 5])
    wv.add_vectors(["b"], [[4]], replace=True)
    assert wv["b"] == 4
    for bad in ([[1, 2]], [[np.nan]]):
        with pytest.raises(ValueError, match=r"shape|NaN"):
            wv.add_vectors(["d"], bad)
    assert len(wv) == len(wv.vectors) == 3


def test_mapped_vectors_can_be_set_without_touching_the_file(wv, tmp_path):
    wv.save(tmp_path / "v")
    mapped = KeyedVectors.load(tmp_path / "v", mmap="r")
    assert mapped.most_similar("w1") == wv.most_similar("w1")
    mapped["w1"] = np.ones(21)
    np.testing.assert_array_equal(KeyedVectors.load(tmp_path / "v").vectors, wv.vectors)


@pytest.mark.usefixtures("kernel")
def test_a_zero_vector_has_similarity_zero(wv):
    wv["zero"] = np.zeros(21)
    assert wv.similarity("zero", "w1") == dict(wv.most_similar("w1", topn=999))["zero"] == 0
    assert [score for _, score in wv.most_similar("zero")] == [0] * 10
    assert not wv.most_similar_batch(["zero"])[1].any()
    assert not wv.get_normed_vectors()[-1].any()


@pytest.mark.parametrize(("typed", "meant"), [("kign", "'king'"), ("paris", "'Paris'"), (7, "'7'")])
def test_an_unknown_key_gets_near_spellings(typed, meant):
    wv = KeyedVectors.from_arrays(["king", "Paris", "7"], np.eye(3))
    with pytest.raises(KeyError, match=f"did you mean {meant}") as caught:
        wv.most_similar(typed)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_keys_that_a_group_query_ignores_are_reported(wv):
    with pytest.warns(UserWarning, match="typo"):
        assert wv.doesnt_match(["w1", "typo", "w2", "w3"]) == wv.doesnt_match(["w1", "w2", "w3"])
    with pytest.raises(KeyError, match="none of these"):
        wv.doesnt_match(["typo"])


def test_integer_and_tuple_keys_are_not_taken_for_rows_or_weights():
    wv = KeyedVectors.from_arrays([5, 0, (5, 0)], [[1, 0], [0, 1], [1, 0.1]])
    assert wv.most_similar((5, 0))[0][0] == 5
    assert wv.most_similar(np.array([5]))[0][0] == (5, 0)
    assert wv[np.array([0, 5])].tolist() == [[0, 1], [1, 0]]


def test_analogy_reads_a_to_b_as_c_to_what():
    wv = KeyedVectors.from_arrays(
        ["man", "king", "woman", "queen", "boy"], [[1, 0, 0], [1, 0, 1], [0, 1, 0], [0, 1, 1], [1, 0, -1]]
    )
    assert wv.analogy("man", "king", "woman")[0][0] == "queen"


@pytest.mark.parametrize("among", [None, range(0, 5000, 2)])
def test_batch_search_is_exact_across_blocks(among):
    wv = KeyedVectors.from_arrays(range(5000), np.random.default_rng(0).normal(size=(5000, 8)))
    keys, scores = wv.most_similar_batch(None, 7, among)
    cosines = wv.get_normed_vectors() @ wv.get_normed_vectors().T
    np.fill_diagonal(cosines, -2)
    cosines[:, 1::2] -= 9 * (among is not None)
    np.testing.assert_allclose(scores, -np.sort(-cosines)[:, :7], atol=1e-6)
    np.testing.assert_allclose(np.take_along_axis(cosines, keys.astype(int), 1), scores, atol=1e-6)


def test_batch_search_with_few_candidates(wv):
    assert wv.most_similar_batch(["w1"], 999)[0].shape == (1, 299)
    keys, scores = wv.most_similar_batch(["w1", "w5"], among=["w1", "w2"])
    assert (keys[0].tolist(), scores[0, 1], set(keys[1])) == (["w2", None], -np.inf, {"w1", "w2"})


def test_a_subset_keeps_order_and_counts(model):
    part = model.wv.subset(["t2w2", "t1w1", "t2w2"])
    assert part.index_to_key == ["t2w2", "t1w1"]
    assert part.get_vecattr("t1w1", "count") == model.vocabulary.count("t1w1")
    np.testing.assert_array_equal(part["t1w1"], model.wv["t1w1"])


def test_alignment_undoes_a_rotation_even_for_keys_not_shared(wv):
    rotation, _ = np.linalg.qr(np.random.default_rng(1).normal(size=(21, 21)))
    turned = KeyedVectors.from_arrays(wv.index_to_key, wv.vectors @ rotation)
    np.testing.assert_allclose(turned.align_to(wv.subset(wv.index_to_key[:99:-1])).vectors, wv.vectors, atol=1e-4)
    with pytest.raises(ValueError, match="share no key"):
        wv.align_to(KeyedVectors(21))
