"""Writing a file so that a failure leaves the old one."""

import errno
import glob
import os
import shutil
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from cw2v._util.arrays import PathLike
from cw2v._util.files import OPENERS
from cw2v._util.signals import STOPS, HeldSignals, unwinding

UNSUPPORTED = (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP)


def check_writable(path: PathLike) -> Path:
    """The real path of an output file. Call it before long work, to fail early."""
    target = Path(os.path.realpath(Path(path).expanduser()))
    if target.is_dir():
        raise IsADirectoryError(errno.EISDIR, "the output is a folder; name a file", str(path))
    if target.exists() and not target.is_file():
        raise OSError(errno.EINVAL, "the output is not a regular file", str(path))
    if not target.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, "the output's folder does not exist", str(path))
    if not os.access(target.parent, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
        raise PermissionError(errno.EACCES, "no permission to write", str(path))
    return target


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Give a temporary path that replaces `path` once it is written and synced, or else is removed."""
    target = check_writable(path)
    # In a folder of its own, which also catches the temporary files of whatever library does the writing.
    folder = target.with_name(f"{scratch_prefix(target)}{os.urandom(4).hex()}.tmp")
    with unwinding():
        try:
            folder.mkdir(0o777 if os.name == "nt" else 0o700)  # On Windows a file would keep a private folder's rights.
            temporary = folder / target.name
            temporary.touch()
            mode = stat.S_IMODE((target if target.exists() else temporary).stat().st_mode)
            yield temporary
            sync(temporary, os.O_RDWR)
            with suppress(OSError):  # Network shares and FAT have no modes to set.
                temporary.chmod(mode)
            temporary.replace(target)
            with suppress(OSError):  # The file is in place, and Windows cannot open a folder.
                sync(target.parent, os.O_RDONLY)
        finally:
            with HeldSignals(*STOPS):
                shutil.rmtree(folder, ignore_errors=True)


def sync(path: Path, access: int) -> None:
    """Make a file's content, or a folder's names, survive a power cut, where the file system can."""
    descriptor = os.open(path, access)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in UNSUPPORTED:
            raise
    finally:
        os.close(descriptor)


def scratch_prefix(target: Path) -> str:
    return f".{target.name[:50]}.{zlib.crc32(os.fsencode(target.name)):08x}."


def remove_leftovers(target: Path) -> None:
    """Remove what `replacing` left beside a file when its process was killed."""
    for folder in target.parent.glob(f"{glob.escape(scratch_prefix(target))}*.tmp"):
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def writing(path: PathLike) -> Iterator[IO[bytes]]:
    """Open a file to be written as `replacing` does it, and compressed if its name says so."""
    suffix = Path(path).suffix.lower()
    if suffix == ".zip":
        raise ValueError(f"cannot write {path}: to compress, end the name with .gz, .bz2 or .xz")
    level = {"compresslevel": 6} if suffix == ".gz" else {}  # As the gzip command; 9 is far slower.
    with replacing(path) as temporary, OPENERS.get(suffix, open)(temporary, "wb", **level) as file:
        yield file
