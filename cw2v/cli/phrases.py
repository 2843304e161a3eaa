"""`cw2v phrases`."""

from argparse import Namespace
from typing import Any

from cw2v._util.files import find_files
from cw2v.cli.common import (
    add_command,
    add_encoding,
    add_settings,
    check_output,
    given_settings,
    positive,
    print_json,
    print_table,
    say,
)
from cw2v.cli.tables import add_columns, read_corpus
from cw2v.config import PhraseConfig, Word2VecConfig
from cw2v.corpus.stream import check_sentences_path
from cw2v.preparation import prepared, text_steps
from cw2v.preparation.phrases import ENGLISH_CONNECTOR_WORDS, Phrases


def register(commands: Any) -> None:
    parser = add_command(commands, "phrases", phrases, has_json=True)
    parser.add_argument("corpus", nargs="+", metavar="CORPUS", help="files, folders or globs; a sentence a line")
    parser.add_argument("-o", "--output", metavar="FILE", help="also write the corpus, with its phrases joined")
    parser.add_argument("-n", "--topn", type=positive, metavar="N", help="list only the best N")
    described = "may stand inside a phrase; 'english' stands for of, the and the like"
    parser.add_argument("--connector-words", nargs="+", default=[], metavar="WORD", help=described)
    add_encoding(parser)
    add_columns(parser)
    add_settings(parser, PhraseConfig)
    add_settings(parser, Word2VecConfig, ("tokenize", "lowercase"), "preparation")


def phrases(options: Namespace) -> None:
    """List a corpus's phrases, best first."""
    files, settings = find_files(options.corpus), PhraseConfig(**given_settings(options, PhraseConfig))
    if options.output:
        check_sentences_path(options.output)
        check_output(options.output, [*files, *options.corpus])
    steps = text_steps(vars(options).get("tokenize", False), vars(options).get("lowercase", False))
    corpus = prepared(read_corpus(options.corpus, options), steps)
    connectors = ENGLISH_CONNECTOR_WORDS if options.connector_words == ["english"] else options.connector_words
    found = Phrases(corpus, connector_words=connectors, **vars(settings))
    ranked = found.ranked()
    say(f"found {len(ranked):,} phrases")
    if options.output:
        found[corpus].save(options.output)
    if options.json:
        return print_json([phrase._asdict() for phrase in ranked[: options.topn]])
    print_table([(text, count, f"{score:.3f}") for text, count, score in ranked[: options.topn]], "<>>")
