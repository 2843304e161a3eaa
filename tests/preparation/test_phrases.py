import pickle

import numpy as np
import pytest

from cw2v import Corpus, KeyedVectors, Phraser, Phrases, Word2Vec
from cw2v.corpus.stream import whole_sentences


@pytest.fixture(scope="module")
def text():
    random = np.random.default_rng(0)
    parts = [*(f"w{i}" for i in range(150)), *["of", "the"] * 15, "new york", "new york city", "bank of the west"]
    return [" ".join(random.choice(parts, random.integers(12))).split() for _ in range(3000)]


@pytest.mark.parametrize("connectors", [frozenset(), frozenset(["of", "the"])])
@pytest.mark.parametrize(
    "scoring", [{"threshold": 1, "min_count": 2}, {"scoring": "npmi", "threshold": 0.1, "min_count": 3}], ids=str
)
def test_phrases_are_those_that_gensim_finds(text, connectors, scoring):
    theirs = pytest.importorskip("gensim").models.Phrases(text, connector_words=connectors, **scoring)
    ours = Phrases(text, connector_words=connectors, **scoring)
    assert ours.export_phrases() == pytest.approx(theirs.export_phrases())
    assert len(ours.export_phrases()) > 5
    unseen = [[*sentence, "unseen", *sentence] for sentence in text]
    assert list(ours[unseen]) == [ours[sentence] for sentence in unseen] == list(theirs[unseen])


def test_a_second_pass_joins_longer_phrases_and_survives_saving(text, tmp_path):
    phrases = Phrases(iter(text), passes=2)
    phrases.save(tmp_path / "p")
    for each in (Phraser(phrases), Phrases.load(tmp_path / "p"), pickle.loads(pickle.dumps(phrases))):
        assert each[("new", "york", "city", "new", "york")] == ["new_york_city", "new_york"]
    assert [phrase.score for phrase in phrases.ranked()] == sorted(phrases.export_phrases().values(), reverse=True)


def test_an_impossible_threshold_is_refused(text):
    with pytest.raises(ValueError, match="from -1 to 1"):
        Phrases(text, scoring="npmi")


def test_pieces_of_a_stream_end_with_sentences(text):
    ids = Corpus(text).ids
    pieces = list(whole_sentences(ids, 7))
    assert all(piece[-1] == -1 for piece in pieces)
    np.testing.assert_array_equal(np.concatenate(pieces), ids)


def test_a_models_preparation_applies_to_queries_and_updates(text, tmp_path):
    raw = [" ".join(sentence).title() + "." for sentence in text]
    Word2Vec(raw, tokenize=True, lowercase=True, phrases=True, epochs=1).save(tmp_path / "m")
    wv, model = KeyedVectors.load(tmp_path / "m"), Word2Vec.load(tmp_path / "m")
    assert wv.most_similar("New York!") == wv.most_similar("new_york")
    assert "Old York" not in wv
    assert model.update(["NEW YORK, Zoë!"] * 5).new_keys == ["zoë"]
    assert model.vocabulary.count("new_york") == wv.get_vecattr("new_york", "count") + 5
