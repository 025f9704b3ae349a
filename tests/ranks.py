"""Trains on two gloo processes and under Lightning, and pickles what each saw.

dynamics/test_ranks.py runs this once, in a scratch folder, and judges the results.
"""

import multiprocessing
import os
import pickle
import warnings
from pathlib import Path

import manual
import numpy as np
import torch
from torch import distributed
from torch.utils.data import DataLoader

from learnorder.dynamics import Indexed, Recorder
from learnorder.errors import UserError
from learnorder.samplers import CurriculumSampler, OrderSampler

COUNT, EPOCHS, BATCH = 21, 4, 6
LABELS = torch.arange(COUNT) % 3


def curriculum(**ranks):
    """Epochs of odd length, in which examples repeat within a step and across the ranks."""
    return CurriculumSampler(np.arange(COUNT), 33 * EPOCHS, None, 0.1, epochs=EPOCHS, **ranks)


def order(**ranks):
    return OrderSampler(LABELS, **ranks)


def logits_at(epoch, positions):
    """Each place in an epoch has logits of its own, whichever rank gets it."""
    return torch.from_numpy(np.random.default_rng(epoch).normal(size=(99, 3)))[positions]


def record(sampler, restart=False):
    """Return the rows of each epoch, and the scores."""
    recorder, seen, size = Recorder(COUNT), [], BATCH // sampler.world_size
    positions = (torch.arange(len(sampler)) * sampler.world_size + sampler.rank).split(size)
    for epoch in range(EPOCHS):
        sampler.set_epoch(epoch)
        seen.append([])
        loader = DataLoader(Indexed(LABELS), size, sampler=sampler)
        for places, (index, labels) in zip(positions, loader, strict=True):
            recorder.update(index, logits_at(epoch, places), labels)
            seen[-1] += index.tolist()
            if restart:
                torch.save(recorder.state_dict(), path := f"state{sampler.rank}.pt")
                (recorder := Recorder(COUNT)).load_state_dict(torch.load(path, weights_only=True))
        recorder.end_epoch()
    return seen, recorder.scores()


def record_whole_batches(sampler, rank, padded):
    """As Accelerate deals, with and without `even_batches`. Without, one rank has more steps."""
    recorder, count = Recorder(COUNT), len(sampler)
    for epoch in range(EPOCHS):
        sampler.set_epoch(epoch)
        rows = torch.tensor(list(sampler)).repeat(2)
        for places in torch.arange(count + padded * (-count % 10)).split(5)[rank::2]:
            recorder.update(rows[places], logits_at(epoch, places), LABELS[rows[places]])
        recorder.end_epoch()
    return recorder.scores()


def refusals():
    """Asking for scores within an epoch, and loading rank 0's state of that moment."""
    recorder, messages = Recorder(COUNT), []
    recorder.update([0], torch.zeros(1, 3), [0])
    distributed.broadcast_object_list(state := [recorder.state_dict()])
    for call in recorder.scores, lambda: recorder.load_state_dict(*state):
        try:
            call()
        except UserError as error:
            messages.append(str(error))
    return messages


def fit(page, loader=None, checkpoint=None, **options):
    """Fit the manual's module. Return the rows of each epoch, the scores and the warnings."""
    lightning, seen = page["lightning"], {}

    class Watched(page["Classifier"]):
        def train_dataloader(self):
            return super().train_dataloader() if loader is None else loader

        def on_train_batch_start(self, batch, number):
            seen.setdefault(self.current_epoch, []).extend(batch[0].tolist())

    quiet = ["logger", "enable_checkpointing", "enable_progress_bar", "enable_model_summary"]
    options = {"max_epochs": 2, "use_distributed_sampler": False} | options
    trainer = lightning.Trainer(accelerator="cpu", **dict.fromkeys(quiet, False), **options)
    with warnings.catch_warnings(record=True, action="always") as warned:
        trainer.fit(module := Watched(), ckpt_path=checkpoint)
    return seen, module.recorder.scores(), " ".join(str(each.message) for each in warned)


def on_rank(rank, page):
    os.environ["LOCAL_RANK"] = str(rank)  # Tells Lightning that its processes have been started.
    store = Path("store").absolute().as_uri()
    distributed.init_process_group("gloo", store, rank=rank, world_size=2)
    ranks, ddp = {"rank": rank, "world_size": 2}, {"devices": 2, "strategy": "ddp"}
    unsplit = DataLoader(
        Indexed(page["train_set"]), 350, sampler=OrderSampler(page["train_labels"])
    )
    found = {
        "order": record(order(**ranks)),
        "curriculum": record(curriculum(**ranks)),
        "restarted": record(curriculum(**ranks), restart=True),
        "padded batches": record_whole_batches(curriculum(), rank, padded=True),
        "unequal batches": record_whole_batches(order(), rank, padded=False),
        "refusals": refusals(),
        "manual": page["train_rank"](),
        "lightning": fit(page, **ddp),
        "split by lightning": fit(page, unsplit, use_distributed_sampler=True, **ddp),
    }
    Path(f"{rank}.pickle").write_bytes(pickle.dumps(found))
    distributed.destroy_process_group()


def main():
    page = manual.run("Several ranks", "Lightning")
    # Forked, so that torch and Lightning are imported only once.
    fork = multiprocessing.get_context("fork")
    children = [fork.Process(target=on_rank, args=(rank, page)) for rank in range(2)]
    for child in children:
        child.start()
    for child in children:
        child.join(240)
        child.kill()
    spread = CurriculumSampler(page["table"].confidence, 900, epochs=3)
    found = {
        "labels": page["train_labels"].numpy(),
        "manual": page["table"],
        "resumed": fit(page, checkpoint=next(Path("checkpoints").iterdir()), max_epochs=4),
        "curriculum": fit(
            page, DataLoader(Indexed(page["train_set"]), 100, sampler=spread), max_epochs=3
        ),
    }
    Path("alone.pickle").write_bytes(pickle.dumps(found))


if __name__ == "__main__":
    main()
