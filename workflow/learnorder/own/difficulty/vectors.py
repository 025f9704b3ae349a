"""The job behind `learnorder.scoring`, for a user's own features."""

from pathlib import Path

from learnorder.difficulty import support
from learnorder.features import copies
from learnorder.settings.machine import Machine


def main(data: Path, group_near_copies: bool, output: Path, machine: Machine) -> None:
    """`data` holds the `features` and the `labels`."""
    found = output.with_name("copies.npz") if group_near_copies else None
    if found:
        copies.main(data, data, found, machine)
    support.main(data, data, output, machine, copies=found)
