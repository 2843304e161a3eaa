"""The dict of attributes that NetworkX writes after each edge."""

import re
from collections.abc import Iterator

from cw2v.errors import TableError

DICT_START = re.compile(r"\{('|\}$)")


def dict_start(line: str) -> int | None:
    line = line.rstrip()
    found = DICT_START.search(line) if line.endswith("}") else None
    return found.start() if found else None


def edge_delimiter(lines: list[str]) -> str | None:
    """What stands before the dict, if most of these lines end with one."""
    marks = [line[start - 1] for line in lines if (start := dict_start(line))]
    filled = sum(bool(line.strip()) and not line.startswith("#") for line in lines)
    return marks[0] if marks and 2 * len(marks) >= filled and marks[0] in " \t,;|" else None


def without_dicts(name: str, head: str, blocks: Iterator[str], attribute: str) -> tuple[str, Iterator[str]]:
    """The text with each dict replaced by one attribute's value, or by 1 if it has none."""
    key = f"{attribute!r}: "
    if attribute != "weight" and key not in head:
        raise TableError(
            f"{name}: its edges have no attribute {attribute!r}; give weight= (--weight) one that they have"
        )
    value = re.compile(re.escape(key) + r"(?:np\.\w+\()?([^,})]+)")

    def reduced(line: str) -> str:
        if not (start := dict_start(line)):
            return line
        found = value.search(line, start)
        return line[:start] + (found[1] if found else "1")

    def reduced_block(block: str) -> str:
        if "{'" not in block:
            block = block.replace("{}\n", "1\n")
        return "\n".join(map(reduced, block.split("\n"))) if "}" in block else block

    return reduced_block(head), map(reduced_block, blocks)
