"""Times every feature through Python and through the command line, beside its peer. The worst ratio comes first.

Python is timed from the input file to the result, without the import. A command is timed as a whole process, against
the peer's script as a whole process.
"""

import argparse
import json
import re
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from bench import jobs, node2vec
from bench.cases import Bench, Case
from bench.harness import Results, print_machine, print_table, run_cw2v, run_function


def run_peer(case: Case, job: list, command: list, options: argparse.Namespace) -> dict | None:
    if options.other:
        in_python = run_function(jobs.run, "cw2v", *job, python=options.other)
        return in_python | {"process": run_cw2v(*command, python=options.other)["process"]}
    if case.peer == "gensim":
        return run_function(jobs.run, "gensim", *job)
    if case.peer == "pecanpy" and options.peer_python:
        _, edges, output, walks = job
        arguments = "pecanpy", edges, walks["p"], walks["q"], walks["workers"], output
        measured = run_function(node2vec.embed, *arguments, python=options.peer_python)
        return {"python": measured["seconds"], "process": measured["seconds"]}  # It is spared its compilation.
    return None


def measure(case: Case, options: argparse.Namespace) -> dict:
    results, (job, command) = Results(), case.prepare()
    for _ in range(options.repeats):
        if not options.alone and (peer := run_peer(case, job, command, options)):
            results.add(case.name, "peer", {"python": peer["python"], "command": peer["process"]})
        ours = {"python": run_function(jobs.run, "cw2v", *job)["python"], "command": run_cw2v(*command)["process"]}
        if case.on_one_thread:
            ours["one thread"] = run_function(jobs.run, "cw2v", *case.on_one_thread()[0])["python"]
        results.add(case.name, "cw2v", ours)
    return {f"{side} {quantity}": results.median(name, side, quantity) for name, side, quantity in results.values}


def ratio(times: dict, interface: str) -> float:
    return times.get(f"peer {interface}", float("inf")) / times[f"cw2v {interface}"]


def row(case: Case, times: dict) -> list[str]:
    cells = [case.name]
    for interface, target in [("python", case.python_target), ("command", case.command_target)]:
        peer, verdict = times.get(f"peer {interface}"), ""
        if peer:
            verdict = f"{ratio(times, interface):.2f}" + (
                f" (< {target})" if ratio(times, interface) < (target or 0) else ""
            )
        cells += [f"{peer:.3g}" if peer else "", f"{times[f'cw2v {interface}']:.3g}", verdict]
    return [*cells, f"{times['cw2v one thread'] / times['cw2v python']:.2f}" if case.on_one_thread else ""]


def draw(measured: dict[str, dict], path: Path) -> None:
    from matplotlib.figure import Figure

    names = [name for name, times in measured.items() if "peer python" in times]
    half, figure = -(-len(names) // 2), Figure((11, 0.6 + len(names) * 0.115), layout="constrained")
    for axes, shown in zip(figure.subplots(1, 2, sharex=True), (names[:half], names[half:]), strict=True):
        for interface, label, marker in [("python", "Python", "o"), ("command", "Command line", "x")]:
            axes.plot([ratio(measured[name], interface) for name in shown], shown, marker, label=label)
        ticks = [1, 2, 4, 10, 20, 50]
        axes.set(xscale="log", xlabel="Times as fast as the peer", ylim=(half - 0.5, -0.5))
        axes.set_xticks(ticks, map(str, ticks))
        axes.grid(color="0.9")
        axes.axvline(1, color="0.4", linewidth=1)
    figure.axes[1].legend(loc="upper left")
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench", description=__doc__)
    parser.add_argument("corpus", type=Path, help="an uncompressed file of lower-case English, a sentence a line")
    parser.add_argument("--eval", type=Path, required=True, help="has questions-words.txt and simlex999.txt")
    parser.add_argument("--tokens", type=int, default=20_000_000, help="of the corpus, for the large inputs")
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", default="", metavar="REGEX", help="the cases whose names match")
    parser.add_argument("--alone", action="store_true", help="without the peers, for tuning")
    parser.add_argument("--peer-python", help="has pecanpy installed")
    parser.add_argument("--other", metavar="PYTHON", help="has another cw2v installed, to be the peer in every case")
    parser.add_argument("--record", type=Path, help="a JSON file of times, in which these cases are replaced")
    parser.add_argument("--chart", type=Path, help="a picture to write")
    options = parser.parse_args()
    print_machine()
    measured = json.loads(options.record.read_text()) if options.record and options.record.exists() else {}
    with tempfile.TemporaryDirectory() as folder:
        paths = options.corpus.resolve(), options.eval.resolve(), Path(folder)
        bench = Bench(*paths, options.tokens, options.epochs, options.workers, options.other or sys.executable)
        cases = {case.name: case for case in bench.cases()}
        for name in filter(re.compile(options.only).search, cases):
            if options.other:
                cases[name] = replace(cases[name], python_target=1, command_target=1, on_one_thread=None)
            measured[name] = measure(cases[name], options)
            if options.record:
                options.record.write_text(json.dumps(measured))
    measured = dict(sorted(measured.items(), key=lambda item: min(ratio(item[1], "python"), ratio(item[1], "command"))))
    header = ["", "peer s", "Python s", "ratio", "peer s", "command s", "ratio", "over one thread"]
    print_table(header, [row(cases[name], times) for name, times in measured.items()])
    if options.chart:
        draw(measured, options.chart)


if __name__ == "__main__":
    main()
