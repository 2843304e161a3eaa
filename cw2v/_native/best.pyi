from cw2v._util.arrays import Array

def keep_best(scores: Array, first_row: int, best: Array, best_rows: Array) -> None: ...
def keep_best_answers(
    cosines: Array,
    questions: Array,
    words: Array,
    first_row: int,
    multiply: bool,
    best: Array,
    best_rows: Array,
) -> None: ...
