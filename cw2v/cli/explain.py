"""`cw2v explain`."""

import os
from argparse import Namespace
from typing import Any

import cw2v
from cw2v._util.text import counted
from cw2v.cli.common import add_command, add_settings, check_output, given_settings, say
from cw2v.exact.config import SoftmaxConfig


def register(commands: Any) -> None:
    parser = add_command(commands, "explain", explain)
    parser.add_argument("text", metavar="TEXT", help="a few sentences, one on a line, or a file of them")
    parser.add_argument("-o", "--output", required=True, metavar="PAGE", help="the HTML file to write")
    add_settings(parser, SoftmaxConfig)


def explain(options: Namespace) -> None:
    """Write a page that follows word2vec through a short text, number by number."""
    is_file = os.path.isfile(options.text)
    if not is_file and len(options.text.split()) == 1:
        raise ValueError(f"there is no file {options.text}, and a text of only one word is too short")
    check_output(options.output, [options.text] if is_file else [])
    sentences = options.text if is_file else [line.split() for line in options.text.splitlines()]
    net = cw2v.explain(sentences, options.output, **given_settings(options, SoftmaxConfig))
    shape = "-".join(map(str, net.shape))
    say(f"trained a {shape} network for {counted(len(net.losses), 'epoch')}; wrote {options.output}")
