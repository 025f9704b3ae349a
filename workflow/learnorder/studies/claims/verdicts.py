"""How confidence intervals become a verdict. docs/claims.md states the same rules in words.

A claim says that some quantity lies on one side of a threshold, in each of several cases. It holds
if every case supports it, fails if one contradicts it, and is otherwise inconclusive.
"""

from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np

from learnorder.stats.intervals import Interval

DECIMALS = 3  # For the numbers in the sentences of evidence.
Verdict = Literal["holds", "fails", "inconclusive", "not measured"]
Outcome = Literal["supports", "contradicts", "undecided", "not judged"]
# A claim's verdict, by the outcome of its worst case.
VERDICT_OF: dict[Outcome, Verdict] = {
    "supports": "holds",
    "contradicts": "fails",
    "undecided": "inconclusive",
}


class Check(NamedTuple):
    """One case of a claim, compared with its threshold. It is a row of evidence.csv."""

    quantity: str  # Such as "BPR's lead in Spearman".
    case: str  # Such as "Regression on CIFAR-10".
    must_be: str  # Such as "above 0".
    interval: Interval
    outcome: Outcome
    decides: bool = False  # Whether this is the case that is worst for the claim.


class Finding(NamedTuple):
    """A verdict, and what it rests on."""

    verdict: Verdict
    evidence: str  # What the deciding case shows.
    rule: str = ""  # When the claim would hold, and when it would fail.
    checks: tuple[Check, ...] = ()


UNMEASURED = Finding("not measured", "Not measured at this scale.")


class _Bound(NamedTuple):
    """Where a claim needs a quantity to lie."""

    side: Literal["above", "below"]
    threshold: float
    negligible: float | None = None  # An effect that is shown to be below this counts as none.

    @property
    def words(self) -> str:
        return f"{self.side} {self.threshold:g}"

    def margins(self, interval: Interval) -> Interval:
        """Return the interval as distances from the threshold, positive on the claimed side."""
        if self.side == "above":
            return interval.map(lambda value: value - self.threshold)
        return Interval(
            self.threshold - interval.value,
            self.threshold - interval.high,
            self.threshold - interval.low,
        )

    def outcome(self, interval: Interval) -> Outcome:
        margins = self.margins(interval)
        if margins.low > 0:
            return "supports"
        if margins.high < 0:
            return "contradicts"
        if self.negligible is not None and interval.high < self.negligible:
            return "contradicts"
        return "undecided"


def all_above(
    quantity: str,
    intervals: Mapping[str, Interval],
    threshold: float,
    negligible: float | None = None,
) -> Finding:
    """Judge the claim that a quantity is above a threshold in every case.

    Args:
        quantity: What the intervals estimate, in words that can start a sentence.
        intervals: The estimate in each case, by the case's name.
        threshold: What each interval must lie above.
        negligible: For a claim that an effect exists. No interval can show an effect to be exactly
            absent, so one that lies wholly below this size contradicts the claim too.
    """
    return _decide(quantity, intervals, _Bound("above", threshold, negligible))


def all_below(quantity: str, intervals: Mapping[str, Interval], threshold: float) -> Finding:
    """Judge the claim that a quantity is below a threshold in every case."""
    return _decide(quantity, intervals, _Bound("below", threshold))


def both(first: Finding, second: Finding) -> Finding:
    """Judge a claim of two parts. The part that is worse for the claim decides."""
    worst_first = ["fails", "inconclusive", "not measured", "holds"]
    deciding = min(first, second, key=lambda part: worst_first.index(part.verdict))
    checks = []
    for part in (first, second):
        for check in part.checks:
            checks.append(check if part is deciding else check._replace(decides=False))
    rule = f"The claim has two parts. {first.rule} {second.rule}"
    return Finding(deciding.verdict, deciding.evidence, rule, tuple(checks))


def _decide(quantity: str, intervals: Mapping[str, Interval], bound: _Bound) -> Finding:
    if not intervals:
        return UNMEASURED
    checks = [
        Check(quantity, case, bound.words, interval, bound.outcome(interval))
        for case, interval in intervals.items()
    ]
    worst = _worst(checks, bound)
    return Finding(
        verdict=VERDICT_OF[worst.outcome],
        evidence=_evidence(worst, checks, bound),
        rule=_rule(quantity, bound),
        checks=tuple(check._replace(decides=check is worst) for check in checks),
    )


def _worst(checks: list[Check], bound: _Bound) -> Check:
    """Return the case that is worst for the claim."""
    contradicting = [check for check in checks if check.outcome == "contradicts"]
    undecided = [check for check in checks if check.outcome == "undecided"]
    candidates = contradicting or undecided or checks
    measured = [check for check in candidates if not np.isnan(check.interval.value)]
    if not measured:
        return candidates[0]

    def strength(check: Check) -> tuple[float, float]:
        """Return how far the interval's worse end, and then the estimate, clear the threshold."""
        margins = bound.margins(check.interval)
        if np.isnan(margins.low):  # There are too few runs for an interval.
            return margins.value, margins.value
        return margins.low, margins.value

    return min(measured, key=strength)


def _evidence(worst: Check, checks: list[Check], bound: _Bound) -> str:
    """Say what the deciding case shows."""
    sentences = [
        f"Deciding case: {worst.case}.",
        f"{worst.quantity} is {worst.interval:.{DECIMALS}f}, and the claim needs it {bound.words}.",
    ]
    if worst.outcome == "contradicts" and bound.negligible is not None:
        negligible = f"{bound.negligible:g}, which counts as no effect"
        sentences.append(f"The whole interval is below {negligible}.")
    if worst.outcome == "undecided" and np.isnan(worst.interval.low):
        sentences.append("There are too few runs to tell.")
    elif worst.outcome == "undecided":
        sentences.append("The interval reaches to both sides of that.")
    if len(checks) > 1:
        supporting = sum(check.outcome == "supports" for check in checks)
        sentences.append(f"Cases that support the claim: {supporting} of {len(checks)}.")
    return " ".join(sentences)


def _rule(quantity: str, bound: _Bound) -> str:
    if bound.negligible is not None:
        failing = f"is not, and lies below {bound.negligible:g}, which counts as no effect"
    elif bound.side == "above":
        failing = f"lies below {bound.threshold:g}"
    else:
        failing = f"lies above {bound.threshold:g}"
    return (
        f"{quantity} must be {bound.words} in every case, with its whole interval. "
        f"The claim fails if one interval {failing}."
    )
