"""The trainable models. `base` has all that they share, and each kind has one file."""

from cw2v.models import fasttext, node2vec  # noqa: F401  (Defining a kind registers it for loading.)
