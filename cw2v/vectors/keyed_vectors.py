"""The public face of a set of vectors: queries, with files and evaluation."""

from typing import Any, Self

from cw2v._native.keytable import pack_keys, unpack_keys
from cw2v.arrays import Array, PathLike
from cw2v.evaluation.analogies import AnalogyScore, evaluate_analogies
from cw2v.evaluation.word_pairs import PairScore, evaluate_pairs
from cw2v.formats.model_file import ModelFile, key_arrays, reading_model_file, require, write_model_file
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
        pairs: PathLike,
        delimiter: str | None = None,
        encoding: str = "utf-8",
        restrict_vocab: int | None = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
    ) -> PairScore:
        """Correlate cosines with `word word score` lines. Returns (pearson, spearman, % unknown)."""
        keys = self.index_to_key[:restrict_vocab]
        return evaluate_pairs(keys, self.vectors, pairs, delimiter, encoding, case_insensitive, dummy4unknown)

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
        counts: dict[str, Any] = {} if self.counts is None else {"counts": self.counts.astype("i8")}
        return {"vectors": self.vectors} | key_arrays("keys", pack_keys(self.index_to_key)) | counts

    @classmethod
    def _from_file(cls, file: ModelFile) -> Self:
        keys = unpack_keys(*file.packed_keys("keys"))
        counts = file.array("counts", "I64", len(keys)) if "counts" in file else None
        vectors = file.array("vectors", "F32", len(keys), None)
        require(vectors.shape[1], "its vectors are empty")
        return cls.from_arrays(keys, vectors, counts)
