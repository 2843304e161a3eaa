from typing import IO, Any

class Node:
    name: str
    arguments: Any
    state: Any
    items: list[Any] | None

class Parser:
    bytes_read: int
    def __init__(self, stream: IO[bytes], most_bytes: int, most_steps: int) -> None: ...
    def parse(self) -> Any: ...
