"""Dividing a corpus among ranks."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, chain
from pathlib import Path
from typing import Any

from cw2v._util.arrays import Array, equal_part
from cw2v._util.files import Decoding, find_files, is_plain_file, span_blocks, text_blocks
from cw2v._util.group import Group
from cw2v._util.overlap import named_paths
from cw2v.corpus.corpus import Corpus, as_corpus
from cw2v.corpus.text_files import LONGEST_TOKEN, encode_texts, whole_tokens


@dataclass
class Shard:
    """What one rank has read."""

    corpus: Corpus
    ranks: Group
    holders: Group
    """The ranks whose `corpus` together make the whole. If every rank has all of it, that is this one alone."""

    def totals(self) -> tuple[int, int]:
        """The sentences and tokens of the whole corpus."""
        sentences, tokens = zip(*self.holders.gather((len(self.corpus), self.corpus.total_tokens)), strict=True)
        return sum(sentences), sum(tokens)

    def to_train(self, ids: Array) -> Array:
        return ids if self.holders.size > 1 else ids[equal_part(len(ids), self.ranks.rank, self.ranks.size)]


def read_shard(source: Any, ranks: Group, decoding: Decoding, workers: int, raw: bool, whole: bool) -> Shard:
    """Files that every rank names are divided, if they can be and need not be `whole`.

    Other data is the whole corpus if it is the same on every rank, and otherwise each rank's own part.
    """
    if ranks.size == 1:
        return Shard(as_corpus(source, decoding, workers, raw), ranks, ranks)
    files = find_files(named_paths(source))
    sizes = [path.stat().st_size for path in files]
    can_cut = [codecs.lookup(decoding.encoding).name.startswith("utf-8") and is_plain_file(path) for path in files]
    same_files = ranks.agree((files, sizes))
    if not whole and same_files and files and (all(can_cut) or len(files) >= ranks.size):
        ours = equal_part(sum(sizes), ranks.rank, ranks.size)
        places = zip(files, accumulate(sizes, initial=0), can_cut, strict=False)
        blocks = (blocks_within(path, ours.start - at, ours.stop - at, cut, decoding) for path, at, cut in places)
        texts = chain.from_iterable(map(whole_tokens, blocks, files, strict=True))
        return Shard(Corpus.from_stream(encode_texts(texts, workers)), ranks, ranks)
    corpus = as_corpus(source, decoding, workers, raw)
    return Shard(corpus, ranks, Group() if ranks.agree(corpus.fingerprint()) else ranks)


def blocks_within(path: Path, start: int, stop: int, can_cut: bool, decoding: Decoding) -> Iterator[str]:
    """The text from about `start` to `stop`, in bytes. A file that cannot be cut goes with its middle."""
    size = path.stat().st_size
    if can_cut and stop > 0 and start < size:
        yield from span_blocks(path, next_cut(path, start), next_cut(path, stop), decoding)
    elif not can_cut and start <= size // 2 < stop:
        yield from text_blocks(path, decoding)


def next_cut(path: Path, offset: int) -> int:
    """The first line end from here on. In a very long line, such as text8's only one, the first space."""
    if offset <= 0:
        return 0
    with path.open("rb") as file:
        file.seek(offset)
        ahead = file.read(4 * LONGEST_TOKEN)
    found = re.search(rb"[\r\n]", ahead)
    if not found and len(ahead) == 4 * LONGEST_TOKEN:
        found = re.search(rb"\s|\xc2\xa0|\xe3\x80\x80", ahead)
    return offset + (found.end() if found else len(ahead))
