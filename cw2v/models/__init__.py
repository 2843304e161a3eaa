"""The trainable models. `base` has all that they share, and each kind has one file."""
