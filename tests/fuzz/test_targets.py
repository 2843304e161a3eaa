import random

import pytest
from fuzz.targets import TARGETS


def mutated(seed, choose):
    data = bytearray(seed)
    for _ in range(choose.randint(1, 3)):
        start = choose.randint(0, len(data))
        new = choose.choice([choose.randbytes(1), choose.randbytes(8), bytes([choose.choice(seed)]), b""])
        data[start : start + choose.randint(0, 1)] = new
    return bytes(data)


@pytest.mark.parametrize("name", TARGETS)
def test_mutated_files_are_read_or_clearly_refused(name, tmp_path):
    count = 100 if name == "model" else 200
    (target, make_seeds), choose = TARGETS[name], random.Random(0)
    seeds = make_seeds()
    for data in seeds + [mutated(choose.choice(seeds), choose) for _ in range(count)]:
        target(data, tmp_path)
