"""Pickles shaped like gensim's, made without gensim."""

import io
import pickle

import numpy as np


class Pickler(pickle._Pickler):
    def save_global(self, obj, name=None):
        if not getattr(obj, "__module__", "").startswith("gensim"):
            return super().save_global(obj, name)
        self.write(f"c{obj.__module__}\n{obj.__name__}\n".encode())
        self.memoize(obj)


def pickled(value, protocol=4):
    Pickler(file := io.BytesIO(), protocol).dump(value)
    return file.getvalue()


def made(name, **attributes):
    module, _, name = f"gensim.models.{name}".rpartition(".")
    instance = type(name, (), {"__module__": module})()
    vars(instance).update(attributes)
    return instance


def imitations():
    keys, rows = ["york", "is", "big"], np.arange(6, dtype=np.float32).reshape(3, 2) / 9
    paths = {"code": ([1], [0, 1], [0, 0]), "point": ([1], [1, 0], [1, 0])}
    paths = {name: np.fromiter(map(np.uint8, lists), object) for name, lists in paths.items()}
    settings = {"window": 2, "min_count": 1, "sample": 0, "negative": 2, "alpha": 0.025, "train_count": 1}

    def vectors(name, **more):
        index, expandos = {key: row for row, key in enumerate(keys)}, {"count": np.array([5, 3, 2])} | paths
        return made(name, index_to_key=keys, key_to_index=index, expandos=expandos, **more)

    wv = vectors("keyedvectors.KeyedVectors", vectors=rows, vectors_lockf=np.float32([1, 0, 1]))
    ngrams = {"min_n": 2, "max_n": 3, "bucket": 3, "compatible_hash": True, "vectors_ngrams": rows}
    subwords = vectors("fasttext.FastTextKeyedVectors", vectors_vocab=rows, **ngrams)
    vocab = {
        key: made("word2vec.Vocab", index=row, count=np.int64(3), code=paths["code"][row], point=paths["point"][row])
        for row, key in reversed(list(enumerate(keys)))
    }
    old = made("fasttext.FastTextKeyedVectors", index2word=keys, vocab=vocab, vectors=rows, **ngrams)
    old.hash2index, old.bucket, old.compatible_hash = {4: 1, 0: 2, 2: 0}, 5, False
    counts = {"new": 3, "york": 4, "bank": 2, "new_york": 3, "bank_of_york": 2}
    phrases = {"min_count": 1, "threshold": 0.1, "scoring": "npmi", "corpus_word_count": 20}
    return {
        "Word2Vec": made("word2vec.Word2Vec", wv=wv, hs=1, syn1=rows, syn1neg=rows, epochs=2, **settings),
        "FastText": made("fasttext.FastText", wv=subwords, syn1neg=rows, **settings),
        "old FastText": made("fasttext.FastText", wv=old, hs=1, syn1=rows, iter=2, **settings),
        "Phrases": made("phrases.Phrases", vocab=counts, connector_words=frozenset(["of"]), delimiter="_", **phrases),
        "Phraser": made("phrases.Phraser", phrasegrams={(b"new", b"york"): (3, 2.5)}, delimiter=b"_", **phrases),
    }
