"""Train without Snakemake: `python -m learnorder.train 'cscore/*-seed0' --config scale=gpu`.

The runs are stored under `results/` exactly as the workflow would store them.
"""

import argparse
from fnmatch import fnmatch

import yaml

from learnorder import bundle
from learnorder.errors import UserError
from learnorder.job import reported
from learnorder.planning.execute import make
from learnorder.planning.experiments import Experiments
from learnorder.settings.layers import TEXTS


def _setting(text: str) -> tuple[str, object]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"'{text}' is not of the form KEY=VALUE")
    try:
        return key, value if key in TEXTS else yaml.load(value, yaml.BaseLoader)
    except yaml.YAMLError:
        return key, value


def _matches(job: str, pattern: str) -> bool:
    """A pattern may leave out the digest that ends a job's name."""
    return fnmatch(job, pattern) or fnmatch(job.rpartition("-")[0], pattern)


def main() -> None:
    parser = argparse.ArgumentParser("python -m learnorder.train", description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["cscore/*", "ordering/*"], metavar="JOB")
    parser.add_argument("--config", nargs="+", type=_setting, default=[], metavar="KEY=VALUE")
    parser.add_argument("--list", action="store_true", help="name the jobs, and train nothing")
    args = parser.parse_args()
    with reported():
        work = Experiments(bundle.settings(bundle.root(), dict(args.config)))
        named = [(f"{p.parent.name}/{p.stem}", job) for p, job in work.plan.jobs.items()]
        chosen = [(n, job) for n, job in named if any(_matches(n, p) for p in args.patterns)]
        if not chosen:
            raise UserError(f"No job matches {' or '.join(args.patterns)}. See: '*' --list")
        for name, job in chosen:
            print(
                f"{name}: {sum(r.path.exists() for r in job.runs)} of {len(job.runs)} runs finished"
            )
            if not args.list:
                make(work, job.runs)


if __name__ == "__main__":
    main()
