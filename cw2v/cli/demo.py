"""`cw2v demo`: a first run that needs no data."""

import os
import string
import sysconfig
import time
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cw2v.cli.common import add_command, print_table, say
from cw2v.cli.output import Output
from cw2v.corpus import Corpus
from cw2v.models.word2vec import Word2Vec

WORDS = ["socket", "monday", "gzip", "thread", "cookie", "utc", "sqrt", "red"]
SKIPPED = {"site-packages", "dist-packages", "test", "tests", "idle_test", "encodings", "__pycache__"}
LETTERS_ONLY = bytes(ord(c.lower() if c in string.ascii_letters else " ") for c in map(chr, range(256)))


def register(commands: Any) -> None:
    parser = add_command(commands, "demo", demo)
    parser.add_argument("-o", "--output", metavar="MODEL", help="also save the model, to try other commands on")


def library_texts() -> Iterator[str]:
    """Each module's runs of letters, in lower case, as one sentence."""
    for folder, subfolders, names in os.walk(sysconfig.get_path("stdlib")):
        subfolders[:] = sorted(set(subfolders) - SKIPPED)
        for name in sorted(names):
            if name.endswith(".py") and os.path.isfile(path := Path(folder, name)):
                yield path.read_bytes().translate(LETTERS_ONLY).decode()


def demo(options: Namespace) -> None:
    """Train on the text of Python's standard library, and show some neighbours."""
    output = Output(options.output) if options.output else None
    if output:
        output.check([])
    started = time.perf_counter()
    corpus = Corpus.from_texts(library_texts())
    say(f"Training on {corpus.total_tokens:,} words from Python's standard library.")
    model = Word2Vec(corpus, sg=1, vector_size=48, sample=1e-4, epochs=5)
    say(f"Learnt {len(model.wv):,} vectors in {time.perf_counter() - started:.1f} s. The nearest words:\n")
    nearest = {word: model.wv.most_similar(word, topn=7) for word in WORDS if word in model.wv}
    print_table([(word, " ".join(key for key, _ in found)) for word, found in nearest.items()], "<<")
    if output:
        output.write(model)
        say(f"\nWrote {output}." if output.holds_model else f"\nWrote only the vectors to {output}.")
    say("\nNext, with your own text: cw2v train corpus.txt -o m.cw2v && cw2v similar m.cw2v WORD")
