"""Train without Snakemake: `python -m learnorder.train 'cscore/*-seed0' --config scale=gpu`.

The runs are stored under `results/` exactly as the workflow would store them.
"""

import argparse
import gc
from fnmatch import fnmatch

from learnorder.core.calls import RARE_SWEEPS, reported
from learnorder.errors import UserError
from learnorder.own.plan import Own
from learnorder.planning import extras
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.execute import make, missing
from learnorder.planning.steps import Job, Plan
from learnorder.settings import bundle
from learnorder.settings.layers import as_typed
from learnorder.studies.reference import plan_all


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m learnorder.train", description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["cscore/*", "ordering/*"], metavar="JOB")
    parser.add_argument("--config", nargs="+", metavar="KEY=VALUE")
    parser.add_argument("--list", action="store_true", help="name the jobs, and train nothing")
    return parser.parse_args()


def matching_jobs(plan: Plan, patterns: list[str]) -> dict[str, Job]:
    """Return the training jobs that match a shell pattern, by name: cscore/bpr-seed0-DIGEST.

    A pattern may leave out the digest. A job trains one or more runs, its `steps`, in turn.
    """
    jobs = {}
    for job in plan.training.values():  # It has each run's job, so a job may come several times.
        label = job.label.removeprefix("runs/")
        name = f"{label}-{job.digest}"
        if any(fnmatch(name, pattern) or fnmatch(label, pattern) for pattern in patterns):
            jobs[name] = job
    return jobs


def main() -> None:
    """Train or list the jobs that the command line names."""
    arguments = parse_arguments()
    gc.set_threshold(RARE_SWEEPS)  # Planning makes many objects that stay.
    with reported():
        overrides = as_typed(arguments.config)
        settings = bundle.settings(bundle.root(), overrides)  # Over the defaults and config.yaml.
        catalogue = Catalogue(settings)
        plan_all(catalogue)  # This adds every study's runs to `catalogue.plan`, and trains none.
        if settings.analyses_images:
            Own(catalogue)  # This adds the runs on the user's images to the plan.

        jobs = matching_jobs(catalogue.plan, arguments.patterns)
        if not jobs:
            raise UserError(f"No job matches {' or '.join(arguments.patterns)}. See: '*' --list")
        if not arguments.list:
            to_make = missing([job.steps for job in jobs.values()])  # With the data that they need.
            extras.require_for(to_make)  # Stop now if an optional package is not installed.
        for name, job in jobs.items():
            finished = sum(run.path.exists() for run in job.steps)
            print(f"{name}: {finished} of {len(job.steps)} runs finished")
            if not arguments.list:
                make(catalogue, job.steps)


if __name__ == "__main__":
    main()
