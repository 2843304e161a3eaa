"""What the driver trains on: anything that offers numbered batches of ids."""

from typing import Protocol

from cw2v.arrays import Array
from cw2v.corpus import Corpus
from cw2v.graph import Walks


class Source(Protocol):
    batches: int
    """Batches in an epoch."""
    tokens: int
    """Tokens in an epoch, for the progress bar."""

    def batch(self, epoch: int, number: int) -> tuple[Array, int, int]:
        """(ids, begin, end): ids[begin:end] are the centres, and their windows may reach beyond."""


def batch_length(batch_words: int | None, tokens: int, epochs: int, threads: int) -> int:
    """The tokens in a batch.

    Long batches exchange hot rows less often, which is faster, but those rows grow stale. So the batches
    in flight make up a thousandth of the run, and each thread has several in an epoch.
    """
    chosen = min(tokens * epochs // 1000, tokens // 16) // threads
    return min(max(batch_words or chosen, 4096), 40_000)


class CorpusSource:
    """Equal slices of a corpus. A cut may fall inside a sentence, since windows reach across it."""

    def __init__(self, corpus: Corpus, length: int) -> None:
        self._ids = corpus.ids
        self.tokens = corpus.total_tokens
        self.batches = -(-len(corpus.ids) // length)

    def batch(self, epoch: int, number: int) -> tuple[Array, int, int]:
        part = equal_part(len(self._ids), number, self.batches)
        return self._ids, part.start, part.stop


class WalkSource:
    """Fresh walks, made by the thread that trains on them."""

    def __init__(self, walks: Walks, steps: int, length: int) -> None:
        self._walks = walks
        self.tokens = steps
        self.batches = min(-(-steps // length), len(walks))

    def batch(self, epoch: int, number: int) -> tuple[Array, int, int]:
        ids = self._walks.stream(equal_part(len(self._walks), number, self.batches), epoch)
        return ids, 0, len(ids)


def equal_part(length: int, number: int, parts: int) -> slice:
    return slice(length * number // parts, length * (number + 1) // parts)
