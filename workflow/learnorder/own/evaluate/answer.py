"""Put into words whether cleaning helped, or why the test cannot tell.

`evaluate` trains one classifier on the *raw* training images and one on the *curated* ones, and
tests both on the same images. A test image is *set aside* if the user dropped or relabelled it at
our suggestion, since that could favour the curated side. "Yes" needs a gain with those too.
"""

from learnorder.own.evaluate.counts import Counts
from learnorder.reporting.text import counted
from learnorder.stats.intervals import Interval

NEGLIGIBLE = 0.5  # In points of accuracy. An interval that stays below this gain means "no".
NO_DECISION = "Decide on difficulty.html, and give the saved file to curate as decisions=FILE."


def answer(gain: Interval, gain_with_aside: float, counts: Counts, seed_share: float = 0) -> str:
    """Say whether the `gain` of curated over raw shows that cleaning helped.

    `gain_with_aside` also counts the test images that were set aside, with their raw labels.
    `seed_share` is the share of the interval's width that is due to variation between seeds.
    """
    if not counts.cleaned:
        verdict = f"No cleaning to judge yet: {_why_no_cleaning(counts)}"
    else:
        verdict = _verdict(gain, gain_with_aside, counts, seed_share)
    sentences = [verdict]
    if counts.disputed_classes:
        sentences.append(
            f"Classes about which the {counts.part} split disagrees with train: "
            f"{len(counts.disputed_classes):,}. Their labels may be swapped or merged, so check "
            "them before you trust these accuracies."
        )
    if counts.changed_classes:
        sentences.append(
            "Classes that you renamed, swapped, merged, split or dropped: "
            f"{len(counts.changed_classes):,}. Both sides get those changes, which are no gain."
        )
    if counts.untrained_classes:
        sentences.append(
            "Classes with test images and no training image, which are always wrong: "
            f"{len(counts.untrained_classes):,}."
        )
    return " ".join(sentences)


def _why_no_cleaning(counts: Counts) -> str:
    if not counts.decisions:
        return f"the record has no decision, and no training image leaks. {NO_DECISION}"
    if counts.changed_classes:
        return "apart from changes to whole classes, both sides train on the same labels."
    return "your decisions relabel or remove no training image, so both sides train on the same."


def _verdict(gain: Interval, gain_with_aside: float, counts: Counts, seed_share: float) -> str:
    change = (
        f"changes the accuracy by {gain.value:+.1f} points "
        f"(95% interval: {gain.low:+.1f} to {gain.high:+.1f})"
    )
    if gain.low > 0 and gain_with_aside > 0:
        verdict = f"Yes, cleaning helped: it {change}."
    elif gain.low > 0:
        verdict = (
            f"This test cannot tell whether cleaning helped. It {change}, but by "
            f"{gain_with_aside:+.1f} if the test images that you changed at our suggestion keep "
            "their first labels."
        )
    elif gain.high < 0:
        verdict = f"No, cleaning hurt: it {change}."
    elif gain.high < NEGLIGIBLE:
        verdict = f"No, cleaning did not help: it {change}."
    else:
        reason = _why_unclear(gain, counts, seed_share)
        verdict = f"This test cannot tell whether cleaning helped: it {change}. {reason}"
    if counts.decisions:
        return verdict
    leaks = counted(counts.removed, "leaking training image")
    reason = f"The record has no decision yet, so cleaning only removed {leaks}."
    return f"{verdict} {reason} {NO_DECISION}"


def _why_unclear(gain: Interval, counts: Counts, seed_share: float) -> str:
    reach = gain.high - gain.value  # Half the interval's width: the least gain that would show.
    cleaned = f"Cleaning changed {counts.cleaned:,} of {counts.train:,} training images."
    if seed_share > 0.5:  # More seeds would then help more than more test images.
        return (
            f"The trainings differ so much from seed to seed that only a gain above {reach:.1f} "
            f"points would show. Raise evaluate.seeds. {cleaned}"
        )
    return (
        f"With {counts.test:,} test images, only a gain above {reach:.1f} points would show, and "
        f"it takes about four times as many to halve that. {cleaned}"
    )
