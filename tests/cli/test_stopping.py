"""Real processes, stopped by real signals."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from samples import as_text

from cw2v import KeyedVectors, Model, Word2Vec
from cw2v.cli import main

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")

# The environment says when the command signals itself, so the line that it prints runs unhindered.
WRAPPER = """
import os, signal, sys, time
import cw2v.cli.resuming, cw2v._util.atomic
from cw2v.training.workers import Workers

cw2v.cli.resuming.WORTH_SAVING = float(os.environ.get("WORTH_SAVING", 0))
name, _, place = os.environ.get("STOP", "").partition(" ")
run, sync = Workers.advance, cw2v._util.atomic.sync

def stop():
    global place
    place = ""
    if intruder := os.environ.get("INTRUDER"):
        open(intruder, "w").write("mine")
    if os.environ.get("OMPI_COMM_WORLD_RANK", "1") == "1":
        os.kill(os.getpid(), getattr(signal, name))

def stopping_run(self, cursor, *rest):
    if place == str(cursor.epoch):
        stop()
    return run(self, cursor, *rest)

def stopping_sync(path, access):
    if place == "saving" and path.is_relative_to(os.getcwd()):
        stop()
    sync(path, access)

Workers.advance, cw2v._util.atomic.sync = stopping_run, stopping_sync
sys.exit(cw2v.cli.main())
"""
TRAIN = "train corpus.txt -o m --workers 1 --epochs 4 --seed 7 --vector-size 12"
STATUS = {"SIGINT": 130, "SIGTERM": -15, "SIGHUP": -1}


@pytest.fixture(autouse=True)
def wrapper(tmp_path, write, sentences, monkeypatch):
    write(as_text(sentences), "work/corpus.txt")
    write("".join(f"{i} {(i + step) % 40}\n" for i in range(40) for step in (1, 3)), "work/edges")
    monkeypatch.chdir(tmp_path / "work")
    return write(WRAPPER, "wrapper.py")


@pytest.fixture
def cw2v(wrapper):
    """Runs a command, checks that its status is that of the signal, and gives its stderr."""

    def run(line, stop="", status=None, before=(), env=(), **options):
        command = [*before, sys.executable, wrapper, *shlex.split(line)]
        options = {"stderr": subprocess.PIPE, "stdout": subprocess.DEVNULL, "text": True, "timeout": 60} | options
        done = subprocess.run(command, env=os.environ | {"STOP": stop} | dict(env), **options)
        assert done.returncode == (STATUS.get(stop.partition(" ")[0], 0) if status is None else status), done.stderr
        return done.stderr

    return run


def left():
    return set(os.listdir()) - {"corpus.txt", "edges"}


def printed(said):
    return [line for line in said.splitlines() if line.startswith("  ")][-1]


def resume(said, **options):
    return subprocess.run(printed(said), shell=True, capture_output=True, text=True, timeout=60, **options)


def assert_as_unbroken(line, output="m"):
    assert main([*shlex.split(line), "-o", "../unbroken"]) == 0
    np.testing.assert_array_equal(KeyedVectors.load_any(output).vectors, Model.load("../unbroken").wv.vectors)


@pytest.mark.parametrize(
    ("name", "line"),
    [
        *((name, TRAIN) for name in STATUS),
        ("SIGTERM", "node2vec edges -o m --workers 1 --epochs 3 --q 2"),
    ],
)
def test_a_stop_leaves_one_checkpoint_and_the_printed_command_finishes_the_run(cw2v, name, line):
    said = cw2v(line, f"{name} 1")
    assert (left(), said.splitlines()[-1]) == ({"m.checkpoint"}, printed(said))
    assert "resuming in epoch" in resume(said, check=True).stderr
    assert left() == {"m"}
    assert_as_unbroken(line)


def test_an_update_in_place_keeps_the_old_model_until_it_has_resumed_to_its_end(cw2v):
    Word2Vec([["t0w0", "old"]] * 9, epochs=1).save("m")
    before = Path(shutil.copy("m", "../base")).read_bytes()
    said = cw2v("update m corpus.txt -o m --epochs 3 --workers 1 --freeze all", "SIGTERM 1")
    assert (left(), Path("m").read_bytes()) == ({"m", "m.checkpoint"}, before)
    resume(said, check=True)
    assert left() == {"m"}
    assert_as_unbroken("update ../base corpus.txt --epochs 3 --workers 1 --freeze all")
    assert Model.load("m").epochs == 1


def test_resuming_an_update_does_not_undo_a_later_one(cw2v):
    Word2Vec("corpus.txt", epochs=1).save("m")
    said = cw2v("update m corpus.txt -o m --epochs 3", "SIGTERM 1")
    cw2v("update m corpus.txt -o m --epochs 2")
    assert "would undo that" in resume(said).stderr
    assert len(Model.load("m").history) == 3


def test_the_printed_command_survives_awkward_names_and_a_double_dash(cw2v):
    shutil.move("corpus.txt", "-it's $HOME.txt")
    resume(cw2v("""train --epochs 3 '--output=-a b;.cw2v' -- "-it's $HOME.txt" """, "SIGINT 1"), check=True)
    assert left() == {"-it's $HOME.txt", "-a b;.cw2v"}


def test_a_resumed_run_that_is_soon_stopped_again_still_has_one_checkpoint(cw2v):
    first = cw2v(TRAIN, "SIGTERM 0")
    second = resume(first, env=os.environ | {"STOP": "SIGINT 2", "WORTH_SAVING": "100"}).stderr
    assert (left(), printed(second)) == ({"m.checkpoint"}, printed(first))
    assert len(Model.load("m.checkpoint").history) >= 2
    resume(second, check=True)
    assert left() == {"m"}
    assert_as_unbroken(TRAIN)


@pytest.mark.parametrize("name", STATUS)
def test_a_run_that_has_just_begun_leaves_nothing(cw2v, name):
    assert "resume" not in cw2v(TRAIN, f"{name} 1", env={"WORTH_SAVING": "100"})
    assert not left()


def test_the_same_command_goes_on_from_its_checkpoint(cw2v):
    cw2v(TRAIN, "SIGTERM 0")
    assert "goes on from m.checkpoint" in cw2v(TRAIN, "SIGTERM 2")
    assert left() == {"m.checkpoint"}
    assert "resuming in epoch" in cw2v(TRAIN)
    assert left() == {"m"}
    assert_as_unbroken(TRAIN)


def test_the_same_command_on_changed_data_says_that_it_replaces_the_checkpoint(cw2v):
    cw2v(TRAIN, "SIGTERM 1")
    Path("corpus.txt").write_text("new words here\n" * 50)
    assert "replaces it" in cw2v(TRAIN)
    assert (left(), len(Model.load("m").wv)) == ({"m"}, 3)


def test_another_commands_checkpoint_is_named_and_kept(cw2v):
    first = cw2v(TRAIN, "SIGTERM 1")
    saved = Path("m.checkpoint").read_bytes()
    second = cw2v(f"{TRAIN} --sg 1", "SIGTERM 1")
    assert printed(first) in second
    assert left() == {"m.checkpoint", "m.checkpoint-2"}
    resume(second, check=True)
    assert (left(), Path("m.checkpoint").read_bytes()) == ({"m", "m.checkpoint"}, saved)


def test_no_other_file_is_overwritten_even_one_that_appears_during_the_run(cw2v):
    Word2Vec("corpus.txt", epochs=1, checkpoint="m.checkpoint")
    saved = Path("m.checkpoint").read_bytes()
    said = cw2v(TRAIN, "SIGTERM 1", env={"INTRUDER": "m.checkpoint-2"})
    assert "m.checkpoint-3" in printed(said)
    resume(said, check=True)
    assert left() == {"m", "m.checkpoint", "m.checkpoint-2"}
    assert (Path("m.checkpoint").read_bytes(), Path("m.checkpoint-2").read_text()) == (saved, "mine")


def test_a_checkpoint_that_the_user_named_is_saved_on_sighup_and_stays(cw2v):
    said = cw2v(f"{TRAIN} --checkpoint m.checkpoint", "SIGHUP 1", env={"WORTH_SAVING": "100"})
    assert "resuming in epoch" in resume(said, check=True).stderr
    assert left() == {"m", "m.checkpoint"}


def test_a_checkpoint_that_the_user_renamed_stays(cw2v):
    cw2v(TRAIN, "SIGTERM 1")
    shutil.move("m.checkpoint", "keep")
    cw2v(f"{TRAIN} --checkpoint keep --resume")
    assert left() == {"m", "keep"}


def test_a_checkpoint_that_the_corpus_glob_would_match_is_hidden(cw2v):
    said = cw2v("train '*.*' -o m --epochs 3", "SIGTERM 1")
    assert left() == {".m.checkpoint"}
    resume(said, check=True)
    assert left() == {"m"}


def test_a_corpus_from_a_pipe_resumes_when_it_is_sent_again(cw2v):
    text = Path("corpus.txt").read_text()
    said = cw2v(TRAIN.replace("corpus.txt", "/dev/stdin"), "SIGTERM 1", input=text)
    assert "the same data through /dev/stdin" in said
    assert "different corpus" in resume(said, input=text + "t0w0 t0w1\n").stderr
    resume(said, input=text, check=True)
    assert left() == {"m"}
    assert_as_unbroken(TRAIN)


def test_ranks_leave_one_checkpoint_and_print_one_command(mpiexec, wrapper, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("STOP", "SIGTERM 1")
        said = mpiexec(2, wrapper, "train", "work/corpus.txt", "-o", "work/m", "--mpi", "--epochs=4", fails=True)
    assert (left(), said.count("--resume")) == ({"m.checkpoint"}, 1)
    words = shlex.split(next(line for line in said.splitlines() if "--resume" in line))
    assert words[:4] == ["mpiexec", "-n", "2", sys.executable]
    assert "resuming in epoch" in mpiexec(2, *words[4:])
    assert left() == {"m"}


def test_under_nohup_a_hangup_does_nothing(cw2v):
    assert "wrote m" in cw2v(TRAIN, "SIGHUP 1", status=0, before=["nohup"])
    assert left() == {"m"}


@pytest.mark.parametrize(("stop", "files"), [("SIGHUP 1", {"m.checkpoint"}), ("", {"m"})])
def test_the_work_is_saved_when_nobody_reads_stderr(cw2v, stop, files):
    reader, writer = os.pipe()
    os.close(reader)
    cw2v(TRAIN, stop, stderr=writer)
    os.close(writer)
    assert left() == files


def test_a_run_is_saved_when_its_terminal_closes(wrapper):
    ours, theirs = os.openpty()
    command = [sys.executable, wrapper, "train", "corpus.txt", "-o", "m", "--epochs=100000"]
    with subprocess.Popen(command, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        while b"kernel" not in shown:
            shown += os.read(ours, 1000)
        time.sleep(0.5)
        os.close(ours)
        time.sleep(0.3)  # The progress bar meets the closed terminal first.
        process.send_signal(signal.SIGHUP)
    assert (process.returncode, left()) == (-signal.SIGHUP, {"m.checkpoint"})


@pytest.mark.parametrize("closing", [">&-", "2>&-", ">&- 2>&- <&-"])
def test_closed_streams_are_no_error(closing):
    Word2Vec("corpus.txt", epochs=1).save("m")
    line = f"{shlex.quote(sys.executable)} -m cw2v update m corpus.txt -o m {closing}"
    done = subprocess.run(line, shell=True, capture_output=True, text=True)
    assert (done.returncode, len(Model.load("m").history)) == (0, 2)
    assert "Traceback" not in done.stderr
    assert "wrote" not in done.stdout


@pytest.mark.parametrize(
    ("line", "place", "files"),
    [
        (TRAIN, 1, {"m.checkpoint"}),
        (f"{TRAIN} --checkpoint run", 1, {"run"}),
        ("walks edges -o walks.txt", "saving", set()),
    ],
)
def test_process_1_of_a_container_stops_on_sigterm(cw2v, line, place, files):
    container = ["unshare", "--user", "--map-root-user", "--pid", "--fork"]
    if not shutil.which("unshare") or subprocess.run([*container, "true"], capture_output=True).returncode:
        pytest.skip("needs a process namespace")
    cw2v(line, f"SIGTERM {place}", status=143, before=container)
    assert left() == files


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("SIGTERM", TRAIN),
        ("SIGHUP", "convert ../base -o v.txt.gz"),
        ("SIGTERM", "convert ../base -o v.tsv"),
        ("SIGINT", "neighbors ../base -o n.csv"),
    ],
)
def test_a_stop_during_a_save_leaves_no_partial_file(cw2v, model, name, line):
    model.save("../base")
    cw2v(line, f"{name} saving", env={"WORTH_SAVING": "100"})
    assert not left()


def test_a_long_run_finishes_writing_its_model_before_it_stops(cw2v):
    assert "wrote m" in cw2v(TRAIN, "SIGTERM saving")
    assert left() == {"m"}


def test_a_long_run_that_is_stopped_while_it_exports_leaves_its_checkpoint(cw2v):
    said = cw2v(f"{TRAIN} -o v.txt.xz", "SIGTERM saving")
    assert left() == {"v.txt.xz.checkpoint"}
    assert "run is finished" in resume(said, check=True).stderr
    assert left() == {"v.txt.xz"}
    assert_as_unbroken(TRAIN, "v.txt.xz")


def test_a_long_run_whose_output_cannot_be_written_leaves_its_checkpoint(monkeypatch, capsys):
    def refuse(*_):
        raise PermissionError(13, "in use", "m")

    monkeypatch.setattr("cw2v.cli.resuming.WORTH_SAVING", 0)
    monkeypatch.setattr(Model, "save", refuse)
    assert main(TRAIN.split()) == 1
    resume(capsys.readouterr().err, check=True)
    assert left() == {"m"}


def test_a_run_that_is_never_stopped_computes_no_checksum_of_its_data(monkeypatch):
    monkeypatch.setattr("cw2v.cli.resuming.WORTH_SAVING", 0)
    monkeypatch.setattr("cw2v.Corpus.fingerprint", lambda _: pytest.fail("the data was read again"))
    assert main([*TRAIN.split(), "--checkpoint-every=0"]) == 0
    assert left() == {"m"}


@pytest.mark.parametrize("options", ["--sg=0", "--sg=1", "--sg=1 --checkpoint=run"])
def test_a_basket_of_100_000_items_does_not_delay_a_stop(wrapper, options):
    Path("corpus.txt").write_text(" ".join(str(i % 5000) for i in range(100_000)))
    command = [sys.executable, wrapper, "train", "corpus.txt", "-o", "m", "--window=all", *options.split()]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "kernel" in line)
        time.sleep(0.5)
        process.terminate()
        try:
            assert process.wait(3) == -signal.SIGTERM  # Well under a second on an idle machine.
        finally:
            process.kill()
    assert len(left()) == 1
