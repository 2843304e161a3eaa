"""Which columns of a table are an edge's source, target and weight."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from cw2v.errors import TableError
from cw2v.tables import Column, Table
from cw2v.tables.words import NUMERIC

# These match names as `Table.plain_names` spells them.
SOURCE = "source|src|from|origin|start|head|parent"
TARGET = "target|tgt|dst|destination|dest|to|end|tail|child"
NODE = "(?:node|vertex)?(?:id|name|index)?"
NUMBERED_NODE = re.compile(r"(node|id|vertex|user|item|protein|gene|numericid)(id)?")
WEIGHTS = {"weight", "weights", "w", "value", "count", "strength", "score"}
NO_WEIGHT = re.compile(r"(.*id|key|index|timestamp|ts|date|datetime|(created|updated)at)")
PERSON = re.compile(r"(user|customer|client|member|visitor|account|author|session|order|invoice|basket)(id|no)?")
THING = re.compile(r"(item|product|movie|book|song|track|artist|article|page|paper|sku|tag|business)(id|no)?")

NAME_THE_ENDS = "name them with source= and target= (--source, --target), and any weight with weight= (--weight)"
USE_ADJLIST = "If each line is a node and then its neighbours, use Graph.from_adjlist (--adjlist)"


@dataclass(frozen=True)
class Asked:
    """What the user said."""

    source: Column = None
    target: Column = None
    weight: Column = None
    weighted: bool | None = None

    def __post_init__(self) -> None:
        if self.weight is not None and self.weighted is False:
            raise ValueError("weight= names a column of weights, but weighted=False says to use none: leave one out")

    @property
    def has_ends(self) -> bool:
        return self.source is not None or self.target is not None


def choose_columns(table: Table, asked: Asked) -> tuple[tuple[int, int], int | None]:
    """((source, target), weight). Where the table can be read in two ways, the error says how to choose."""
    source, target, weight = (None if c is None else table.find(c) for c in (asked.source, asked.target, asked.weight))
    if source is None or target is None:
        ends: Sequence[int] = [column for column in table.content if column != weight]
        if not asked.has_ends or len(ends) != 2:
            ends = named_ends(table) or unnamed_ends(table, asked, {source, target} - {None}, weight)
        others = [end for end in ends if end not in (source, target)]
        if asked.has_ends and len(others) != 1:
            raise table.question("only one end of the edges is named", NAME_THE_ENDS)
        source = others.pop(0) if source is None else source
        target = others.pop(0) if target is None else target
    if len({source, target, weight}) < 3:
        raise table.question("source, target and weight must be different columns", NAME_THE_ENDS)
    if weight is None and asked.weighted is not False:
        weight = (named_weight if any(table.plain_names) else unnamed_weight)(table, asked, (source, target))
    return (source, target), weight


def paired(names: list[str], first: str, second: str) -> list[tuple[int, int, str]]:
    """Pairs of columns whose names fit these patterns and are alike otherwise, with what they have in common."""
    found = [
        [(column, match[1]) for column, name in enumerate(names) if (match := re.fullmatch(pattern, name))]
        for pattern in (first, second)
    ]
    return [(a, b, rest) for a, rest in found[0] for b, other in found[1] if rest == other and a != b]


def named_ends(table: Table) -> tuple[int, int] | None:
    names = table.plain_names
    by_role = paired(names, f"(?:{SOURCE}){NODE}()", f"(?:{TARGET}){NODE}()")
    by_number = [pair for a, b in ("12", "ab", "uv") for pair in paired(names, f"(.*){a}", f"(.*){b}")]
    by_affix = paired(names, f"(?:{SOURCE})(.+)", f"(?:{TARGET})(.+)")
    by_affix += paired(names, f"(.+?)(?:{SOURCE})", f"(.+?)(?:{TARGET})")
    # Names such as start and end, or x1 and x2, may be those of an edge's attributes. They count only in front.
    front = set([column for column in table.content if not names[column].endswith("id") or len(table.content) == 2][:2])
    tiers = [
        [pair for pair in by_role if names[pair[0]] != "start" and names[pair[1]] != "end"],
        [pair for pair in by_number if NUMBERED_NODE.fullmatch(pair[2]) or names[pair[0]] == "u"],
        [pair for pair in by_role + by_number + by_affix if set(pair[:2]) in (front, set(table.content[:2]))],
    ]
    pairs = next(({pair[:2] for pair in tier} for tier in tiers if tier), None)
    if not pairs:
        return None
    if len(pairs) > 1:
        raise table.question("which two columns are the nodes?", NAME_THE_ENDS)
    source, target = pairs.pop()
    if target < source and names[source].startswith(("head", "parent")):  # Fields differ on which way these point.
        raise table.question(f"do edges lead from {table.label(target)} or to it?", NAME_THE_ENDS)
    return source, target


def overlap(table: Table, first: int, second: int) -> float:
    """The share of two columns' values that they have in common, as the two ends of edges do."""
    a, b = set(table.sampled(first)) - {""}, set(table.sampled(second)) - {""}
    return len(a & b) / max(1, len(a | b))


def is_attribute(table: Table, column: int) -> bool:
    name = table.plain_names[column]
    return name in WEIGHTS or (bool(NO_WEIGHT.fullmatch(name)) and not name.endswith(("id", "key")))


def unnamed_ends(table: Table, asked: Asked, given: set[int | None], weight: int | None) -> tuple[int, int]:
    """The first two columns, unless others may be the nodes."""
    columns = [
        column for column in table.content if column in given or (column != weight and not is_attribute(table, column))
    ]
    if len(columns) < 2 and len(table.content) > 2:
        columns = [column for column in table.content if column != weight and table.plain_names[column] != "weight"]
    if table.names is None and is_adjacency_list(table):
        raise table.question("its rows are not just two nodes each", f"{NAME_THE_ENDS}. {USE_ADJLIST}")
    if len(columns) < 2:
        raise table.question("an edge needs two columns of nodes", f"{NAME_THE_ENDS}, or give delimiter= (--delimiter)")
    first, second, *others = columns
    if any(table.plain_names):
        has_role = [bool(re.fullmatch(f"({SOURCE}|{TARGET}){NODE}", table.plain_names[c])) for c in columns]
        is_told = asked.weighted is not None or (weight is not None and bool(overlap(table, first, second)))
        is_clear = is_told if others else not has_role[0] or len(table.content) == 2
    else:
        is_weight = len(others) == 1 and (weight is None and any(map(NUMERIC.fullmatch, table.sampled(others[0]))))
        is_clear = not others or asked.weighted is not None or is_weight or weight is not None
    is_settled = asked.weighted and len(others) == 1 and table.holds_numbers(others[0])
    if others and not is_settled and (likelier := likelier_ends(table, columns)):
        example = f"source={table.label(likelier[0])} and target={table.label(likelier[1])}"
        raise table.question(f"which two columns are the nodes? Perhaps {example}", NAME_THE_ENDS)
    if not is_clear and overlap(table, first, second) and all(map(table.holds_numbers, others)):
        remedy = "name it with weight= (--weight), or pass weighted=False (--weighted 0)"
        raise table.question(
            "which column is the weight?", f"{remedy}. For other nodes than the first two, {NAME_THE_ENDS}"
        )
    if not is_clear:
        by_lines = f". {USE_ADJLIST}" if table.names is None else ""
        raise table.question("which two columns are the nodes?", NAME_THE_ENDS + by_lines)
    return first, second


def is_adjacency_list(table: Table) -> bool:
    """Whether each node has one row, whose further cells are nodes too."""
    rows = [[cell for cell in row if cell] for row in table.sample]
    heads, lengths = {row[0] for row in rows}, set(map(len, rows))
    if any(line.startswith("# GMT ") for line in table.preamble):  # As NetworkX marks its adjacency lists.
        return True
    if len(heads) < len(rows) or max(lengths) < 3 or lengths == {3}:
        return False
    nodes, further = heads.union(*(row[1:2] for row in rows)), [cell for row in rows for cell in row[2:]]
    share_of_nodes = sum(cell in nodes for cell in further) / len(further)
    if len(lengths) == 1:
        return len(set(further)) > 1 and share_of_nodes > 0.5
    return len(lengths) > 2 or 1 in lengths or (max(lengths) > 3 and share_of_nodes > 0)


def likelier_ends(table: Table, columns: list[int]) -> tuple[int, int] | None:
    """Two columns that look as much like the nodes as the first two do."""
    first, second, third = columns[:3]
    usual = overlap(table, first, second)
    if any(cell and not NUMERIC.fullmatch(cell) for cell in table.sampled(third)[:1]):  # Words, and so no weights.
        if len(set(table.sampled(second))) == 1 < len(set(table.sampled(third))) and not usual:
            return first, third
        best = max(combinations(columns[:6], 2), key=lambda pair: overlap(table, *pair))
        if overlap(table, *best) > usual:
            return best
    if not all(re.fullmatch(r"\d+|.*[^\d.,eE+-].*", cell) for cell in table.sampled(third)):  # Fractions are no nodes.
        return None
    if set(table.sampled(third)) == {"1"}:
        return None
    is_path = table.sampled(first)[1:] == table.sampled(second)[:-1] != []
    if table.is_row_id(first) and not is_path and 2 * overlap(table, second, third) >= usual:
        return second, third
    is_unique = len(set(table.sampled(first))) == len(table.sample)
    return (second, third) if is_unique and not usual and overlap(table, second, third) else None


def named_weight(table: Table, asked: Asked, ends: tuple[int, int]) -> int | None:
    names, others = table.plain_names, [column for column in table.content if column not in ends]
    usual = [c for c in others if names[c] == "weight"] or [c for c in others if names[c] in WEIGHTS]
    possible = usual or [c for c in others if table.holds_numbers(c) and not NO_WEIGHT.fullmatch(names[c])]
    is_third = table.names_are_a_comment and table.width == 3  # A comment does not change how the rows are read.
    if len(possible) == 1 and (usual or asked.weighted or is_third):
        return possible[0]
    if asked.weighted and not others and table.sampled(table.width):  # The header has no name for it.
        return table.width
    if not asked.weighted and (not possible or (asked.has_ends and not usual)):
        return None
    if len(possible) == 1:
        remedy = f"pass weight={table.label(possible[0])} (--weight), or weighted=False (--weighted 0)"
        raise table.question(f"is {table.label(possible[0])} a weight?", remedy)
    raise which_weight(table)


def unnamed_weight(table: Table, asked: Asked, ends: tuple[int, int]) -> int | None:
    """Without names, a third column is the weight."""
    others = [column for column in table.content if column not in ends]
    if set(ends) != set(table.content[:2]):
        numeric = [column for column in others if table.holds_numbers(column) and not table.is_row_id(column)]
        if asked.weighted and len(numeric) != 1:
            raise which_weight(table)
        return numeric[0] if asked.weighted else None
    if asked.weighted:
        if not others and not table.sampled(max(ends) + 1):
            raise which_weight(table)
        return others[0] if others else max(ends) + 1
    cells = table.sampled(others[0]) if len(others) == 1 else []
    if not any(map(NUMERIC.fullmatch, cells)):
        return None
    if all(re.fullmatch(r"(1\d{9}|[6-9]\d{8})(\d{3})?", cell) for cell in cells):  # Seconds since 1970, or thousandths.
        if asked.has_ends:
            return None
        remedy = f"pass weight={others[0]} (--weight), or weighted=False (--weighted 0)"
        raise table.question("is the third column a weight or a time?", remedy)
    return others[0]


def which_weight(table: Table) -> TableError:
    remedy = "name it with weight= (--weight), or pass weighted=False (--weighted 0)"
    return table.question("which column is the weight?", remedy)


def seem_two_sided(table: Table, ends: tuple[int, int]) -> bool:
    """Whether the ends are named as two kinds of thing, such as users and items."""
    a, b = (table.plain_names[end] if end < table.width else "" for end in ends)
    return any(PERSON.fullmatch(one) and THING.fullmatch(other) for one, other in ((a, b), (b, a)))
