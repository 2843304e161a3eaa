"""What the commands that train share: checkpoints, MPI, and the report of a run."""

import io
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from types import SimpleNamespace
from typing import Any

from cw2v.arrays import PathLike
from cw2v.cli.common import check_output, say
from cw2v.extras import needs_extra
from cw2v.kernels import chosen_kernel
from cw2v.model import Model
from cw2v.ranks import Ranks, world
from cw2v.saving import check_writable, remove_leftovers
from cw2v.training.checkpoint import EVERY, Checkpoint


def add_running(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", required=True, metavar="MODEL", help="the model file to write")
    group = parser.add_argument_group("long runs")
    group.add_argument("--checkpoint", metavar="PATH", help="save the run here at intervals, and on Ctrl-C or SIGTERM")
    every = f"between checkpoints (default: {EVERY:g})"
    group.add_argument("--checkpoint-every", type=float, default=EVERY, metavar="SECONDS", help=every)
    group.add_argument("--resume", action="store_true", help="go on from the checkpoint, if it exists")
    group.add_argument("--mpi", action="store_true", help="train one model on all the ranks that mpiexec starts")


class Job:
    """One command's training."""

    def __init__(self, options: Namespace, ranks: Ranks, inputs: list[PathLike], base: PathLike | None = None) -> None:
        """The output may replace `base`, the model that is updated, but none of `inputs`."""
        self.comm = ranks.comm
        self.saving = {name: vars(options)[name] for name in ("checkpoint", "checkpoint_every", "resume")}
        self._options, self._ranks = options, ranks
        self._checkpoint = Checkpoint(**self.saving)
        chosen_kernel()
        if ranks.rank == 0:
            check_output(options.output, inputs)
            if check_writable(options.output) == self._checkpoint.path:
                raise ValueError(f"{options.output} is also the checkpoint: name two files")
            if options.checkpoint:
                check_output(options.checkpoint, [*inputs, *filter(None, [base])])
            if options.resume:
                remove_leftovers(check_writable(options.output))

    def train_and_save(self, model: Model, run: Callable[..., Any]) -> Any:
        """`run(callbacks=...)` does the training. Returns what it returns."""
        started, read_before = 0.0, 0

        def announce(_: Model) -> None:
            nonlocal started, read_before
            objectives = ["hierarchical softmax"] * model.hs + ["negative sampling"] * bool(model.negative)
            say(
                f"{'skip-gram' if model.sg else 'CBOW'} with {' and '.join(objectives)}: alpha {model.alpha:g}, "
                f"epochs {model.epochs}, workers {model.workers}, kernel {chosen_kernel()}"
                + (f", ranks {self._ranks.size}" if self.comm is not None else "")
            )
            started, read_before = time.perf_counter(), tokens_read(model)
            if position := self._checkpoint.position:
                read_before += position.totals.tokens_read
                say("the checkpoint's run is finished" if position.is_finished else f"resuming in {position}")
            elif self._options.resume:
                say(f"there is no {self._options.checkpoint} yet, so the run starts from its beginning")

        result = run(callbacks=[SimpleNamespace(on_train_begin=announce)])
        seconds, output = time.perf_counter() - started, self._options.output
        if self._ranks.rank == 0:
            model.save(output)
        rate, loss = (tokens_read(model) - read_before) / seconds / 1e6, model.history[-1].loss
        say(f"trained in {seconds:.1f} s ({rate:.2f}M tokens/s) to a loss of {loss:.4f}; wrote {output}")
        return result


def tokens_read(model: Model) -> int:
    return sum(epoch.tokens_read for epoch in model.history)


@contextmanager
def on_all_ranks(options: Namespace) -> Iterator[Ranks]:
    """With --mpi, a failure on one rank ends them all. Rank 0 does the talking, for their errors too."""
    with needs_extra("mpi"):
        ranks = Ranks(world() if options.mpi else None)
    if ranks.rank == 0:
        with ranks.together():
            yield ranks
        return
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()), ranks.together():
            yield ranks
    except (Exception, KeyboardInterrupt):
        raise SystemExit(1) from None
