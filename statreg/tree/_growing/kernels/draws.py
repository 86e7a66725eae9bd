"""R's way of shuffling, from the outputs of its random generator."""

from statreg._arrays import Ints


def deal(outputs: Ints, pool: Ints, dealt: Ints, done: int) -> tuple[int, int]:
    """Deal labels from the pool until `outputs` run out. Return rows done and outputs used.

    A position in the pool is made of the top 16 bits of successive outputs, cut to the bits that
    the pool's size needs, and is drawn afresh while it is too large.
    """
    used, bits = 0, 40
    while done < len(dealt):
        size = len(dealt) - done
        while bits and 1 << (bits - 1) >= size:
            bits -= 1
        if used + bits // 16 + 1 > len(outputs):
            break
        position = 0
        for _ in range(bits // 16 + 1):
            position = (position << 16) | (outputs[used] >> 16)
            used += 1
        position &= (1 << bits) - 1
        if position < size:
            dealt[done], pool[position] = pool[position], pool[size - 1]
            done += 1
    return done, used
