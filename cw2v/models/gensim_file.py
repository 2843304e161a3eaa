"""gensim's Word2Vec and FastText files, as models that train on."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from cw2v._util.arrays import Array, no_rows
from cw2v.formats.gensim_file import GensimFile, Saved
from cw2v.formats.model_file import require
from cw2v.models.foreign import has_learnt, trained_state
from cw2v.training.evidence import Evidence
from cw2v.training.state import State
from cw2v.training.tree import Tree
from cw2v.vectors.gensim_file import Entries, from_saved
from cw2v.vectors.keyed_vectors import KeyedVectors
from cw2v.vectors.subwords import NGRAM_SETTINGS

SETTINGS = (
    *("window", "min_count", "max_final_vocab", "sample", "sg", "hs", "negative", "ns_exponent", "cbow_mean"),
    *("shrink_windows", "alpha", "min_alpha", "epochs", "seed", "workers", "batch_words"),
)
OLD_NAMES = {"epochs": "iter"}


def read_gensim_model(classes: dict[str, Any], start: Callable[..., None], file: GensimFile) -> Any:
    """`classes` has the class for each kind that is wanted, and `start` gives a bare instance its settings."""
    file.check_kind(*classes)
    saved, layers = file.root.part("wv"), file.root.part("trainables")
    entries = Entries(saved)
    keys, counts = entries.keys, entries.counts()
    tree = read_tree(entries) if "syn1" in layers and len(keys) > 1 else None
    del entries  # The paths take more memory than all else but the matrices, which come next.
    counts = np.ones(len(keys), np.int64) if counts is None else np.maximum(counts, 1)
    wv = from_saved(KeyedVectors, saved, keys, counts)
    model: Any = object.__new__(classes[file.kind])
    require(bool(wv.subwords) == (file.kind == "FastText"), "its vectors are of another kind of model")
    ngrams = {name: getattr(wv.subwords, name) for name in NGRAM_SETTINGS} if wv.subwords else {}
    start(model, vector_size=wv.vector_size, **ngrams, **read_settings(file, model.config_type.rules()))
    if keys:
        model._state = read_state(file.root, wv, tree, model.config.epochs or 1)
        model._state.frozen = locked_rows(saved if "index_to_key" in saved else layers, wv)
    return model


def read_settings(file: GensimFile, rules: dict[str, Any]) -> dict[str, Any]:
    """gensim checks none, and a loop that lowers `alpha` by hand may leave it below zero."""
    settings, holders = {}, [file.root, file.root.part("vocabulary"), file.root.part("trainables")]
    for name in SETTINGS:
        values = (each.plain(each.first(name, OLD_NAMES.get(name, name))) for each in holders)
        if (value := next((value for value in values if value is not None), None)) is not None:
            try:
                settings[name] = rules[name].check(name, value)
            except ValueError as error:
                warnings.warn(f"{file.path}: {error!s:.200}. The default is used", stacklevel=2)
    return settings


def read_tree(entries: Entries) -> Tree:
    """gensim lists each key's nodes from the root down, and the side taken at each. Its root is the last node."""
    (points, lengths), (sides, side_lengths) = entries.paths("point"), entries.paths("code")
    nodes, ends = len(lengths) - 1, np.cumsum(lengths)
    is_sound = np.array_equal(lengths, side_lengths) and lengths.all() and len(points) == len(sides) == ends[-1]
    is_sound = is_sound and points.dtype.kind in "iu" and 0 <= points.min() <= points.max() < nodes
    require(is_sound and 0 <= sides.min() <= sides.max() <= 1, "its tree is not a tree over its keys")
    visited = nodes - 1 - points.astype(np.int32)
    links = 2 * visited + (sides == 0)  # gensim's side 0 is the one that a high score predicts, which here is 1.
    arrivals = np.roll(links, 1)
    arrivals[ends - lengths] = -1
    node_links = np.full(nodes, -1, np.int32)
    node_links[visited] = arrivals
    tree = Tree(links[ends - 1].astype(np.int64), node_links.astype(np.int64))
    is_sound = node_links[0] == -1 and np.array_equal(node_links[visited], arrivals)
    require(is_sound and tree.is_valid(), "its tree is not a tree over its keys")
    return tree


def read_state(root: Saved, wv: KeyedVectors, tree: Tree | None, epochs: int) -> State:
    layers, outputs = root.part("trainables"), {}
    if "syn1neg" in layers:
        outputs["output_weights"] = layers.matrix("syn1neg", size=wv.vector_size)
        require(len(outputs["output_weights"]) <= len(wv), "it has more output rows than keys")
    if tree:
        rows = layers.matrix("syn1", size=wv.vector_size)
        require(len(rows) >= len(tree.node_links), "its tree has more nodes than rows")
        outputs["node_weights"] = rows[: len(tree.node_links)][::-1]
    numbers = {name: root.plain(name, 0) for name in ("corpus_count", "corpus_total_words", "train_count")}
    require(all(type(n) is int and 0 <= n < 2**63 for n in numbers.values()), "a number is out of range")
    if not numbers.pop("train_count") and outputs and not has_learnt(outputs):  # Only build_vocab was called.
        state = State.of(wv)
        state.evidence = Evidence(latest=wv.vocabulary.counts)
    else:
        state = trained_state(wv, outputs, epochs)  # Further calls of `train` may have been for small parts.
    state.weights.outputs, state.weights.tree = outputs, tree  # Even zeros, so that it predicts as it did.
    state.numbers |= numbers
    return state


def locked_rows(holder: Saved, wv: KeyedVectors) -> Array:
    """Those with the lock factor 0. gensim repeats the factors if there are fewer than rows."""

    def factors(*names: str) -> Array:
        found = holder.array(*names, is_mapped=True) if holder.first(*names) in holder else no_rows()
        return found if found.ndim == 1 else found[:, 0]

    words = factors("vectors_vocab_lockf") if wv.subwords else factors("vectors_lockf", "syn0_lockf")
    if ((words != 0) & (words != 1)).any() or (factors("vectors_ngrams_lockf") != 1).any():
        message = "lock factors between 0 and 1, and those of n-grams, are taken as 1. Keys with 0 are frozen"
        warnings.warn(f"{holder.file.path}: {message}", stacklevel=2)
    return np.flatnonzero(np.resize(words == 0, len(wv)))
