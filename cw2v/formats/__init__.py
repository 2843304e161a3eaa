"""File formats. They deal in keys and arrays, and know nothing of the classes above them."""
