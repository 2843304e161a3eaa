import errno
import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from cw2v import Model

POSIX = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")


def failing(number):
    def fail(*_):
        raise OSError(number, os.strerror(number))

    return fail


@pytest.mark.parametrize(
    ("call", "number"),
    [("pathlib.Path.chmod", errno.EPERM), ("os.fsync", errno.EINVAL), ("os.fsync", errno.ENOTSUP)],
)
def test_a_share_that_refuses_chmod_or_fsync_still_gets_the_model(model, tmp_path, monkeypatch, call, number):
    monkeypatch.setattr(call, failing(number))
    model.save(tmp_path / "m")
    assert (os.listdir(tmp_path), Model.load(tmp_path / "m").history) == (["m"], model.history)


def test_data_that_did_not_reach_the_disk_does_not_replace_the_old_file(model, write, monkeypatch):
    path = write("old", "m")
    monkeypatch.setattr("os.fsync", failing(errno.EIO))
    with pytest.raises(OSError, match=os.strerror(errno.EIO)):
        model.save(path)
    assert (path.read_text(), os.listdir(path.parent)) == ("old", ["m"])


@POSIX
def test_the_file_is_synced_before_it_is_renamed_and_its_folder_after(model, tmp_path, monkeypatch):
    synced = []
    monkeypatch.setattr("os.fsync", lambda file: synced.append((os.fstat(file).st_ino, (tmp_path / "m").exists())))
    model.save(tmp_path / "m")
    assert synced == [((tmp_path / "m").stat().st_ino, False), (tmp_path.stat().st_ino, True)]


def test_a_folder_that_cannot_be_synced_is_no_error(model, tmp_path, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda file: stat.S_ISDIR(os.fstat(file).st_mode) and failing(errno.EACCES)())
    model.save(tmp_path / "m")
    assert os.listdir(tmp_path) == ["m"]


@POSIX
def test_sigterm_while_a_program_saves_kills_it_and_leaves_only_the_old_file(write):
    path = write("old", "m")
    code = "import cw2v, os; os.fsync = lambda _: os.kill(os.getpid(), 15); cw2v.Word2Vec().save('m')"
    assert subprocess.run([sys.executable, "-c", code], cwd=path.parent).returncode == -signal.SIGTERM
    assert (path.read_text(), os.listdir(path.parent)) == ("old", ["m"])


def test_saving_leaves_the_signal_handlers_as_they_were(model, tmp_path):
    before = list(map(signal.getsignal, (signal.SIGINT, signal.SIGTERM)))
    model.save(tmp_path / "m")
    assert list(map(signal.getsignal, (signal.SIGINT, signal.SIGTERM))) == before


def test_a_system_without_sighup_trains_and_saves(tmp_path):
    code = "import signal; vars(signal).pop('SIGHUP', 0); import cw2v; cw2v.Word2Vec([[1, 2]] * 9, checkpoint='run')"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert len(Model.load(Path(tmp_path, "run")).wv) == 2
