import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from samples import as_text

from cw2v import KeyedVectors, Model, Word2Vec
from cw2v.cli import main
from cw2v.formats.model_file import is_model_file
from cw2v.training.run import Run

SETTINGS = "--epochs=1", "--workers=1", "--vector-size=8"


@pytest.fixture(autouse=True)
def files(run, write, sentences, model):
    write(as_text(sentences), "docs/a.txt")
    write("t0w0\n", "keep.txt")
    write("t0w0 a\nt1w0 b\n", "labels.svg")
    write("new york,paris\nparis,rome\nrome,new york\n", "edges.csv")
    model.save("base")
    shutil.copy("base", "old.bin")


@pytest.mark.parametrize("name", ["v.txt", "v.VEC", "v.emb", "v.bin", "v.Bin.XZ", "v.csv", "v.tsv", "v.parquet"])
def test_training_writes_what_convert_would(run, name):
    os.mkdir("converted")
    os.mkdir("trained")
    run("train", "docs", "-o", "m", *SETTINGS)
    run("convert", "m", "-o", f"converted/{name}")
    run("train", "docs", "-o", f"trained/{name}", *SETTINGS)
    ours, theirs = ({f.name: f.read_bytes() for f in Path(folder).iterdir()} for folder in ("trained", "converted"))
    assert ours == theirs
    assert not is_model_file(f"trained/{name}")


@pytest.mark.parametrize("name", ["m", "m.model", "m.w2v", "m.kv", "m.v2", "m.txt.CW2V", "m.safetensors"])
def test_any_other_name_is_a_cw2v_file(run, name):
    run("train", "docs", "-o", name, *SETTINGS)
    assert len(Model.load(name).history) == 1
    run("convert", "base", "-o", name)
    assert KeyedVectors.load(name).vector_size == 20


def test_a_file_of_vectors_alone_is_announced(capsys):
    assert main(["update", "base", "docs", "-o", "v.bin"]) == 0
    assert "v.bin will hold only the vectors" in capsys.readouterr().err
    assert len(KeyedVectors.load_word2vec_format("v.bin", binary=True)) == 120


@pytest.mark.parametrize(
    ("line", "message"),
    [
        *((f"train docs -o m{end}", "end the name") for end in [".gz", ".json", ".NPY", ".pkl", ".txt.zip", ".png"]),
        ("train docs -o m.cw2v.gz", "leave out .gz"),
        ("node2vec edges.csv -o m.parquet.xz", "leave out .xz"),
        ("train docs -o m --checkpoint run.txt", "end the name with .cw2v"),
        ("demo -o m.npz", "end the name"),
        ("convert base -o x.cw2v.gz", "leave out .gz"),
        ("convert base --format cw2v -o x.txt", "end the name with .cw2v"),
        ("convert base --format cw2v -o x.gz", "end the name with .cw2v"),
        ("convert base --format text -o x.cw2v", "end the name with .txt"),
        ("convert base --format binary -o x.csv", "end the name with .bin"),
        ("neighbors base -o x.parquet.gz", "leave out .gz"),
        ("explain keep.txt -o page.pdf", "end the name with .html"),
        ("phrases docs -o joined.parquet", "end the name with .txt"),
        ("plot base --labels labels.svg -o labels.svg", "also an input"),
        ("update base docs --freeze keep.txt -o keep.txt", "also an input"),
        ("train docs --pretrained base --freeze keep.txt -o keep.txt", "also an input"),
        ("train docs --pretrained base -o base", "also an input"),
        ("update base docs --freeze keep.txt -o m --checkpoint keep.txt", "also an input"),
        ("update old.bin docs -o old.bin", "also an input"),  # The model would become bare vectors.
        ("node2vec edges.csv -o edges.csv", "also an input"),
        ("train docs -o docs/a.txt", "also an input"),
        ("train docs -o m --checkpoint docs/run", "would read it as data"),
    ],
)
def test_a_wrong_output_is_refused_before_any_work(run, monkeypatch, line, message):
    def contents():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    monkeypatch.setattr(Run, "train", lambda *_: pytest.fail("it trained"))
    before = contents()
    assert message in run(*line.split(), fails=True)
    assert contents() == before


@pytest.mark.parametrize(("corpus", "output"), [("docs/*.txt", "docs/m"), ("docs", "docs/.m")])
def test_an_output_among_the_corpus_files_is_fine_if_it_is_never_read(run, corpus, output):
    for _ in range(2):
        run("train", corpus, "-o", output, *SETTINGS)
    assert len(Model.load(output).wv) == 120


@pytest.mark.parametrize(("corpus", "output"), [("docs", "docs/m"), ("docs/*.txt", "docs/v.txt")])
def test_a_new_output_may_lie_in_the_corpus_but_is_not_overwritten_as_part_of_it(run, corpus, output):
    run("train", corpus, "-o", output, *SETTINGS)
    assert "also an input" in run("train", corpus, "-o", output, *SETTINGS, fails=True)


def test_a_format_may_be_chosen_for_a_name_that_stands_for_none(run, model):
    run("convert", "base", "--format", "binary", "-o", "v.dat.gz")
    np.testing.assert_array_equal(KeyedVectors.load_word2vec_format("v.dat.gz", binary=True).vectors, model.wv.vectors)


def test_keys_that_the_format_cannot_hold_are_found_before_training(run, monkeypatch, capsys):
    with monkeypatch.context() as patch:
        patch.setattr(Run, "train", lambda *_: pytest.fail("it trained"))
        assert main(["node2vec", "edges.csv", "-o", "v.emb"]) == 1
    assert "--replace-spaces _" in capsys.readouterr().err
    run("node2vec", "edges.csv", "-o", "v.emb", "--replace-spaces", "_")
    assert "new_york" in KeyedVectors.load_word2vec_format("v.emb")


def test_a_missing_extra_is_found_before_the_corpus_is_read(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    monkeypatch.setattr(Word2Vec, "build_vocab", lambda *_, **__: pytest.fail("it read"))
    assert "cw2v[tables]" in run("train", "docs", "-o", "v.parquet", fails=True)


def test_the_demo_writes_the_format_of_the_name(run, monkeypatch, sentences):
    monkeypatch.setattr("cw2v.cli.demo.library_texts", lambda: map(" ".join, sentences))
    run("demo", "-o", "v.txt")
    assert Path("v.txt").read_text().startswith("120 48\n")
