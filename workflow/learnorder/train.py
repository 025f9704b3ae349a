"""Train without Snakemake: `python -m learnorder.train 'cscore/*-seed0' --config scale=gpu`.

The runs are stored under `results/` exactly as the workflow would store them.
"""

import argparse
from fnmatch import fnmatch

from learnorder.core.calls import reported
from learnorder.errors import UserError
from learnorder.own.plan import Own
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.execute import make
from learnorder.settings import bundle
from learnorder.studies.reference import plan_all


def _matches(job: str, pattern: str) -> bool:
    """A pattern may leave out the digest that ends a job's name."""
    return fnmatch(job, pattern) or fnmatch(job.rpartition("-")[0], pattern)


def main() -> None:
    parser = argparse.ArgumentParser("python -m learnorder.train", description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["cscore/*", "ordering/*"], metavar="JOB")
    parser.add_argument(
        "--config", nargs="+", type=bundle.key_value, default=[], metavar="KEY=VALUE"
    )
    parser.add_argument("--list", action="store_true", help="name the jobs, and train nothing")
    args = parser.parse_args()
    with reported():
        plan_all(data := Catalogue(bundle.settings(bundle.root(), dict(args.config))))
        if data.settings.images:
            Own(data)
        jobs = data.plan.jobs.values()
        chosen = [job for job in jobs if any(_matches(job.name, p) for p in args.patterns)]
        if not chosen:
            raise UserError(f"No job matches {' or '.join(args.patterns)}. See: '*' --list")
        for job in chosen:
            done = sum(run.path.exists() for run in job.runs)
            print(f"{job.name}: {done} of {len(job.runs)} runs finished")
            if not args.list:
                make(data, job.runs)


if __name__ == "__main__":
    main()
