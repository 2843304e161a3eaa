"""`cw2v info`."""

import platform
from argparse import Namespace
from typing import Any

from cw2v._native.builds import available_kernels, chosen_kernel
from cw2v._util.threads import available_cpus
from cw2v._version import VERSION
from cw2v.cli.common import add_command, print_json, print_table
from cw2v.cli.vectors import add_vectors, load_gensim, load_vectors
from cw2v.formats.gensim_file import is_pickle
from cw2v.formats.model_file import is_model_file, reading_model_file
from cw2v.vectors.keyed_vectors import KeyedVectors


def register(commands: Any) -> None:
    parser = add_command(commands, "info", info, has_json=True)
    add_vectors(parser, optional=True)


def info(options: Namespace) -> None:
    """Describe a model or a file of vectors, or else this installation and its kernel."""
    facts = about_installation() if options.model is None else about_file(options)
    if options.json:
        return print_json(facts)
    rows = [(name, ", ".join(map(str, fact)) if isinstance(fact, list) else fact) for name, fact in facts.items()]
    print_table([(name, "not set" if fact is None else fact) for name, fact in rows], "<<")


def about_installation() -> dict[str, Any]:
    return {
        "version": VERSION,
        "python": platform.python_version(),
        "machine": platform.machine(),
        "cpus": available_cpus(),
        "kernel": chosen_kernel(),
        "available_kernels": available_kernels(),
    }


def about_vectors(wv: KeyedVectors) -> dict[str, Any]:
    facts = {"keys": len(wv), "vector_size": wv.vector_size, "first_keys": wv.index_to_key[:8]}
    if subwords := wv.subwords:
        facts |= {name: getattr(subwords, name) for name in ("min_n", "max_n", "bucket")}
        facts["stored_buckets"] = len(subwords.vectors)
    return facts


def about_gensim_file(path: str) -> dict[str, Any]:
    content, version = load_gensim(path)
    kind = {"kind": f"{type(content).__name__} from gensim {version}"}
    if isinstance(content, KeyedVectors):
        return kind | about_vectors(content)
    return kind | about_vectors(content.wv) | vars(content.config)


def about_file(options: Namespace) -> dict[str, Any]:
    if options.limit is None and is_pickle(options.model):
        return about_gensim_file(options.model)
    facts = about_vectors(wv := load_vectors(options))
    if not is_model_file(options.model):
        return {"kind": "vectors from fastText" if wv.subwords else "vectors from another tool"} | facts
    with reading_model_file(options.model) as file:
        facts = {"kind": file.description["kind"]} | facts
        if history := file.description.get("history"):
            facts |= {"epochs_trained": len(history), "loss": round(history[-1]["loss"], 4)}
        return facts | file.description.get("config", {})
