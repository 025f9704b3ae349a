# The settings and their plan, and how a rule calls the library.

import json
import os
import re
import shlex
from contextlib import contextmanager

from learnorder.core import files, memo
from learnorder.errors import UserError, cannot_write
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.logic import logic
from learnorder.planning.steps import encode
from learnorder.settings import bundle, variation
from learnorder.settings.layers import as_typed, merge, read_yaml
from learnorder.studies import reference


@contextmanager
def user_faults():
    try:
        yield
    except UserError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        name = error.filename or "a file"
        sys.exit(f"Error: {name} cannot be read or written: {error.strerror}.")


TYPED = as_typed(workflow.config_settings.config_args)
memo.hold()  # Snakemake does not say yet whether this is a dry run.

with user_faults():
    # Snakemake's own reading of a --configfile turns `name: 007` into 7.
    WRITTEN = [read_yaml(f) for f in workflow.config_settings.configfiles if f.suffix != ".json"]
    SETTINGS = bundle.settings(
        ROOT, merge(config, *WRITTEN, workflow.config_settings.config, TYPED)
    )
    DATA = Catalogue(SETTINGS)
    EXPERIMENTS = reference.plan_all(DATA)
    # A variation's plan also holds the scale's own experiments, which `compare` builds.
    PLAIN = SETTINGS.tag and reference.plan_all(Catalogue(variation.plain(SETTINGS), DATA.plan))

FOLDER = f"results/{SETTINGS.place}"
ON_START = []  # What to call before the first job.


wildcard_constraints:
    root=rf"results/reference/(demo|cpu|gpu|paper)|results/{SETTINGS.scale}|{re.escape(FOLDER)}",
    digest=r"[0-9a-f]{12}/[0-9a-f]{12}",
    seed=r"\d+",
    number=r"\d",


def set_up_shell():
    """In a rule, `python` is this environment's, has this library, and stays off the model hub."""
    methods = workflow.deployment_settings.deployment_method
    python = "python" if any(method.name == "CONDA" for method in methods) else sys.executable
    search = os.pathsep.join(
        filter(None, [str(Path(files.__file__).parents[2]), os.getenv("PYTHONPATH")])
    )
    prefix = (
        f"set -euo pipefail; export PYTHONPATH={shlex.quote(search)} HF_HUB_OFFLINE=1; "
        f'python() {{ exec {shlex.quote(python)} -P "$@"; }}; '
    )
    shell.prefix(prefix.replace("{", "{{").replace("}", "}}"))


set_up_shell()


def is_executing():
    """False in a dry run, and when Snakemake only draws or lists its jobs."""
    return workflow.executor_plugin is not None and not workflow.dryrun


def call_file(arguments):
    """A job's arguments go in a file, so that no shell ever reads a user's text."""
    text = json.dumps(encode(arguments))
    path = Path("results/calls", f"{files.digest(text)}.json")
    if is_executing():
        try:
            memo.release()
            memo.keep(path, text)
        except OSError as error:
            sys.exit(f"Error: {cannot_write(error)}")
    return str(path)


def call(arguments=None):
    """The program receives the rule's named inputs and outputs, its `number`, and `arguments`."""

    def file(wildcards, input, output):
        numbered = {key: value for key, value in wildcards.items() if key == "number"}
        given = arguments(wildcards) if callable(arguments) else arguments or {}
        return call_file(dict(input.items()) | dict(output.items()) | numbered | given)

    return file


def version(module, arguments=None):
    """A rule reruns when its program's logic or its arguments change, and not on a touch."""

    def stamp(wildcards):
        given = arguments(wildcards) if callable(arguments) else arguments
        return files.digest([logic(module), encode(given), encode(given, portable=True)])

    return stamp


def typeset(*stems):
    """The forms in which a table is written beside its CSV file."""
    return [f"{stem}.{form}" for stem in stems for form in ("md", "tex")]


def figure(stem, category):
    """The outputs of a figure. Snakemake's own report shows the PNG."""
    return {"png": report(f"{stem}.png", category=category), "pdf": f"{stem}.pdf"}
