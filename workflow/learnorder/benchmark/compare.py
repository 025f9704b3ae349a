"""Time our loop and its rivals in turns, and give each ratio of speeds a confidence interval.

A rival is the stock PyTorch loop, ours with one option changed, another loader or another checkout.
Each loop runs in a process of its own, a `Contender`. In a turn, one of them trains for a moment
while all others are stopped. A round gives each one turn, so the machine's changing load falls on
all alike. The field is the contenders that take turns together.
"""

import time
from contextlib import ExitStack
from pathlib import Path
from typing import TypedDict

import numpy as np
import torch

from learnorder.benchmark import forms
from learnorder.benchmark.arithmetic import least_seconds
from learnorder.benchmark.cases import Case
from learnorder.benchmark.contender import Contender, Form
from learnorder.core.progress import log
from learnorder.stats.intervals import Interval, jackknife
from learnorder.training import hardware

FEWEST_ROUNDS = 5


class Row(TypedDict, total=False):
    """A row of the detailed table: one loop in one case. Rates are in images a second."""

    case: str
    device: str
    loop: str
    threads: int
    batch_size: int
    options: str
    rate: float
    slowest: float
    fastest: float
    startup_seconds: float
    peak_mb: float
    # The next two are left out where no network is trained.
    matmul_share: float  # The share of the device's matrix-multiply rate that the loop reaches.
    convolution_share: float | None  # The share of a step's time that is spent in convolutions.
    ratio: float  # Our rate divided by this loop's.
    ci_low: float
    ci_high: float
    rounds: int
    torch: str


def take_turns(field: dict[str, Contender], rounds: int, seconds: float) -> dict[str, np.ndarray]:
    """For each side, an array whose two rows are its images and its seconds in each round.

    If single steps take much longer than `seconds`, there are fewer rounds.
    """
    turns: dict[str, list[tuple[int, float]]] = {name: [] for name in field}
    deadline = time.monotonic() + 2 * rounds * seconds * len(field)
    for round_ in range(rounds):
        if round_ >= FEWEST_ROUNDS and time.monotonic() > deadline:
            break
        order = list(field)
        if round_ % 2:  # So that a drift favours nobody.
            order.reverse()
        for name in order:
            turns[name].append(field[name].ask("turn", seconds))
    return {name: np.array(timings).T for name, timings in turns.items()}


def rate(turns: np.ndarray) -> float:
    """Images a second, over all rounds."""
    images, seconds = turns
    return images.sum() / seconds.sum()


def ratio(ours: np.ndarray, theirs: np.ndarray) -> Interval:
    """Our rate as a multiple of theirs.

    The jackknife leaves out a round for both at once, so shared noise does not widen the interval.
    """

    def log_ratio(both: np.ndarray) -> float:
        our_turns, their_turns = both
        return np.log(rate(our_turns) / rate(their_turns))

    return jackknife(log_ratio, np.stack([ours, theirs])).map(np.exp)


def compare(
    name: str,
    case: Case,
    folder: Path,
    device: torch.device,
    rounds: int,
    seconds: float,
    guests: dict[str, Form],
) -> list[Row]:
    """Time ours and each of its rivals in one case. Ours has the last row.

    Args:
        folder: Holds the generated images.
        seconds: The length of a turn.
        guests: Our loop as other checkouts have it, by name.
    """
    log.info("%s", name)
    rivals = forms.stock(case, folder, device, 3 * seconds) | forms.fast_loader(case)
    rivals |= guests | forms.variations(case, device)
    # A heat is the rivals that run beside ours at once. A GPU's memory holds only one rival.
    heats = [[rival] for rival in rivals] if device.type == "cuda" else [list(rivals)]
    rows: dict[str, Row] = {}
    with Contender(Form("ours"), case, folder, device) as ours:
        for heat in heats:
            with ExitStack() as stack:
                field = {}
                for rival in heat:
                    contender = Contender(rivals[rival], case, folder, device)
                    field[rival] = stack.enter_context(contender)
                field["ours"] = ours
                turns = take_turns(field, rounds, seconds)
                for loop in field:
                    if loop not in rows:  # Ours is in every heat, and its row is from the first.
                        rows[loop] = _row(loop, field[loop], turns, case, device)
                if case.network:
                    for rival in heat:
                        rows[rival]["convolution_share"] = field[rival].ask("profile")
        # A process that has been profiled stays slower, so ours waits until its last heat is over.
        if case.network:
            rows["ours"]["convolution_share"] = ours.ask("profile")
    return [Row(case=name) | rows[loop] for loop in [*rivals, "ours"]]


def _row(
    loop: str, contender: Contender, turns: dict[str, np.ndarray], case: Case, device: torch.device
) -> Row:
    options = contender.form.options
    timings = turns[loop]
    images, seconds = timings
    row = Row(
        device=hardware.device_name(device),
        loop=loop,
        threads=torch.get_num_threads(),
        batch_size=case.batch_size[device.type],
        options=" ".join(f"{key}={value}" for key, value in options.items()),
        rate=rate(timings),
        slowest=min(images / seconds),
        fastest=max(images / seconds),
        startup_seconds=contender.startup,
        peak_mb=contender.ask("peak"),
    )
    if case.network:
        row["matmul_share"] = rate(timings) * least_seconds(case, device, contender.form.is_mixed)
        row["convolution_share"] = None  # `compare` fills it in, once the timing is over.
    if loop == "ours":
        lead = Interval()
        log.info("  ours: %.0f images/s", rate(timings))
    else:
        lead = ratio(turns["ours"], timings)
        log.info("  %s: %.0f images/s; ours is %s times that", loop, rate(timings), f"{lead:.2f}")
    return row | Row(
        ratio=lead.value,
        ci_low=lead.low,
        ci_high=lead.high,
        rounds=len(images),
        torch=str(torch.__version__),
    )
