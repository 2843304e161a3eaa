"""What a stopped command leaves: one checkpoint, and the command line that resumes it."""

import os
import shlex
import stat
import subprocess
import time
import zlib
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path
from typing import Any

from cw2v._util.arrays import PathLike
from cw2v._util.atomic import remove_leftovers
from cw2v._util.files import find_files
from cw2v._util.group import Group
from cw2v._util.overlap import would_read
from cw2v._util.signals import STOPS, HeldSignals, Stopped
from cw2v._version import VERSION
from cw2v.cli.common import describe, say
from cw2v.config import Config
from cw2v.formats.model_file import reading_model_file
from cw2v.training.checkpoint import Checkpoint
from cw2v.training.run import Run
from cw2v.training.state import State

WORTH_SAVING = 10.0  # Seconds of training from which a stop leaves a checkpoint that nobody asked for.
LONGEST_STEM = 200  # Bytes. Most file systems allow 255 in a name.


@dataclass(frozen=True)
class Origin:
    """What an automatic checkpoint records of the command that left it."""

    name: str
    """The file's own. Under any other name it is the user's, and is never removed."""
    arguments: list[str]
    inputs: int | None
    """A checksum of the input files' sizes and times, or None if one is a pipe."""

    @classmethod
    def of(cls, path: Path) -> Origin | None:
        with suppress(OSError, ValueError):
            if path.is_file() and not path.is_symlink():
                with reading_model_file(path) as file:
                    origin = cls(**file.description["origin"])
                return origin if origin.name == path.name else None
        return None


def file_facts(sources: Iterable[PathLike]) -> Iterator[tuple[str, int | None, int]]:
    """Each file's name, size and time. A pipe has no size."""
    for source in sources:
        for path in [source] if os.path.isfile(source) else find_files([source]):
            found = os.stat(path)
            yield os.fspath(path), found.st_size if stat.S_ISREG(found.st_mode) else None, found.st_mtime_ns


def first_name(output: PathLike, inputs: Sequence[PathLike]) -> Path:
    """Beside the output. It is hidden if a folder or glob would otherwise take it for data."""
    target = Path(output).expanduser()
    if target.is_symlink():
        target = target.resolve()
    stem = os.fsencode(target.name)[:LONGEST_STEM].decode(errors="ignore")
    path = target.with_name(f"{stem}.checkpoint")
    return path.with_name(f".{path.name}") if any(would_read(source, path) for source in inputs) else path


def free_name(first: Path) -> Path:
    names = (first.with_name(f"{first.name}-{number}") if number > 1 else first for number in count(1))
    return next(path for path in names if not os.path.lexists(path))


def stopped_runs(first: Path) -> dict[Path, Origin]:
    """The automatic checkpoints that are beside an output."""
    paths = []
    with suppress(OSError):  # Only rank 0 needs to have this folder.
        paths = sorted(path for path in first.parent.iterdir() if path.name.startswith(first.name))
    return {path: origin for path in paths if (origin := Origin.of(path))}


class CommandCheckpoint(Checkpoint):
    """The file that --checkpoint names, or else an automatic one, which only a stop writes and success removes."""

    def __init__(self, options: Namespace, ranks: Group, inputs: Sequence[PathLike]) -> None:
        super().__init__(options.checkpoint, options.checkpoint_every, options.resume)
        self._options, self._group = options, ranks
        self._named = self.path
        self._first_name = first_name(options.output, vars(options).get("corpus", inputs))
        facts = list(file_facts(inputs))
        self._pipes = [name for name, size, _ in facts if size is None]
        stamps = ranks.gather(None if self._pipes else zlib.crc32(ascii((VERSION, facts)).encode()))
        self._arguments: list[str] = options.arguments
        self._inputs = None if None in stamps else zlib.crc32(ascii(stamps).encode())
        self._last: Run | None = None
        """The run at its end."""
        self._holds_end = self._is_settled = False
        runs = stopped_runs(self._first_name)
        if self.path is None:
            self.is_automatic = True
            self._take_over(runs)
        elif self.saved and (origin := Origin.of(self.path)):
            self.is_automatic, self._arguments = True, origin.arguments
        for path, origin in runs.items():
            if self.path and path.resolve() != self.path.resolve():
                say(f"{path} holds another stopped run. Delete it, or resume it with:")
                say(self._command(origin.arguments, path))

    def _take_over(self, runs: dict[Path, Origin]) -> None:
        """The same command goes on from its checkpoint if the inputs are as they were, and otherwise replaces it."""
        path = next((path for path, origin in runs.items() if origin.arguments == self._arguments), None)
        can_resume = path is not None and self._inputs is not None and runs[path].inputs == self._inputs
        self.path = path or free_name(self._first_name)
        if all(self._group.gather(can_resume)):
            self._read(self.path, resume=True)
            say(f"this command was stopped before, and goes on from {path}; to start again, delete that file")
        elif path:
            say(f"{path} holds a stopped run, whose inputs may have been different. This run starts from the")
            say("beginning, and replaces it. To go on with the stopped run instead, press Ctrl-C now and run:")
            say(self._command(self._arguments, path))

    @property
    def is_worth_saving(self) -> bool:
        if not self.is_automatic or self.saved:
            return True
        return time.monotonic() - self.started_at >= WORTH_SAVING

    def resumed_state(self, state: State, config: Config, given: dict[str, Any]) -> State | None:
        if self.is_automatic and self.saved and len(state.history) > self.plan.schedule.first_epoch:
            raise ValueError(
                f"the model has been trained since the run in {self.path} stopped, and resuming would undo that: "
                "run the command without --checkpoint and --resume"
            )
        return super().resumed_state(state, config, given)

    def is_due(self) -> bool:
        return (not self.is_automatic or bool(self.saved)) and super().is_due()

    def finish(self, run: Run) -> None:
        self._last = run
        if not self.is_automatic:
            super().finish(run)

    def _write(self, run: Run, **more: Any) -> None:
        if self.is_automatic:
            path = self.path = self._own_file() or free_name(self._first_name)
            more["origin"] = asdict(Origin(path.name, self._arguments, self._inputs))
        super()._write(run, **more)
        self._holds_end = run.cursor.is_at_end(run.plan)

    def _own_file(self) -> Path | None:
        """Looked at afresh, since another file may have taken the name during the run."""
        origin = self.path and Origin.of(self.path)
        return self.path if origin and origin.arguments == self._arguments else None

    def _announce(self) -> None:
        self._is_settled = self._options.is_saved = True
        pipes = f"send the same data through {' and '.join(self._pipes)} again, and " if self._pipes else ""
        launcher = " (with the launcher and options that you used)" if self._group.size > 1 else ""
        say(f"cw2v: the run is saved in {self.path}. To resume it, {pipes}run{launcher}:")
        say(self._command(self._options.arguments, None if self.path == self._named else self.path))

    def _command(self, arguments: list[str], checkpoint: Path | None) -> str:
        added = [f"--checkpoint={checkpoint}"] if checkpoint else []
        if "--resume" not in arguments:
            added.append("--resume")
        end = arguments.index("--") if "--" in arguments else len(arguments)
        launcher = ["mpiexec", "-n", str(self._group.size)] if self._group.size > 1 else []
        words = [*launcher, *self._options.program, *arguments[:end], *added, *arguments[end:]]
        return "  " + (subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words))

    def rescue(self, error: BaseException) -> None:
        """Keep a finished run whose output was not written, and name the checkpoint of one stopped between saves."""
        is_stop = isinstance(error, KeyboardInterrupt | Stopped)
        if self._is_settled or self._group.rank > 0 or not self.is_worth_saving or not (is_stop or self._last):
            return
        with HeldSignals(*STOPS, patient=False):
            try:
                if self._last and not self._holds_end:
                    self._write(self._last)
            except (OSError, MemoryError) as failure:
                say(f"cw2v: the finished run could not be saved: {describe(failure)}")
            if self.is_on_disk:
                self._announce()

    def discard(self) -> None:
        """Call it once the output is written."""
        self._is_settled = True
        if self.is_automatic and (path := self._own_file()):
            remove_leftovers(path)
            try:
                path.unlink()
            except OSError as error:
                say(f"cw2v: warning: this checkpoint is no longer needed, but stays: {describe(error)}")
