"""Tokenizing and lower-casing. On a corpus, each works once on every distinct token, not on every occurrence."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from cw2v._native.constants import BREAK
from cw2v._native.encode import encode_text, expand
from cw2v._native.keytable import KeyTable
from cw2v._native.words import separate_words
from cw2v._util.arrays import Array, Key, row_blocks
from cw2v.corpus import Corpus
from cw2v.corpus.stream import StreamWriter

LETTERS = re.compile(r"[^\W\d]+")


def simple_preprocess(doc: str | bytes, deacc: bool = False, min_len: int = 2, max_len: int = 15) -> list[str]:
    """The runs of letters in a text, in lower case, as gensim's function of this name finds them.

    `deacc` drops accents. `tokenize` is better for most text: it keeps numbers, and the vowel signs of Indic scripts.
    """
    text = (doc.decode(errors="ignore") if isinstance(doc, bytes) else doc).lower()
    if deacc:
        letters = (each for each in unicodedata.normalize("NFD", text) if unicodedata.category(each) != "Mn")
        text = unicodedata.normalize("NFC", "".join(letters))
    return [word for word in LETTERS.findall(text) if min_len <= len(word) <= max_len and word[0] != "_"]


def separated(lines: Iterable[str]) -> bytes:
    """In NFC, so that an accent is the same however it was typed."""
    return separate_words("\n".join([unicodedata.normalize("NFC", line) for line in lines]).encode(errors="replace"))


def separated_keys(keys: list[Key]) -> bytes:
    """One whole line for each key."""
    text = "\n".join([*map(str, keys), ""])
    if text.count("\n") == len(keys) and unicodedata.is_normalized("NFC", text):
        return separated([text])
    return separated([*[str(key).replace("\n", " ") for key in keys], ""])


def replaced(corpus: Corpus, parts: Array, table: KeyTable) -> Corpus:
    """The corpus with each id i replaced by sentence i of the stream `parts`, whose keys are in `table`."""
    writer, starts = StreamWriter(), np.concatenate([[0], np.flatnonzero(parts == BREAK) + 1])
    writer.table = table
    for block in row_blocks(len(corpus.ids), 1):
        writer.append(expand(corpus.ids[block], parts, starts))
    return Corpus.from_stream(writer)


@dataclass(frozen=True)
class Tokenize:
    def on_tokens(self, tokens: list[Key]) -> list[Key]:
        return separated(map(str, tokens)).decode().split()

    def on_corpus(self, corpus: Corpus) -> Corpus:
        table = KeyTable()
        return replaced(corpus, encode_text(separated_keys(corpus.table.keys()), table, keep_blank_lines=True), table)

    def describe(self) -> dict[str, Any]:
        return {}


@dataclass(frozen=True)
class Lowercase:
    def on_tokens(self, tokens: list[Key]) -> list[Key]:
        return [token.lower() if isinstance(token, str) else token for token in tokens]

    def on_corpus(self, corpus: Corpus) -> Corpus:
        return corpus.renamed(self.on_tokens(corpus.table.keys()))

    def describe(self) -> dict[str, Any]:
        return {}
