"""`cw2v train`."""

import time
from argparse import Namespace
from types import SimpleNamespace
from typing import Any

from cw2v.cli.common import add_command, add_encoding, add_settings, check_output, given_settings, say
from cw2v.config import Config
from cw2v.corpus import Corpus
from cw2v.files import find_files
from cw2v.kernels import chosen_kernel
from cw2v.model import Model
from cw2v.word2vec import Word2Vec


def register(commands: Any) -> None:
    parser = add_command(commands, "train", train)
    parser.add_argument("corpus", nargs="+", metavar="CORPUS", help="files, folders or globs; a sentence a line")
    parser.add_argument("-o", "--output", required=True, metavar="MODEL", help="the model file to write")
    add_encoding(parser)
    add_settings(parser, Config)


def train(options: Namespace) -> None:
    """Train word2vec on text files."""
    model = Word2Vec(**given_settings(options, Config))
    files = find_files(options.corpus)
    check_output(options.output, files)
    chosen_kernel()
    corpus = Corpus.from_files(files, encoding=options.encoding, workers=model.workers)
    model.build_vocab(corpus)
    say(f"{corpus.total_tokens:,} tokens in {len(corpus):,} sentences; {len(model.wv):,} keys get a vector")
    del corpus
    train_and_save(model, options.output)


def train_and_save(model: Model, output: str, *data: Any) -> None:
    def announce(_: Model) -> None:
        objectives = ["hierarchical softmax"] * model.hs + ["negative sampling"] * bool(model.negative)
        say(
            f"{'skip-gram' if model.sg else 'CBOW'} with {' and '.join(objectives)}: alpha {model.alpha:g}, "
            f"epochs {model.epochs}, workers {model.workers}, kernel {chosen_kernel()}"
        )

    started = time.perf_counter()
    _, tokens = model.train(*data, callbacks=[SimpleNamespace(on_train_begin=announce)])
    seconds = time.perf_counter() - started
    model.save(output)
    rate, loss = tokens / seconds / 1e6, model.history[-1].loss
    say(f"trained in {seconds:.1f} s ({rate:.2f}M tokens/s) to a loss of {loss:.4f}; wrote {output}")
