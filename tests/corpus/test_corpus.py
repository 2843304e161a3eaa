import bz2
import gzip
import lzma
import sys
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cw2v import Corpus, CorpusError, FormatError, Word2Vec
from cw2v._util import files, spool
from cw2v.corpus import as_corpus, text_files

CLEAN = "the café is open\nthe 東京 office\n"
SENTENCES = [line.split() for line in CLEAN.splitlines()]
SPACES = "".join(letter for letter in map(chr, range(sys.maxunicode)) if letter.isspace())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("bom.txt", "\ufeff" + CLEAN),
        ("crlf.txt", CLEAN.replace("\n", "\r\n")),
        ("cr.txt", CLEAN.replace("\n", "\r")),
        ("tabs.txt", CLEAN.replace(" ", "\t")),
        ("blank.txt", "\n \n" + CLEAN.replace("\n", " \n\n")),
        ("nbsp.txt", CLEAN.replace(" ", "\xa0")),
        ("wide.txt", CLEAN.replace(" ", "\u3000")),
        ("unfinished.txt", CLEAN.rstrip()),
        ("odd [1].txt", CLEAN),
        ("a.gz", gzip.compress(CLEAN.encode(), mtime=0)),
        ("a.BZ2", bz2.compress(CLEAN.encode())),
        ("a.xz", lzma.compress(CLEAN.encode())),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(write, name, content):
    assert list(Corpus.from_files(write(content, name))) == SENTENCES


def test_every_file_in_a_zip_is_read_but_not_its_clutter(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.mkdir("texts")
        archive.writestr("__MACOSX/texts/._1", b"\0\5")
        for number, line in enumerate(CLEAN.splitlines()):
            archive.writestr(f"texts/{number}", line)
    assert list(Corpus.from_files(tmp_path / "a.zip")) == SENTENCES


def test_folders_globs_and_lists_of_paths_are_read_in_order(write, tmp_path):
    paths = [write(line, f"docs/{i}/part.txt") for i, line in enumerate(CLEAN.splitlines())]
    write(b"\0\1", "docs/.DS_Store")
    for source in (
        tmp_path / "docs",
        str(tmp_path / "docs/*/*.txt"),
        tmp_path / "docs/**",
        paths,
        iter(paths),
    ):
        assert list(as_corpus(source)) == SENTENCES


@given(st.text(SPACES + "\n\n\n   aab\u200b\u3001\u2010¡ᚠ😀", max_size=200))
def test_files_split_as_str_split_wherever_blocks_end(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "split.txt"
    path.write_bytes(text.encode())
    expected = [words for line in text.replace("\r", "\n").split("\n") if (words := line.split())]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "BLOCK", 7)
        patch.setattr(text_files, "JOB", 5)
        corpus = Corpus.from_files(path, workers=2)
    assert (list(corpus), len(corpus)) == (expected, len(expected))
    assert corpus.table.keys() == Corpus(expected).table.keys()
    assert corpus.counts.tolist() == [text.split().count(key) for key in corpus.table.keys()]  # noqa: SIM118


def test_a_100_mb_line_loses_no_token(write):
    corpus = Corpus.from_files(write(b"alphabetical counterrevolutionary " * 3_000_000 + b"end"))
    assert (len(corpus), corpus.counts.tolist()) == (1, [3_000_000, 3_000_000, 1])


@pytest.mark.parametrize(("encoding", "line"), [("utf-16", 1), ("utf-16-le", 1), ("latin-1", 3)])
def test_another_encoding_is_refused_by_name_and_then_works(write, encoding, line):
    path = write("one\ntwo\ncafé three\n".encode(encoding))
    with pytest.raises(FormatError, match=f"input.txt, line {line}: .*encoding="):
        Corpus.from_files(path)
    assert list(Corpus.from_files(path, encoding=encoding)) == [["one"], ["two"], ["café", "three"]]


@pytest.mark.parametrize("name", ["a.gz", "a.bz2", "a.xz", "a.zip"])
@pytest.mark.parametrize("content", [b"plain text", gzip.compress(CLEAN.encode(), mtime=0)[:-9]])
def test_a_broken_archive_is_refused_by_name(write, name, content):
    with pytest.raises(FormatError, match=f"{name} is damaged"):
        Corpus.from_files(write(content, name))


def test_text_without_spaces_is_refused(write):
    with pytest.raises(CorpusError, match="without white space"):
        Corpus.from_files(write("x" * 3_000_000))


def test_a_missing_file_or_an_empty_folder_is_refused(tmp_path):
    for source in (tmp_path / "none.txt", tmp_path / "*.txt", tmp_path, ""):
        with pytest.raises(FileNotFoundError):
            Corpus.from_files(source)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (["two words", "more"], "sentence 1 is the string 'two words'.*split.*Path"),
        ([["a"], None], "sentence 2 is None"),
        ([["a"], float("nan")], "sentence 2 is nan"),
        ([["a"], ["b", None]], "token 2 of sentence 2 is None"),
        ([[float("nan")]], "token 1 of sentence 1 is nan"),
        ([[["nested"]]], "token 1 of sentence 1"),
        (np.ones((2, 2)), "token 1 of sentence 1 is 1.0"),
        (np.arange(3), "sentence 1 is"),
        ({"a": ["b"]}, "mapping"),
        (7, "not 7"),
    ],
)
def test_what_is_not_a_corpus_is_refused_with_its_position(source, message):
    with pytest.raises(CorpusError, match=message):
        as_corpus(source)


def test_sequences_of_any_kind_come_back_as_lists():
    rows = [[5, -2, 5], [10**12, 0, 1]]
    for source in (
        np.array(rows),
        np.asfortranarray(rows),
        list(np.array(rows)),
        map(tuple, rows),
        map(iter, rows),
    ):
        assert list(as_corpus(source)) == rows
    mixed = [[], ["a", 1, 10**30], list(range(300_000))]
    assert list(Corpus(mixed)) == mixed


def test_a_stream_past_the_budget_goes_to_disk_and_reads_the_same(monkeypatch):
    monkeypatch.setattr(spool, "MEMORY_BUDGET", 1000)
    rows = np.random.default_rng(0).integers(50, size=(30_000, 20)).tolist()
    corpus = Corpus(rows)
    assert isinstance(corpus.ids.base, np.memmap)
    assert list(corpus) == rows


def test_a_cut_byte_order_mark_is_not_an_empty_file(write):
    with pytest.raises(FormatError, match="line 1"):
        Corpus.from_files(write(b"\xef"), encoding="utf-8-sig")


def test_names_of_files_are_not_learnt_as_texts(write, tmp_path):
    names = [str(write("some words here\n" * 9, f"docs/{name}.txt")) for name in "ab"]
    for texts in (names, iter(names), ["a.txt", "b.txt"], [str(tmp_path / "docs")]):
        with pytest.raises(CorpusError, match=r"names of files.*Corpus\.from_files"):
            Word2Vec(texts, tokenize=True)
    assert "words" in Word2Vec(Corpus.from_files(names), tokenize=True).wv
    assert "see" in Word2Vec(["see a.txt", "see above"] * 9, tokenize=True).wv


def test_a_few_files_in_another_encoding_name_a_remedy_that_works(write, tmp_path):
    write("thé au lait\n" * 9, "docs/a.txt")
    write("café au lait\n".encode("latin-1") * 9, "docs/b.txt")
    with pytest.raises(FormatError, match=r"b\.txt, line 1: .*unicode_errors="):
        Word2Vec(tmp_path / "docs")
    model = Word2Vec(tmp_path / "docs", unicode_errors="replace")
    assert set(model.wv) == {"thé", "caf\ufffd", "au", "lait"}
    assert model.update(tmp_path / "docs", unicode_errors="ignore").new_keys == ["caf"]
    assert model.train(tmp_path / "docs", unicode_errors="ignore", epochs=1)[1] == 54
