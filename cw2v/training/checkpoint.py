"""Checkpoints: model files that also hold the position of a run."""

import logging
import math
import time
import warnings
from collections.abc import Callable
from dataclasses import asdict
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from cw2v.arrays import PathLike, checksum
from cw2v.config import Config, Rule
from cw2v.formats.endings import check_cw2v_name
from cw2v.formats.model_file import is_model_file, reading_model_file
from cw2v.overlap import check_apart, named_paths
from cw2v.ranks import Ranks
from cw2v.saving import check_writable, remove_leftovers
from cw2v.training.position import Position
from cw2v.training.state import State

EVERY = 600.0  # seconds
FREE_SETTINGS = {"workers", "batch_words", "compute_loss"}

logger = logging.getLogger("cw2v")


def binding_settings(config: Config) -> dict[str, Any]:
    """Those that decide what is learnt, and not only how the work is done."""
    return {name: value for name, value in vars(config).items() if name not in FREE_SETTINGS}


class Snapshot(NamedTuple):
    """What a checkpoint holds."""

    state: State
    description: dict[str, Any]
    position: Position


class Checkpoint:
    """The checkpoint of one run. Without a path it is never due, and saves nothing."""

    def __init__(
        self, checkpoint: PathLike | None = None, checkpoint_every: float = EVERY, resume: bool = False
    ) -> None:
        if resume and checkpoint is None:
            raise ValueError("resume needs the file to go on from: give checkpoint= (--checkpoint)")
        self.path = None if checkpoint is None else check_writable(checkpoint)
        self.settings: dict[str, Any] = {}
        """Those of the run to be resumed, if there is one."""
        self.position: Position | None = None
        self.kind = ""
        self._every = Rule(float, "").check("checkpoint_every", checkpoint_every)
        self.is_automatic = False
        """Whether nobody asked for it. Then it must cost nothing until the run is stopped."""
        self.is_on_disk = False
        """Whether the file holds this run."""
        self.started_at = self._saved_at = math.inf
        if self.path and checkpoint is not None:
            if self.path.exists() and self.path.stat().st_size:
                self._read(checkpoint, resume)  # One that exists keeps its name, whatever the ending.
            else:
                check_cw2v_name(checkpoint)

    def _read(self, checkpoint: PathLike, resume: bool) -> None:
        position = None
        if is_model_file(checkpoint):
            with reading_model_file(checkpoint) as file:
                if "run" in file.description:
                    position, settings = Position.from_json(file.description["run"]), dict(file.description["config"])
                    self.kind = file.description["kind"]
        if position is None:
            raise FileExistsError(f"{checkpoint} exists, and is not a checkpoint: name another file")
        if resume:
            self.position, self.settings, self.is_on_disk = position, settings, True
        elif not position.is_finished:
            raise FileExistsError(
                f"{checkpoint} holds a run that stopped in {position}: "
                "go on with resume=True (--resume), or delete it to start again"
            )

    def check_kind(self, kind: str) -> None:
        if self.position and self.kind != kind:
            raise ValueError(f"{self.path} is the checkpoint of a {self.kind}, not of a {kind}")

    def check_apart(self, data: object) -> None:
        if self.path and not self.is_automatic:
            check_apart(self.path, named_paths(data))

    def resumed_state(self, state: State, config: Config, schedule: dict[str, Any]) -> State | None:
        """The model to go on with, unless the present one, its settings or the call's schedule contradict it."""
        if self.position is None or self.path is None:
            return None
        for name, value in (binding_settings(config) | schedule).items():
            theirs = getattr(self.position.schedule, name, self.settings.get(name))
            is_as_before = name not in schedule and value == self.settings.get(name)
            if value != theirs and not is_as_before:
                raise ValueError(f"{self.path} is of a run with {name}={theirs!r}, not {value!r}: resume with the same")
        with reading_model_file(self.path) as file:
            resumed = State.from_file(file, config.vector_size)
        if resumed.wv.index_to_key[: len(state.wv)] != state.wv.index_to_key:
            raise ValueError(f"{self.path} is of a different corpus or model, with other keys: resume with the same")
        if len(state.history) > self.position.schedule.first_epoch + self.position.schedule.epochs:
            raise ValueError(f"this model has trained past the run in {self.path}, and resuming would undo that")
        if self.position.is_finished and len(state.history) >= len(resumed.history):
            warnings.warn(f"the run in {self.path} is finished: to train further, leave out resume", stacklevel=5)
        return resumed

    def start(self, planned: Position, ranks: Ranks, fingerprint: Callable[[], int]) -> Position:
        """Where the run starts: as planned, or as saved. `fingerprint` gives a checksum of this rank's data."""
        self._data = cache(lambda: checksum([np.array(ranks.gather(fingerprint()))]))
        if self.path and (self.position or not self.is_automatic or ranks.size > 1):  # Rank 0 cannot get it alone.
            planned.data = self._data()
        saved = self.position or planned
        if saved.ranks != planned.ranks:
            raise ValueError(f"{self.path} is of a run on {saved.ranks} ranks, not {planned.ranks}: use as many")
        if saved.data != planned.data:
            raise ValueError(f"{self.path} is of a run on a different corpus or graph: resume with the same data")
        if self.path and ranks.rank == 0:
            remove_leftovers(self.path)
        self.started_at = self._saved_at = time.monotonic()
        return saved

    def is_due(self) -> bool:
        return self.path is not None and time.monotonic() - self._saved_at >= self._every

    def save(self, snapshot: Snapshot, ranks: Ranks) -> None:
        """A failure is only a warning, since ending the run for it would lose more."""
        if self.path is None:
            return
        if ranks.rank == 0:
            try:
                self._write(snapshot)
            except Exception as error:
                logger.warning("could not save the checkpoint %s, but the run goes on: %s", self.path, error)
        ranks.gather(None)
        self._saved_at = time.monotonic()

    def finish(self, snapshot: Snapshot, ranks: Ranks) -> None:
        self.save(snapshot, ranks)

    def stop(self, snapshot: Snapshot, ranks: Ranks) -> None:
        """Save a run that a signal is about to end. There is no next time, so a failure is an error."""
        if self.path and ranks.rank == 0:
            self._write_on_stop(snapshot)
        ranks.gather(None)

    def _write_on_stop(self, snapshot: Snapshot) -> None:
        self._write(snapshot)
        self._announce()

    def _announce(self) -> None:
        logger.warning("saved the run to %s: go on with resume=True (--resume)", self.path)

    def _write(self, snapshot: Snapshot) -> None:
        assert self.path
        run = asdict(snapshot.position) | {"data": self._data()}
        snapshot.state.save(self.path, snapshot.description | {"run": run})
        self.is_on_disk = True
        logger.info("saved the checkpoint %s", self.path)
