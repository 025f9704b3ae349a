"""An order that follows the training: in a sampler, and in the workflow's own loop."""

import numpy as np
import pytest
import torch
from helpers import engine_for, same_bits, toy_run
from orders.test_samplers import stored
from torch.utils.data import BatchSampler, DataLoader
from torchdata.stateful_dataloader import StatefulDataLoader
from users_modules import saved_files

from learnorder.dynamics import Indexed
from learnorder.errors import UserError
from learnorder.samplers import Draw, Order, OrderSampler
from learnorder.training.run import Training

pytestmark = pytest.mark.filterwarnings("ignore:.*worker processes")
COUNT, EPOCHS = 23, 3
LABELS = torch.arange(COUNT) % 3
HARD_FIRST = saved_files("extending.md")["hard_first.py"]
RECORDING = """
import numpy as np
from learnorder.samplers import Draw, Order

class Twice(Order):
    '''The first half of the rows, each twice. It keeps every step.'''
    needs_head_inputs = True
    def __init__(self, pool, seed, epochs, weight=1):
        self.pool, self.epochs, self.weight, self.steps = pool, epochs, weight, []
    def order(self, epoch):
        rows = np.tile(np.arange(len(self.pool.labels) // 2), 2)
        return Draw(rows, np.full(len(rows), self.weight))
    def observe(self, step):
        self.steps.append(step)
"""


@pytest.fixture
def hard_first(module):
    module("hard_first", HARD_FIRST)
    return "hard_first:HardFirst"


def logits_of(index, epoch):
    return torch.from_numpy(np.random.default_rng(epoch).normal(size=(COUNT, 3)))[index]


def train(kind, state=None, first=0, **options):
    """All batches, and each place to stop: the batches so far, the epoch to go on with, a state."""
    sampler = OrderSampler(LABELS, kind)
    loader = StatefulDataLoader(Indexed(LABELS), 5, sampler=sampler, **options)
    if state:
        loader.load_state_dict(state)
    batches, stops = [], []
    for epoch in range(first, EPOCHS):
        sampler.set_epoch(epoch)
        for index, targets in loader:
            sampler.observe(index, logits_of(index, epoch), targets)
            batches.append(index.tolist())
            stops.append((len(batches), epoch, stored(loader.state_dict())))
        stops.append((len(batches), epoch + 1, stored(loader.state_dict())))
    return batches, stops


def test_the_next_epoch_follows_from_what_was_observed(hard_first):
    rows = np.concatenate(train(hard_first)[0]).reshape(EPOCHS, COUNT)
    for epoch in (1, 2):
        was_right = (logits_of(rows[epoch], epoch - 1).argmax(1) == LABELS[rows[epoch]]).tolist()
        assert was_right == sorted(was_right)
        assert len(set(was_right)) == 2


def test_it_resumes_after_any_batch_or_epoch(hard_first):
    batches, stops = train(hard_first)
    for done, epoch, state in stops:
        assert train(hard_first, state, epoch)[0] == batches[done:]


@pytest.mark.slow
def test_it_resumes_although_the_workers_fetch_ahead(hard_first):
    batches, stops = train(hard_first, num_workers=2)
    assert batches == train(hard_first)[0]
    for done, epoch, state in stops[2:7]:
        assert train(hard_first, state, epoch, num_workers=2)[0] == batches[done:]


def test_a_sampler_takes_a_users_function_with_its_options(module):
    def rolled(pool, fold, epoch, by=1):
        return np.roll(np.arange(len(pool.labels)), by * epoch)

    sampler = OrderSampler(range(5), rolled, by=2)
    sampler.set_epoch(1)
    assert list(sampler) == [3, 4, 0, 1, 2]
    module("backwards", "arrange = lambda pool, fold: range(len(pool.labels))[::-1]")
    assert list(OrderSampler(range(3), "backwards:arrange")) == [2, 1, 0]


class Given(Order):
    def __init__(self, pool, seed, answer):
        self.answer = answer

    def order(self, epoch):
        return self.answer


def test_a_sampler_gives_each_rows_weight():
    sampler = OrderSampler(range(4), Given, answer=Draw(np.array([2, 0]), np.array([0.5, 3])))
    assert sampler.weights([0, 2]).tolist() == [3, 0.5]
    assert OrderSampler(range(4)).weights([0, 2]).tolist() == [1, 1]


def test_a_row_that_comes_twice_must_keep_its_weight():
    sampler = OrderSampler(range(4), Given, answer=Draw([2, 0, 2], [0.1, 3, 0.1]))
    assert sampler.weights([2, 0]).tolist() == pytest.approx([0.1, 3])
    with pytest.raises(UserError, match="row 2 different weights"):
        OrderSampler(range(4), Given, answer=Draw([2, 0, 2], [0.1, 3, 1]))


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        (Given, {"answer": [0, 4]}, "rows from 0 to 3"),
        (Given, {"answer": [0.5]}, "flat array of row numbers"),
        (Given, {"answer": Draw([0, 1], [1])}, "one finite weight"),
        (Given, {"anser": [0]}, "Did you mean 'answer'"),
        (Given, {}, "missing a required argument: 'answer'"),
        (lambda pool, fold: [0, 0, 1, 2], {}, "each of the 4 positions once"),
        ("absent:arrange", {}, "No module named 'absent'"),
    ],
)
def test_a_wrong_order_is_named(kind, options, message):
    with pytest.raises(UserError, match=message):
        OrderSampler(range(4), kind, **options)


def test_a_forgotten_observe_and_ranks_that_cannot_talk_are_pointed_out(hard_first):
    sampler = OrderSampler(LABELS, hard_first)
    list(sampler)
    with pytest.warns(UserWarning, match="`observe` got none"):
        sampler.set_epoch(1)
    with pytest.raises(UserError, match="init_process_group"):
        OrderSampler(LABELS, hard_first, rank=0, world_size=2).observe([0], torch.ones(1, 3), [0])


@pytest.mark.slow
def test_lightning_cannot_set_the_epoch_inside_a_batch_sampler_and_that_is_said():
    import lightning

    class Idle(lightning.LightningModule):
        def training_step(self, batch):
            return None

        def configure_optimizers(self):
            return None

    loader = DataLoader(LABELS, None, sampler=BatchSampler(OrderSampler(LABELS), 5, False))
    quiet = ["logger", "enable_checkpointing", "enable_progress_bar", "enable_model_summary"]
    trainer = lightning.Trainer(accelerator="cpu", max_epochs=2, **dict.fromkeys(quiet, False))
    with pytest.warns(UserWarning, match="replays the previous one"):
        trainer.fit(Idle(), loader)


def results(training):
    training.fit(lambda: None)
    return training.results(lambda: None)[0]


@pytest.mark.parametrize("stop", [3, 5, 7])
def test_a_run_with_such_an_order_resumes_to_the_same_bits(workdir, hard_first, stop):
    run = toy_run(workdir, listening={"kind": hard_first}, augmentation={"pad": 1})
    whole, stopped, resumed = (Training(run, engine_for()) for _ in range(3))
    steps = stopped.steps()
    for _ in range(stop):
        next(steps)
    resumed.load_state_dict(stored(stopped.state_dict()))
    assert same_bits(results(whole), results(resumed))


def test_the_loop_gives_an_order_its_own_positions_and_the_heads_inputs(workdir, module):
    module("recording", RECORDING)
    rows = np.arange(95, 15, -1)
    np.savez(workdir / "split.npz", record=np.frombuffer(b'{"format": 1}', np.uint8), train=rows)
    part = {"data": workdir / "train.npz", "split": workdir / "split.npz", "part": "train"}
    run = toy_run(workdir, train=part, listening={"kind": "recording:Twice"})
    training = Training(run, engine_for("float32"))
    first_head = {k: v.clone() for k, v in training.learner.model.head.state_dict().items()}
    results(training)

    order = training.sequencer.epochs.order
    step = order.steps[0]
    assert (order.epochs, len(order.steps), step.rate) == (3, 12, 0.05)
    assert step.rows.tolist() == list(range(20))
    assert step.targets.tolist() == order.pool.labels[:20].tolist() == (rows[:20] % 3).tolist()
    linear = torch.nn.functional.linear(step.head_inputs, first_head["weight"], first_head["bias"])
    torch.testing.assert_close(step.logits, linear)
    torch.testing.assert_close(step.loss, torch.nn.functional.cross_entropy(linear, step.targets))
    assert training.sequencer.epoch(2).visits.tolist() == 40 * [4] + 40 * [5]


def test_weights_of_two_train_as_twice_the_rate_does(workdir, module):
    module("recording", RECORDING)

    def trained(weight, lr):
        listening = {"kind": "recording:Twice", "options": {"weight": weight}}
        run = toy_run(workdir, listening=listening, recipe={"lr": lr, "epochs": 1})
        return results(Training(run, engine_for("float32")))["final/test/margin"]

    np.testing.assert_allclose(trained(2, 0.01), trained(1, 0.02), atol=1e-5)
    assert not np.allclose(trained(1, 0.01), trained(1, 0.02), atol=1e-3)


SIZED = """
from learnorder.samplers import Order

class Sized(Order):
    def __init__(self, pool, seed, batch_size):
        self.count, self.batch_size = len(pool.labels), batch_size
    def order(self, epoch):
        return list(range(self.count))
"""


def test_an_order_is_told_the_batch_size_that_the_training_has(workdir, module):
    module("sized", SIZED)
    recipe = {"batch_size": 256, "least_batches": 2}
    run = toy_run(workdir, listening={"kind": "sized:Sized"}, recipe=recipe)
    training = Training(run, engine_for())
    assert training.sequencer.epochs.order.batch_size == training.learner.recipe.batch_size == 48
