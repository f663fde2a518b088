"""The random stream: Marsaglia's multiply-with-carry generator, with a period of about 2**62.

Its whole state is one integer that never overflows 64 bits. So plain and compiled code agree to the bit, a run can
be saved and rewound, and starting one of many thousand runs costs nothing.
"""

import hashlib
import math
from dataclasses import dataclass
from typing import Annotated

from algorithms.jit.kernel import kernel
from algorithms.memory import Record

MULTIPLIER = 2_083_801_278
MODULUS = MULTIPLIER * 2**32 - 1  # a safe prime; every state from 1 to MODULUS - 1 lies on a full cycle


@dataclass
class Rng(Record):
    rng_state: Annotated[int, range(1, MODULUS)] = 1


def seeded(seed: int) -> int:
    """The state that a seed stands for. Neighbouring seeds lie far apart."""
    return 1 + int.from_bytes(hashlib.blake2b(str(seed).encode(), digest_size=16).digest()) % (MODULUS - 1)


@kernel
def uniform(rng: Rng) -> float:
    """A number in [0, 1)."""
    low, carry = rng.rng_state & 0xFFFFFFFF, rng.rng_state >> 32
    rng.rng_state = MULTIPLIER * low + carry
    return (low ^ carry) * 2.0**-32


@kernel
def one_of(rng: Rng, count: int) -> int:
    """A number from 0 to count - 1. A choice of one draws nothing."""
    return int(uniform(rng) * count) if count > 1 else 0


@kernel
def normal(rng: Rng) -> float:
    """With mean 0 and deviation 1, by Marsaglia's polar method."""
    while True:
        x, y = 2 * uniform(rng) - 1, 2 * uniform(rng) - 1
        square = x * x + y * y
        if 0 < square < 1:
            return x * math.sqrt(-2 * math.log(square) / square)
