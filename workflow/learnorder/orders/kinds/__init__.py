"""Orders of one epoch. Each file has `arrange(pool, fold) -> np.ndarray`.

It returns a permutation of the positions in `pool`, an `orders.pool.Pool`. A file that reads
`pool.pixels` sets `USES_PIXELS = True`. docs/extending.md has its further parameters.

For an order that follows the training, `arrange` is instead a subclass of `orders.protocol.Order`.
"""
