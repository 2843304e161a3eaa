"""The public face of a set of vectors: queries, with evaluation, plots and files."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self, Unpack

import numpy as np

from cw2v._native.keytable import pack_keys, unpack_keys
from cw2v.arrays import Array, Key, PathLike
from cw2v.corpus import CorpusLike, as_corpus
from cw2v.errors import FormatError
from cw2v.evaluation.analogies import AnalogyScore, evaluate_analogies
from cw2v.evaluation.classification import ClassificationScore, classifier, evaluate_classification
from cw2v.evaluation.labels import Labels, as_labels
from cw2v.evaluation.links import edge_vectors
from cw2v.evaluation.next_item import NextItemScore, evaluate_next_item
from cw2v.evaluation.word_pairs import PairScore, evaluate_pairs
from cw2v.formats.model_file import ModelFile, is_model_file, key_arrays, reading_model_file, require, write_model_file
from cw2v.formats.table_writer import check_neighbors_path, write_neighbors, write_vectors
from cw2v.formats.word2vec_reader import read_word2vec
from cw2v.formats.word2vec_writer import write_projector, write_word2vec
from cw2v.plots import check_plot_path, draw
from cw2v.preparation import pack_steps, unpack_steps
from cw2v.tables import Column, Layout, Request
from cw2v.vectors.alignment import best_rotation
from cw2v.vectors.maps import vector_map
from cw2v.vectors.queries import Queries


class KeyedVectors(Queries):
    """A vector for each key, and the questions that they answer.

    >>> wv = KeyedVectors.from_arrays(["cat", "dog", "car"], [[1, 0], [4, 3], [0, 1]])
    >>> [(key, round(cosine, 2)) for key, cosine in wv.most_similar("cat")]
    [('dog', 0.8), ('car', 0.0)]
    >>> wv.doesnt_match(["cat", "dog", "car"])
    'car'
    """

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
        wrong if `dummy4unknown`; the result's `coverage` is the share that had all four words.
        `similarity_function` is "3CosAdd" ("most_similar") or "3CosMul" ("most_similar_cosmul").
        """
        keys, vectors = self.index_to_key[:restrict_vocab], self.vectors[:restrict_vocab]
        return evaluate_analogies(
            keys, vectors, analogies, case_insensitive, dummy4unknown, similarity_function, encoding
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
        **layout: Unpack[Layout],
    ) -> PairScore:
        """Correlate cosines with a table of `word word score` rows. Returns (pearson, spearman, % unknown).

        `score` names its column, if there are several of numbers. `header`, `quoted` and `comments` are as for edges.
        """
        request, keys = Request(delimiter=delimiter, encoding=encoding, **layout), self.index_to_key[:restrict_vocab]
        return evaluate_pairs(keys, self.vectors, pairs, request, score, case_insensitive, dummy4unknown)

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
        delimiter: str | None = None,
        **layout: Unpack[Layout],
    ) -> ClassificationScore:
        """Predict keys' labels from their vectors. Returns (Micro-F1, Macro-F1, coverage).

        `labels` is a table of `key label label ...` rows, or a dict from keys to a label or a list of them. `label`
        and `key` choose among further columns. `header`, `quoted` and `comments` are as for edges.
        """
        classifier()  # A missing extra is found before any question about the table.
        given = as_labels(labels, self.key_for, Request(delimiter=delimiter, encoding=encoding, **layout), key, label)
        keys = [key for key in given if key in self]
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

    def align_to(self, other: "KeyedVectors", keys: Iterable[Key] | None = None) -> Self:
        """A copy, rotated to lie as close as it can to `other` on `keys`, by default all that they share.

        Cosines within the set do not change, and its vectors can then be compared with those of `other`.
        """
        keys = [key for key in self if key in other] if keys is None else list(keys)
        rotation = best_rotation(self.vectors, self._rows(keys), other.vectors, other._rows(keys))
        return self._derived(np.arange(len(self)), self.vectors @ rotation)

    def plot(
        self,
        keys: Iterable[Key] | Mapping[Any, Iterable[Key]] | None = None,
        path: PathLike | None = None,
        *,
        pairs: Iterable[tuple[Key, Key]] = (),
        labels: Labels | None = None,
        label: Column | list[Column] = None,
        key: Column = None,
        method: str = "pca",
        title: str | None = None,
        interactive: bool = False,
        delimiter: str | None = None,
        encoding: str = "utf-8",
        **layout: Unpack[Layout],
    ) -> Any:
        """Draw keys on a plane by "pca" or "tsne", and return the figure.

        `keys` is a list, or a dict of lists for a colour per group; by default the first 100, or all that
        `labels` has. `labels`, read as by `evaluate_node_classification`, colours each key by its first label.
        Each of `pairs` gets an arrow. `path` ends in .png, .svg, .pdf or .html. The figure is plotly's for
        .html or if `interactive`, and otherwise matplotlib's.
        """
        check_plot_path(path)
        request = Request(delimiter=delimiter, encoding=encoding, **layout)
        given = None if labels is None else as_labels(labels, self.key_for, request, key, label)
        return draw(vector_map(self, keys, pairs, given, method, title), path, interactive)

    @classmethod
    def load_word2vec_format(
        cls,
        fname: PathLike,
        *,
        binary: bool | None = None,
        no_header: bool | None = None,
        limit: int | None = None,
        encoding: str = "utf-8",
        unicode_errors: str = "strict",
    ) -> Self:
        """Read word2vec text or binary, GloVe, fastText .vec or a table, plain or compressed, up to `limit` rows.

        The kind is told from the content, unless `binary` or `no_header` says.
        """
        return cls.from_arrays(*read_word2vec(fname, binary, no_header, limit, encoding, unicode_errors))

    def save_word2vec_format(
        self,
        fname: PathLike,
        *,
        binary: bool = False,
        write_header: bool = True,
        replace_spaces: str | None = None,
    ) -> None:
        """Write word2vec text, which reads back exactly, or binary; compressed for .gz, .bz2 or .xz.

        A key with white space in it is refused, unless `replace_spaces` gives what to put there.
        """
        write_word2vec(fname, self.index_to_key, self.vectors, binary, write_header, replace_spaces)

    def save_projector_format(
        self, vectors_path: PathLike, metadata_path: PathLike, *, replace_spaces: str | None = None
    ) -> None:
        """Write the two TSV files that the TensorBoard projector loads."""
        write_projector(vectors_path, metadata_path, self.index_to_key, self.vectors, replace_spaces)

    def save_table(self, path: PathLike) -> None:
        """Write a row for each key to a .csv or .parquet file."""
        write_vectors(path, self.index_to_key, self.vectors)

    def save_neighbors(
        self, path: PathLike, keys: Iterable[Key] | None = None, topn: int = 10, among: Iterable[Key] | None = None
    ) -> None:
        """Write `most_similar_batch` to a .csv, .tsv, .jsonl or .parquet file, with a row for each neighbour."""
        check_neighbors_path(path)
        keys = self.index_to_key if keys is None else self._several(keys)
        write_neighbors(path, keys, *self.most_similar_batch(keys, topn, among))

    @classmethod
    def load_any(cls, path: PathLike, *, limit: int | None = None, **options: Any) -> Self:
        """Map a cw2v file, or read another tool's with the options of `load_word2vec_format`."""
        if not is_model_file(path):
            return cls.load_word2vec_format(path, limit=limit, **options)
        wv = cls.load(path, mmap="r")
        return wv if limit is None else wv.subset(wv.index_to_key[:limit])

    def save(self, path: PathLike) -> None:
        """Write the keys, vectors and counts to one file. An old file survives any failure."""
        write_model_file(path, {"kind": "KeyedVectors"}, self._arrays())

    @classmethod
    def load(cls, path: PathLike, mmap: str | None = None) -> Self:
        """Read the vectors of any cw2v file. With `mmap="r"` they stay on disk, shared between processes."""
        with reading_model_file(path, mmap) as file:
            return cls._from_file(file)

    def _arrays(self) -> dict[str, Array]:
        if len(self) != len(self.vectors):
            raise ValueError(f"there are {len(self):,} keys but {len(self.vectors):,} vectors")
        arrays = {"vectors": self.vectors} | key_arrays("keys", pack_keys(self.index_to_key))
        if self.counts is not None:
            arrays["counts"] = self.counts.astype(np.int64)
        if self.steps:
            arrays["preparation"] = pack_steps(self.steps)
        return arrays

    @classmethod
    def _from_file(cls, file: ModelFile) -> Self:
        if file.description["kind"] == "Phrases":
            raise FormatError(f"{file.path} holds phrases, not vectors: open it with Phrases.load")
        keys = unpack_keys(*file.packed_keys("keys"))
        counts = file.array("counts", "I64", len(keys)) if "counts" in file else None
        vectors = file.array("vectors", "F32", len(keys), None)
        require(vectors.shape[1], "its vectors are empty")
        wv = cls.from_arrays(keys, vectors, counts)
        if "preparation" in file:
            wv.steps = unpack_steps(file.array("preparation", "U8", None))
        return wv
