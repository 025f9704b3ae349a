"""The ordering grid with other numbers of folds and seeds. Runs common to both are trained once."""

from learnorder.planning.catalogue import Catalogue
from learnorder.studies.experiment import Experiment, Study, of_runs
from learnorder.studies.ordering import plan as ordering

STUDY = Study(
    question="Over more folds, how much of an order's effect carries across seeds?",
    measurements=["more_folds/metrics.csv", "more_folds/provenance.json"],
    tables=["more_folds/variance"],
)


def experiment(catalogue: Catalogue) -> Experiment:
    # `folds` and `seeds`. One that is null keeps the ordering study's number.
    counts = catalogue.settings.more_folds.model_dump(exclude_none=True)
    grid = catalogue.settings.ordering.model_copy(update=counts)
    runs = ordering.runs(catalogue, grid)
    head = ordering.head(catalogue, ["more_folds", "ordering"])
    return of_runs(STUDY, runs, ordering.MEASURE, head)
