"""What the released commit saved opens whole, and trains on."""

import json
import shutil

import numpy as np
import pytest
from released.make import BASKETS, EDGES, HERE, TEXTS, facts

from cw2v import Graph, KeyedVectors, Model, Phrases, Word2Vec

FACTS = json.loads((HERE / "facts.json").read_text())
MORE = {
    "text": ([*TEXTS[:8], *["A RARE3x4 in New York"] * 4], ["rare3x4"]),  # Its count from before makes it five.
    "integers": ([[0, 1, 99]] * 5, [99]),
    "graph": (Graph.from_edges([*EDGES, (0, 99)]), [99]),
}


@pytest.mark.parametrize("mmap", [None, "r"])
@pytest.mark.parametrize("name", [*MORE, "checkpoint"])
def test_a_model_opens_whole_and_is_saved_whole(name, mmap, tmp_path):
    Model.load(HERE / f"{name}.cw2v", mmap).save(tmp_path / "again")
    for path in (HERE / f"{name}.cw2v", tmp_path / "again"):
        found, expected = facts(Model.load(path, mmap)), dict(FACTS[name])
        assert found.pop("settings").items() >= expected.pop("settings").items()
        assert found == expected
        assert KeyedVectors.load(path).counts.tolist() == expected["counts"]


@pytest.mark.parametrize("name", MORE)
def test_a_model_trains_on(name):
    model, (data, new_keys) = Model.load(HERE / f"{name}.cw2v"), MORE[name]
    report = model.update(data, epochs=2)
    assert (report.new_keys, len(model.history), bool(report.moved)) == (new_keys, 5, True)


def test_phrases_open_and_join():
    phrases = Phrases.load(HERE / "phrases.cw2v")
    assert phrases.export_phrases() == FACTS["phrases"]
    assert phrases[["In", "New", "York,"]] == ["In_New", "York,"]


def test_the_unfinished_checkpoint_resumes(tmp_path):
    path = shutil.copy(HERE / "checkpoint.cw2v", tmp_path)
    with pytest.raises(FileExistsError, match="epoch 2 of 3"):
        Word2Vec(BASKETS, checkpoint=path)
    model = Word2Vec(BASKETS, checkpoint=path, resume=True)
    assert [epoch.tokens_read for epoch in model.history] == [12_000] * 3
    assert model.history[0].loss == FACTS["checkpoint"]["losses"][0] > model.history[2].loss
    np.testing.assert_array_equal(model.vocabulary.counts, FACTS["checkpoint"]["counts"])
