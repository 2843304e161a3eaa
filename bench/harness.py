"""Runs each side in a fresh process, and prints medians beside the targets."""

import json
import os
import platform
import statistics
import subprocess
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# These pin an old BLAS kernel on some machines, which would slow the peers.
ENVIRONMENT = {k: v for k, v in os.environ.items() if k not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")}
ENVIRONMENT.pop("PYTHONDONTWRITEBYTECODE", None)  # The peers, being installed, have their bytecode.


def run_command(command: list, **environment: str) -> tuple[dict, str]:
    """The process's wall time and peak memory, and what it printed. Private memory leaves out mapped files."""
    import psutil  # Here, since the peers' environments import this module too.

    started, private, ended = time.perf_counter(), [0], threading.Event()

    def watch(pid: int) -> None:
        with suppress(psutil.Error):
            while not ended.wait(0.05):
                memory = psutil.Process(pid).memory_info()
                private.append(memory.rss - getattr(memory, "shared", 0))

    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=ROOT, env=ENVIRONMENT | environment) as p:
        threading.Thread(target=watch, args=[p.pid]).start()
        output = p.stdout.read()
        _, status, usage = os.wait4(p.pid, 0)
        p.returncode = os.waitstatus_to_exitcode(status)
    ended.set()
    if p.returncode:
        raise SystemExit(f"failed: {command}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return {"process": time.perf_counter() - started, "peak MB": peak, "private MB": max(private) / 1e6}, output


def run_function(
    function: Callable, *arguments, python: str = sys.executable, launcher: Sequence[str] = (), **environment: str
) -> dict:
    """Call a benchmark's function in a new interpreter. Arguments and results pass as JSON."""
    module = sys.modules[function.__module__].__spec__.name
    call = f"{module}.{function.__name__}(*json.loads(sys.argv[1]))"
    # The checkout comes last on the path, so that another interpreter imports its own cw2v.
    code = f"import json, sys; sys.path.append({str(ROOT)!r}); import {module}; result = {call}"
    code += "; result is None or print(json.dumps(result))"
    command = [*launcher, python, "-P", "-c", code, json.dumps(arguments, default=str)]
    usage, output = run_command(command, **environment)
    return usage | json.loads(output.splitlines()[-1])


def as_flags(settings: dict) -> list[str]:
    return [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]


def run_cw2v(*arguments, python: str = sys.executable) -> dict:
    return run_command([python, "-P", "-m", "cw2v", *map(str, arguments)])[0]


def timed(function: Callable, *arguments, **keywords) -> tuple[float, object]:
    started = time.perf_counter()
    result = function(*arguments, **keywords)
    return time.perf_counter() - started, result


class Results:
    """Repeated measurements by (case, side, quantity)."""

    def __init__(self) -> None:
        self.values = defaultdict(list)

    def add(self, case: str, side: str, measured: dict) -> None:
        print(f"  {case}, {side}: " + ", ".join(f"{k} {v:.4g}" for k, v in measured.items()), file=sys.stderr)
        for quantity, value in measured.items():
            self.values[case, side, quantity].append(value)

    def median(self, *key: str) -> float:
        return statistics.median(self.values[key])

    def mean(self, *key: str) -> float:
        return statistics.mean(self.values[key])


def speed_row(name: str, peer: float, ours: float, target: float | None) -> list[str]:
    verdict = "" if target is None else f"{target:g}: " + ("met" if peer / ours >= target else "MISSED")
    return [name, f"{peer:.3g}", f"{ours:.3g}", f"{peer / ours:.1f}", verdict]


def print_table(header: list[str], rows: list[list]) -> None:
    print()
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, row)) + " |")


def print_machine() -> None:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    cpu = next((line.split(": ")[1] for line in lines if line.startswith("model name")), platform.machine())
    print(cpu, run_command([sys.executable, "-m", "cw2v", "info", "--json"])[1], end="")
