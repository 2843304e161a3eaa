"""fastText: word2vec in which a word is also its character n-grams."""

from typing import Any

import numpy as np

from cw2v._util.arrays import no_rows
from cw2v.config import Config, FastTextConfig
from cw2v.models import defaults
from cw2v.models.word2vec import Word2Vec
from cw2v.training.spelling import Spelling
from cw2v.training.state import State
from cw2v.vectors.keyed_vectors import KeyedVectors
from cw2v.vectors.subwords import NGRAM_SETTINGS, Subwords
from cw2v.vocabulary import Vocabulary


class FastText(Word2Vec):
    """`Word2Vec` with subwords, so that misspelt, rare and unseen words have vectors too.

    It takes all that `Word2Vec` takes, and the settings `min_n`, `max_n` and `bucket`. If `pretrained` vectors have
    subwords, it starts from those.

    >>> pets = [[pet, verb] for pet in ("kitten", "kittens", "kitty") for verb in ("eats", "sleeps")]
    >>> cars = [[car, verb] for car in ("truck", "trucks", "trucker") for verb in ("brakes", "stalls")]
    >>> model = FastText((pets + cars) * 100, sg=1, vector_size=16, sample=0)
    >>> model.wv.most_similar("kitteh")[0][0][:4]
    'kitt'
    """

    config_type = FastTextConfig
    config: FastTextConfig

    @classmethod
    def _settings_of(cls, pretrained: KeyedVectors) -> dict[str, Any]:
        subwords = subwords_of(pretrained)
        given = {name: getattr(subwords, name) for name in NGRAM_SETTINGS} if subwords else {}
        return super()._settings_of(pretrained) | given

    def _start_from(self, pretrained: KeyedVectors) -> None:
        super()._start_from(pretrained)
        self.wv.subwords = subwords_of(pretrained)

    def _rule(self, config: Config) -> defaults.TextRule:
        return defaults.SUBWORD_SKIP_GRAM if config.sg else defaults.CBOW

    def _spelling(self, state: State, vocabulary: Vocabulary) -> Spelling:
        settings = [getattr(self.config, name) for name in NGRAM_SETTINGS]
        empty = np.zeros((0, self.vector_size), dtype=np.float32)
        subwords = state.wv.subwords or Subwords(self.min_n, self.max_n, self.bucket, empty, no_rows())
        for name, ours in zip(NGRAM_SETTINGS, settings, strict=True):
            if (theirs := getattr(subwords, name)) != ours:
                raise ValueError(f"the vectors' n-grams have {name}={theirs}, not {ours}: leave {name} out")
        return Spelling(subwords, vocabulary.keys, state.weights.inputs.array)


def subwords_of(pretrained: Any) -> Subwords | None:
    """Ours, or those of gensim's FastTextKeyedVectors."""
    if not isinstance(pretrained, KeyedVectors) and getattr(pretrained, "vectors_ngrams", None) is not None:
        return Subwords(pretrained.min_n, pretrained.max_n, pretrained.bucket, pretrained.vectors_ngrams)
    return getattr(pretrained, "subwords", None)
