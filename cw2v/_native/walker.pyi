from cw2v._util.arrays import Array

class Walker:
    def __init__(
        self, offsets: Array, targets: Array, weights: Array | None, directed: bool, p: float, q: float
    ) -> None: ...
    def walk(self, starts: Array, length: int, seed: int, first_number: int) -> Array: ...
