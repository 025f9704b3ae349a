from learnorder.reporting.provenance import Head
from learnorder.studies.predictors.table import meaning


def test_a_further_run_for_a_blend_is_no_further_seed():
    head = Head(
        scale="demo",
        datasets={},
        comparable=[],
        settings={"predictors": {"methods": {}}},
        steps=["bpr-seed0-aaa/code", "bpr-seed0-bbb/code", "bpr-seed1-ccc/code"],
    )
    assert meaning("bpr", head) == "The paper's, from pixels, with 2 seeds"
