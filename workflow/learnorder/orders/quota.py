"""Turn each row's rate of visits into an epoch that is as long as the data set.

The adaptive order wants, say, 0.2 visits an epoch for one row and 1.5 for another, where a *visit*
is one appearance in the training. It keeps an account of the visits that each row is *owed*. For
each epoch, `visits` turns that into whole numbers, and `spaced` puts them in order.
"""

import numpy as np

from learnorder.orders.pool import Pool

MOST_VISITS = 3  # How often one row may come in one epoch.


def visits(owed: np.ndarray) -> np.ndarray:
    """Share out as many visits as there are rows, to the rows that are owed most.

    A row that is owed 2.4 visits has claims of 2.4, 1.4 and 0.4 on its first, second and third.
    The largest claims win.
    """
    count = len(owed)
    claims = owed[:, None] - np.arange(MOST_VISITS)
    winning = np.argpartition(-claims.ravel(), count - 1)[:count]
    return np.bincount(winning // MOST_VISITS, minlength=count)


def spaced(visits: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return an order in which row i comes `visits[i]` times.

    A row's visits lie evenly apart, and every stretch has the classes in the same proportion.
    """
    rows = np.repeat(np.arange(len(visits)), visits)
    first_place = np.cumsum(visits) - visits  # Where each row's entries start in `rows`.
    earlier_visits = np.arange(len(rows)) - first_place[rows]
    offsets = rng.random(len(visits))
    moments = (earlier_visits + offsets[rows]) / visits[rows]  # From 0 to 1.
    return rows[Pool(labels[rows]).deal(moments, rng)]
