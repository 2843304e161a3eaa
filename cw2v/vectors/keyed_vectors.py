"""A set of vectors. Each method is a few lines over `search`, `formats`, `evaluation` or `plots`."""

import dataclasses
import math
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from numbers import Real
from pathlib import Path
from typing import Any, Self, Unpack

import numpy as np

from cw2v._util.arrays import Array, Key, PathLike, first_bad_row, row_blocks
from cw2v._util.files import Decoding
from cw2v.corpus import Corpus, CorpusLike, as_corpus
from cw2v.errors import UnknownKeyError
from cw2v.evaluation.analogies import AnalogyScore, evaluate_analogies
from cw2v.evaluation.classification import ClassificationScore, classifier, evaluate_classification
from cw2v.evaluation.labels import Labels, as_labels
from cw2v.evaluation.links import edge_vectors
from cw2v.evaluation.next_item import NextItemScore, evaluate_next_item
from cw2v.evaluation.word_pairs import PairScore, evaluate_pairs
from cw2v.formats.facebook import is_facebook_file
from cw2v.formats.gensim_file import is_pickle
from cw2v.formats.model_file import is_model_file, reading_model_file, write_model_file
from cw2v.formats.table_writer import NEIGHBOR_COLUMNS, check_neighbors_path, write_ranked, write_vectors
from cw2v.formats.word2vec_reader import read_word2vec
from cw2v.formats.word2vec_writer import spell_keys, write_projector, write_word2vec
from cw2v.plots import check_plot_path, draw, is_page
from cw2v.preparation import Step, prepared, prepared_tokens
from cw2v.tables import Column, Layout, Request
from cw2v.vectors import clusters, facebook, for_gensim, search, storage
from cw2v.vectors.alignment import best_rotation
from cw2v.vectors.gensim_file import read_gensim_vectors
from cw2v.vectors.maps import vector_map
from cw2v.vectors.matrix import Matrix
from cw2v.vectors.search import unit
from cw2v.vectors.subwords import NGRAM_SETTINGS, Subwords, spelt
from cw2v.vectors.texts import embed
from cw2v.vocabulary import UnknownKey, Vocabulary

Ranking = list[tuple[Key, float]]


def is_vector(item: Any) -> bool:
    return isinstance(item, np.ndarray) and item.dtype.kind == "f" and item.ndim == 1


class KeyedVectors:
    """A vector for each key, and the questions that they answer.

    Row i of `vectors` belongs to `index_to_key[i]`. Where a query takes a key, it mostly takes a NumPy vector too.

    >>> wv = KeyedVectors.from_arrays(["cat", "dog", "car"], [[1, 0], [4, 3], [0, 1]])
    >>> [(key, round(cosine, 2)) for key, cosine in wv.most_similar("cat")]
    [('dog', 0.8), ('car', 0.0)]
    >>> wv.doesnt_match(["cat", "dog", "car"])
    'car'
    """

    subwords: Subwords | None = None
    """The rows of character n-grams, if there are any. Unknown words then have vectors too."""

    def __init__(self, vector_size: int, count: int = 0, dtype: Any = np.float32) -> None:
        """`count` is accepted from gensim: the set starts empty, and grows as keys are added."""
        if np.dtype(dtype) != np.float32:
            raise ValueError(f"vectors are always float32, not {np.dtype(dtype)}")
        self.vocabulary = Vocabulary()
        """The keys, with any counts."""
        self.steps: tuple[Step, ...] = ()
        """How the training text was prepared. Text that is not a key is prepared likewise, and tried again."""
        self._matrix = Matrix(np.zeros((0, vector_size)))

    @classmethod
    def from_arrays(cls, keys: Iterable[Key], vectors: Any, counts: Array | None = None) -> Self:
        """Wrap distinct keys and a matrix. A float32 matrix is not copied."""
        wv = cls(0)
        wv.vocabulary, wv.vectors = Vocabulary(keys, counts), vectors
        if not len(wv) == len(wv.key_to_index) == len(wv.vectors):
            raise ValueError(
                f"{len(wv.vectors)} vectors need as many distinct keys, "
                f"but there are {len(wv)} keys, of which {len(wv.key_to_index)} are distinct"
            )
        return wv

    @property
    def vectors(self) -> Array:
        """The float32 matrix. It may be edited or replaced at any time."""
        return self._matrix.lend()

    @vectors.setter
    def vectors(self, matrix: Any) -> None:
        self._matrix.set(matrix)
        if self.subwords and self.subwords.vectors.shape[1] != self.vector_size:
            self.subwords = None

    @property
    def vector_size(self) -> int:
        """The numbers in each vector."""
        return self._matrix.array.shape[1]

    @property
    def index_to_key(self) -> list[Key]:
        """The key of each row."""
        return self.vocabulary.keys

    @index_to_key.setter
    def index_to_key(self, keys: Iterable[Key]) -> None:
        if (new := Vocabulary(keys)).keys[: len(self)] == self.index_to_key:  # Then the counts still apply.
            self.vocabulary.append(new.keys[len(self) :])
        else:
            self.vocabulary = new

    @property
    def key_to_index(self) -> dict[Key, int]:
        """The row of each key."""
        return self.vocabulary.rows

    @key_to_index.setter
    def key_to_index(self, rows: dict[Key, int]) -> None:
        self.vocabulary.rows = rows

    @property
    def counts(self) -> Array | None:
        """How often each key occurred in training, if that is known."""
        return None if self.vocabulary.known_counts is None else self.vocabulary.counts

    @property
    def expandos(self) -> dict[str, Array]:
        """gensim's attributes of the keys, of which there is only "count"."""
        return {} if (counts := self.counts) is None else {"count": counts}

    def __getstate__(self) -> dict[str, Any]:
        """A copy or a pickle is apart from any model: it has its own holder of the matrix, and no rare tokens."""
        return vars(self) | {"vocabulary": Vocabulary(self.index_to_key, self.counts), "_matrix": Matrix(self.vectors)}

    def __len__(self) -> int:
        return len(self.index_to_key)

    def __iter__(self) -> Iterator[Key]:
        return iter(self.index_to_key)

    def __repr__(self) -> str:
        subwords = f", with {len(self.subwords.vectors):,} rows of subwords" if self.subwords else ""
        return f"<{type(self).__name__}: {len(self):,} keys of size {self.vector_size}{subwords}>"

    def _prepared(self, text: str) -> str:
        return "_".join(prepared_tokens(text.split(), self.steps)) if self.steps else text

    def _find(self, key: Key) -> int | None:
        row = self.vocabulary.rows.get(key)
        if row is None and self.steps and isinstance(key, str):
            return self.key_to_index.get(self._prepared(key))
        return row

    def _from_ngrams(self, keys: list[Key]) -> Array:
        """The vector of each as an unknown word, or zeros if it has none."""
        assert self.subwords
        words = [self._prepared(key) if isinstance(key, str) else "" for key in keys]
        vectors = self.subwords.unknown(words)
        vectors[[not word for word in words]] = 0  # The brackets alone may be an n-gram.
        return vectors

    def __contains__(self, key: Key) -> bool:
        """Whether the key has a vector: its own, or one from subwords."""
        try:
            if key in self.vocabulary.rows or (self.steps and self._find(key) is not None):
                return True
        except TypeError:  # Not hashable, so not a key.
            return False
        return self.subwords is not None and isinstance(key, str) and bool(self._from_ngrams([key]).any())

    def has_index_for(self, key: Key) -> bool:
        """Whether the key is in the vocabulary."""
        try:
            return self._find(key) is not None
        except TypeError:
            return False

    def get_index(self, key: Key, default: int | None = None) -> int:
        """The key's row. An unknown key gives `default`, or else a KeyError that lists near spellings."""
        row = self._find(key)
        if row is None and (row := default) is None:
            problem = UnknownKey.NO_ROW if self.subwords else UnknownKey.NO_VECTOR
            raise UnknownKeyError(UnknownKey(key, self.index_to_key, problem))
        return row

    def key_for(self, text: str) -> Key | None:
        """The key that text from a file or a command line stands for: itself, or else an integer."""
        with suppress(ValueError):
            if not self.has_index_for(text) and int(text) in self:
                return int(text)
        return text if self.has_index_for(text) else None

    def _rows(self, keys: Iterable[Key]) -> Array:
        return np.array([self.get_index(key) for key in self._several(keys)], dtype=np.int64)

    def _locate(self, keys: Iterable[Key]) -> tuple[Array, Array | None]:
        """`_rows`, where unknown words get rows past the end; and their vectors, for `search.take`."""
        if self.subwords is None:
            return self._rows(keys), None
        new: dict[Key, int] = {}
        found = ((key, self._find(key)) for key in self._several(keys))
        rows = [new.setdefault(key, len(self) + len(new)) if row is None else row for key, row in found]
        extra = self._from_ngrams(list(new)) if new else None
        if extra is not None and not (has_vector := extra.any(axis=1)).all():
            key = list(new)[has_vector.argmin()]
            problem = UnknownKey.NO_NGRAMS if isinstance(key, str) else UnknownKey.NO_VECTOR
            raise UnknownKeyError(UnknownKey(key, self.index_to_key, problem))
        return np.array(rows, dtype=np.int64), extra

    def _is_one(self, keys: Any) -> bool:
        """Whether this is a key, as opposed to a collection of keys. A tuple can be either."""
        return isinstance(keys, (str, bytes)) or not isinstance(keys, Iterable) or keys in self

    def _several(self, keys: Any) -> list[Key]:
        if self._is_one(keys):
            return [keys]
        return keys.tolist() if isinstance(keys, np.ndarray) else list(keys)

    def __getitem__(self, keys: Any) -> Array:
        """A copy of one key's vector, or of several keys' as a matrix."""
        return self.get_vector(keys) if self._is_one(keys) else search.take(self.vectors, *self._locate(keys))

    def __setitem__(self, keys: Any, vectors: Any) -> None:
        self.add_vectors(self._several(keys), np.atleast_2d(vectors), replace=True)

    def get_vector(self, key: Key, norm: bool = False) -> Array:
        """A copy of the key's vector, scaled to length 1 if `norm`."""
        row = self._find(key)
        vector = self[[key]][0] if row is None else np.array(self._matrix.lend()[row])
        return unit(vector) if norm else vector

    def get_normed_vectors(self) -> Array:
        """A new matrix, with every row scaled to length 1."""
        normed = np.empty(self.vectors.shape, dtype=np.float32)
        for block in row_blocks(len(normed), self.vector_size):
            normed[block] = unit(self.vectors[block])
        return normed

    @property
    def norms(self) -> Array:
        """The length of each vector, worked out afresh."""
        return np.sqrt(np.einsum("ij,ij->i", self.vectors, self.vectors))

    def fill_norms(self, force: bool = False) -> None:
        """It is accepted from gensim, and does nothing: lengths are never cached."""

    def unit_normalize_all(self) -> None:
        """Scale every vector to length 1, for good."""
        self.vectors = self.get_normed_vectors()

    def init_sims(self, replace: bool = False) -> None:
        """gensim's older name for `fill_norms`, or with `replace` for `unit_normalize_all`."""
        if replace:
            self.unit_normalize_all()

    def get_vecattr(self, key: Key, attr: str) -> int:
        """`get_vecattr(key, "count")` is how often the key occurred in training."""
        if attr != "count":
            raise UnknownKeyError(f"the only attribute is 'count', not {attr!r}")
        if (counts := self.vocabulary.known_counts) is None:
            raise UnknownKeyError("these vectors came without counts; get_index(key) gives the key's rank")
        return int(counts[row]) if (row := self.get_index(key)) < len(counts) else 0

    def add_vectors(self, keys: Any, weights: Any, replace: bool = False) -> None:
        """Append keys with their vectors. A key that is here already keeps its vector unless `replace`."""
        keys, weights = self._several(keys), np.asarray(weights, dtype=np.float32)
        if not keys and not weights.size:
            return
        weights = np.atleast_2d(weights)
        if weights.shape != (len(keys), self.vector_size):
            raise ValueError(f"expected vectors of shape {(len(keys), self.vector_size)}, not {weights.shape}")
        if (bad := first_bad_row(weights)) is not None:
            raise ValueError(f"the vector for {keys[bad]!r} holds NaN or infinity")
        places = list(enumerate(keys))
        source = {key: place for place, key in (places if replace else reversed(places))}
        new = [key for key in dict.fromkeys(keys) if key not in self.key_to_index]
        old = [key for key in source if key in self.key_to_index] if replace else []
        if new or not self.vectors.flags.writeable:
            self._matrix.append(weights[[source[key] for key in new]])
            self.vocabulary.append(new)
        self.vectors[[self.key_to_index[key] for key in old]] = weights[[source[key] for key in old]]

    def add_vector(self, key: Key, vector: Any) -> int:
        """Add one key, and return its row."""
        self.add_vectors([key], [vector])
        return self.get_index(key)

    def subset(self, keys: Iterable[Key]) -> Self:
        """A copy that has only these keys, in this order, and all the subwords."""
        rows = np.array(list(dict.fromkeys(self._rows(keys).tolist())), dtype=np.int64)
        ngrams = self.subwords.vectors if self.subwords else None
        if ngrams is not None and ngrams.flags.writeable:  # They may change, unless they are mapped.
            ngrams = ngrams.copy()
        return self._derived(rows, np.asarray(self.vectors[rows]), ngrams)

    def vectors_for_all(self, keys: Iterable[Key], allow_inference: bool = True, copy_vecattrs: bool = False) -> Self:
        """A new set of those of the keys that have vectors, by subwords too if `allow_inference`.

        It has counts only with `copy_vecattrs`.
        """
        kept = list(filter(self.__contains__ if allow_inference else self.has_index_for, dict.fromkeys(keys)))
        counts = None
        if copy_vecattrs and self.counts is not None:
            counts = np.append(self.counts, 0)[[self.get_index(key, -1) for key in kept]]
        return self.from_arrays(kept, self[kept], counts)

    def to_gensim(self) -> Any:
        """A copy in gensim's own class, for a library that insists on it. It does not prepare text."""
        return for_gensim.in_gensims_class(self)

    def __getattr__(self, name: str) -> Any:
        """gensim's names for the subwords, whose matrices are copies with all buckets, and for a model's vectors."""
        if name == "wv":  # gensim's `KeyedVectors.load` gives the whole model, if the file has one.
            return self
        if self.subwords and name in NGRAM_SETTINGS:
            return getattr(self.subwords, name)
        if self.subwords and name == "vectors_ngrams":
            return self.subwords.all_rows()
        if self.subwords and name == "vectors_vocab":
            self.subwords.to_own_rows(rows := np.array(self.vectors), spelt(self.index_to_key))
            return rows
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}", name=name, obj=self)

    def _derived(self, rows: Array, vectors: Array, ngrams: Array | None = None) -> Self:
        """It has subwords only if it is given the `ngrams` rows that go with `vectors`."""
        counts = None if self.counts is None else self.counts[rows]
        derived = self.from_arrays([self.index_to_key[row] for row in rows.tolist()], vectors, counts)
        derived.steps = self.steps
        if self.subwords and ngrams is not None:
            derived.subwords = dataclasses.replace(self.subwords, vectors=ngrams)
        return derived

    def _in_own_keys(self, corpus: Corpus) -> Corpus:
        """The corpus, prepared as these vectors' was. Ids such as 7 and "7" take the type that they have here."""
        corpus = prepared(corpus, self.steps)
        keys = self.vocabulary.respelt(corpus.table)
        return corpus if keys is None else corpus.renamed(keys)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "vectors_lockf":  # gensim's way, which must not pass for done.
            raise AttributeError("there is no vectors_lockf: use model.freeze(keys)")
        super().__setattr__(name, value)

    def _vector(self, item: Any, norm: bool) -> Array:
        """A key's vector, or a given vector as it is."""
        if not isinstance(item, np.ndarray):
            return self.get_vector(item, norm)
        if item.shape != (self.vector_size,):
            raise ValueError(f"expected a vector of size {self.vector_size}, not of shape {item.shape}")
        if not np.isfinite(item).all():
            raise ValueError("the query vector holds NaN or infinity")
        return item

    def _items(self, items: Any) -> list[Any]:
        """Nothing, one key, one vector, or several of either, as a list."""
        if isinstance(items, np.ndarray) and items.dtype.kind == "f":
            return list(np.atleast_2d(items))
        return [] if items is None else self._several(items)

    def _terms(self, items: Any, sign: float) -> list[tuple[Any, float]]:
        """Keys, vectors and (key or vector, weight) pairs, all as pairs."""

        def is_pair(item: Any) -> bool:
            return isinstance(item, tuple | list) and len(item) == 2 and isinstance(item[1], Real)

        return [tuple(i) if is_pair(i) and i not in self else (i, sign) for i in self._items(items)]

    def _known(self, keys: Iterable[Key], may_be_none: bool = False) -> list[Key]:
        """The keys that have vectors, with a warning about the rest."""
        keys = self._items(keys)
        known = [key for key in keys if is_vector(key) or key in self]
        if not keys or not (known or may_be_none):
            raise UnknownKeyError(f"none of these keys has a vector: {keys!r:.200}")
        if len(known) < len(keys):
            missing = [key for key in keys if not is_vector(key) and key not in self]
            warnings.warn(f"ignoring keys that have no vector: {missing!r:.200}", stacklevel=3)
        return known

    def _ranking(self, scores: Array, topn: int | None, asked: Iterable[Any], first_row: int = 0) -> Any:
        if topn is None:
            return scores
        rows = [self.get_index(item) - first_row for item in asked if self.has_index_for(item)]
        scores[[row for row in rows if 0 <= row < len(scores)]] = -np.inf
        return [(self.index_to_key[first_row + row], float(scores[row])) for row in search.top_rows(scores, topn)]

    def get_mean_vector(
        self,
        keys: Iterable[Key],
        weights: Any = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> Array:
        """The weighted mean of the keys' vectors, each scaled to length 1 first if `pre_normalize`."""
        items = self._items(keys)
        weights = np.ones(len(items)) if weights is None else np.asarray(weights, dtype=float)
        if not items or weights.shape != (len(items),):
            raise ValueError(f"expected one or more keys and as many weights, not {len(items)} and {weights.size}")
        used = [i for i, item in enumerate(items) if not ignore_missing or is_vector(item) or item in self]
        vectors = np.reshape([self._vector(items[i], pre_normalize) for i in used], (-1, self.vector_size))
        mean = (weights[used] @ vectors / (np.abs(weights[used]).sum() or 1)).astype(np.float32)
        return unit(mean) if post_normalize else mean

    def embed(self, texts: str | Iterable[str | Iterable[Key]]) -> Array:
        """A float32 row for each text, which is a string or a list of tokens. One string alone gives one vector.

        It is the mean of the words' vectors, in which frequent words weigh less, or zeros if no word has one. Texts
        are prepared as the training text was, and unknown words come from any subwords.
        """
        return embed(self, [texts])[0] if isinstance(texts, str) else embed(self, texts)

    def get_sentence_vector(self, sentence: Iterable[Key]) -> Array:
        """gensim's name for `get_mean_vector`. `embed` is better."""
        return self.get_mean_vector(sentence)

    def similarity(self, w1: Key, w2: Key) -> float:
        """The cosine of two keys."""
        first, second = (self._vector(each, False).astype(float) for each in (w1, w2))
        return float(np.float32(first @ second / (math.sqrt((first @ first) * (second @ second)) or 1)))

    def distance(self, w1: Key, w2: Key) -> float:
        """1 - the cosine of two keys."""
        return 1 - self.similarity(w1, w2)

    def n_similarity(self, ws1: Iterable[Key], ws2: Iterable[Key]) -> float:
        """The cosine of the means of two groups of keys, or 0 if one has no known key."""
        groups = self._known(ws1, may_be_none=True), self._known(ws2, may_be_none=True)
        return (
            self.similarity(*(self.get_mean_vector(each, pre_normalize=False) for each in groups))
            if all(groups)
            else 0.0
        )

    def wmdistance(self, document1: Iterable[Key], document2: Iterable[Key], norm: bool = True) -> float:
        """The word mover's distance (Kusner et al. 2015) of two lists of words, or infinity if one has no known word.

        It needs the `wmd` extra. `norm` scales the vectors to length 1 first.
        """
        return for_gensim.movers_distance(self, (document1, document2), norm)

    def relative_cosine_similarity(self, wa: Key, wb: Key, topn: int = 10) -> float:
        """The cosine of two keys, over the sum of those of `wa` with its nearest."""
        return self.similarity(wa, wb) / sum(cosine for _, cosine in self.similar_by_key(wa, topn))

    @staticmethod
    def cosine_similarities(vector_1: Array, vectors_all: Array) -> Array:
        """Of one vector with each row of a matrix."""
        return search.scan(np.asarray(vectors_all, dtype=np.float32), unit(np.asarray(vector_1)))

    def distances(self, word_or_vector: Any, other_words: Iterable[Key] = ()) -> Array:
        """1 - cosine, to each of `other_words` or else to every key."""
        others = self[words] if (words := self._several(other_words)) else self.vectors
        return 1 - search.scan(others, unit(self._vector(word_or_vector, False)))

    def closer_than(self, key1: Key, key2: Key) -> list[Key]:
        """The keys that are closer to `key1` than `key2` is."""
        distances, own = self.distances(key1), self._find(key1)
        limit = self.distances(key1, [key2])[0] if (other := self._find(key2)) is None else distances[other]
        return [self.index_to_key[row] for row in np.flatnonzero(distances < limit).tolist() if row != own]

    def rank(self, key1: Key, key2: Key) -> int:
        """The place of `key2` among the neighbours of `key1`, from 1."""
        return len(self.closer_than(key1, key2)) + 1

    def most_similar(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
    ) -> Any:
        """The (key, cosine) pairs nearest to the sum of `positive` minus that of `negative`, less those keys.

        Each side is a key or a vector, or a list of keys, vectors and (key, weight) pairs. `restrict_vocab`
        searches only that many first rows. `topn=None` gives the array of all cosines.
        """
        terms = self._terms(positive, 1) + self._terms(negative, -1)
        if not terms:
            raise ValueError("give at least one positive or negative key")
        items, weights = zip(*terms, strict=True)
        query = self.get_mean_vector(list(items), weights, post_normalize=True, ignore_missing=False)
        clip = slice(restrict_vocab) if restrict_vocab else slice(clip_start, clip_end or None)
        return self._ranking(search.scan(self.vectors[clip], query), topn, items, clip.indices(len(self))[0])

    def most_similar_cosmul(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        restrict_vocab: int | None = None,
    ) -> Any:
        """As `most_similar`, but multiplying and dividing the similarities (3CosMul, Levy and Goldberg)."""
        positive, negative = self._items(positive), self._items(negative)
        if not positive:
            raise ValueError("give at least one positive key")
        candidates = self.vectors[: restrict_vocab or None]

        def product(items: list[Any]) -> Array:
            total = np.ones(len(candidates), dtype=np.float32)
            for item in items:
                total *= (1 + search.scan(candidates, self._vector(item, True))) / 2
            return total

        return self._ranking(product(positive) / (product(negative) + 1e-6), topn, positive + negative)

    def similar_by_key(self, key: Key, topn: int = 10, restrict_vocab: int | None = None) -> Ranking:
        """`most_similar` for one key."""
        return self.most_similar([key], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_word(self, word: Key, topn: int = 10, restrict_vocab: int | None = None) -> Ranking:
        """`most_similar` for one word."""
        return self.similar_by_key(word, topn, restrict_vocab)

    def similar_by_vector(self, vector: Any, topn: int = 10, restrict_vocab: int | None = None) -> Ranking:
        """`most_similar` for one vector."""
        return self.similar_by_key(np.asarray(vector, dtype=np.float32), topn, restrict_vocab)

    def analogy(self, a: Key, b: Key, c: Key, topn: int = 10, restrict_vocab: int | None = None) -> Ranking:
        """`a` is to `b` as `c` is to what?"""
        return self.most_similar([b, c], [a], topn=topn, restrict_vocab=restrict_vocab)

    def most_similar_to_given(self, key1: Key, keys_list: Iterable[Key]) -> Key:
        """The one of `keys_list` that is nearest to `key1`."""
        return max(keys_list, key=lambda key: self.similarity(key1, key))

    def rank_by_centrality(self, words: Iterable[Key]) -> list[tuple[float, Key]]:
        """(cosine with the group's mean, key) pairs, most central first."""
        known = self._known(words)
        cosines = unit(self[known]) @ self.get_mean_vector(known, post_normalize=True)
        pairs = zip(cosines.tolist(), known, strict=True)
        return sorted(pairs, key=lambda pair: (pair[0], str(pair[1])), reverse=True)

    def doesnt_match(self, words: Iterable[Key]) -> Key:
        """The key that is farthest from the group's mean."""
        return self.rank_by_centrality(self._known(words))[-1][1]

    def most_similar_batch(
        self,
        keys: Iterable[Key] | None = None,
        topn: int = 10,
        among: Iterable[Key] | None = None,
        approximate: bool = False,
    ) -> tuple[Array, Array]:
        """The nearest neighbours of many keys (by default all), among some keys (by default all).

        Returns an object array of keys and a float32 array of cosines, with a row for each query, best
        first. A key is not its own neighbour. `topn` shrinks to the most that any query can have; a query
        that has one fewer, being among the candidates itself, ends with None and -inf. With subwords, `keys`
        may be unknown words, but `among` may not. With `approximate`, a large search is many times faster, and finds
        at least 95% or so of the true neighbours.
        """
        if topn < 1:
            raise ValueError(f"topn must be 1 or more, not {topn}")
        queries, extra = (np.arange(len(self)), None) if keys is None else self._locate(keys)
        candidates = np.arange(len(self)) if among is None else np.unique(self._rows(among))
        count = min(topn, len(candidates) - bool(len(queries) and np.isin(queries, candidates).all()))
        names = np.fromiter([*self.index_to_key, None], dtype=object)
        found = np.empty((len(queries), count), dtype=object)
        scores = np.empty(found.shape, dtype=np.float32)
        blocks = row_blocks(len(queries), self.vector_size + 8 * count, 1 << 22)
        results: Iterator[tuple[Array, Array]]
        results = (search.nearest_rows(self.vectors, queries[block], candidates, count, extra) for block in blocks)
        if approximate and clusters.is_worthwhile(len(queries), len(candidates)):
            results = clusters.Clusters(self.vectors, queries, candidates, count, extra).search(blocks)
        for block, (rows, scores[block]) in zip(blocks, results, strict=True):
            found[block] = names[rows]
        return found, scores

    def evaluate_word_analogies(
        self,
        analogies: PathLike,
        restrict_vocab: int | None = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
        similarity_function: str = "most_similar",
        encoding: str = "utf-8",
    ) -> AnalogyScore:
        """Score a file of `a b c d` lines under `: section` lines. Returns (accuracy, sections).

        Only the first `restrict_vocab` keys are used. Questions with other words are left out, or count as
        wrong if `dummy4unknown`; the result's `coverage` is the share that had all four words. With
        `dummy4unknown`, subwords stand in for an unknown a, b or c, and the question is answered.
        `similarity_function` is "3CosAdd" ("most_similar") or "3CosMul" ("most_similar_cosmul").
        """
        keys, vectors = self.index_to_key[:restrict_vocab], self.vectors[:restrict_vocab]
        from_ngrams = self._from_ngrams if self.subwords else None
        return evaluate_analogies(
            keys, vectors, analogies, case_insensitive, dummy4unknown, similarity_function, encoding, from_ngrams
        )

    def evaluate_word_pairs(
        self,
        pairs: Any,
        delimiter: str | None = None,
        encoding: str = "utf-8",
        restrict_vocab: int | None = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
        *,
        score: Column = None,
        **layout: Any,
    ) -> PairScore:
        """Correlate cosines with a table of `word word score` rows. Returns (pearson, spearman, % unknown).

        `score` names its column, if there are several of numbers. The layout is as for `Graph.from_edgelist`.
        Subwords stand in for unknown words. The result's `unknown` and `by_subwords` count those pairs.
        """
        from_ngrams = self._from_ngrams if self.subwords else None
        request, keys = Request(delimiter=delimiter, encoding=encoding, **layout), self.index_to_key[:restrict_vocab]
        return evaluate_pairs(keys, self.vectors, pairs, request, score, case_insensitive, dummy4unknown, from_ngrams)

    def evaluate_node_classification(
        self,
        labels: Labels,
        train_fraction: float = 0.5,
        splits: int = 5,
        seed: int = 1,
        encoding: str = "utf-8",
        *,
        label: Column | list[Column] = None,
        key: Column = None,
        **layout: Any,
    ) -> ClassificationScore:
        """Predict keys' labels from their vectors. Returns (Micro-F1, Macro-F1, coverage).

        `labels` is a table of `key label label ...` rows, or a dict from keys to a label or a list of them. `label`
        and `key` choose among further columns. The layout is as for `Graph.from_edgelist`.
        """
        classifier()  # A missing extra is found before any question about the table.
        given = as_labels(labels, self.key_for, Request(encoding=encoding, **layout), key, label)
        keys = [key for key in given if self.has_index_for(key)]
        coverage = len(keys) / max(1, len(given))
        return evaluate_classification(self[keys], [given[key] for key in keys], coverage, train_fraction, splits, seed)

    def evaluate_next_item(self, sequences: CorpusLike, topn: int = 10) -> NextItemScore:
        """Predict each held-out sequence's last item from the one before. Returns (hit rate, MRR, coverage)."""
        corpus = self._in_own_keys(as_corpus(sequences))
        keys = corpus.table.keys()
        rows = np.array([self.get_index(key, -1) for key in keys], dtype=np.int64)
        return evaluate_next_item(self.vectors, corpus.ids, rows, topn)

    def edge_vectors(self, edges: Iterable[Sequence[Key]], operator: str = "hadamard") -> Array:
        """A row for each (source, target): the "average", "hadamard" product, "l1" or "l2" difference."""
        rows = self._rows([end for source, target, *_ in edges for end in (source, target)])
        return edge_vectors(self.vectors, rows.reshape(-1, 2), operator)

    def align_to(self, other: KeyedVectors, keys: Iterable[Key] | None = None) -> Self:
        """A copy, rotated to lie as close as it can to `other` on `keys`, by default all that they share.

        Cosines within the set do not change, and its vectors can then be compared with those of `other`.
        """
        keys = [key for key in self if other.has_index_for(key)] if keys is None else list(keys)
        rotation = best_rotation(self.vectors, self._rows(keys), other.vectors, other._rows(keys))
        ngrams = self.subwords.vectors @ rotation if self.subwords else None
        return self._derived(np.arange(len(self)), self.vectors @ rotation, ngrams)

    def plot(
        self,
        keys: Iterable[Key] | Mapping[Any, Iterable[Key]] | None = None,
        path: PathLike | None = None,
        *,
        top: int | None = None,
        highlight: Iterable[Key] | None = None,
        names: Mapping[Key, Any] | None = None,
        pairs: Iterable[tuple[Key, Key]] = (),
        labels: Labels | None = None,
        label: Column | list[Column] = None,
        key: Column = None,
        method: str | None = None,
        title: str | None = None,
        interactive: bool = False,
        **layout: Unpack[Layout],
    ) -> Any:
        """Draw keys on a plane by "pca" or "tsne", and return the figure.

        `keys` is a list, or a dict of lists for a colour per group; by default the first 100, or all that
        `labels` has. `top` adds that many of the commonest. `labels`, read as by `evaluate_node_classification`,
        colours each key by its first label. Each of `pairs` gets an arrow. The keys in `highlight` are set apart
        and always labelled: by default those of `pairs`, and with `top` also `keys`. `names` gives keys titles.

        `path` ends in .png, .svg or .pdf, or in .html for a page with search and each key's neighbours. The figure
        is plotly's for .html or if `interactive`, and otherwise matplotlib's. The default method is "tsne" for
        251 to 20,000 keys with `top` or on a page, and otherwise "pca".
        """
        check_plot_path(path)
        given = None if labels is None else as_labels(labels, self.key_for, Request(**layout), key, label)
        chart = vector_map(
            self, keys, pairs, given, method, title, top=top, highlight=highlight, names=names, for_page=is_page(path)
        )
        return draw(chart, path, interactive)

    @classmethod
    def load_word2vec_format(
        cls,
        fname: PathLike,
        fvocab: PathLike | None = None,
        *,
        binary: bool | None = None,
        no_header: bool | None = None,
        limit: int | None = None,
        encoding: str = "utf-8",
        unicode_errors: str = "strict",
    ) -> Self:
        """Read word2vec text or binary, GloVe, fastText .vec or a table, plain or compressed, up to `limit` rows.

        The kind is told from the content, unless `binary` or `no_header` says. `fvocab` has `key count` lines.
        """
        keys, vectors = read_word2vec(fname, binary, no_header, limit, encoding, unicode_errors)
        counts = None if fvocab is None else for_gensim.read_counts(fvocab, keys, Decoding(encoding, unicode_errors))
        return cls.from_arrays(keys, vectors, counts)

    def save_word2vec_format(
        self,
        fname: PathLike,
        fvocab: PathLike | None = None,
        *,
        binary: bool = False,
        write_header: bool = True,
        replace_spaces: str | None = None,
    ) -> None:
        """Write word2vec text, which reads back exactly, or binary; compressed for .gz, .bz2 or .xz.

        A key with white space in it is refused, unless `replace_spaces` gives what to put there. `fvocab` gets
        `key count` lines.
        """
        if fvocab is not None and (self.counts is None or Path(fvocab).resolve() == Path(fname).resolve()):
            raise ValueError("fvocab needs vectors that have counts, and a file of its own")
        write_word2vec(fname, self.index_to_key, self.vectors, binary, write_header, replace_spaces)
        if fvocab is not None:
            for_gensim.write_counts(
                fvocab, spell_keys(self.index_to_key, r"\n", replace_spaces), self.vocabulary.counts
            )

    def save_projector_format(
        self, vectors_path: PathLike, metadata_path: PathLike, *, replace_spaces: str | None = None
    ) -> None:
        """Write the two TSV files that the TensorBoard projector loads."""
        write_projector(vectors_path, metadata_path, self.index_to_key, self.vectors, replace_spaces)

    def save_table(self, path: PathLike) -> None:
        """Write a row for each key to a .csv or .parquet file."""
        write_vectors(path, self.index_to_key, self.vectors)

    def save_neighbors(
        self,
        path: PathLike,
        keys: Iterable[Key] | None = None,
        topn: int = 10,
        among: Iterable[Key] | None = None,
        approximate: bool = False,
    ) -> None:
        """Write `most_similar_batch` to a .csv, .tsv, .jsonl or .parquet file, with a row for each neighbour."""
        check_neighbors_path(path)
        keys = self.index_to_key if keys is None else self._several(keys)
        write_ranked(path, NEIGHBOR_COLUMNS, keys, *self.most_similar_batch(keys, topn, among, approximate))

    @classmethod
    def load_any(cls, path: PathLike, *, limit: int | None = None, **options: Any) -> Self:
        """Map a cw2v or gensim file, or read any other, Facebook's too, with the options of `load_word2vec_format`."""
        if is_model_file(path) or is_pickle(path):
            wv = cls.load(path, mmap="r")
            return wv if limit is None else wv.subset(wv.index_to_key[:limit])
        if is_facebook_file(path):
            options = {name: value for name, value in options.items() if name not in ("binary", "no_header")}
            return facebook.read_vectors(cls, path, limit=limit, **options)
        return cls.load_word2vec_format(path, limit=limit, **options)

    def save(self, path: PathLike) -> None:
        """Write the keys, vectors, counts and subwords to one file. An old file survives any failure."""
        write_model_file(path, {"kind": "KeyedVectors"}, storage.to_arrays(self))

    @classmethod
    def load(cls, path: PathLike, mmap: str | None = None) -> Self:
        """Read the vectors of any cw2v or gensim file. With `mmap="r"` they stay on disk, shared between processes."""
        if not is_model_file(path) and is_pickle(path):
            return read_gensim_vectors(cls, path, mmap)
        with reading_model_file(path, mmap) as file:
            return storage.from_file(cls, file)
