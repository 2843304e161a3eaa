"""The one reader of tables, under events, edges, labels and word pairs.

`sources` opens files, folders, pipes and data frames, each as a `Table`. The caller picks columns from the first one's
names and sample, and `reader` then gives their cells in batches, which `cells` turns into ids and numbers.
"""

from cw2v.tables.reader import TableReader
from cw2v.tables.table import Batch, Column, Layout, Request, Table, Widths

__all__ = ["Batch", "Column", "Layout", "Request", "Table", "TableReader", "Widths"]
