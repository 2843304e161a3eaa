"""A vector for a text: the mean of its words' vectors, each with the weight A / (A + the word's frequency).

The weights are those of Arora, Liang and Ma (2017). Each batch of texts becomes a `Corpus`, so Python works once on
each distinct token. Rows are added in the order of their words, so no batch or thread changes a bit.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import chain, islice, repeat
from typing import Any

import numpy as np

from cw2v._native.constants import BREAK
from cw2v._native.encode import encode_text
from cw2v._native.ngrams import add_rows
from cw2v._native.speller import Speller
from cw2v._util.arrays import Array, Key
from cw2v._util.threads import ordered_map
from cw2v.corpus import Corpus
from cw2v.corpus.stream import StreamWriter
from cw2v.errors import CorpusError
from cw2v.preparation.phrase_table import PhraseTable
from cw2v.preparation.words import Tokenize, replaced, separated_keys

A = 1e-3
BATCH = 1 << 23  # Characters. The larger a batch, the smaller its share of distinct tokens, which cost the most.
THREADS = 2  # More would wait for the GIL, each with a batch in memory.
TOKEN, TEXT = 6, 100  # What a listed token, and a text's own row, count for in a batch.

type Text = str | list[Key]


def checked(texts: Iterable[Any]) -> Iterator[Text]:
    """Each text as a string, or as a new list of tokens."""
    if hasattr(texts, "columns"):
        raise CorpusError("the texts are a table: pass its column of text, as in table['text']")
    if isinstance(texts, bytes | Mapping | os.PathLike) or not isinstance(texts, Iterable):
        raise CorpusError(f"texts are an iterable of strings or of lists of tokens, not {texts!r:.60}")
    for number, text in enumerate(texts, 1):
        if isinstance(text, str):
            yield text
        elif isinstance(text, Iterable) and not isinstance(text, bytes | bytearray | Mapping):
            yield text.tolist() if isinstance(text, np.ndarray) else list(text)
        else:
            remedy = "use '' for one that is missing, as with fillna('')"
            raise CorpusError(f"text {number} is {text!r:.60}, not a string or a list of tokens; {remedy}")


def as_tokens(text: Text) -> list[Key]:
    return text.split() if isinstance(text, str) else text


def batches(texts: Iterable[Text]) -> Iterator[tuple[int, list[Text]]]:
    """Lists of texts, each with the number of texts before it."""
    batch: list[Text] = []
    size = before = 0
    for text in texts:
        batch.append(text)
        size += TEXT + (len(text) if isinstance(text, str) else TOKEN * len(text))
        if size > BATCH:
            yield before, batch
            batch, size, before = [], 0, before + len(batch)
    if batch:
        yield before, batch


def encoded(before: int, texts: list[Any]) -> Corpus:
    """A sentence for each text, even an empty one or one of several lines."""
    if all(map(isinstance, texts, repeat(str))):
        lines, writer = "\n".join([*(text.replace("\n", " ") for text in texts), ""]), StreamWriter()
        writer.append(encode_text(lines.encode(errors="surrogatepass"), writer.table, keep_blank_lines=True))
        return Corpus.from_stream(writer)
    try:
        return Corpus(map(as_tokens, texts))
    except CorpusError:  # Again, so that the error numbers the text among all of them.
        return Corpus(chain(repeat([], before), map(as_tokens, texts)))


def is_cased(keys: list[Key]) -> bool:
    """A lower-case vocabulary may still have a few keys such as UNK."""
    first = list(map(str, keys[:1000]))
    return 50 * sum(key != key.lower() for key in first) > len(first)


def tokenized(tokens: list[Key]) -> list[str]:
    return separated_keys(tokens).decode().split("\n")


def respelt(wv: Any, corpus: Corpus) -> Corpus:
    """The corpus with the known words that its unknown tokens hold, such as "however" for "However,"."""
    keeps_case = cache(lambda: is_cased(wv.index_to_key))

    def for_subwords(word: str) -> str:
        return word if word.islower() or keeps_case() else word.lower()

    # A word such as "kong" may have no vector, but belong to a phrase that has.
    known = [wv.key_to_index, *(step.words for step in wv.steps if isinstance(step, PhraseTable))]
    speller = Speller(known, for_subwords if wv.subwords else None)
    return replaced(corpus, *speller.spell(corpus.table.keys(), tokenized))


def in_words(wv: Any, corpus: Corpus) -> Corpus:
    """The corpus after the vectors' own preparation. If that does not tokenize, it is respelt before any phrases."""
    is_raw = Tokenize() not in wv.steps
    for step in wv.steps:
        is_phrases = isinstance(step, PhraseTable)
        if is_phrases and is_raw:
            corpus, is_raw = respelt(wv, corpus), False
        corpus = step.on_batch(corpus) if is_phrases else step.on_corpus(corpus)
    return respelt(wv, corpus) if is_raw else corpus


def weighted_rows(wv: Any, words: list[Key]) -> tuple[Array, Array]:
    """Each word's vector times its weight, and a column of the weights. A word without a vector has zeros."""
    rows = np.fromiter(map(wv.key_to_index.get, words, repeat(-1)), dtype=np.int64, count=len(words))
    known, unknown = np.flatnonzero(rows >= 0), np.flatnonzero(rows < 0)
    weights = np.zeros((len(words), 1), dtype=np.float32)
    weights[known, 0] = A / (A + wv.vocabulary.frequencies(rows[known]))
    if len(known):
        vectors = np.ascontiguousarray(wv.vectors[rows])
        vectors[unknown] = 0
        vectors *= weights
    else:
        vectors = np.zeros((len(words), wv.vector_size), dtype=np.float32)
    if wv.subwords and (spelt := [i for i in unknown.tolist() if isinstance(words[i], str) and words[i]]):
        vectors[spelt] = wv.subwords.unknown([words[i] for i in spelt])
        weights[spelt, 0] = vectors[spelt].any(axis=1)
    return vectors, weights


def means(wv: Any, corpus: Corpus) -> Array:
    used = np.flatnonzero(corpus.counts)  # A word may occur only in phrases.
    places = np.full(len(corpus.table) + 1, -1, dtype=np.int32)  # The last is for BREAK.
    places[used] = np.arange(len(used))
    rows, starts = places[corpus.ids], np.concatenate([[0], np.flatnonzero(corpus.ids == BREAK) + 1])
    vectors, weights = weighted_rows(wv, corpus.table.keys(used))
    sums, totals = (np.zeros((len(corpus), width), dtype=np.float32) for width in (wv.vector_size, 1))
    add_rows(sums, vectors, starts, rows, 1)
    add_rows(totals, weights, starts, rows, 1)
    sums /= np.where(totals > 0, totals, 1)
    return sums


def embedded(wv: Any, texts: Iterable[Any]) -> Iterator[Array]:
    """The texts' vectors, a block of rows at a time. The texts are read only a little ahead."""
    jobs = batches(checked(texts))
    first = list(islice(jobs, 2))
    workers, jobs = THREADS if len(first) > 1 else 1, chain(iter(first), jobs)  # `iter` lets go of them when done.
    return ordered_map(lambda job: means(wv, in_words(wv, encoded(*job))), jobs, workers)


def embed(wv: Any, texts: Iterable[Any]) -> Array:
    memory = bytearray()  # It grows in place, where joining the blocks would need them twice.
    for block in embedded(wv, texts):
        memory += block.data
    return np.frombuffer(memory, dtype=np.float32).reshape(-1, wv.vector_size)
