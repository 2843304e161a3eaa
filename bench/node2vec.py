"""Times node2vec from an edge file to vectors beside PecanPy and fastnode2vec, with the F1 of each."""

import argparse
import sys
import tempfile
from pathlib import Path

from bench.harness import Results, print_machine, print_table, run_function, speed_row, timed

WALKS = {"walk_length": 80, "num_walks": 10}
EQUAL = {"vector_size": 128, "window": 10, "epochs": 1, "alpha": 0.025}
# On BlogCatalog, times each peer's speed.
TARGETS = {("pecanpy", "cw2v"): 20, ("fastnode2vec", "cw2v"): 15, ("pecanpy", "cw2v defaults"): 5}
STEP_COST_TARGET = 5
MEMORY_TARGET_MB = 2000


def run_cw2v(edges: str, p: float, q: float, workers: int, settings: dict = EQUAL | WALKS):
    import cw2v

    wv = cw2v.Node2Vec(cw2v.Graph.from_edgelist(edges), p=p, q=q, workers=workers, **settings).wv
    return wv.index_to_key, wv.vectors


def run_defaults(edges: str, p: float, q: float, workers: int):
    return run_cw2v(edges, p, q, workers, {})


def edge_rows(edges: str) -> list[list[str]]:
    with open(edges) as lines:
        return [line.split() for line in lines]


def run_pecanpy(edges: str, p: float, q: float, workers: int):
    from pecanpy.pecanpy import SparseOTF

    graph = SparseOTF(p=p, q=q, workers=workers)
    with open(edges) as lines:
        weighted = len(lines.readline().split()) == 3
    graph.read_edg(edges, weighted=weighted, directed=False, delimiter=" ")
    vectors = graph.embed(dim=EQUAL["vector_size"], window_size=EQUAL["window"], epochs=1, **WALKS)
    return graph.nodes, vectors


def run_fastnode2vec(edges: str, p: float, q: float, workers: int):
    from fastnode2vec import Graph, Node2Vec

    rows = [(a, b, *map(float, weight)) for a, b, *weight in edge_rows(edges)]
    graph = Graph(rows, directed=False, weighted=len(rows[0]) == 3, verbose=False)
    sizes = {"dim": EQUAL["vector_size"], "walk_length": WALKS["walk_length"], "window": EQUAL["window"]}
    model = Node2Vec(graph, p=p, q=q, workers=workers, **sizes)
    model.train(epochs=WALKS["num_walks"], verbose=False)  # Its epoch is one walk from each node.
    return model.wv.index_to_key, model.wv.vectors


SIDES = {
    "pecanpy": run_pecanpy,
    "fastnode2vec": run_fastnode2vec,
    "cw2v": run_cw2v,
    "cw2v defaults": run_defaults,
}


def embed(side: str, edges: str, p: float, q: float, workers: int, output: str) -> dict:
    """A first run on a tiny graph does the imports and just-in-time compilation."""
    import numpy as np

    tiny = Path(output).with_name("tiny.edges")
    tiny.write_text("".join(" ".join(row) + "\n" for row in edge_rows(edges)[:20]))
    SIDES[side](str(tiny), p, q, workers)
    # PecanPy compiles its walker anew for every graph, so what a second tiny run takes is left out too.
    overhead = timed(SIDES[side], str(tiny), p, q, workers)[0] if side == "pecanpy" else 0
    seconds, (keys, vectors) = timed(SIDES[side], edges, p, q, workers)
    np.savez(output, keys=np.array(list(keys), dtype=str), vectors=vectors)
    return {"seconds": seconds - overhead}


def score(output: str, labels: str) -> dict:
    import numpy as np

    from cw2v import KeyedVectors

    saved = np.load(output)
    found = KeyedVectors.from_arrays(saved["keys"], saved["vectors"]).evaluate_node_classification(labels)
    return {"Micro-F1": found.micro_f1, "Macro-F1": found.macro_f1}


def power_law(nodes: int, edges: int, num_walks: int) -> dict:
    """Chung-Lu with degrees of exponent 2.5. Returns the cost of a step, and then trains."""
    import cw2v
    from bench.inputs import power_law_edges

    graph = cw2v.Graph.from_edges(power_law_edges(nodes, edges))
    measured = {}
    for p, q in [(1, 1), (0.25, 4), (4, 0.25)]:
        seconds, ids = timed(graph.walks(p=p, q=q).stream, slice(0, 50_000))
        measured[f"ns a step, p={p}, q={q}"] = seconds / len(ids) * 1e9
    return measured | {"training": timed(cw2v.Node2Vec, graph, p=0.25, q=4, num_walks=num_walks)[0]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("edges", type=Path, nargs="?", help="'source target [weight]' lines, with spaces")
    parser.add_argument("labels", type=Path, nargs="?")
    parser.add_argument("--p", type=float, default=0.25)
    parser.add_argument("--q", type=float, default=0.25)
    parser.add_argument("--sides", nargs="+", choices=SIDES, default=list(SIDES))
    parser.add_argument("--peer-python", default=sys.executable, help="has pecanpy and fastnode2vec installed")
    parser.add_argument("--power-law", type=int, metavar="WALKS", help="train on 1M nodes with this num_walks")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    print_machine()
    if options.power_law:
        measured = run_function(power_law, 1_000_000, 10_000_000, options.power_law)
        ratio = measured["ns a step, p=0.25, q=4"] / measured["ns a step, p=1, q=1"]
        rows = [[name, f"{value:.0f}"] for name, value in measured.items()]
        rows.append([f"step cost ratio (target {STEP_COST_TARGET})", f"{ratio:.1f}"])
        print_table([f"power law (memory target {MEMORY_TARGET_MB} MB)", ""], rows)
    if options.edges:
        compare(options)


def compare(options: argparse.Namespace) -> None:
    results, columns = Results(), ["seconds", "peak MB", "Micro-F1", "Macro-F1"]
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "vectors.npz")
        for side in options.sides * options.repeats:
            python = sys.executable if side.startswith("cw2v") else options.peer_python
            arguments = options.edges.resolve(), options.p, options.q, options.workers, output
            measured = run_function(embed, side, *arguments, python=python)
            results.add("", side, run_function(score, output, options.labels.resolve()) | measured)
    rows = [[side, *(f"{results.median('', side, name):.3g}" for name in columns)] for side in options.sides]
    print_table(["", *columns], rows)
    rows = [
        speed_row(f"{ours} against {peer}", *(results.median("", side, "seconds") for side in (peer, ours)), target)
        for (peer, ours), target in TARGETS.items()
        if {peer, ours} <= set(options.sides)
    ]
    print_table(["", "peer s", "cw2v s", "ratio", "target on BlogCatalog"], rows)


if __name__ == "__main__":
    main()
