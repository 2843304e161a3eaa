"""What the driver trains on: anything that offers numbered batches of ids."""

from typing import Protocol

from cw2v.arrays import Array, equal_part
from cw2v.config import Config
from cw2v.corpus.shares import Share
from cw2v.graph import Walks
from cw2v.ranks import Ranks

SHORT_BATCH, LONGEST_BATCH = 4096, 40_000
BATCHES_EACH = 100  # The fewest in a run for each thread.


class Source(Protocol):
    """One rank's share of the data."""

    tokens: int
    """In an epoch."""

    def batch_count(self, length: int) -> int:
        """How many batches of about this length make an epoch."""

    def batch(self, epoch: int, number: int, batches: int) -> tuple[Array, int, int]:
        """(ids, begin, end): ids[begin:end] are the centres, and their windows may reach beyond."""

    def fingerprint(self) -> int:
        """A checksum of the data."""


def batch_length(config: Config, tokens: int, epochs: int, threads: int) -> int:
    """The tokens in a batch.

    Long batches exchange hot rows less often, which is faster, but those rows grow stale. So the batches
    in flight make up a thousandth of the run, and each thread has several in an epoch. Only a run that is too small
    to give each thread its share gets batches below SHORT_BATCH, down to one that still has 5,000 context words.
    """
    shortest = min(max(tokens * epochs // (threads * BATCHES_EACH), 5120 // config.radius, 64), SHORT_BATCH)
    chosen = min(tokens * epochs // 1000, tokens // 16) // threads
    return min(max(config.batch_words or chosen, shortest), LONGEST_BATCH)


class CorpusSource:
    """Equal slices of a corpus. A cut may fall inside a sentence, since windows reach across it."""

    def __init__(self, share: Share, ids: Array, ranks: Ranks) -> None:
        self.fingerprint = share.corpus.fingerprint
        self._ids = share.to_train(ids, ranks)
        self.tokens = share.corpus.total_tokens * len(self._ids) // max(1, len(ids))

    def batch_count(self, length: int) -> int:
        return max(1, -(-len(self._ids) // length))

    def batch(self, epoch: int, number: int, batches: int) -> tuple[Array, int, int]:
        part = equal_part(len(self._ids), number, batches)
        return self._ids, part.start, part.stop


class WalkSource:
    """Fresh walks, made by the thread that trains on them."""

    def __init__(self, walks: Walks, steps: int, ranks: Ranks) -> None:
        self.fingerprint = walks.fingerprint
        self._walks = walks
        self._ours = range(len(walks))[equal_part(len(walks), ranks.rank, ranks.size)]
        self.tokens = steps // ranks.size

    def batch_count(self, length: int) -> int:
        return max(1, min(-(-self.tokens // length), len(self._ours)))

    def batch(self, epoch: int, number: int, batches: int) -> tuple[Array, int, int]:
        walks = self._ours[equal_part(len(self._ours), number, batches)]
        ids = self._walks.stream(slice(walks.start, walks.stop), epoch)
        return ids, 0, len(ids)
