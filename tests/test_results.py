"""`learnorder.results`, against the tables and against SciPy."""

import sys

import numpy as np
import pytest
from helpers import run_command
from scipy import stats
from sklearn.datasets import load_digits

from learnorder import results
from learnorder.core import files
from learnorder.errors import UserError
from learnorder.reporting import provenance

pytestmark = pytest.mark.slow


def test_the_predictions_give_the_metrics_of_the_runs(built):
    metrics = results.runs("cscore", folder=built.path).set_index(["setting", "dataset", "metric"])
    table = results.predictions("cscore", folder=built.path)
    assert ",".join(table) == "setting,seed,dataset,row,predicted,true"
    groups = table.groupby(["setting", "dataset"])
    assert groups.ngroups == 3 * 2
    for (setting, dataset), rows in groups:
        metric = "spearman_expected" if setting == "bins-5" else "spearman"
        expected = stats.spearmanr(rows["predicted"], rows["true"]).statistic
        assert metrics.loc[setting, dataset, metric]["value"] == pytest.approx(expected, abs=1e-3)


def test_a_classifiers_predictions_give_its_accuracy(built):
    table = results.predictions("ordering", folder=built.path)
    runs = results.runs("ordering", folder=built.path).query("metric == 'acc1'")
    is_right = (table["predicted"] == table["true"]).groupby([table["seed"], table["fold"]]).mean()
    np.testing.assert_allclose(is_right, runs.sort_values(["seed", "fold"])["value"], 1e-5)
    assert set(table["dataset"]) == set(runs["dataset"]) == {"digits"}
    assert table["true"].tolist() == load_digits().target[::5][table["row"]].tolist()


def test_the_curves_hold_the_training_loss_too(built):
    curves = results.curves("cscore", folder=built.path)
    assert ",".join(curves) == "setting,seed,epoch,dataset,metric,value"
    assert set(curves["dataset"]) == {"digits0to5", "digits6to9", "train"}
    losses = curves.query("dataset == 'train' and setting == 'bins-5'")
    assert losses["epoch"].tolist() == [1, 2]
    assert losses["value"].iloc[0] == pytest.approx(np.log(5), rel=0.3)


def test_it_imports_no_torch(built):
    code = "import sys; from learnorder import results as r; r.runs(), r.curves(), r.predictions()"
    run_command([sys.executable, "-c", f"{code}; assert 'torch' not in sys.modules"], built.path)


def test_the_reference_is_read_only_on_request(workdir):
    with pytest.raises(UserError, match=r"snakemake orders --config scale=cpu.*reference=True"):
        results.runs("orders", "cpu")
    runs = results.runs("cscore", "cpu", reference=True)
    bpr = runs.query("setting == 'bpr' and dataset == 'cifar100' and metric == 'spearman'")
    assert (len(bpr), round(bpr["value"].mean(), 3)) == (10, 0.5)
    for study in ("variants", "overfitting", "noise", "persistence", "orders", "pruning"):
        assert results.runs(study, "cpu", reference=True)["value"].notna().any()


def test_a_study_of_two_data_sets_keeps_them_apart(workdir):
    records = []
    for number, name in enumerate(["cats", "dogs"]):
        files.save(workdir / f"{name}.npz", {"labels": [number]})
        arrays = {"train_loss": [number], "final/test/top5": [[0]], "final/test/rows": [0]}
        settings = {"tests": {"test": {"data": f"{name}.npz"}}}
        files.save(workdir / f"results/runs/adaptive/{name}/0.npz", arrays, {"settings": settings})
        keys = {"dataset": name, "seed": 0}
        records.append(provenance.RunRecord(keys, name, False, "0", {}, False, 1, []))
    titles = {"cats": "Cats", "dogs": "Dogs"}
    head = provenance.Head(scale="demo", datasets=titles, comparable=[], settings={})
    place = workdir / "results/demo/adaptive"
    provenance.write(place / "provenance.json", head, records)
    files.write_text(place / "metrics.csv", "dataset,seed,acc1\ncats,0,100\ndogs,0,0\n")

    runs = results.runs("adaptive")
    assert ",".join(runs) == "trained_on,seed,dataset,metric,value,seconds,diverged"
    assert runs[["dataset", "value"]].values.tolist() == [["cats", 100], ["dogs", 0]]
    curves = results.curves("adaptive")[["trained_on", "dataset", "value"]]
    assert curves.values.tolist() == [["cats", "train", 0], ["dogs", "train", 1]]
    predictions = results.predictions("adaptive")[["dataset", "true"]]
    assert predictions.values.tolist() == [["cats", 0], ["dogs", 1]]
