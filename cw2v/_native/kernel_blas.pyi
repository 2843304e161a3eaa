from cw2v.arrays import Array

class Kernel:
    stopped: bool
    def __init__(
        self,
        *,
        input_weights: Array,
        output_weights: Array | None,
        node_weights: Array | None,
        tokens: Array,
        noise_table: Array,
        path_offsets: Array | None,
        path_links: Array | None,
        size: int,
        window: int,
        negative: int,
        skip_gram: int,
        cbow_mean: int,
        shrink_windows: int,
        hot_rows: tuple[int, ...],
        noise_uses: int,
        widest: int,
        merge_share: float,
        frozen: Array | None,
    ) -> None: ...
    def train(
        self, ids: Array, begin: int, end: int, first_alpha: float, last_alpha: float, seed: int, skip: int = 0
    ) -> tuple[float, int, int, int, int, int]: ...

def scan(rows: Array, query: Array, out: Array) -> None: ...
