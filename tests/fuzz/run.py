"""Fuzzes one reader under caps on time and memory. It needs `pip install atheris`.

    python tests/fuzz/run.py edges --seconds 600
    python tests/fuzz/run.py edges --replay build/fuzz/edges/crash-...

Inputs that reach new code are kept for the next run, in build/fuzz/TARGET/inputs. A finding is saved beside them.
"""

import argparse
import sys
from pathlib import Path

CAPS = ["-timeout=10", "-rss_limit_mb=2048", "-max_len=8192", "-len_control=10"]


def main():
    import atheris  # Not at the top, since pytest imports this file to look for doctests.

    with atheris.instrument_imports(include=["cw2v", "targets"]):
        from targets import TARGETS

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--replay", help="run only this saved input")
    parser.add_argument("--folder", type=Path, default=Path("build/fuzz"), help="where to keep inputs and findings")
    arguments = parser.parse_args()
    target, seeds = TARGETS[arguments.target]
    folder = arguments.folder / arguments.target
    inputs, scratch = folder / "inputs", folder / "scratch"  # libFuzzer exits without letting Python clean up.
    for each in (inputs, scratch):
        each.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds()):
        (inputs / f"seed-{number}").write_bytes(seed)
    flags = [*CAPS, f"-max_total_time={arguments.seconds}", f"-artifact_prefix={folder}/", "-print_final_stats=1"]
    atheris.Setup([sys.argv[0], *flags, arguments.replay or str(inputs)], lambda data: target(data, scratch))
    atheris.Fuzz()


if __name__ == "__main__":
    main()
