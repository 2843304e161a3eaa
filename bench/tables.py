"""Times the reading of large tables of events and edges, beside another install of cw2v."""

import argparse
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from bench import inputs
from bench.harness import Results, print_machine, print_table, run_function, speed_row, timed

TARGET = 1  # Times the other install's speed, in no more memory.


def read(kind: str, path: str) -> dict:
    if kind == "edges without pyarrow":
        sys.modules["pyarrow"] = None
    import cw2v

    if kind.startswith("edges"):
        seconds, graph = timed(cw2v.Graph.from_edgelist, path)
        return {"seconds": seconds, "size": len(graph)}
    if kind == "frame":
        import pandas as pd

        path = pd.read_parquet(path)
    seconds, corpus = timed(cw2v.Corpus.from_table, path, "user", "sku", "time")
    return {"seconds": seconds, "size": len(corpus)}


def cases(folder: Path, rows: int) -> dict[str, tuple[str, Callable[[Path], object]]]:
    """For each file's name: how it is read, and what writes it."""
    import pandas as pd
    import polars as pl

    events = pl.read_parquet(inputs.events(folder, rows))
    named = events.with_columns(
        pl.format("user-{}", "user").alias("user"),
        pl.format("SKU {}", "sku").alias("sku"),
        pl.from_epoch("time").dt.to_string("%Y-%m-%d %H:%M:%S"),
        note=pl.lit('Large, 7" frame'),
    )
    edges = pl.from_pandas(pd.DataFrame(inputs.power_law_edges(rows // 10, rows), columns=["source", "target"]))
    weighted = edges.with_columns(weight=np.random.default_rng(0).integers(1, 999, rows) / 100)
    weighted = weighted.with_columns(pl.format("n{}", name).alias(name) for name in ("source", "target"))

    def write_edges(path: Path) -> None:
        edges.write_csv(path, separator=" ", include_header=False)

    return {
        "events.parquet": ("events", events.write_parquet),
        "events with names.parquet": ("events", named.write_parquet),
        "events in a frame.parquet": ("frame", events.write_parquet),
        "events.csv": ("events", events.write_csv),
        "events with names, dates and quotes.csv": ("events", named.write_csv),
        "events.jsonl": ("events", events.write_ndjson),
        "edges.txt": ("edges", write_edges),
        "edges without pyarrow.txt": ("edges without pyarrow", write_edges),
        "edges with names and weights.csv": ("edges", weighted.write_csv),
    }


def write_files(folder: str, rows: int, only: str) -> dict:
    """In a process of its own, since a child's peak memory starts at its parent's."""
    chosen = {name: case for name, case in cases(Path(folder), rows).items() if re.search(only, name)}
    for name, (_, write) in chosen.items():
        write(Path(folder, name))
    return {"kinds": {name: kind for name, (kind, _) in chosen.items()}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--other", required=True, metavar="PYTHON", help="has the other cw2v, with pandas and pyarrow")
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", default="", metavar="REGEX", help="the files whose names match")
    options = parser.parse_args()
    print_machine()
    results, sides, table = Results(), {"other": options.other, "this": sys.executable}, []
    with tempfile.TemporaryDirectory() as folder:
        for name, kind in run_function(write_files, folder, options.rows, options.only)["kinds"].items():
            for side in [*sides] * options.repeats:
                results.add(name, side, run_function(read, kind, Path(folder, name), python=sides[side]))
            seconds, memory, sizes = (
                [results.median(name, s, q) for s in sides] for q in ("seconds", "peak MB", "size")
            )
            if sizes[0] != sizes[1]:
                raise SystemExit(f"{name}: the two installs read different data")
            table.append([*speed_row(name, *seconds, TARGET), *(f"{peak:.0f}" for peak in memory)])
    print_table(["", "other s", "this s", "ratio", "target", "other MB", "this MB"], table)


if __name__ == "__main__":
    main()
