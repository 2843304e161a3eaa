"""What the commands that train share: checkpoints, MPI, and the report of a run."""

import io
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from itertools import compress
from types import SimpleNamespace
from typing import Any

from cw2v._native.builds import chosen_kernel
from cw2v._util.arrays import PathLike
from cw2v._util.atomic import check_writable, remove_leftovers
from cw2v._util.extras import needs_extra
from cw2v._util.group import Group
from cw2v._util.overlap import check_apart
from cw2v._util.signals import STOPS, HeldSignals, unwinding
from cw2v.cli.common import say
from cw2v.cli.output import Output, add_replace_spaces
from cw2v.cli.resuming import CommandCheckpoint
from cw2v.config import CHECKPOINT_EVERY
from cw2v.distributed.ranks import Ranks, world
from cw2v.models.base import Model


def add_running(parser: ArgumentParser) -> None:
    described = "the model file to write; a name such as .txt, .bin or .csv gets only the vectors, in that format"
    parser.add_argument("-o", "--output", required=True, metavar="MODEL", help=described)
    add_replace_spaces(parser)
    group = parser.add_argument_group("long runs")
    group.add_argument("--checkpoint", metavar="PATH", help="save the run here at intervals, on a stop and at its end")
    every = f"between checkpoints (default: {CHECKPOINT_EVERY:g})"
    group.add_argument("--checkpoint-every", type=float, default=CHECKPOINT_EVERY, metavar="SECONDS", help=every)
    group.add_argument("--resume", action="store_true", help="go on from the checkpoint, if it exists")
    group.add_argument("--mpi", action="store_true", help="train one model on all the ranks that mpiexec starts")


class Job:
    """One command's training."""

    def __init__(self, options: Namespace, ranks: Group, inputs: list[PathLike], base: PathLike | None = None) -> None:
        """The output may replace `base`, the model that is updated, but none of `inputs`."""
        self.comm = ranks.comm
        self._options, self._ranks = options, ranks
        self._output = Output(options.output, options.replace_spaces)
        chosen_kernel()
        if vars(options).get("freeze") not in (None, "", "all"):
            inputs = [*inputs, options.freeze]
        if ranks.rank == 0:  # The corpus's folders and globs may take in a file that does not exist yet.
            self._check_outputs([*inputs, *vars(options).get("corpus", ())], base)
        ranks.gather(None)
        self._checkpoint = CommandCheckpoint(options, ranks, [*inputs, *filter(None, [base])])
        self.saving: dict[str, Any] = {"checkpoint": self._checkpoint}
        if ranks.rank == 0 and (options.resume or self._checkpoint.saved):
            for path in self._output.paths:
                remove_leftovers(check_writable(path))

    def _check_outputs(self, inputs: list[PathLike], base: PathLike | None) -> None:
        output, checkpoint = self._output, self._options.checkpoint
        with_base = [*inputs, *filter(None, [base])]
        output.check(inputs if output.holds_model else with_base)  # Bare vectors must not take a model's place.
        if checkpoint:
            if check_writable(checkpoint) in map(check_writable, output.paths):
                raise ValueError(f"the output {checkpoint} is also the checkpoint: name two files")
            check_apart(checkpoint, with_base)

    def train_and_save(self, model: Model, run: Callable[..., Any]) -> Any:
        """`run(callbacks=...)` does the training. Returns what it returns."""
        started, read_before = 0.0, 0

        def announce(_: Model) -> None:
            nonlocal started, read_before
            if self._ranks.rank == 0 and not self._output.holds_model:
                self._output.check_keys(model.wv)
                say(f"{self._output} will hold only the vectors: for a model that can be updated, use a .cw2v name")
            objectives = list(compress(["hierarchical softmax", "negative sampling"], [model.hs, model.negative]))
            if tokens := getattr(model, "corpus_total_words", 0):
                say(f"{tokens:,} tokens in {model.corpus_count:,} sentences; {len(model.wv):,} keys get a vector")
            say(
                f"{'skip-gram' if model.sg else 'CBOW'} with {' and '.join(objectives)}: alpha {model.alpha:g}, "
                f"epochs {model.epochs}, workers {model.workers}, kernel {chosen_kernel()}"
                + (f", ranks {self._ranks.size}" if self.comm is not None else "")
            )
            if model._state.numbers.get("chosen_at") == model.vocabulary.total:
                say("a trial on held-out sentences chose the epochs; --epochs skips it")
            started, read_before = time.perf_counter(), tokens_read(model)
            if self._checkpoint.saved:
                plan, cursor = self._checkpoint.plan, self._checkpoint.cursor
                read_before += cursor.totals.tokens_read
                is_finished = cursor.is_at_end(plan)
                say("the checkpoint's run is finished" if is_finished else f"resuming in {cursor.place(plan)}")
            elif self._options.resume:
                say(f"there is no {self._options.checkpoint} yet, so the run starts from its beginning")

        with unwinding():
            try:
                result = run(callbacks=[SimpleNamespace(on_train_begin=announce)])
                seconds = time.perf_counter() - started
                rate, loss = (tokens_read(model) - read_before) / seconds / 1e6, model.history[-1].loss
                if self._ranks.rank == 0:
                    self._write(model, f"trained in {seconds:.1f} s ({rate:.2f}M tokens/s) to a loss of {loss:.4f}")
            except BaseException as error:
                self._checkpoint.rescue(error)
                raise
        return result

    def _write(self, model: Model, summary: str) -> None:
        # A model takes no longer to write than the checkpoint that a stop would need. Other formats may.
        held = STOPS if self._output.holds_model and self._checkpoint.is_worth_saving else ()
        with HeldSignals(*held, patient=False):
            self._output.write(model)
            self._checkpoint.discard()
            say(f"{summary}; wrote {self._output}")


def tokens_read(model: Model) -> int:
    return sum(epoch.tokens_read for epoch in model.history)


@contextmanager
def on_all_ranks(options: Namespace) -> Iterator[Group]:
    """With --mpi, a failure on one rank ends them all. Rank 0 does the talking, for their errors too."""
    with needs_extra("mpi"):
        ranks = Ranks(world()) if options.mpi else Group()
    if ranks.rank == 0:
        with ranks.together():
            yield ranks
        return
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()), ranks.together():
            yield ranks
    except Exception, KeyboardInterrupt:
        raise SystemExit(1) from None
