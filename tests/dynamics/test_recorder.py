import io
import math
import statistics

import numpy as np
import pandas as pd
import pytest
import torch

from learnorder.dynamics import Recorder


def visits(seed, count=12, classes=4, steps=30):
    """Batches of unequal size, with repeats within a batch. The last example is never seen."""
    rng = np.random.default_rng(seed)
    labels = torch.from_numpy(rng.integers(classes, size=count))
    batches = []
    for _ in range(steps):
        index = torch.from_numpy(rng.integers(count - 1, size=rng.integers(1, 9)))
        logits = torch.from_numpy(rng.normal(0, 2, (len(index), classes))).float()
        batches.append((index, logits, labels[index]))
    return batches


def recorded(batches, count=12):
    recorder = Recorder(count)
    for batch in batches:
        recorder.update(*batch)
    return recorder


def obvious(batches, count=12):
    """The papers' definitions, in plain Python, from each example's whole history."""
    history = [[] for _ in range(count)]
    for batch in batches:
        for index, logits, label in zip(*(part.tolist() for part in batch), strict=True):
            history[index].append((logits, label))
    rows = []
    for seen in history:
        own, margins, errors, right = [], [], [], []
        for logits, label in seen:
            shares = [math.exp(z) / sum(map(math.exp, logits)) for z in logits]
            own.append(shares[label])
            margins.append(logits[label] - max(logits[:label] + logits[label + 1 :]))
            errors.append(math.dist(shares, [k == label for k in range(len(logits))]))
            right.append(logits.index(max(logits)) == label)
        mean = statistics.fmean if seen else lambda _: math.nan
        rows.append(
            {
                "confidence": mean(own),
                "variability": statistics.pstdev(own) if seen else math.nan,
                "aum": mean(margins),
                "el2n": mean(errors),
                "forgetting": sum(right[k - 1] and not right[k] for k in range(1, len(right))),
                "seen": len(seen),
                "correctness": mean(right),
            }
        )
    return pd.DataFrame(rows)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_the_scores_are_those_of_an_obvious_loop(seed, dtype):
    batches = [(i, z.to(dtype), y) for i, z, y in visits(seed, classes=2 + seed)]
    with torch.autocast("cpu", dtype, enabled=dtype != torch.float32):
        scores = recorded(batches).scores()
    pd.testing.assert_frame_equal(scores, obvious(batches), atol=1e-6)
    assert scores.seen.iloc[-1] == 0 < scores.forgetting.sum()


@pytest.mark.parametrize("stop", [0, 1, 7, 30])
def test_a_resumed_recorder_ends_with_the_same_bits(stop):
    batches, file = visits(0), io.BytesIO()
    torch.save(recorded(batches[:stop]).state_dict(), file)
    resumed = Recorder(12)
    resumed.load_state_dict(torch.load(io.BytesIO(file.getvalue()), weights_only=True))
    for batch in batches[stop:]:
        resumed.update(*batch)
    pd.testing.assert_frame_equal(resumed.scores(), recorded(batches).scores(), check_exact=True)
