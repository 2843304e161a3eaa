import json
import subprocess
import sys

import pytest
from samples import as_text

from cw2v import Word2Vec
from cw2v._native.builds import chosen_kernel


def test_train_then_ask(run, write, sentences):
    assert run("train", write(as_text(sentences)), "-o", "m", "--sg", 1, "--vector-size", 12) == ""
    assert [line[:3] for line in run("similar", "m", "t1w1", "-n", 3).splitlines()] == ["t1w"] * 3
    answer = json.loads(run("similar", "m", "t1w1", "--json"))
    assert [tuple(item.values()) for item in answer] == Word2Vec.load("m").wv.most_similar("t1w1")
    assert json.loads(run("info", "m", "--json")).items() >= {"sg": 1, "vector_size": 12, "keys": 120}.items()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train none.txt -o m", "none.txt: no such file"),
        ("train input.txt -o no/folder/m", "folder does not exist"),  # Found before the bad byte is.
        ("train input.txt -o .", "is a folder"),
        ("train input.txt -o input.txt", "also an input"),
        ("train input.txt -o m --window 0", "window must be"),
        ("train input.txt -o m --alpha fast", "alpha must be"),
        ("train input.txt -o m", "--encoding"),
        ("train input.txt -o m --encoding nonsense", "unknown encoding"),
        ("train input.txt", "required: -o"),
        ("similar input.txt a", "input.txt"),
    ],
)
def test_a_mistake_gives_one_line(run, write, arguments, message):
    write(b"caf\xe9 au lait")
    assert message in run(*arguments.split(), fails=True)


def test_integer_keys_can_be_typed(run):
    Word2Vec([[10, 20]] * 9).save("m")
    assert run("similar", "m", 10).split()[0] == "20"


def test_the_demo_finds_related_words(run):
    neighbours = {line.split()[0]: set(line.split()[1:]) for line in run("demo").splitlines()}
    assert neighbours["monday"] & {"sunday", "tuesday", "wednesday", "thursday", "weekday"}
    assert {"socket", "gzip"} <= neighbours.keys()


def test_the_module_runs_and_names_its_kernel():
    shown = subprocess.run([sys.executable, "-m", "cw2v", "info", "--json"], capture_output=True, check=True)
    assert json.loads(shown.stdout)["kernel"] == chosen_kernel()


def test_a_checkpoint_cannot_be_an_input_or_the_output(run, write, sentences):
    corpus = write(as_text(sentences))
    run("train", corpus, "-o", "model", "--checkpoint", "run", "--epochs=1")
    assert "also an input" in run("update", "run", corpus, "-o", "new", "--checkpoint", "run", fails=True)
    assert "also the checkpoint" in run("train", corpus, "-o", "run", "--checkpoint", "run", fails=True)


def test_the_encoding_applies_to_every_text_file(run, write):
    run("train", write("café thé eau\n".encode("latin-1") * 9), "-o", "model", "--encoding=latin-1")
    pairs = write("café thé 9\nthé eau 2\ncafé eau 1\n".encode("latin-1"), "pairs")
    assert "coverage 100" in run("evaluate", "model", "--pairs", pairs, "--encoding=latin-1")
    run("neighbors", "model", "--keys", write("café".encode("latin-1")), "-o", "n.csv", "--encoding=latin-1")
