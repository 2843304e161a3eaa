import json

import pytest
from pickles import imitations, pickled

from cw2v import Model


@pytest.mark.parametrize("kind", ["Word2Vec", "FastText"])
def test_commands_take_a_model_of_gensim(kind, run, write):
    path, text = write(pickled(imitations()[kind]), "old.model"), write("york is new\n" * 20)
    facts = json.loads(run("info", path, "--json"))
    assert (facts["kind"], facts["keys"], facts["window"]) == (f"{kind} from gensim 4", 3, 2)
    assert "big" in run("similar", path, "york")
    run("convert", path, "-o", "whole.cw2v")
    assert Model.load("whole.cw2v").predict_output_word(["is"]) == Model.load(path).predict_output_word(["is"])
    run("convert", path, "-o", "vectors.txt")
    run("convert", path, "--combined", "--limit", 2, "-o", "combined.cw2v")
    run("update", path, text, "-o", "new.cw2v")
    run("train", text, "--pretrained", path, "-o", "from.cw2v")
    assert Model.load("new.cw2v").wv.index_to_key == Model.load("from.cw2v").wv.index_to_key
    assert "no losses" in run("plot", path, "--loss", "-o", "loss.png", fails=True)


def test_phrases_are_not_vectors(run, write):
    assert "Phrases.load" in run("similar", write(pickled(imitations()["Phrases"]), "p"), "york", fails=True)
