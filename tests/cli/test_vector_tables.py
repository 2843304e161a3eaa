import json
import os
import threading
from pathlib import Path

import pytest


@pytest.fixture(params=["v.csv", "v.parquet"])
def table(request, run, wv):
    if request.param.endswith("parquet"):
        pytest.importorskip("pyarrow")
    wv.save_table(request.param)
    return Path(request.param)


def test_commands_take_a_table_of_vectors(run, wv, table):
    assert run("similar", table, "w1").split()[0] == wv.most_similar("w1")[0][0]
    assert json.loads(run("info", table, "--limit", 7, "--json"))["keys"] == 7


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_table_is_read_whole_from_a_pipe(run, wv, table):
    os.mkfifo("pipe")
    threading.Thread(target=Path("pipe").write_bytes, args=[table.read_bytes()], daemon=True).start()
    assert json.loads(run("info", "pipe", "--json"))["keys"] == len(wv)
