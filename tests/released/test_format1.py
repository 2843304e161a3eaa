"""A file that was saved in format 1 opens whole. Never write that file again: migrate it on loading."""

import zlib
from pathlib import Path

import pytest

from cw2v import KeyedVectors, Model, Phrases, Word2Vec

PATH = Path(__file__).with_name("format1.cw2v")
COUNTS = {
    "a": 41,
    "café": 20,
    "in": 20,
    "has": 20,
    "tea": 20,
    "park": 20,
    "new_york": 20,
    "we_like": 20,
    "and": 10,
    "paris": 10,
}
CRCS = {"vectors": 18095113, "output_weights": 3705736352, "node_weights": 4278001213}


@pytest.mark.parametrize("mmap", [None, "r"])
def test_every_part_of_the_model_is_as_it_was_saved(mmap):
    model = Model.load(PATH, mmap=mmap)
    assert isinstance(model, Word2Vec)
    assert (model.vector_size, model.sg, model.hs, model.negative, model.min_count, model.seed) == (4, 1, 1, 2, 2, 7)
    assert dict(zip(model.wv.index_to_key, model.vocabulary.counts.tolist(), strict=True)) == COUNTS
    assert model.wv["café"].tolist() == pytest.approx([0.676369, -0.381214, 0.6456, -0.144847], abs=1e-6)
    matrices = model._state.weights.unpadded()
    assert {name: zlib.crc32(matrix.tobytes()) for name, matrix in matrices.items()} == CRCS
    assert model._state.weights.tree.leaf_links.tolist() == [2, 14, 15, 12, 13, 10, 11, 8, 16, 17]
    assert [(round(epoch.loss, 4), epoch.tokens_read) for epoch in model.history] == [(4.1985, 202), (3.9418, 202)]
    assert (model.corpus_count, model.corpus_total_words) == (41, 202)
    assert model.wv.get_index("New York!") == model.wv.get_index("new_york")


def test_it_trains_on_with_its_rare_counts_and_its_frozen_key():
    model = Word2Vec.load(PATH)
    before = model.wv[["café", "new_york"]]
    assert model.update(["A zebra, in a New York café."], epochs=2).new_keys == ["zebra"]
    assert (model.wv[["café", "new_york"]] == before).all(axis=1).tolist() == [True, False]


def test_its_vectors_and_phrases_open_alone():
    assert KeyedVectors.load(PATH).get_vecattr("café", "count") == 20
    assert "new_york" in Phrases.load(PATH).export_phrases()
