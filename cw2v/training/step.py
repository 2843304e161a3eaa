"""Assembles a kernel for one run."""

from typing import Any

import numpy as np

from cw2v._native.sampling import alias_table
from cw2v.arrays import Array
from cw2v.config import Config
from cw2v.kernels import load_kernel
from cw2v.training.distributions import keep_probabilities, noise_probabilities, token_table
from cw2v.training.sharing import Sharing
from cw2v.training.weights import OutputLayer


def make_kernel(
    config: Config,
    inputs: Array,
    layer: OutputLayer,
    counts: Array,
    rows: Array,
    sharing: Sharing,
    frozen: Array | None = None,
) -> Any:
    """`inputs` and `layer` are in the kernel's layout. `rows` maps the source's ids to rows.

    `frozen` lists the rows of `inputs` that must not move.
    """
    keep, noise = keep_probabilities(counts, config.sample), noise_probabilities(counts, config.ns_exponent)
    visits = counts * keep * (sharing.private_tokens / counts.sum())
    output_visits = visits + noise * visits.sum() * config.negative / sharing.noise_uses
    path_offsets, path_links, node_visits = None, None, np.zeros(0)
    if config.hs and layer.tree:
        path_offsets, path_links = layer.tree.paths()
        node_visits = layer.tree.node_totals(visits)
    return load_kernel().Kernel(
        input_weights=inputs,
        output_weights=layer.output_weights if config.negative else None,
        node_weights=layer.node_weights if config.hs else None,
        tokens=token_table(rows, keep),
        noise_table=alias_table(noise),
        path_offsets=path_offsets,
        path_links=path_links,
        size=config.vector_size,
        window=config.radius,
        negative=config.negative,
        skip_gram=config.sg,
        cbow_mean=config.cbow_mean,
        shrink_windows=config.shrink_windows and config.window != "all",
        hot_rows=tuple(map(sharing.hot_row_count, (visits, output_visits, node_visits))),
        noise_uses=sharing.noise_uses,
        widest=sharing.widest,
        merge_share=min(1, (2 / sharing.threads) ** 0.5),
        frozen=np.isin(np.arange(len(counts)), frozen).view(np.uint8) if frozen is not None and len(frozen) else None,
    )
