"""Find the labels that a user's held-out probabilities put in doubt.

A model's probabilities reflect the sizes of the classes. One that was trained as usual gives a rare
class little probability even on that class's own images. One that was trained with balanced classes
gives it too much on all others. Neither is evidence against a label, so we allow for both.
"""

import numpy as np
from scipy.optimize import minimize_scalar

from learnorder.difficulty.lead import DOUBTED

TINY = 1e-9


def doubted(
    chances: np.ndarray, columns: np.ndarray, support: np.ndarray, rivals: np.ndarray
) -> np.ndarray:
    """Return, for each row, whether its label is in doubt once class sizes are allowed for.

    Args:
        chances: The probabilities, (rows, classes).
        columns: The column of each row's label.
        support: (1 + the label's probability - the rival's) / 2. Below `DOUBTED`, it is in doubt.
        rivals: The column of each row's most probable other class.
    """
    sizes = np.bincount(columns, minlength=chances.shape[1]).clip(1)
    if sizes.min() == sizes.max():  # There is nothing to allow for.
        return support < DOUBTED
    own = chances[np.arange(len(columns)), columns]
    balance = _balance(chances, columns, sizes)

    # The label's probability is multiplied by a factor, which makes up for the classes' sizes. It
    # shrinks where the model is sure of a rare class's other images: a low value then means more.
    size_ratio = sizes[rivals] / sizes[columns]
    confidence = np.bincount(columns, weights=own, minlength=len(sizes)) / sizes
    # The first is above 1 if the label's class is rarer than its rival, the second if commoner.
    for_rare = size_ratio ** ((1 - balance) * (1 - confidence[columns] ** 2))
    for_common = size_ratio**-balance
    factor = np.maximum(for_rare, for_common)

    # Decision trees and k-NN give probabilities of exactly 0, which no factor raises. Replace a 0
    # by the share of that column's zeros that fall on images of the class itself.
    own_zeros = np.bincount(columns, weights=own == 0, minlength=len(sizes))
    chance_at_zero = own_zeros / (chances == 0).sum(0).clip(1)
    added = (factor - 1) * np.where(own == 0, chance_at_zero[columns], own)

    # Add that to the label's probability, normalise the row, and compute the support again.
    margin = 2 * support - 1
    corrected_margin = (margin + added) / (1 + added)
    corrected_support = (1 + corrected_margin) / 2
    return (support < DOUBTED) & (corrected_support < DOUBTED)


def _balance(chances: np.ndarray, columns: np.ndarray, sizes: np.ndarray) -> float:
    """Estimate how class-balanced the model is: 0 if it reflects class sizes, 1 if it ignores them.

    That is the exponent p for which probabilities weighted by `sizes**p` best predict the labels.
    """

    def log_loss(power: float) -> float:
        weights = sizes**power
        return np.mean(np.log(chances @ weights + TINY) - np.log(weights[columns]))

    return minimize_scalar(log_loss, bounds=(0, 1), method="bounded").x
