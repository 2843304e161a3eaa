"""The phrases in one of gensim's files."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

from cw2v._util.arrays import PathLike
from cw2v.formats.gensim_file import GensimFile, Saved, reading_gensim_file
from cw2v.formats.model_file import require
from cw2v.formats.pickled import columns
from cw2v.preparation.phrase_table import PhraseTable, splits

SCORERS = {"gensim.models.phrases.original_scorer": "default", "gensim.models.phrases.npmi_scorer": "npmi"}


@dataclass
class GensimPhrases:
    table: PhraseTable
    """With the connector words and the delimiter. A frozen file of gensim 4 has no counts, so they are 0."""
    min_count: int
    threshold: float
    scoring: str
    """Either "default" or "npmi", or in a frozen file the name of another function."""
    vocab: Mapping[str, int] | None
    """The count of each word and of each candidate, joined by the delimiter. None if the file is frozen."""
    corpus_word_count: int


def read_gensim_phrases(path: PathLike) -> GensimPhrases:
    with reading_gensim_file(path) as file:
        return from_file(file)


def from_file(file: GensimFile) -> GensimPhrases:
    file.check_kind("Phrases")
    saved, pickle = file.root, file.pickle
    name = saved.first("connector_words", "common_terms")
    connectors = sorted({as_text(saved, word) for word in pickle.members(saved[name])}) if name in saved else []
    scorer: Any = saved["scoring"] if "scoring" in saved else "default"
    scoring = str(scorer if type(scorer) is str else SCORERS.get(scorer.name, scorer.name))
    delimiter, words = as_text(saved, saved.plain("delimiter")), int(saved.plain("corpus_word_count", 0))
    empty = PhraseTable([], connectors, delimiter)
    found = GensimPhrases(empty, int(saved.plain("min_count")), float(saved.plain("threshold")), scoring, None, words)
    keys, values = columns(saved[saved.first("phrasegrams", "vocab")])
    texts = [as_text(saved, key, delimiter) for key in pickle.keys(keys)]
    if "phrasegrams" in saved:
        scored = frozen_phrases(saved, found, texts, values)
    elif scoring in SCORERS.values():
        counts = values if set(map(type, values)) <= {int} else [int(pickle.plain(value)) for value in values]
        require(min(counts, default=0) >= 0 and max([words, *counts]) < 2**63, "a count is out of range")
        found.vocab = MappingProxyType(dict(zip(texts, counts, strict=True)))
        scored = counted_phrases(saved, found, found.vocab)
    else:
        remedy = "Save phrases.freeze() in gensim, which keeps the scores"
        raise file.refusal(f"which scores with {scoring!r:.100}, and cw2v runs nothing that a file names. {remedy}")
    best = sorted((phrase for phrase in scored if phrase[2] > found.threshold), key=lambda phrase: -phrase[2])
    found.table = PhraseTable(best, connectors, delimiter)
    return found


def as_text(saved: Saved, key: Any, delimiter: str = "") -> str:
    """Before 4.0 words were UTF-8 bytes, which from Python 2 come as Latin-1, and frozen phrases were tuples."""
    if type(key) is tuple:
        saved.file.pickle.spend(len(key) * len(delimiter))
        return delimiter.join(as_text(saved, word) for word in key)
    if type(key) is str and "connector_words" in saved:
        return key
    return (key.encode("latin-1") if type(key) is str else key).decode()


def frozen_phrases(saved: Saved, found: GensimPhrases, texts: list[str], values: list[Any]) -> Iterator[list[Any]]:
    """gensim keeps only a phrase's text, and so joins each way to read it."""
    reading = found.table.delimiter, frozenset(found.table.connector_words), saved.file.pickle.spend
    for text, value in zip(texts, map(saved.file.pickle.plain, values), strict=True):
        count, score = value if type(value) is tuple else (0, value)
        yield from ([words, count, score] for words in splits(text, *reading))


def counted_phrases(saved: Saved, found: GensimPhrases, vocab: Mapping[str, int]) -> Iterator[list[Any]]:
    reading = found.table.delimiter, frozenset(found.table.connector_words), saved.file.pickle.spend
    total = found.corpus_word_count
    for text, count in vocab.items():
        for words in splits(text, *reading) if count >= max(1, found.min_count) else ():
            if not (apart := vocab.get(words[0], 0) * vocab.get(words[-1], 0)):
                continue
            if found.scoring == "default":
                yield [words, count, (count - found.min_count) / apart * len(vocab)]
            else:
                require(count < total, "a phrase occurs as often as all words together")
                yield [words, count, math.log(count * total / apart) / -math.log(count / total)]
