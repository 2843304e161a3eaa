"""Times ContextCounts on a corpus against two skip-gram epochs, which it should not exceed."""

import argparse
from pathlib import Path

from bench.harness import Results, print_machine, print_table, run_function, speed_row, timed


def measure(side: str, corpus: str, window: int) -> dict:
    import cw2v

    if side == "counts":
        return {"seconds": timed(cw2v.ContextCounts, corpus, window=window, min_count=5)[0]}
    return {"seconds": timed(cw2v.Word2Vec, corpus, window=window, sg=1, epochs=2)[0]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--window", type=int, default=5)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    print_machine()
    results, sides = Results(), ["epochs", "counts"]
    for side in sides * options.repeats:
        results.add("", side, run_function(measure, side, options.corpus.resolve(), options.window))
    row = speed_row("from the file", *(results.median("", side, "seconds") for side in sides), 1)
    print_table(["", "two epochs s", "counts s", "ratio", "target"], [row])


if __name__ == "__main__":
    main()
