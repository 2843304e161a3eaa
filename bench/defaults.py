"""Scores the chosen epochs beside fixed numbers of them, and updates beside gensim's."""

import argparse
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from bench.answers import retail
from bench.harness import print_table, timed
from cw2v import Corpus, Graph, KeyedVectors, Node2Vec, Word2Vec
from tests.samples import planted, planted_purity

EPOCHS, TOLERANCE = (2, 5, 15, 40), 0.03
PAIRS = ("wordsim353.tsv", "simlex999.txt")
# Keys, tokens, a sentence's length, and the chance that a token is of its topic.
PLANTED = [(1000, 200_000, 2, 0.5), (2000, 200_000, 20, 0.35), (5000, 1_000_000, 10, 0.3), (500, 30_000, 8, 0.5)]
PLANTED += [(800, 60_000, 3, 0.7), (4000, 400_000, 30, 0.25), (1500, 500_000, 4, 0.3), (300, 12_000, 12, 0.4)]
# No rule was fitted to these.
SET_ASIDE = [(1200, 90_000, 6, 0.55), (3000, 300_000, 15, 0.4), (600, 150_000, 3, 0.35), (400, 20_000, 25, 0.5)]


def first_tokens(sentences: list[list[str]], count: int) -> list[list[str]]:
    return sentences[: np.searchsorted(np.cumsum([len(each) for each in sentences]), count) + 1]


def read(path: Path) -> list[list[str]]:
    return list(Corpus.from_files(path))


def analogies(wv: KeyedVectors, folder: Path, name: str = "questions-words.txt") -> float:
    return wv.evaluate_word_analogies(folder / name, restrict_vocab=30_000).accuracy


def three_scores(wv: KeyedVectors, folder: Path) -> list[float]:
    return [analogies(wv, folder), *(wv.evaluate_word_pairs(folder / name).spearman[0] for name in PAIRS)]


def sets(options: argparse.Namespace) -> Iterator[tuple[str, Callable, Callable]]:
    """Each with a name, a function that trains, and one that scores the model."""
    folder = options.data / "eval"

    def both(name: str, corpus: Corpus, score: Callable) -> list:
        return [(f"{name}, {mode}", partial(Word2Vec, corpus, sg=sg), score) for sg, mode in enumerate(("CBOW", "sg"))]

    for shape in PLANTED + SET_ASIDE:
        name = f"{'set aside' if shape in SET_ASIDE else 'planted'} {shape}"
        yield from both(name, Corpus(planted(*shape)), lambda model: planted_purity(model.wv))
    early, late = retail(options.data)
    yield from both("retail", early, lambda model: model.evaluate_recommendations(late).vectors.rest_of_basket)
    english, czech = read(options.data / "english.txt.xz"), read(options.data / "czech.txt.xz")
    for tokens in (100_000, 500_000, 2_000_000):
        corpora = Corpus(first_tokens(english, tokens)), Corpus(first_tokens(czech, tokens))
        yield from both(f"English {tokens:,}", corpora[0], lambda model: np.mean(three_scores(model.wv, folder)))
        yield from both(
            f"Czech {tokens:,}", corpora[1], lambda model: analogies(model.wv, folder, "czech-analogies.txt")
        )
    for name in ("cora", "wikipedia", "blogcatalog"):
        graph, labels = (
            Graph.from_edgelist(options.data / f"graphs/{name}.edges"),
            options.data / f"graphs/{name}.labels",
        )
        yield (
            name,
            partial(Node2Vec, graph),
            lambda model, labels=labels: model.wv.evaluate_node_classification(labels).macro_f1,
        )


def epochs(options: argparse.Namespace) -> None:
    print_table(["", "chosen", "seconds", "score", "spread", *EPOCHS, "target"], [])
    seeds = range(1, options.repeats + 1)
    for name, train, score in sets(options):
        if not options.only or any(part in name for part in options.only):
            runs = [timed(train, seed=seed, workers=options.workers) for seed in seeds]
            ours = [score(model) for _, model in runs]
            fixed = [np.mean([score(train(epochs=n, seed=s, workers=options.workers)) for s in seeds]) for n in EPOCHS]
            is_met = max(fixed) - np.mean(ours) <= max(TOLERANCE * max(fixed), np.ptp(ours))
            cells = [name, " ".join(str(model.epochs) for _, model in runs), f"{runs[0][0]:.2f}"]
            cells += [f"{100 * value:.1f}" for value in (np.mean(ours), np.ptp(ours), *fixed)]
            print("|", " | ".join([*cells, "met" if is_met else "MISSED"]), "|", flush=True)


def gensim_update(model: Word2Vec, sentences: list[list[str]], has_outputs: bool) -> KeyedVectors:
    """From the same rows. Those of a file have no counts either."""
    import gensim

    theirs = gensim.models.Word2Vec(sg=model.sg, workers=2, min_count=5)
    counts = model.wv.counts if has_outputs else np.full(len(model.wv), 5)
    theirs.build_vocab_from_freq(dict(zip(model.wv.index_to_key, counts.tolist(), strict=True)))
    rows = [model.wv.get_index(key) for key in theirs.wv.index_to_key]
    theirs.wv.vectors[:] = model.wv.vectors[rows]
    if has_outputs:
        theirs.syn1neg[:] = model._state.weights.unpadded()["output_weights"][rows]
    theirs.build_vocab(sentences, update=True)
    theirs.train(sentences, total_examples=len(sentences), epochs=5)
    order = [*model.wv.index_to_key, *theirs.wv.index_to_key[len(rows) :]]
    return KeyedVectors.from_arrays(order, theirs.wv[order])


def updates(options: argparse.Namespace, scratch: Path) -> None:
    """A model of 10M tokens without 150 words of the pair sets is updated with text that has them."""
    folder, english, rows = options.data / "eval", read(options.data / "english.txt.xz"), []
    first = first_tokens(english, 10_000_000)
    counts = Counter(word for each in first_tokens(english[len(first) :], 1_000_000) for word in each)
    pairs = [[line for line in read(folder / name) if not line[0].startswith("#")] for name in PAIRS]
    words = {word.lower() for lines in pairs for line in lines for word in line[:2]}
    words -= {word.lower() for line in read(folder / "questions-words.txt") for word in line}
    new = set(np.random.default_rng(0).choice(sorted(w for w in words if 15 <= counts[w] <= 300), 150, False).tolist())
    for name, lines in zip(PAIRS, pairs, strict=True):
        (scratch / name).write_text("".join("\t".join(line) + "\n" for line in lines if new & {*line[:2]}))

    def scores(wv: KeyedVectors) -> str:
        found = analogies(wv, folder), *(wv.evaluate_word_pairs(scratch / name).spearman[0] for name in PAIRS)
        return " / ".join(f"{100 * value:.1f}" for value in found)

    later = [each for each in english[len(first) :] if not new.isdisjoint(each)]
    for sg, mode in enumerate(("CBOW", "skip-gram")):
        model = Word2Vec([[word for word in each if word not in new] for each in first], sg=sg)
        model.save(scratch / "model")
        model.wv.save_word2vec_format(scratch / "vectors.bin", binary=True)
        before = f"{100 * analogies(model.wv, folder):.1f}"
        for tokens in (100_000, 1_000_000):
            text, updated = first_tokens(later, tokens), Word2Vec.load(scratch / "model")
            updated.update(text)
            tuned = Word2Vec(text, pretrained=scratch / "vectors.bin", sg=sg)
            for source, ours in [("model", updated), ("file", tuned)]:
                theirs = gensim_update(model, text, source == "model")
                rows.append([f"{mode}, {tokens:,} tokens, from a {source}", before, scores(ours.wv), scores(theirs)])
    print_table(["analogies / new words' WS-353 / SimLex", "before", "cw2v", "gensim"], rows)
    print("\ntargets: analogies within 1 of those before; the new words no lower than gensim's")


def halves(options: argparse.Namespace, scratch: Path) -> None:
    english, rows = read(options.data / "english.txt.xz"), []
    for mode, settings in [("CBOW", {}), ("skip-gram", {"sg": 1}), ("CBOW, hs", {"hs": 1, "negative": 0})]:
        models = [Word2Vec(english[: len(english) // 2], **settings)]
        models[0].save(scratch / "model")
        for inertia in (1, 0):
            models.append(Word2Vec.load(scratch / "model"))
            models[-1].inertia = inertia
            models[-1].update(english[len(english) // 2 :])
        found = (three_scores(model.wv, options.data / "eval") for model in models)
        rows.append([mode, *(" / ".join(f"{100 * value:.1f}" for value in each) for each in found)])
    print_table(["analogies / WS-353 / SimLex", "first half", "updated", "with inertia 0"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of reference data, as in CW2V_DATA")
    parser.add_argument(
        "--checks", nargs="+", choices=["epochs", "updates", "halves"], default=["epochs", "updates", "halves"]
    )
    parser.add_argument("--only", nargs="+", metavar="TEXT", help="the sets whose names have one of these")
    parser.add_argument("--repeats", type=int, default=3, help="each with its own seed")
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if "epochs" in options.checks:
            epochs(options)
        for check in (updates, halves):
            if check.__name__ in options.checks:
                check(options, Path(folder))


if __name__ == "__main__":
    main()
