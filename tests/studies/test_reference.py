"""Which studies and files belong to a reference, a report and a variation."""

import pytest
from helpers import ROOT

from learnorder.errors import UserError
from learnorder.planning.catalogue import Catalogue
from learnorder.settings import bundle
from learnorder.studies import reference


def planned(*layers):
    return reference.plan_all(Catalogue(bundle.shipped(ROOT, *layers)))


def test_a_variation_on_another_data_set_is_refused_before_it_trains():
    with pytest.raises(UserError, match="digits at this scale, and digits0to5 under this tag"):
        reference.varied(planned(), planned({"tag": "x", "ordering": {"dataset": "digits0to5"}}))


@pytest.mark.parametrize(
    ("root", "names", "is_joined"),
    [
        ("results/demo", ["cscore", "ordering"], True),
        ("results/demo", ["cscore"], False),  # The table would train the other paper.
        ("results/reference/gpu", ["cscore"], True),
        ("results/reference/gpu", ["orders"], False),
    ],
)
def test_a_report_asks_for_the_joined_tables_only_if_they_need_no_training(root, names, is_joined):
    files = reference.contents(root, {name: reference.STUDIES[name] for name in names})
    assert (f"{root}/table1.csv" in files) == is_joined
    assert (f"{root}/published.csv" in files) == is_joined


def test_in_another_folder_the_committed_measurements_come_from_the_bundle(workdir):
    assert str(reference.OURS / "tags/tiny-imagenet") in reference.roots(ROOT)
    assert "cpu/cscore/metrics.csv" in reference.packaged(ROOT)
    own = reference.OURS / "cscore/metrics.csv"
    own.parent.mkdir(parents=True)
    own.touch()
    assert "cpu/cscore/metrics.csv" not in reference.packaged(ROOT)
