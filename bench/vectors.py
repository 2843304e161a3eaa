"""Times files, queries and start-up beside gensim, on generated vectors."""

import argparse
import sys
import tempfile
from pathlib import Path

from bench import inputs
from bench.harness import (
    Results,
    print_machine,
    print_table,
    run_command,
    run_cw2v,
    run_function,
    speed_row,
    timed,
)

SIZE = 300
# Times gensim's speed.
TARGETS = {
    "load text": 10,
    "load binary": 4,
    "save text": 6,
    "save binary": 1.5,
    "top 10 for 10,000 keys": 5,
    "all analogies": 6,
    "one most_similar": 1,
    "one most_similar, model": 1,
    "import": 2,
}
ANSWER_TARGET = 10  # `cw2v similar` on the converted file, against gensim's loading of the binary one.
MEMORY_TARGET = 1.3  # Times the matrix's size, to convert.


def keyed_vectors(library: str):
    if library == "gensim":
        from gensim.models import KeyedVectors
    else:
        from cw2v import KeyedVectors
    return KeyedVectors


def generate(folder: str, rows: int, suffix: str) -> dict:
    return {"path": str(inputs.vectors(Path(folder), rows, suffix, SIZE))}


def load(library: str, path: str) -> dict:
    return {"seconds": timed(keyed_vectors(library).load_word2vec_format, path, binary=True)[0]}


def one_query(wv) -> float:
    wv.most_similar(wv.index_to_key[0])  # gensim computes its norms here.
    return sorted(timed(wv.most_similar, key)[0] for key in wv.index_to_key[:101])[50]


def files_and_queries(library: str, folder: str, loop: int) -> dict:
    times = {}
    for kind in ("text", "binary"):
        binary, output = kind == "binary", Path(folder, "saved")
        times[f"load {kind}"], wv = timed(
            keyed_vectors(library).load_word2vec_format, f"{folder}/{kind}", binary=binary
        )
        times[f"save {kind}"] = timed(wv.save_word2vec_format, str(output), binary=binary)[0]
        output.unlink()
    times["one most_similar"] = one_query(wv)
    keys = wv.index_to_key[:10_000]
    if library == "gensim":
        seconds = timed(lambda: [wv.most_similar(key) for key in keys[:loop]])[0] * len(keys) / len(keys[:loop])
    else:
        seconds = timed(wv.most_similar_batch, keys)[0]
    return times | {"top 10 for 10,000 keys": seconds}


def analogies(library: str, path: str, questions: str) -> dict:
    wv = keyed_vectors(library).load_word2vec_format(path, binary=True)
    seconds, (accuracy, _) = timed(wv.evaluate_word_analogies, questions)
    return {"all analogies": seconds, "accuracy": accuracy, "one most_similar, model": one_query(wv)}


def huge_file(rows: int, folder: Path) -> list[str]:
    Path(run_function(generate, folder, rows, ".bin")["path"]).rename(folder / "huge.bin")
    converting = run_cw2v("convert", folder / "huge.bin", "-o", folder / "huge.cw2v")
    peer = run_function(load, "gensim", folder / "huge.bin")["seconds"]
    answer = sorted(run_cw2v("similar", folder / "huge.cw2v", "word_7")["process"] for _ in range(3))[1]
    memory = converting["peak MB"] * 1e6 / (rows * SIZE * 4)
    print(f"convert: {converting['process']:.1f} s, {memory:.2f} times the matrix (target {MEMORY_TARGET})")
    return speed_row(f"`cw2v similar` on {rows:,} rows, against loading them", peer, answer, ANSWER_TARGET)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=400_000)
    parser.add_argument("--huge-rows", type=int, default=3_000_000, help="0 skips the huge file")
    parser.add_argument("--loop", type=int, default=10_000, help="time gensim's loop on this many keys, and scale")
    parser.add_argument("--analogies", nargs=2, type=Path, metavar=("MODEL", "QUESTIONS"))
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    print_machine()
    results = Results()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for kind, suffix in [("text", ".txt"), ("binary", ".bin")]:
            Path(run_function(generate, folder, options.rows, suffix)["path"]).rename(folder / kind)
        if options.analogies:
            model, questions = (path.resolve() for path in options.analogies)
            run_cw2v("convert", model, "-o", folder / "model.bin")
        for _ in range(options.repeats):
            for library in ("gensim", "cw2v"):
                results.add("", library, run_function(files_and_queries, library, folder, options.loop))
                if options.analogies:
                    results.add("", library, run_function(analogies, library, folder / "model.bin", questions))
                for _ in range(3):
                    usage, _ = run_command([sys.executable, "-c", f"import {library}"])
                    results.add("", library, {"import": usage["process"]})
        rows = [
            speed_row(name, results.median("", "gensim", name), results.median("", "cw2v", name), target)
            for name, target in TARGETS.items()
            if results.values["", "cw2v", name]
        ]
        rows += [huge_file(options.huge_rows, folder)] if options.huge_rows else []
    print_table(["", "gensim s", "cw2v s", "ratio", "target"], rows)


if __name__ == "__main__":
    main()
