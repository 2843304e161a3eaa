"""Assembles a kernel for one run."""

from typing import Any

import numpy as np

from cw2v._native.sampling import alias_table
from cw2v.arrays import Array
from cw2v.config import Config
from cw2v.kernels import load_kernel
from cw2v.training.distributions import Traffic, token_table
from cw2v.training.sharing import Sharing
from cw2v.training.weights import OutputLayer


def make_kernel(
    config: Config,
    inputs: Array,
    layer: OutputLayer,
    traffic: Traffic,
    rows: Array,
    sharing: Sharing,
    frozen: Array | None = None,
) -> Any:
    """`inputs` and `layer` are in the kernel's layout. `rows` maps the source's ids to rows.

    `frozen` lists the rows of `inputs` that must not move.
    """
    path_offsets, path_links = traffic.tree.paths() if traffic.tree else (None, None)
    output_weights, node_weights = layer.in_use(config)
    return load_kernel().Kernel(
        input_weights=inputs,
        output_weights=output_weights,
        node_weights=node_weights,
        tokens=token_table(rows, traffic.keep),
        noise_table=alias_table(traffic.noise),
        path_offsets=path_offsets,
        path_links=path_links,
        size=config.vector_size,
        window=config.radius,
        negative=config.negative,
        skip_gram=config.sg,
        cbow_mean=config.cbow_mean,
        shrink_windows=config.shrink_windows and config.window != "all",
        hot_rows=tuple(map(sharing.hot_row_count, traffic.visits(sharing.private_tokens, sharing.noise_uses))),
        noise_uses=sharing.noise_uses,
        widest=sharing.widest,
        merge_share=min(1, (2 / sharing.threads) ** 0.5),
        frozen=np.isin(np.arange(len(inputs)), frozen).view(np.uint8) if frozen is not None and len(frozen) else None,
    )
