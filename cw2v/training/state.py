"""Everything that a model has learnt, and its place in the model file."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from cw2v._native.keytable import from_packed
from cw2v._util.arrays import Array, PathLike, first_bad_row, no_rows
from cw2v._util.atomic import check_writable
from cw2v._util.spool import contiguous
from cw2v.config import Config
from cw2v.errors import DivergenceError
from cw2v.formats.model_file import ModelFile, key_arrays, require, write_model_file
from cw2v.training.evidence import Evidence, Rates, extended
from cw2v.training.frequencies import keep_probabilities
from cw2v.training.plan import Epoch
from cw2v.training.spelling import Spelling
from cw2v.training.tree import Tree
from cw2v.training.weights import Weights
from cw2v.vectors import storage
from cw2v.vectors.companions import Companions
from cw2v.vectors.keyed_vectors import KeyedVectors
from cw2v.vectors.subwords import spelt
from cw2v.vocabulary import Census, Vocabulary


@dataclass
class State:
    """`wv` has the vocabulary and the preparation of text, and publishes `weights.inputs`."""

    wv: KeyedVectors
    weights: Weights
    history: list[Epoch] = field(default_factory=list)
    frozen: Array = field(default_factory=no_rows)
    """The rows that `freeze` holds still."""
    evidence: Evidence = field(default_factory=Evidence)
    companions: Companions = field(default_factory=Companions.empty)
    numbers: dict[str, Any] = field(default_factory=dict)
    """Figures by name, such as the size of the latest corpus, or where the latest run began in `history`."""
    has_diverged: bool = False

    @classmethod
    def of(cls, wv: KeyedVectors) -> State:
        return cls(wv, Weights(wv._matrix))

    @property
    def is_counted(self) -> bool:
        return bool(self.wv.vocabulary.counts.any())

    def admit(
        self, vocabulary: Vocabulary, evidence: Evidence, steps: tuple[Any, ...], numbers: dict[str, Any], seed: int
    ) -> None:
        """Take a vocabulary that starts with the present keys, and give the others random vectors."""
        if not self.is_counted:
            self.numbers |= {"given_keys": len(self.wv), "given_steps": len(self.wv.steps)}
            self.wv.steps = steps
        self.weights.add_random_rows(len(vocabulary) - len(self.wv), seed)
        self.wv.vocabulary, self.evidence = vocabulary, evidence
        self.numbers |= numbers

    @property
    def starting_evidence(self) -> Evidence:
        """Vectors that are there before any data has been counted are pretrained."""
        return self.evidence if self.is_counted else self.evidence.with_guesses(self.wv.vocabulary.counts)

    def rates(self, evidence: Evidence, counts: Array, tokens: int, config: Config, spelling: Spelling | None) -> Rates:
        """For a run that reads so many tokens, once `evidence` and `counts` are admitted."""
        tree = self.weights.tree.grown(counts) if config.hs and self.weights.tree else None
        tokens_read = [*(epoch.tokens_read for epoch in self.history), tokens]
        evidence = replace(evidence, latest=extended(evidence.latest, len(counts)))
        rates = evidence.rates(config.inertia, tokens_read, self.weights, tree, spelling)
        if spelling is None:
            return rates
        trained = counts * keep_probabilities(counts, config.sample)
        return rates._replace(inputs=spelling.slowed(rates.inputs, trained, bool(config.sg)))

    def admit_ngrams(self, spelling: Spelling | None, old_keys: int) -> None:
        """After `admit`. The random vector of each new key becomes its own row."""
        if spelling is not None:
            self.wv.subwords = spelling.subwords
            if new := self.wv.index_to_key[old_keys:]:
                spelling.subwords.to_vectors(self.weights.inputs.array[old_keys:], spelt(new))

    def uncounted(self) -> State:
        """As it was before any corpus was counted: with the vectors that it was given, and those that are frozen."""
        if not self.wv.vocabulary.total:
            return self
        rows = np.union1d(np.arange(self.numbers.get("given_keys", 0)), self.frozen)
        state = State.of(self.wv.subset(self.wv.index_to_key[row] for row in rows))
        state.wv.vocabulary.known_counts, state.wv.steps = None, self.wv.steps[: self.numbers.get("given_steps", 0)]
        state.evidence = Evidence(given=extended(self.evidence.given, len(self.wv))[rows])
        state.frozen, state.has_diverged = np.searchsorted(rows, self.frozen), self.has_diverged and len(rows) > 0
        return state

    def check(self, size: int) -> None:
        """Refuse weights that are not fit to train or to save."""
        if self.has_diverged:
            raise DivergenceError("this model's training diverged, and its weights are of no use: train a new one")
        if self.weights.size != size:
            raise ValueError(f"wv.vectors are now of size {self.weights.size}, but the model's is {size}")
        self.wv.vocabulary.check()
        if len(self.wv) != len(self.weights.inputs.array) or (self.history and not self.is_counted):
            raise ValueError("the keys or rows of model.wv were replaced; model.wv.save still saves the vectors")
        for name, matrix in self.weights.unpadded().items():
            if (row := first_bad_row(matrix)) is not None and name == "vectors":
                raise ValueError(f"the vector of {self.wv.index_to_key[row]!r} holds NaN or infinity: replace it")
            if row is not None:
                raise ValueError(f"row {row} of the model's {name} holds NaN or infinity: train a new model")

    def to_file(self) -> tuple[dict[str, Any], dict[str, Array]]:
        seen, counts, members = self.wv.vocabulary.census()
        arrays = storage.to_arrays(self.wv) | self.weights.unpadded() | key_arrays("seen", seen.packed())
        arrays |= {"seen.counts": counts, "seen.members": members, "frozen": self.frozen}
        if self.weights.tree:
            arrays |= {f"tree.{name}": links for name, links in vars(self.weights.tree).items()}
        numbers, amounts = self.evidence.to_file(self.wv.vocabulary.counts)
        return {
            "history": [vars(epoch) for epoch in self.history],
            "numbers": self.numbers | numbers,
        }, arrays | amounts | self.companions.to_file()

    def save(self, path: PathLike, description: dict[str, Any], more_arrays: dict[str, Array] | None = None) -> None:
        self.check(description["config"]["vector_size"])
        (own, arrays), folder = self.to_file(), check_writable(path).parent
        # While training runs the matrices are padded, and there may be no memory for a second copy.
        arrays |= more_arrays or {}
        arrays |= {name: contiguous(array, folder) for name, array in arrays.items() if array.ndim == 2}
        write_model_file(path, description | own, arrays)

    @classmethod
    def from_file(cls, file: ModelFile, size: int) -> State:
        wv = storage.from_file(KeyedVectors, file)
        require(wv.vector_size == size, "its vectors are not of its vector_size")
        seen = from_packed(*file.packed_keys("seen"))
        counts = file.array("seen.counts", "I64", len(seen))
        require((counts >= 0).all() and counts.sum(dtype=np.float64) < 2.0**62, "a count is out of range")
        vocabulary = Vocabulary.from_census(Census(seen, counts, file.array("seen.members", "I64", len(wv))))
        require(vocabulary.keys == wv.index_to_key, "its vocabulary does not match its vectors")
        wv.vocabulary, state = vocabulary, cls.of(wv)
        outputs = {
            name: file.array(name, "F32", None, size) for name in ("output_weights", "node_weights") if name in file
        }
        require(len(outputs.get("output_weights", ())) <= len(wv), "output_weights has too many rows")
        if "node_weights" in outputs:
            nodes = len(outputs["node_weights"])
            tree = Tree(file.array("tree.leaf_links", "I64", nodes + 1), file.array("tree.node_links", "I64", nodes))
            require(nodes < len(wv) and tree.is_valid(), "its tree is not a tree over its keys")
            state.weights.tree = tree
        require(state.weights.tree or "tree.leaf_links" not in file, "its tree has no weights")
        state.weights.outputs, state.frozen = outputs, file.array("frozen", "I64", None)
        require(((state.frozen >= 0) & (state.frozen < len(wv))).all(), "a frozen row is out of range")
        state.history = [Epoch(**epoch) for epoch in file.description["history"]]
        figures = [figure for epoch in state.history for figure in vars(epoch).values()]
        require(all(isinstance(x, int | float) and not abs(x) >= 2**63 for x in figures), "its history is not numbers")
        state.numbers = dict(file.description["numbers"])
        for name, number in state.numbers.items():
            is_whole = isinstance(number, int) or name == "mean_degree"
            require(is_whole and 0 <= number < 2**63, "a number is out of range")
        require(state.numbers.get("given_keys", 0) <= len(wv), "a number is out of range")
        state.companions = Companions.from_file(file, len(wv))
        state.evidence = Evidence.from_file(file, vocabulary.counts, state.numbers, len(state.history))
        return state
