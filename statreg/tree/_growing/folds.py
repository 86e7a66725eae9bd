"""The folds that R's rpart draws after set.seed()."""

import numpy as np

from statreg._arrays import Ints
from statreg.tree._growing.kernels.draws import deal
from statreg.tree._growing.kernels.engine import Engine, worth_compiling


def draw_folds(rows: int, folds: int, seed: int) -> Ints:
    """Return R's sample(rep(1:folds, length.out = rows)), less one."""
    generator = _seeded_as_in_r(seed)
    pool, dealt = np.arange(rows, dtype=np.int64) % folds, np.empty(rows, np.int64)
    outputs, done = np.empty(0, np.int64), 0
    while done < rows:
        fresh = generator.random_raw(min(2 * rows + 8, 1 << 16)).astype(np.int64)
        outputs = np.concatenate([outputs, fresh])
        done, used = Engine(worth_compiling(10 * rows))(deal)(outputs, pool, dealt, done)
        outputs = outputs[used:]
    return dealt


def _seeded_as_in_r(seed: int) -> np.random.MT19937:
    """R fills the Mersenne Twister's state from a congruential generator, after 51 idle steps."""
    words = [seed % 2**32]
    for _ in range(51 + 624):
        words.append((69069 * words[-1] + 1) % 2**32)
    generator = np.random.MT19937(0)
    key = np.array(words[52:], np.uint32)
    generator.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": 624}}
    return generator
