"""Independent random streams, each derived from a seed and a name.

The studies vary one source of randomness at a time, such as the order. With one shared generator,
another order would also give each image other augmentations.
"""

import zlib

import numpy as np


def stream(seed: int, *names: str | int) -> np.random.Generator:
    """Return the generator for one purpose, such as `stream(seed, "order", epoch)`."""
    key = tuple(zlib.crc32(str(name).encode()) for name in names)
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))


def example_uniforms(seed: int, rows: np.ndarray, visits: np.ndarray, count: int) -> np.ndarray:
    """Return `count` numbers in [0, 1) for each example, from which it is augmented.

    They are a hash of the seed, the example's row and its `visits`: how often it has been seen
    before. So they cannot depend on its position, its batch or the worker that loads it.
    """
    key = stream(seed, "augmentation").integers(2**64, dtype=np.uint64)
    state = _mix(_mix(rows.astype(np.uint64) ^ key) + visits.astype(np.uint64))
    # From that state, each example takes `count` steps of SplitMix64, which adds this constant at
    # each step. The top 53 of the 64 bits then make a float.
    draws = np.arange(count, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return (_mix(state[:, None] + draws) >> np.uint64(11)) / 2.0**53


def _mix(x: np.ndarray) -> np.ndarray:
    """The finaliser of SplitMix64 (Steele, Lea and Flood, 2014)."""
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))
