"""The processes of an MPI job."""

import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from cw2v._util.arrays import Array
from cw2v._util.group import Group, told
from cw2v._util.signals import HeldSignals, raising_stops
from cw2v._util.threads import available_cpus, cpu_numbers
from cw2v.errors import RankError

MOST_RANKS = 8  # Merges of more drift apart: on 32, the loss rose and the scores halved.

# The first that is set counts: an mpiexec inside a Slurm job inherits the size of the step that runs its daemons.
# SLURM_NTASKS is not among them, since it is also set for a lone process in an allocation.
SIZE_VARIABLES = ("OMPI_COMM_WORLD_SIZE", "MV2_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS")
RANK_VARIABLES = ("PMIX_RANK", "PMI_RANK")


def group_of(comm: Any) -> Group:
    """The ranks of an mpi4py communicator, or with None this process alone."""
    group = Group() if comm is None else Ranks(comm)
    if group.size > MOST_RANKS:
        raise ValueError(
            f"at most {MOST_RANKS} ranks can train one model without losing quality, not {group.size}: "
            "start one on each machine, and let it use threads"
        )
    return group


class Ranks(Group):
    """Every exchange starts with `gather`, which also carries failures. So inside `together`, an error on one rank
    is raised on all of them, where it would otherwise leave them waiting.
    """

    def __init__(self, comm: Any) -> None:
        if not hasattr(comm, "allgather"):
            raise TypeError(f"comm must be an mpi4py communicator, such as MPI.COMM_WORLD, not {comm!r:.60}")
        self.comm, self.rank, self.size = comm, comm.rank, comm.size
        places = self.gather((platform.node(), cpu_numbers()))
        host, cpus = places[self.rank]
        self.on_this_machine = sum(other == host for other, _ in places)
        self._rivals = sum(other == host and bool(cpus & theirs) for other, theirs in places)

    @property
    def cpus(self) -> int:
        return max(1, available_cpus() // self._rivals)

    def gather[Value](self, value: Value) -> list[Value]:
        with HeldSignals(*raising_stops()):
            messages = self.comm.allgather((None, value))
            for rank, (failure, _) in enumerate(messages):
                if failure is not None:
                    raise told(RankError(f"rank {rank} of {self.size} failed: {failure}"))
        return [value for _, value in messages]

    def add_up(self, values: Array) -> None:
        """Replace an array by its sum over the ranks. Nothing may fail between a `gather` and this."""
        from mpi4py import MPI

        self.comm.Allreduce(MPI.IN_PLACE, values)

    @contextmanager
    def together(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            if not hasattr(error, "told_to_ranks"):
                with HeldSignals(*raising_stops()):
                    self.comm.allgather((str(told(error)) or type(error).__name__, None))
                    raise
            raise
        self.gather(None)


def launched_ranks() -> int:
    """How many ranks the launcher says that it started. PMIx gives only a rank's number, and so a lower bound."""
    numbers = {name: int(text) for name in SIZE_VARIABLES + RANK_VARIABLES if (text := os.getenv(name, "")).isdecimal()}
    size = next((numbers[name] for name in SIZE_VARIABLES if name in numbers), 1)
    return max(size, *(numbers.get(name, 0) + 1 for name in RANK_VARIABLES))


def world() -> Any:
    """MPI.COMM_WORLD. It needs the `mpi` extra."""
    try:
        from mpi4py import MPI
    except RuntimeError as error:
        raise ImportError("mpi4py found no MPI library: install one, such as Open MPI or MPICH") from error
    if (launched := launched_ranks()) > MPI.COMM_WORLD.size:
        srun = ", or with srun --mpi=pmix or --mpi=pmi2" if "SLURM_STEP_NUM_TASKS" in os.environ else ""
        raise ValueError(
            f"{launched} ranks were launched, but each is alone and would write the output: start them with the "
            f"mpiexec of the MPI that mpi4py loaded, {MPI.get_vendor()[0]}{srun}"
        )
    return MPI.COMM_WORLD
