from collections.abc import Callable, Container

from cw2v._native.keytable import KeyTable
from cw2v._util.arrays import Array, Key

class Speller:
    def __init__(self, known: list[Container[Key]], for_subwords: Callable[[str], str] | None) -> None: ...
    def spell(self, tokens: list[Key], tokenize: Callable[[list[Key]], list[str]]) -> tuple[Array, KeyTable]: ...
