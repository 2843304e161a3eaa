from typing import Any

from cw2v._util.arrays import Array

class Kernel:
    stopped: bool
    def __init__(
        self,
        *,
        matrices: list[Array],
        hot_rows: list[Array],
        rates: tuple[Array | None, ...],
        tokens: Array,
        noise_table: Array,
        baselines: Array | None,
        paths: tuple[Array, Array] | None,
        spelling: Any,
        size: int,
        window: int,
        negative: int,
        negative_weight: float,
        skip_gram: bool,
        cbow_mean: bool,
        shrink_windows: bool,
        merge_scale: float,
    ) -> None: ...
    def train(
        self, ids: Array, begin: int, end: int, first_alpha: float, last_alpha: float, seed: int, skip: int = 0
    ) -> tuple[float, int, int, int, int, int]: ...
