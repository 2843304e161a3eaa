"""The errors that a user's input can cause. Each message names the cause, the place and the remedy."""


class CorpusError(ValueError):
    """A corpus, table or graph that cannot be read or trained on."""


class FormatError(ValueError):
    """A file that is damaged, or is not of the kind expected."""


class TableError(CorpusError, FormatError):
    """A table that is broken, or that can be read in more than one way."""


class DivergenceError(FloatingPointError, ValueError):
    """Training blew up, and the weights are of no use."""


class RankError(RuntimeError):
    """Another rank of an MPI job failed."""


class UnknownKeyError(KeyError):
    """A key that has no vector."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would wrap the message in quotes.


class NothingToLearnError(CorpusError):
    """No sentence has two known tokens."""

    tokens = 0
    """That the corpus has."""
