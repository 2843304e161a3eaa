"""Inputs for the benchmarks, cut from a corpus or generated. Each is made once, on first use."""

import gzip
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, islice
from pathlib import Path

import numpy as np

LATIN = "abcdefghijklmnopqrstuvwxyz"
# These turn English into accented Latin, Cyrillic, Greek and Chinese characters.
SCRIPTS = [
    str.maketrans("aeou", "àéôü"),
    str.maketrans(LATIN, "абцдефгхийклмнопярстувшжыз"),
    str.maketrans(LATIN, "αβψδεφγηιξκλμνοπθρστυωώχύζ"),
    str.maketrans(LATIN, "的一是不了人我在有他这为之大来以个中上们到说国和地也"),
]
ITEMS, CLUSTER = 50_000, 50


def write_lines(path: Path, sentences: Iterable[Iterable[str]]) -> Path:
    with (gzip.open if path.suffix == ".gz" else open)(path, "wt", encoding="utf-8") as file:
        file.writelines(" ".join(sentence) + "\n" for sentence in sentences)
    return path


def in_groups(tokens: Iterable[str], length: int) -> Iterator[list[str]]:
    remaining = iter(tokens)
    while group := list(islice(remaining, length)):
        yield group


def first_sentences(corpus: Path, tokens: int) -> Iterator[list[str]]:
    with corpus.open(encoding="utf-8") as lines:
        for line in lines:
            if tokens <= 0:
                return
            yield (sentence := line.split()[:tokens])
            tokens -= len(sentence)


def zipf_words(words: int, tokens: int) -> Iterator[list[str]]:
    """Each word once, and the other tokens in inverse proportion to rank, shuffled into sentences of 20."""
    random = np.random.default_rng(0)
    numbers = np.concatenate([np.arange(words), (words ** random.random(tokens - words)).astype(int) - 1])
    random.shuffle(numbers)
    return ([f"w{number}" for number in row.tolist()] for row in numbers[: tokens // 20 * 20].reshape(-1, 20))


def as_raw_text(line: str, number: int) -> str:
    """With a capital and punctuation, in one of four scripts."""
    script = [*SCRIPTS[:3], {}][number % 4]
    return (line.strip().replace("d ", "d, ").replace("s ", "s; ", 1) + ".").translate(script).capitalize()


@cache
def text(corpus: Path, folder: Path, tokens: int, shape: str = "plain") -> Path:
    sentences = first_sentences(corpus, tokens)
    shapes = {
        "plain": lambda: sentences,
        "compressed": lambda: sentences,
        "sentences of 3": lambda: in_groups(chain.from_iterable(sentences), 3),
        "one line": lambda: [chain.from_iterable(sentences)],
        "non-English": lambda: ([" ".join(s).translate(SCRIPTS[i % 4])] for i, s in enumerate(sentences)),
        "raw": lambda: ([as_raw_text(" ".join(s), i)] for i, s in enumerate(sentences)),
        "30 words": lambda: zipf_words(30, tokens),
        "2M words": lambda: zipf_words(2_000_000, max(tokens, 10_000_000)),
    }
    return write_lines(folder / f"{tokens} {shape}.txt{'.gz' * (shape == 'compressed')}", shapes[shape]())


@cache
def vectors(folder: Path, rows: int, suffix: str, size: int = 300) -> Path:
    """Random vectors, as ".txt", ".bin" or ".cw2v"."""
    from cw2v import KeyedVectors

    values, path = np.random.default_rng(0).standard_normal((rows, size), dtype=np.float32), folder / f"{rows}{suffix}"
    values *= 0.15
    wv = KeyedVectors.from_arrays([f"word_{row}" for row in range(rows)], values)
    if suffix == ".cw2v":
        wv.save(path)
    else:
        wv.save_word2vec_format(path, binary=suffix == ".bin")
    return path


@cache
def events(folder: Path, count: int, seed: int = 0) -> Path:
    """Sessions of five events on average, each near one place in one cluster of items, with 10% noise."""
    import pandas as pd

    random, path = np.random.default_rng(seed), folder / f"{count} events {seed}.parquet"
    sessions = random.integers(count // 5, size=count)
    anchor = (ITEMS * random.random(count // 5) ** 2).astype(int)[sessions]
    items = anchor // CLUSTER * CLUSTER + (anchor + random.normal(0, 5, count).round().astype(int)) % CLUSTER
    items = np.where(random.random(count) < 0.1, random.integers(ITEMS, size=count), items)
    pd.DataFrame({"user": sessions, "sku": items, "time": random.integers(10**9, size=count)}).to_parquet(path)
    return path


def power_law_edges(nodes: int, edges: int) -> np.ndarray:
    """Chung-Lu, with degrees of exponent 2.5."""
    random = np.random.default_rng(0)
    return random.permutation(nodes).astype(np.int32)[(nodes * random.random((edges, 2)) ** 3).astype(np.int32)]


@cache
def edge_list(folder: Path, nodes: int) -> Path:
    pairs = np.unique(np.sort(power_law_edges(nodes, 10 * nodes)), axis=0)
    return write_lines(folder / f"{nodes}.edges", (map(str, pair) for pair in pairs.tolist() if pair[0] != pair[1]))
