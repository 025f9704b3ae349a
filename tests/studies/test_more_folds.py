import pytest
from helpers import plan

from learnorder.errors import UserError
from learnorder.reporting import provenance
from learnorder.reporting.tables import read_csv
from learnorder.studies.ordering import variance


def runs(work, study):
    return [entry["run"] for entry in work.all[study].runs]


def test_by_default_it_is_the_grid_and_trains_nothing_more(workdir):
    work = plan()
    assert runs(work, "more_folds") == runs(work, "ordering")


def test_it_trains_only_what_the_grid_lacks_and_leaves_the_other_studies_alone(workdir):
    grid = {"folds": 3, "seeds": 3}
    plain, work = plan(ordering=grid), plan(ordering=grid, more_folds={"folds": 5, "seeds": 2})
    cells = [(e["keys"]["fold"], e["keys"]["seed"], e["run"]) for e in work.all["more_folds"].runs]
    shared = set(runs(work, "ordering"))
    assert {(fold, seed, run in shared) for fold, seed, run in cells} == {
        (fold, seed, fold <= 3) for fold in range(1, 6) for seed in (0, 1)
    }
    for study in ("ordering", "orders", "noise"):
        assert [run.path for run in runs(work, study)] == [run.path for run in runs(plain, study)]


@pytest.mark.parametrize(("key", "value"), [("folds", 3), ("seeds", 1)])
def test_too_few_for_a_verdict_are_refused(workdir, key, value):
    with pytest.raises(UserError, match=f"more_folds.{key}"):
        plan(more_folds={key: value})


def test_the_table_warns_if_the_later_folds_of_a_seed_ran_elsewhere(tmp_path, request):
    folder = request.config.rootpath / "results/reference/cpu/ordering"
    about, records = provenance.read(folder / "provenance.json")

    def caption(moved):
        elsewhere = {"machines": [{"device": "another"}]}
        changed = [run | elsewhere if moved(run["keys"]) else run for run in records]
        provenance.write(tmp_path / "provenance.json", about, changed)
        variance.main(folder / "metrics.csv", tmp_path / "provenance.json", tmp_path / "table.csv")
        assert len(read_csv(tmp_path / "table.csv")) == 8
        return (tmp_path / "table.md").read_text()

    assert "differ within seed 1," in caption(lambda keys: keys["seed"] == 1 and keys["fold"] > 5)
    assert "Folds: 10; seeds: 5." in caption(lambda keys: False)
    assert "differ within" not in caption(lambda keys: keys["lr"] == 0.1)
