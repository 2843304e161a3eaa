"""Checkpoints: model files that also hold the position of a run."""

import logging
import time
from dataclasses import asdict
from typing import Any

from cw2v.arrays import PathLike
from cw2v.config import Config, Rule
from cw2v.files import check_writable, remove_leftovers
from cw2v.formats.model_file import is_model_file, reading_model_file
from cw2v.ranks import Ranks
from cw2v.training.position import Position
from cw2v.training.state import State

EVERY = 600.0  # seconds
# These change how the work is done, but not what is learnt.
FREE_SETTINGS = {"workers", "batch_words", "compute_loss"}

logger = logging.getLogger("cw2v")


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
        self._every = Rule(float, "").check("checkpoint_every", checkpoint_every)
        self._saved_at = time.monotonic()
        if self.path is None or not self.path.exists() or not self.path.stat().st_size:
            return
        position = None
        if is_model_file(self.path):
            with reading_model_file(self.path) as file:
                if "run" in file.description:
                    position, settings = Position.from_json(file.description["run"]), dict(file.description["config"])
        if position is None:
            raise FileExistsError(f"{checkpoint} exists, and is not a checkpoint: name another file")
        if resume:
            self.position, self.settings = position, settings
        elif not position.is_finished:
            raise FileExistsError(
                f"{checkpoint} holds a run that stopped in {position}: "
                "go on with resume=True (--resume), or delete it to start again"
            )

    def check_settings(self, config: Config, schedule: dict[str, Any]) -> None:
        """Refuse settings, or arguments of the call, that contradict the run to be resumed."""
        if self.position is None:
            return
        ours = {name: value for name, value in vars(config).items() if name not in FREE_SETTINGS} | schedule
        for name, value in ours.items():
            theirs = getattr(self.position.schedule, name, self.settings.get(name))
            is_as_before = name not in schedule and value == self.settings.get(name)
            if value != theirs and not is_as_before:
                raise ValueError(f"{self.path} is of a run with {name}={theirs!r}, not {value!r}: resume with the same")

    def start(self, planned: Position, state: State, ranks: Ranks) -> tuple[Position, State]:
        """Where the run starts: as planned, or as saved."""
        saved = self.position
        if not ranks.agree((self.path is None, saved)):
            raise ValueError(f"the ranks do not see the same checkpoint, {self.path}: put it on a shared disk")
        if self.path and ranks.rank == 0:
            remove_leftovers(self.path)
        self._saved_at = time.monotonic()
        if saved is None or self.path is None:
            return planned, state
        if saved.ranks != planned.ranks:
            raise ValueError(f"{self.path} is of a run on {saved.ranks} ranks, not {planned.ranks}: use as many")
        if saved.data != planned.data:
            raise ValueError(f"{self.path} is of a run on a different corpus or graph: resume with the same data")
        with reading_model_file(self.path) as file:
            resumed = State.from_file(file, state.wv.vector_size)
        if resumed.wv.index_to_key != state.wv.index_to_key:
            raise ValueError(f"{self.path} is of a run on a model with other keys: start from the same one")
        return saved, resumed

    def is_due(self) -> bool:
        return self.path is not None and time.monotonic() - self._saved_at >= self._every

    def save(self, state: State, description: dict[str, Any], position: Position, ranks: Ranks) -> None:
        if self.path is None:
            return
        if ranks.rank == 0:
            state.save(self.path, description | {"run": asdict(position)})
            logger.info("saved the checkpoint %s", self.path)
        ranks.gather(None)
        self._saved_at = time.monotonic()
