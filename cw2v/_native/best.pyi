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
def keep_companions(
    stream: Array,
    starts: Array,
    positions: Array,
    keys: int,
    reach: int,
    old_rows: Array,
    old_weights: Array,
    totals: Array,
    best: Array,
    best_rows: Array,
) -> None: ...
def keep_elected(
    voters: Array,
    voter_ends: Array,
    banned: Array,
    banned_ends: Array,
    excluded: Array,
    choices: Array,
    votes: Array,
    popular: Array,
    best: Array,
    best_rows: Array,
) -> None: ...
