"""Keeps outputs apart from inputs: one must not replace an input, nor become one when the run is repeated."""

import glob
import os
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path

from cw2v._util.arrays import PathLike
from cw2v._util.files import is_clutter


def named_paths(data: object) -> list[PathLike]:
    """The files, folders and globs that a corpus or graph argument names, if any."""
    if isinstance(data, str | os.PathLike):
        return [data]
    if isinstance(data, list | tuple) and data and isinstance(data[0], str | os.PathLike):
        return [path for path in data if isinstance(path, os.PathLike)]
    return getattr(data, "named_paths", [])


def check_apart(output: PathLike, inputs: Iterable[PathLike]) -> None:
    """`inputs` are files, folders or globs."""
    target = Path(output).expanduser()
    exists = target.exists()
    for source in filter(os.fspath, inputs):
        path = os.path.expanduser(source)
        if exists and os.path.exists(path) and os.path.samefile(path, target):
            raise ValueError(f"{output} is also an input: write to another file")
        if would_read(path, target):
            raise ValueError(
                f"{output} is within the input {source}, and a resumed or repeated run would read it as data: "
                "write it somewhere else"
            )


def would_read(source: PathLike, file: Path) -> bool:
    """Whether a folder or glob takes in a file, which need not exist yet."""
    if os.path.isfile(source):
        return False
    source = Path(source).expanduser()
    places = {Path(os.path.realpath(file)), Path(os.path.realpath(file.parent), file.name)}  # They differ for a link.
    if os.path.exists(source):
        return any(is_within(place, source) for place in places)
    folders = [Path(match) for match in glob.glob(os.path.join(source, ""), recursive=True)]
    parents = {Path(match).resolve() for match in glob.glob(os.path.join(source.parent, "."), recursive=True)}
    for place in places:
        is_visible = source.name.startswith(".") or not place.name.startswith(".")
        if is_visible and place.parent in parents and fnmatch(place.name, source.name):
            return True
    return any(is_within(place, folder) for place in places for folder in folders)


def is_within(place: Path, folder: Path) -> bool:
    folder = folder.resolve()
    return place.is_relative_to(folder) and not is_clutter(place.relative_to(folder))
