"""Remedies for callers that do not offer the options of `Layout`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from cw2v.errors import TableError
from cw2v.tables.text import HEADER_REMEDY

OPTION = re.compile(r"(\. Pass|\. Close it, or pass| Give) (quoted|delimiter)=.*")


@contextmanager
def without_options(header_remedy: str = HEADER_REMEDY) -> Iterator[None]:
    try:
        yield
    except TableError as error:
        remedy = " (write the file as CSV: put quotes round a cell that has a quote or separator, and double its own)"
        raise TableError(OPTION.sub(remedy, str(error)).replace(HEADER_REMEDY, header_remedy)) from None
