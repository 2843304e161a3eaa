"""Vectors by key: storage and lookup."""

import difflib
import re
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any, Self

import numpy as np

from cw2v.arrays import Array, Key, first_bad_row, row_blocks
from cw2v.corpus import Corpus
from cw2v.errors import UnknownKeyError
from cw2v.preparation import Step, prepared, prepared_tokens
from cw2v.search import unit

INTEGER = re.compile(r"0|-?[1-9][0-9]{0,99}")
SPELLING_CANDIDATES = 200_000  # Near spellings are sought among the first keys, which are the most frequent.


class VectorStore:
    """The storage under `KeyedVectors`. Row i of `vectors` belongs to `index_to_key[i]`."""

    def __init__(self, vector_size: int) -> None:
        self.index_to_key: list[Key] = []
        self.counts: Array | None = None
        """How often each key occurred in training, if that is known."""
        self.steps: tuple[Step, ...] = ()
        """How the training text was prepared. Text that is not a key is prepared likewise, and tried again."""
        self.vectors = np.zeros((0, vector_size), dtype=np.float32)

    @classmethod
    def from_arrays(cls, keys: Iterable[Key], vectors: Any, counts: Array | None = None) -> Self:
        """Wrap distinct keys and a matrix. A float32 matrix is not copied."""
        store = cls(0)
        store.index_to_key, store.vectors, store.counts = key_list(keys), vectors, counts
        if not len(store) == len(store.key_to_index) == len(store.vectors):
            raise ValueError(
                f"{len(store.vectors)} vectors need as many distinct keys, "
                f"but there are {len(store)} keys, of which {len(store.key_to_index)} are distinct"
            )
        return store

    @property
    def vectors(self) -> Array:
        """The float32 matrix. It may be edited or replaced at any time."""
        return self._vectors

    @vectors.setter
    def vectors(self, matrix: Any) -> None:
        if np.ndim(matrix) != 2:
            raise ValueError(f"vectors must be a matrix, not of shape {np.shape(matrix)}")
        self._vectors: Array = np.asanyarray(matrix, dtype=np.float32)

    @property
    def vector_size(self) -> int:
        """The numbers in each vector."""
        return self.vectors.shape[1]

    @cached_property
    def key_to_index(self) -> dict[Key, int]:
        """The row of each key; `index_to_key` lists the key of each row."""
        return dict(zip(self.index_to_key, range(len(self)), strict=True))

    def __len__(self) -> int:
        return len(self.index_to_key)

    def __iter__(self) -> Iterator[Key]:
        return iter(self.index_to_key)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self):,} keys of size {self.vector_size}>"

    def _find(self, key: Key) -> int | None:
        row = self.key_to_index.get(key)
        if row is None and self.steps and isinstance(key, str):
            return self.key_to_index.get("_".join(prepared_tokens(key.split(), self.steps)))
        return row

    def __contains__(self, key: Key) -> bool:
        """Whether the key has a vector."""
        try:
            return self._find(key) is not None
        except TypeError:  # Not hashable, so not a key.
            return False

    has_index_for = __contains__

    def get_index(self, key: Key, default: int | None = None) -> int:
        """The key's row. An unknown key gives `default`, or else a KeyError that lists near spellings."""
        row = self._find(key)
        if row is None and (row := default) is None:
            raise UnknownKeyError(UnknownKey(key, self.index_to_key))
        return row

    def key_for(self, text: str) -> Key | None:
        """The key that text from a file or a command line stands for: itself, or else an integer."""
        with suppress(ValueError):
            if text not in self and int(text) in self:
                return int(text)
        return text if text in self else None

    def _rows(self, keys: Iterable[Key]) -> Array:
        return np.array([self.get_index(key) for key in self._several(keys)], dtype=np.int64)

    def _is_one(self, keys: Any) -> bool:
        """Whether this is a key, as opposed to a collection of keys. A tuple can be either."""
        return isinstance(keys, str | bytes) or not isinstance(keys, Iterable) or keys in self

    def _several(self, keys: Any) -> list[Key]:
        return [keys] if self._is_one(keys) else key_list(keys)

    def __getitem__(self, keys: Any) -> Array:
        """A copy of one key's vector, or of several keys' as a matrix."""
        return self.get_vector(keys) if self._is_one(keys) else np.asarray(self.vectors[self._rows(keys)])

    def __setitem__(self, keys: Any, vectors: Any) -> None:
        self.add_vectors(self._several(keys), np.atleast_2d(vectors), replace=True)

    def get_vector(self, key: Key, norm: bool = False) -> Array:
        """A copy of the key's vector, scaled to length 1 if `norm`."""
        vector = np.array(self.vectors[self.get_index(key)])
        return unit(vector) if norm else vector

    def get_normed_vectors(self) -> Array:
        """A new matrix, with every row scaled to length 1."""
        normed = np.empty(self.vectors.shape, dtype=np.float32)
        for block in row_blocks(len(normed), self.vector_size):
            normed[block] = unit(self.vectors[block])
        return normed

    def get_vecattr(self, key: Key, attr: str) -> int:
        """`get_vecattr(key, "count")` is how often the key occurred in training."""
        if attr != "count":
            raise UnknownKeyError(f"the only attribute is 'count', not {attr!r}")
        if self.counts is None:
            raise UnknownKeyError("these vectors came without counts; get_index(key) gives the key's rank")
        return int(self.counts[self.get_index(key)])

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
            self._append(new, weights[[source[key] for key in new]])
        self.vectors[[self.key_to_index[key] for key in old]] = weights[[source[key] for key in old]]

    def add_vector(self, key: Key, vector: Any) -> int:
        """Add one key, and return its row."""
        self.add_vectors([key], [vector])
        return self.get_index(key)

    def _append(self, keys: list[Key], vectors: Array) -> None:
        self.key_to_index.update(zip(keys, range(len(self), len(self) + len(keys)), strict=True))
        self.vectors = np.concatenate([self.vectors, vectors]) if len(self) else vectors
        self.index_to_key += keys
        if self.counts is not None:
            self.counts = np.pad(self.counts, (0, len(keys)))

    def subset(self, keys: Iterable[Key]) -> Self:
        """A copy that has only these keys, in this order."""
        rows = np.array(list(dict.fromkeys(self._rows(keys).tolist())), dtype=np.int64)
        return self._derived(rows, np.asarray(self.vectors[rows]))

    def _derived(self, rows: Array, vectors: Array) -> Self:
        counts = None if self.counts is None else self.counts[rows]
        derived = self.from_arrays([self.index_to_key[row] for row in rows.tolist()], vectors, counts)
        derived.steps = self.steps
        return derived

    def _in_own_keys(self, corpus: Corpus) -> Corpus:
        """The corpus, prepared as these vectors' was. Ids such as 7 and "7" take the type that they have here."""
        corpus = prepared(corpus, self.steps)
        samples = self.index_to_key[:1000], corpus.table.keys(np.arange(min(1000, len(corpus.table))))
        ours, theirs = (set(map(type, keys)) for keys in samples)
        if (ours, theirs) == ({str}, {int}):
            return corpus.renamed(list(map(str, corpus.table.keys())))
        if (ours, theirs) == ({int}, {str}):
            keys = corpus.table.keys()
            return corpus.renamed([int(k) if INTEGER.fullmatch(str(k)) and k not in self else k for k in keys])
        return corpus

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "vectors_lockf":  # gensim's way, which must not pass for done.
            raise AttributeError("there is no vectors_lockf: use model.freeze(keys)")
        super().__setattr__(name, value)


def key_list(keys: Iterable[Key]) -> list[Key]:
    return keys.tolist() if isinstance(keys, np.ndarray) else list(keys)


class UnknownKey:
    """The message for a missing key. It is worked out only if shown, so `except KeyError` stays cheap."""

    def __init__(self, key: Hashable, known: list[Key]) -> None:
        self._key, self._known = key, known

    def __str__(self) -> str:
        typed = str(self._key).casefold()[:100]
        letters = set(typed)
        similar: dict[str, Key] = {}
        for key in islice(self._known, SPELLING_CANDIDATES):
            text = str(key).casefold()
            if abs(len(text) - len(typed)) <= 2 and len(letters.symmetric_difference(text)) <= 3:
                similar.setdefault(text, key)
        near = [repr(similar[text]) for text in difflib.get_close_matches(typed, similar, 3, 0.7)]
        return f"there is no vector for {self._key!r}" + (f"; did you mean {' or '.join(near)}?" if near else "")

    __repr__ = __str__

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (str(self),)
