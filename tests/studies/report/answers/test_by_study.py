"""Each written conclusion, held against the committed numbers and against altered ones."""

import pandas as pd
import pytest
from publications import MEASURED

from learnorder.studies import reference
from learnorder.studies.report.answers import by_study, difficulty, training
from learnorder.studies.report.answers.answer import TOO_FEW_RUNS


def edit(root, stem, change):
    change(pd.read_csv(root / f"{stem}.csv")).to_csv(root / f"{stem}.csv", index=False)


def with_gain(table, rows, gain):
    """Give some rows of a comparison a sure gain, at no cost."""
    table.loc[rows, ["gain", "ci_low", "ci_high"]] = [gain, gain - 0.1, gain + 0.1]
    table.loc[rows, "accuracy"] = 99
    table.loc[rows, "scoring_seconds"] = 0
    return table


def test_every_shipped_study_has_an_answer_of_its_own():
    assert by_study.ANSWERS.keys() == reference.STUDIES.keys()


@pytest.mark.parametrize("name", MEASURED)
def test_every_question_gets_an_action_and_a_short_table(study, name):
    answer = by_study.answer(study(name))
    assert answer.action not in ("", TOO_FEW_RUNS)
    assert 0 < len(answer.tables[0].columns[0].cells) <= 20


def test_bpr_is_the_method_for_pixels(study, root):
    table = pd.read_csv(root / "cscore/table1.csv")
    assert set(table.loc[table.groupby("dataset")["src"].idxmax(), "method"]) == {"bpr"}
    assert "train with BPR. Expect" in by_study.answer(study("cscore")).action


@pytest.mark.parametrize(("row", "seconds"), [(0, 60), (1, 600)])
def test_a_budget_gets_the_best_predictor_that_it_can_afford(study, root, row, seconds):
    table = pd.read_csv(root / "cscore/predictors.csv").query("predictor != 'class-mean'")
    on_source = table.query("dataset == 'cifar100' and seconds <= @seconds")
    means = table.groupby("predictor")["spearman"].mean()[on_source["predictor"]]
    expected = on_source.set_index("predictor").loc[means.idxmax()]
    answer = by_study.answer(study("predictors"))
    shown = {column.heading: column.cells[row] for column in answer.tables[0].columns}
    assert shown["Spearman on CIFAR-100"] == f"{expected['spearman']:.3f}"
    assert shown["Seconds"] == f"{expected['seconds']:.0f}"
    assert answer.action.count("score each image by") == 2


def test_a_predictor_that_reads_the_true_scores_is_not_recommended():
    table = pd.DataFrame(
        {
            "predictor": ["class-mean", "my-blend", "bpr"],
            "spearman": [0.6, 0.9, 0.5],
            "oracle": [False, True, False],
            "seconds": 1,
        }
    )
    assert difficulty.best_within(table, seconds=60) == "bpr"


def test_a_curriculum_from_a_blend_with_the_true_scores_is_not_recommended(study, root):
    results = study("transfer")
    methods = results.head.settings["predictors"]["methods"]
    edit(root, "transfer/gains", lambda table: with_gain(table, table["arm"] == "bpr", 5))
    edit(root, "transfer/gains", lambda table: table.replace("bpr", "my-blend"))

    methods["my-blend"] = {"kind": "average", "of": ["bpr", "regression"]}
    assert "(my-blend)" in training.transfer(results).action
    methods["my-blend"] = {"kind": "average", "of": ["bpr", "published"]}
    assert training.transfer(results).action == training.TRANSFER.no_gain


def test_predicted_scores_are_not_advised_although_the_true_ones_gain(study, root):
    table = pd.read_csv(root / "transfer/gains.csv")
    assert list(table.query("ci_low > 0")["arm"]) == ["published"]
    answer = by_study.answer(study("transfer"))
    assert answer.action == "Do not build a curriculum from predicted scores."
    assert "predicted scores gains significantly in 0 of 6 cases, and loses in 2." in answer.reason


def test_a_budget_that_nothing_fits_says_so(study, root):
    edit(root, "cscore/predictors", lambda table: table.assign(seconds=100))
    action = by_study.answer(study("predictors")).action
    assert action.startswith("No predictor takes as little as one minute. With ten minutes")


def test_the_variants_are_advised_by_the_sign_of_their_gain(study, root):
    rows = pd.read_csv(root / "variants/gains.csv").query("dataset == 'cifar100'")
    assert set(rows.query("gain_low > 0")["variant"]) == {"sigmoid", "pretrained"}
    assert set(rows.query("gain_high < 0")["variant"]) == {"class_weights", "log_bpr"}
    answer = by_study.answer(study("variants"))
    assert answer.action == (
        "Use a sigmoid head and pretrained weights. "
        "Leave out class weights and the logarithm in BPR's loss."
    )
    assert "only 4 epochs" in answer.caveats[0]


def test_bpr_is_preferred_only_while_it_leads_at_every_length(study, root):
    assert pd.read_csv(root / "cscore/overfitting.csv").query("loss == 'bpr'")["ci_low"].min() > 0
    assert by_study.answer(study("overfitting")).action.startswith("Prefer BPR")
    edit(root, "cscore/overfitting", lambda table: table.assign(ci_low=table["ci_low"] - 0.05))
    assert by_study.answer(study("overfitting")).action.startswith("Choose between")


def test_orders_are_to_be_reported_while_most_settings_differ(study, root):
    assert (pd.read_csv(root / "ordering/table1.csv")["acc1_p"] < 0.05).sum() == 6
    answer = by_study.answer(study("ordering"))
    assert "6 of 8 of our settings" in answer.reason
    assert "report the orders' seeds" in answer.action
    assert "11% to 16% accuracy" in answer.caveats[0]
    edit(root, "ordering/table1", lambda table: table.assign(acc1_p=0.5))
    assert by_study.answer(study("ordering")).action.startswith("Count the order as one more seed")


def test_a_lucky_order_is_kept_only_if_most_of_its_gain_carries(study, root):
    assert pd.read_csv(root / "more_folds/variance.csv")["carried"].max() < 0.5
    assert by_study.answer(study("more_folds")).action.startswith("Do not search")
    edit(root, "more_folds/metrics", lambda runs: runs.eval("acc1 = acc1 + fold / 1000"))
    assert by_study.answer(study("more_folds")).action.startswith("Keep an order")


def test_order_is_special_only_while_it_exceeds_rounding(study, root):
    assert pd.read_csv(root / "ordering/noise.csv")["ratio_low"][0] > 1
    assert "vary the order too" in by_study.answer(study("noise")).action
    edit(root, "ordering/noise", lambda table: table.assign(ratio_low=0.9))
    assert by_study.answer(study("noise")).action.startswith("Count the order")


def test_decay_is_advised_only_while_it_shrinks_the_effect(study, root):
    longest = pd.read_csv(root / "ordering/persistence.csv").query("epochs == 16")
    longest = longest.set_index("schedule")
    assert longest.loc["linear", "ci_high"] < longest.loc["constant", "ci_low"]
    assert by_study.answer(study("persistence")).action.startswith("Let the learning rate decay")
    edit(root, "ordering/persistence", lambda table: table.assign(ci_high=5))
    assert "decay" not in by_study.answer(study("persistence")).action


def test_shuffling_stays_until_an_order_gains_significantly(study, root):
    assert pd.read_csv(root / "orders/gains.csv")["gain"].max() < 0.5
    assert by_study.answer(study("orders")).action == "Keep shuffling."
    edit(root, "orders/gains", lambda table: with_gain(table, table.index == 5, 3))
    action = by_study.answer(study("orders")).action
    assert action == "Use the order spread in a training like ours (3 epochs)."


def test_a_longer_plain_run_beats_the_curriculum(study, root):
    noisy = pd.read_csv(root / "curriculum/gains.csv").query("noise > 0")
    noisy = noisy.set_index(["arm", "steps"])
    curriculum, longer = noisy.loc["easy-first", 280], noisy.loc["shuffled", 1400]
    assert longer["accuracy"] > curriculum["accuracy"]
    assert longer["seconds"] < curriculum["seconds"] + curriculum["scoring_seconds"]
    action = by_study.answer(study("curriculum")).action
    assert action.startswith("Do not compute scores only to build a curriculum")
    assert "(20% wrong labels, 1,400 steps), drop the lowest-scored rows. Where the" in action


def test_a_controls_gain_is_not_credited_to_the_curriculum(study, root):
    edit(root, "curriculum/gains", lambda rows: with_gain(rows, rows["arm"] == "drop-suspects", 9))
    action = by_study.answer(study("curriculum")).action
    assert "Use a curriculum" not in action
    assert "Drop the lowest-scored rows" in action


def test_pruning_is_judged_against_all_rows_and_not_against_a_random_choice(study, root):
    table = pd.read_csv(root / "cscore/pruning.csv").dropna(subset="gain")
    answer = by_study.answer(study("pruning"))
    assert answer.action.startswith("Do not prune to gain accuracy.")
    assert f"of {len(table)} cases, and loses in {(table['ci_high'] < 0).sum()}." in answer.reason
    best_over_random = table.loc[table["vs_random"].idxmax()]
    assert answer.tables[0].columns[2].cells[-1].startswith(f"{best_over_random['gain']:.2f} [")
    assert f"even the best rule loses {-best_over_random['gain']:.2f} points" in answer.reason


def test_whoever_must_prune_is_given_a_rule_that_never_loses_to_a_random_choice(study, root):
    table = pd.read_csv(root / "cscore/pruning.csv").dropna(subset="gain")
    losers = set(table.query("vs_random_high < 0")["rule"])
    assert set(table["rule"]) - losers == {"herding", "random"}
    assert by_study.answer(study("pruning")).action.endswith("best represent their class.")
    edit(root, "cscore/pruning", lambda rows: with_gain(rows, rows["rule"] == "random", 2))
    assert by_study.answer(study("pruning")).action.endswith("remove rows at random.")


def test_the_rule_that_wins_most_often_is_named_with_the_settings_where_it_loses(study, root):
    table = pd.read_csv(root / "cscore/pruning.csv").dropna(subset="gain")
    losing = table.query("rule == 'window' and vs_random_high < 0")
    assert losing[["removed", "steps"]].to_numpy().tolist() == [[0.25, 1000], [0.5, 1000]]
    answer = by_study.answer(study("pruning"))
    assert "“window” is the best in 6 of 8 settings" in answer.reason
    assert answer.caveats[1].endswith("25% removed, 1,000 steps; 50% removed, 1,000 steps.")


def test_pruning_is_advised_where_it_does_beat_all_rows(study, root):
    edit(root, "cscore/pruning", lambda table: with_gain(table, table.index == 3, 4))
    assert by_study.answer(study("pruning")).action.startswith("Prune (hardest, ")


def test_a_comparison_with_one_seed_draws_no_conclusion(study, root):
    edit(root, "orders/gains", lambda table: table.assign(ci_low=None, ci_high=None, seeds=1))
    assert training.comparison(study("orders")).action == TOO_FEW_RUNS
