"""Keys as text for people to read."""

import unicodedata


def printable(key: object) -> str:
    """With control characters spelt out, since a terminal would obey them and XML forbids them."""
    text = str(key)
    if text.isprintable():
        return text
    hidden = ("Cc", "Cs", "Cn", "Zl", "Zp")
    return "".join(
        repr(letter)[1:-1] if unicodedata.category(letter) in hidden else letter for letter in text
    )
