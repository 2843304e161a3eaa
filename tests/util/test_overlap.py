from itertools import product
from pathlib import Path

import pytest

from cw2v._util.files import find_files
from cw2v._util.overlap import check_apart, would_read

SOURCES = [".", "*", "**", "*.txt", "**/*.txt", "a", "a/", "a/*", "a/**", "?/b", "a/*/[nx]*", "a/.*", "link", "a/x.txt"]
OUTPUTS = ["new", "new.txt", "a/new", "a/.new", "a/b/new.txt", "a/.hidden/new.txt", "c/new.txt"]


@pytest.fixture(autouse=True)
def tree(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in (".", "a", "a/b", "a/.hidden", "c"):
        write("words", f"{folder}/x.txt")
    Path("link").symlink_to("a/b")


def test_a_file_is_foreseen_as_input_exactly_when_the_reader_then_finds_it():
    for source, output in product(SOURCES, map(Path, OUTPUTS)):
        foreseen = would_read(source, output)
        output.touch()
        assert foreseen == any(path.samefile(output) for path in find_files([source])), (source, output)
        output.unlink()


def test_links_do_not_hide_that_an_output_is_an_input():
    Path("soft").symlink_to("x.txt")
    Path("hard").hardlink_to("x.txt")
    for name in ("soft", "hard"):
        with pytest.raises(ValueError, match="also an input"):
            check_apart(name, ["x.txt"])
