from collections.abc import Iterable

from cw2v._native.keytable import KeyTable
from cw2v._util.arrays import Array

def count_candidates(
    ids: Array, word_counts: Array, is_connector: Array, min_count: int
) -> tuple[Array, int, KeyTable]: ...

class Matcher:
    def __init__(self, sequences: Iterable[list[int]], is_connector: Array) -> None: ...
    def join(self, words: Array, ids: Array, first_phrase_id: int) -> Array: ...
