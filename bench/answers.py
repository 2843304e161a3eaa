"""Scores and times recommendations, suggested links and approximate neighbours, each beside its peer."""

import argparse
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from scipy import sparse

from bench.harness import print_machine, print_table, speed_row, timed
from cw2v import Corpus, Graph, Node2Vec, Word2Vec

HIT_TARGETS, BATCH_TARGET, EXACT_TARGET, FAISS_TARGET, FOUND_TARGET = (0.30, 0.28), 10, 8, 2, 0.95


def retail(data: Path, group: str = "InvoiceNo") -> list[Corpus]:
    """Before November 2011 and from then on, without cancellations and repeated items."""
    import pandas as pd

    rows = pd.read_csv(data / "retail.csv.xz", dtype=str).dropna(subset=group)
    rows = rows[~rows.InvoiceNo.str.startswith("C")]
    parts = (part.drop_duplicates([group, "StockCode"]) for _, part in rows.groupby(rows.InvoiceDate >= "2011-11"))
    return [Corpus.from_table(part, group, "StockCode") for part in parts]


def recommending(data: Path) -> None:
    import gensim

    rows = []
    for group in ("CustomerID", "InvoiceNo"):
        early, late = retail(data, group)
        models = [Word2Vec(early, seed=seed) for seed in (1, 2, 3)]
        rates = np.mean([model.evaluate_recommendations(late, early)[:4] for model in models], axis=0)
        rows.append([group, *("{:.3f} / {:.3f}".format(*each) for each in rates)])
    print_table([f"targets {HIT_TARGETS}", "model", "vectors", "popularity", "co-occurrence"], rows)
    model, theirs = Word2Vec(early), gensim.models.KeyedVectors(100)
    theirs.add_vectors(model.wv.index_to_key, model.wv.vectors)
    known = filter(None, ([item for item in basket if item in theirs] for basket in late))
    baskets, rows = list(islice(cycle(known), 1_000_000)), []
    peer = timed(lambda: [theirs.most_similar(basket) for basket in baskets[:10_000]])[0]
    rows.append(
        speed_row("100,000 baskets", 10 * peer, timed(model.recommend_batch, baskets[:100_000])[0], BATCH_TARGET)
    )
    rows.append(speed_row("1,000,000 baskets", 100 * peer, timed(model.recommend_batch, baskets)[0], BATCH_TARGET))
    rows.append(speed_row("10,000 calls", peer, timed(lambda: list(map(model.recommend, baskets[:10_000])))[0], 1))
    print_table(["", "gensim s, scaled from 10,000", "cw2v s", "ratio", "target"], rows)


def links(data: Path) -> None:
    """A tenth of the edges is hidden. Each counts from both ends, and Adamic-Adar's ties are broken at random."""
    rows, random = [], np.random.default_rng(1)
    for name in ("cora", "blogcatalog", "wikipedia"):
        graph = Graph.from_edgelist(data / f"graphs/{name}.edges")
        pairs, count = graph.adjacency.edges()[0], len(graph)
        hidden, shown = np.split(random.permutation(pairs[pairs[:, 0] != pairs[:, 1]]), [len(pairs) // 10])
        hidden, matrix = (
            np.vstack([hidden, hidden[:, ::-1]]),
            sparse.csr_array((np.ones(len(shown)), shown.T), (count, count)),
        )
        rest, matrix = Graph.from_edges(shown, nodes=range(count)), (matrix + matrix.T).astype(np.float32)
        model, nodes = Node2Vec(rest), np.unique(hidden[:, 0])
        seconds, found = timed(model.suggest_links, rest, nodes)
        rates = [np.mean([b in dict(found[a]) for a, b in hidden.tolist()])]
        units = model.wv[range(count)] / np.linalg.norm(model.wv[range(count)], axis=1, keepdims=True)
        shared = ((matrix / np.log(np.maximum(matrix.sum(axis=0), 2))) @ matrix).toarray()
        for scores in (shared + random.random(count) * 1e-6, units @ units.T):
            scores[matrix.nonzero()] = scores[range(count), range(count)] = -np.inf
            rates.append(np.mean(scores[*hidden.T] >= np.partition(scores, -10)[hidden[:, 0], -10]))
        rows.append([name, *(f"{rate:.3f}" for rate in rates), f"{seconds:.2f}"])
    print_table(["found in the top 10", "suggest_links", "Adamic-Adar (the target)", "cosine", "seconds"], rows)


def with_faiss(units: np.ndarray):
    import faiss

    index = faiss.index_factory(units.shape[1], "IVF1024,Flat", faiss.METRIC_INNER_PRODUCT)
    index.cp.max_points_per_centroid = 64
    index.train(units)
    index.add(units)
    return index


def neighbours(data: Path) -> None:
    """The exact search is timed on a twentieth of the keys. It needs faiss-cpu."""
    corpus = Corpus.from_files([data / "english.txt.xz", data / "czech.txt.xz"])
    wv = Word2Vec(corpus, min_count=1, max_final_vocab=400_000).wv
    names, tested = np.array(wv.index_to_key, dtype=object), slice(None, None, 20)
    exact, (true, _) = timed(wv.most_similar_batch, names[tested].tolist())

    def recall(found: np.ndarray) -> float:
        return np.mean((true[:, :, None] == found[:, None, :]).any(axis=2))

    ours, (found, _) = timed(wv.most_similar_batch, approximate=True)
    rows = [[*speed_row("exact", 20 * exact, ours, EXACT_TARGET), f"cw2v finds {recall(found[tested]):.3f}"]]
    building, index = timed(with_faiss, units := wv.get_normed_vectors())
    for index.nprobe in range(16, 129, 8):
        if recall(names[index.search(units[tested], 11)[1]]) >= FOUND_TARGET:
            break
    seconds, (_, found) = timed(index.search, units, 11)
    rows.append(
        [
            *speed_row(f"faiss, {index.nprobe} lists", building + seconds, ours, FAISS_TARGET),
            f"{recall(names[found[tested]]):.3f}",
        ]
    )
    print_table([f"{len(wv):,} keys", "peer s", "cw2v s", "ratio", "target", f"found (target {FOUND_TARGET})"], rows)


CHECKS = {check.__name__: check for check in (recommending, links, neighbours)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of reference data, as in CW2V_DATA")
    parser.add_argument("--checks", nargs="+", choices=CHECKS, default=list(CHECKS))
    options = parser.parse_args()
    print_machine()
    for name in options.checks:
        CHECKS[name](options.data)


if __name__ == "__main__":
    main()
