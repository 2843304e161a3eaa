import importlib.util
import os
import shutil
import subprocess
import sys
import textwrap

import pytest

# Open MPI otherwise refuses root, and more ranks than cores.
PERMISSIONS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}
PREAMBLE = """
import os, signal, cw2v, numpy as np
from pathlib import Path
from mpi4py.MPI import COMM_WORLD as comm
"""


@pytest.fixture
def mpiexec(tmp_path):
    """Runs Python with these arguments on real ranks, in a scratch folder. A hang fails the test."""
    if not (program := shutil.which("mpiexec")) or not importlib.util.find_spec("mpi4py"):
        pytest.skip("mpiexec or mpi4py is not installed")

    def run(ranks, *arguments, fails=False):
        command = [program, "-n", str(ranks), sys.executable, *map(str, arguments)]
        done = subprocess.run(
            command, capture_output=True, text=True, cwd=tmp_path, env=os.environ | PERMISSIONS, timeout=120
        )
        assert bool(done.returncode) == fails, done.stderr
        return done.stdout + done.stderr

    return run


@pytest.fixture
def script(mpiexec):
    return lambda ranks, code, **options: mpiexec(ranks, "-c", PREAMBLE + textwrap.dedent(code), **options)
