"""The answer on Tiny ImageNet is true for however many seeds there are."""

from dataclasses import replace

import numpy as np
import pandas as pd
import publications
import pytest

from learnorder.core import calls
from learnorder.reporting.provenance import Partial
from learnorder.studies.report.answers import tiny_imagenet
from learnorder.studies.report.answers.answer import TOO_FEW_RUNS
from learnorder.studies.report.study_results import read_results

PLANNED = 400


@pytest.fixture
def answer_with(root, study):
    """Answers for the tag's grid with simulated runs, whose folds have a planted effect."""

    def answer(seeds, fold_effect, finished="seed >= 0"):
        tag = root / "tags/tiny-imagenet"
        first = pd.read_csv(tag / "ordering/metrics.csv").query("seed == 0")
        runs = pd.concat([first.assign(seed=seed) for seed in range(seeds)]).query(finished)
        noise = np.random.default_rng(0).normal(0, 0.001, len(runs))
        for metric in ("acc1", "acc5", "ndcg5"):
            runs[metric] = 0.05 + fold_effect * runs["fold"] + noise
        runs.to_csv(tag / "ordering/metrics.csv", index=False)

        inputs = publications.measured(tag, "ordering")
        files = {"table": "table1", "anova": "anova", "summary": "summary"}
        outputs = {key: tag / f"ordering/{name}.csv" for key, name in files.items()}
        calls.call("studies.ordering.table", inputs | outputs)
        calls.call("studies.ordering.variance", inputs | {"table": tag / "ordering/variance.csv"})
        tiny = read_results(inputs["provenance"])
        partial = Partial("ordering", len(runs), PLANNED) if len(runs) < PLANNED else None
        tiny = replace(tiny, head=replace(tiny.head, partial=partial))
        return tiny_imagenet.answer(tiny, study("ordering"))

    return answer


def test_one_seed_gives_no_conclusion(answer_with):
    assert answer_with(seeds=1, fold_effect=0.01).action == TOO_FEW_RUNS


def test_a_seed_that_is_only_begun_is_not_counted(answer_with):
    answer = answer_with(seeds=2, fold_effect=0.01, finished="seed == 0 or fold <= 3")
    assert answer.action == TOO_FEW_RUNS
    assert "has 1 whole seed so far" in answer.reason


def test_a_network_that_is_ahead_is_said_to_count_alone(answer_with):
    answer = answer_with(3, fold_effect=0.01, finished="seed == 0 or model == 'narrow_resnet'")
    assert answer.action.startswith("Provisional, from 3 seeds.")
    assert "folds differ in 4 of 4 settings" in answer.reason
    assert answer.caveats[0] == "Only Narrow ResNet has enough runs to count."


@pytest.mark.parametrize(("seeds", "opening"), [(2, "Provisional, from 2 seeds. "), (5, "")])
def test_folds_that_differ_under_every_seed_are_found(answer_with, seeds, opening):
    answer = answer_with(seeds, fold_effect=0.01)
    assert answer.action.startswith(f"{opening}Expect it to matter there too.")
    assert "folds differ in 8 of 8 settings" in answer.reason
    assert answer.reason.endswith("that the paper prints, they differ in 4 of 4.")


def test_folds_that_do_not_differ_are_not_said_to(answer_with):
    assert "Count the order as one more seed" in answer_with(seeds=5, fold_effect=0).action


def test_each_of_the_papers_settings_is_followed_by_ours_on_both_data_sets(answer_with):
    names, _, p_values, *_ = answer_with(seeds=2, fold_effect=0.01).tables[1].columns
    assert len(names.cells) == 4 + 8 + 8
    assert names.cells[:3] == [
        "ImageNet (the paper): ResNet-18, rate 0.1, batch 512",
        "Tiny ImageNet: Narrow ResNet, rate 0.1, batch 512",
        "CIFAR-100: Narrow ResNet, rate 0.1, batch 128",
    ]
    assert p_values.cells[:3] == ["0.0013", "<0.0001", "0.0911"]
