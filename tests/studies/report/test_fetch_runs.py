from pathlib import Path

from catalogues import catalogue

from learnorder.core import files
from learnorder.planning.steps import encode
from learnorder.studies.noise import plan as noise
from learnorder.studies.report.fetch_runs import fetch


def test_a_run_is_copied_although_its_plan_spells_out_a_default(workdir):
    work = catalogue()
    experiment = noise.experiment(work)
    run = experiment.runs[0].run
    recorded = encode(run.spec)
    assert recorded.pop("drop_last") is False  # A finished run records no default.
    files.save("elsewhere" / run.path, {}, {"settings": recorded})

    assert fetch(work, [experiment], Path("elsewhere")) == []
    assert files.load_record(run.path)["settings"] == recorded
