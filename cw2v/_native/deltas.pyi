from cw2v._util.arrays import Array

AXES: int
WIDTH: int

def take_deltas(weights: Array, base: Array, rows: Array, out: Array) -> None: ...
def apply_deltas(
    weights: Array,
    base: Array,
    rows: Array,
    sums: Array,
    steps: Array,
    axes: Array,
    curvatures: Array,
    longest: float,
    replicas: int,
) -> None: ...
