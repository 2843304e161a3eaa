"""Checkpoints: model files that also hold a run's plan and cursor."""

import logging
import math
import time
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from cw2v._util.arrays import Array, PathLike, checksum
from cw2v._util.atomic import check_writable, remove_leftovers
from cw2v._util.group import Group
from cw2v._util.overlap import check_apart, named_paths
from cw2v.config import CHECKPOINT_EVERY, Config, Rule
from cw2v.formats.endings import check_cw2v_name
from cw2v.formats.model_file import is_model_file, reading_model_file
from cw2v.training.evidence import Rates
from cw2v.training.plan import Cursor, Plan, from_json, to_json
from cw2v.training.state import State

if TYPE_CHECKING:
    from cw2v.training.run import Run

logger = logging.getLogger("cw2v")


class Checkpoint:
    """The checkpoint of one run. Without a path it is never due, and saves nothing."""

    def __init__(
        self, checkpoint: PathLike | None = None, checkpoint_every: float = CHECKPOINT_EVERY, resume: bool = False
    ) -> None:
        if resume and checkpoint is None:
            raise ValueError("resume needs the file to go on from: give checkpoint= (--checkpoint)")
        self.path = None if checkpoint is None else check_writable(checkpoint)
        self.saved: dict[str, Any] = {}
        """The description of the run to be resumed, if there is one. `plan` and `cursor` are then its own."""
        self.is_automatic = False
        """Whether nobody asked for it. Then it must cost nothing until the run is stopped."""
        self.is_on_disk = False
        """Whether the file holds this run."""
        self.own_rows: Array | None = None
        """Those of a resumed run with subwords."""
        self.started_at = self._saved_at = math.inf
        self._every = Rule(float, "").check("checkpoint_every", checkpoint_every)
        if self.path and checkpoint is not None:
            if self.path.exists() and self.path.stat().st_size:
                self._read(checkpoint, resume)  # One that exists keeps its name, whatever the ending.
            else:
                check_cw2v_name(checkpoint)

    def _read(self, checkpoint: PathLike, resume: bool) -> None:
        saved = {}
        if is_model_file(checkpoint):
            with reading_model_file(checkpoint) as file:
                if "run" in file.description:
                    self.plan, self.cursor = from_json(file.description["run"])
                    saved = file.description | {"config": dict(file.description["config"])}
        if not saved:
            raise FileExistsError(f"{checkpoint} exists, and is not a checkpoint: name another file")
        if resume:
            self.saved, self.is_on_disk = saved, True
        elif not self.cursor.is_at_end(self.plan):
            raise FileExistsError(
                f"{checkpoint} holds a run that stopped in {self.cursor.place(self.plan)}: "
                "go on with resume=True (--resume), or delete it to start again"
            )

    def attach(self, kind: str, group: Group, data: object) -> None:
        """Check that it can serve this kind of model, on these ranks and this data."""
        self._kind, self._group = kind, group
        if self.saved and self.saved["kind"] != kind:
            raise ValueError(f"{self.path} is the checkpoint of a {self.saved['kind']}, not of a {kind}")
        if not group.agree((self.path is None, self.saved.get("run"))):
            raise ValueError(f"the ranks do not see the same checkpoint, {self.path}: put it on a shared disk")
        if self.path and not self.is_automatic:
            check_apart(self.path, named_paths(data))

    def completed(self, config: Config) -> Config:
        """A resumed run goes on with what it began with, in place of the settings that are left to be chosen."""
        saved = self.saved.get("config", {})
        return config.changed(**{name: saved.get(name) for name in ("sample", "sg") if getattr(config, name) is None})

    def resumed_state(self, state: State, config: Config, given: dict[str, Any]) -> State | None:
        """The model to go on with, unless the present one, its settings or the `given` schedule contradict it."""
        if not self.saved or self.path is None:
            return None
        schedule, settings = self.plan.schedule, self.saved["config"]
        for name, value in (config.binding() | given).items():
            saved = settings.get(name, getattr(type(config), name))
            theirs = getattr(schedule, name, saved)
            if value != theirs and (name in given or value != saved):
                raise ValueError(f"{self.path} is of a run with {name}={theirs!r}, not {value!r}: resume with the same")
        with reading_model_file(self.path) as file:
            resumed = State.from_file(file, config.vector_size)
            subwords = resumed.wv.subwords
            rates = Rates.from_file(file, len(resumed.wv), len(subwords.vectors) if subwords else 0)
            if "run.own_rows" in file:
                self.own_rows = file.array("run.own_rows", "F32", *resumed.wv.vectors.shape)
            if rates.inputs is None:  # Version 0.1.0 lists a run's frozen rows instead.
                rates = rates.frozen(resumed.frozen, len(resumed.wv))
        if resumed.wv.index_to_key[: len(state.wv)] != state.wv.index_to_key:
            raise ValueError(f"{self.path} is of a different corpus or model, with other keys: resume with the same")
        if len(state.history) > schedule.first_epoch + schedule.epochs:
            raise ValueError(f"this model has trained past the run in {self.path}, and resuming would undo that")
        if self.cursor.is_at_end(self.plan) and len(state.history) >= len(resumed.history):
            warnings.warn(f"the run in {self.path} is finished: to train further, leave out resume", stacklevel=5)
        self.plan = replace(self.plan, rates=rates)
        resumed.frozen = state.frozen if len(state.wv) else resumed.frozen
        return resumed

    def start(self, plan: Plan, fingerprint: Callable[[], int]) -> tuple[Plan, Cursor] | None:
        """The saved run, if there is one. `fingerprint` gives a checksum of this rank's data."""
        self._data = cache(lambda: checksum([np.array(self._group.gather(fingerprint()))]))
        if self.path and (not self.is_automatic or plan.ranks > 1):  # Rank 0 cannot get it alone.
            self._data()
        if self.saved and self.plan.ranks != plan.ranks:
            raise ValueError(f"{self.path} is of a run on {self.plan.ranks} ranks, not {plan.ranks}: use as many")
        if self.saved and self.saved["run"].get("data") != self._data():
            raise ValueError(f"{self.path} is of a run on a different corpus or graph: resume with the same data")
        if self.path and self._group.rank == 0:
            remove_leftovers(self.path)
        self.started_at = self._saved_at = time.monotonic()
        return (self.plan, replace(self.cursor)) if self.saved else None

    def is_due(self) -> bool:
        return self.path is not None and time.monotonic() - self._saved_at >= self._every

    def save(self, run: Run) -> None:
        """A failure is only a warning, since ending the run for it would lose more."""
        if self.path is None:
            return
        if self._group.rank == 0:
            try:
                self._write(run)
            except Exception as error:
                logger.warning("could not save the checkpoint %s, but the run goes on: %s", self.path, error)
        self._group.gather(None)
        self._saved_at = time.monotonic()

    def finish(self, run: Run) -> None:
        self.save(run)

    def stop(self, run: Run) -> None:
        """Save a run that a signal is about to end. There is no next time, so a failure is an error."""
        if self.path and self._group.rank == 0 and self.is_worth_saving:
            self._write(run)
            self._announce()
        self._group.gather(None)

    @property
    def is_worth_saving(self) -> bool:
        return True

    def _announce(self) -> None:
        logger.warning("saved the run to %s: go on with resume=True (--resume)", self.path)

    def _write(self, run: Run, **more: Any) -> None:
        assert self.path
        place = to_json(run.plan, run.cursor) | {"data": self._data()}
        description = {"kind": self._kind, "config": vars(run.config), "run": place, **more}
        arrays = run.plan.rates.to_file()
        if run.spelling and run.spelling.own_rows is not None:
            run.spelling.publish()
            arrays["run.own_rows"] = run.spelling.own_rows
        run.state.save(self.path, description, arrays)
        self.is_on_disk = True
        logger.info("saved the checkpoint %s", self.path)
