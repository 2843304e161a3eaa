"""`cw2v evaluate`."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from cw2v._util.files import find_files
from cw2v._util.text import counted
from cw2v.cli.common import add_command, positive, print_json, print_table
from cw2v.cli.tables import TOLD, add_columns, add_label_columns, layout, read_corpus
from cw2v.cli.vectors import add_vectors, load_model, load_vectors
from cw2v.tables.sources import table_files
from cw2v.vectors.keyed_vectors import KeyedVectors

METHODS = ("model", "vectors", "cooccurrence", "popularity")


def register(commands: Any) -> None:
    parser = add_command(commands, "evaluate", evaluate, has_json=True)
    add_vectors(parser)
    files: dict[str, Any] = {"nargs": "+", "action": "extend", "default": [], "metavar": "FILE"}
    parser.add_argument("--analogies", **files, help="'a b c d' lines, under ': section' lines")
    parser.add_argument("--pairs", **files, help="'word word score' lines")
    parser.add_argument("--score", metavar="COLUMN", help=f"of --pairs: the column of scores {TOLD}")
    parser.add_argument("--labels", **files, help="'key label label ...' lines, for node classification")
    add_label_columns(parser)
    described = "of the labelled keys, to train the classifier on (default: 0.5)"
    parser.add_argument("--train-fraction", type=float, default=0.5, metavar="X", help=described)
    parser.add_argument("--next-item", **files, help="held-out sequences, as text or as a table")
    parser.add_argument("--recommendations", **files, help="held-out baskets, as text or as a table; needs a model")
    parser.add_argument("--trained-on", **files, help="the training baskets, to score a count of their pairs too")
    parser.add_argument("-n", "--topn", type=positive, default=10, metavar="N", help="items to offer (default: 10)")
    add_columns(parser, has_comments=True)
    methods = ("3cosadd", "3cosmul")
    parser.add_argument("--method", type=str.lower, choices=methods, default=methods[0], help="for analogies")
    described = "use only the first N keys (default: 300000)"
    parser.add_argument("--restrict-vocab", type=positive, default=300_000, metavar="N", help=described)
    parser.add_argument("--case-sensitive", action="store_true", help="match words to keys exactly")
    described = "score tests with unknown words too: by subwords if possible, or else as wrong or as a cosine of 0"
    parser.add_argument("--dummy4unknown", action="store_true", help=described)


def evaluate(options: Namespace) -> None:
    """Score vectors on analogies, word pairs, node labels, next items or recommendations."""
    analogies, pairs, labels = find_files(options.analogies), each_test(options.pairs), each_test(options.labels)
    if not analogies + pairs + labels + options.next_item + options.recommendations:
        raise ValueError("give a test: --analogies FILE, --pairs, --labels, --next-item or --recommendations")
    wv = load_vectors(options)
    matching = {"restrict_vocab": options.restrict_vocab, "case_insensitive": not options.case_sensitive}
    matching["dummy4unknown"] = options.dummy4unknown
    reading = layout(options)
    results = [score_analogies(wv, str(path), options.method, options.encoding, matching) for path in analogies]
    results += [score_pairs(wv, str(path), matching | reading | {"score": options.score}) for path in pairs]
    for path in labels:
        columns = {"key": options.key, "label": options.label}
        found = wv.evaluate_node_classification(path, options.train_fraction, **columns, **reading)
        results.append({"file": str(path)} | found._asdict())
    if options.next_item:
        score = wv.evaluate_next_item(read_corpus(options.next_item, options), options.topn)
        results.append({"file": " ".join(options.next_item)} | score._asdict())
    if options.recommendations:
        results.append(score_recommendations(options))
    if options.json:
        return print_json(results)
    for result in results:
        print(result["file"])
        if "sections" in result:
            print_table(
                [("", "section", "accuracy", "correct", "coverage"), *map(section_row, result["sections"])],
                "<<>>>",
            )
        elif "popularity" in result:
            rates = [(name, result[name]) for name in METHODS if result[name]]
            rows = [("", name, *(f"{rate:.3f}" for rate in each.values())) for name, each in rates]
            print_table([("", f"hit rate at {options.topn}", "rest of basket", "next item"), *rows], "<<>>")
            print("  {baskets:,} baskets, coverage {coverage:.1%}".format(**result))
        elif "mrr" in result:
            print("  hit rate {hit_rate:.3f}, MRR {mrr:.3f}, coverage {coverage:.1%}".format(**result))
        elif "micro_f1" in result:
            print("  Micro-F1 {micro_f1:.3f}, Macro-F1 {macro_f1:.3f}, coverage {coverage:.1%}".format(**result))
        else:
            print("  Spearman {spearman:.3f}, Pearson {pearson:.3f}, coverage {coverage:.1%}".format(**result))
        if result.get("unknown"):
            tests = counted(result["unknown"], "question" if "sections" in result else "pair")
            print(f"  {tests} with an unknown word, {result['by_subwords']:,} scored by subwords")


def score_recommendations(options: Namespace) -> dict[str, Any]:
    trained_on = read_corpus(options.trained_on, options) if options.trained_on else None
    held_out, model = read_corpus(options.recommendations, options), load_model(options, "r")
    score = model.evaluate_recommendations(held_out, trained_on, options.topn)._asdict()
    return (
        {"file": " ".join(options.recommendations)}
        | score
        | {name: score[name] and score[name]._asdict() for name in METHODS}
    )


def each_test(paths: list[str]) -> list[Path]:
    """Each file is a test of its own, except that a folder of Parquet files is one table."""
    tests = []
    for path in paths:
        files = table_files(path)
        tests += [Path(path)] if Path(path).is_dir() and all(".parquet" in file.suffixes for file in files) else files
    return tests


def score_analogies(
    wv: KeyedVectors, path: str, method: str, encoding: str, matching: dict[str, Any]
) -> dict[str, Any]:
    score = wv.evaluate_word_analogies(path, similarity_function=method, encoding=encoding, **matching)
    sections = [{k: len(v) if isinstance(v, list) else v for k, v in section.items()} for section in score.sections]
    counts = {name: sections[-1][name] for name in ("unknown", "by_subwords")} if wv.subwords else {}
    return {"file": path, "accuracy": score.accuracy, "coverage": score.coverage, **counts, "sections": sections}


def section_row(section: dict[str, Any]) -> tuple[str, ...]:
    answered = section["correct"] + section["incorrect"]
    accuracy = f"{section['accuracy']:.1%}" if answered else "-"
    return "", section["section"], accuracy, f"{section['correct']}/{answered}", f"{section['coverage']:.1%}"


def score_pairs(wv: KeyedVectors, path: str, matching: dict[str, Any]) -> dict[str, Any]:
    score = wv.evaluate_word_pairs(path, **matching)
    correlations = {"spearman": float(score.spearman[0]), "pearson": float(score.pearson[0])}
    counts = {"unknown": score.unknown, "by_subwords": score.by_subwords} if wv.subwords else {}
    return {"file": path, **correlations, "coverage": score.coverage, **counts}
