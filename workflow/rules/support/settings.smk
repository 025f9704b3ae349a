# Read the settings, and plan every stored file that they ask for. All other files use these names:
#
#   SETTINGS      the validated settings
#   CATALOGUE     the data sets, and in `CATALOGUE.plan` every step and training job
#   FOLDER        where these settings' tables go, such as results/cpu or results/cpu/tags/NAME
#   EXPERIMENTS   by folder and then by study, the runs and the programs that measure them
#   STUDIES       by name, the files that each study has under such a folder
#   OWN           the plan for the user's images, or None without images=
#   PREDICTION    the plan for `predict`, or None without model=
#   OWN_FOLDER    where the results for the user's images go
#   TABLE         both papers' Table 1: results/table1.csv, or the one in FOLDER under a tag
#   MEMO          small files that the planning wants written, which wait until jobs will run
#
# Under a tag, the plain settings are planned too: the scale's own, without the variation's
# changes. Their folder is PLAIN_FOLDER, and `compare` sets the two side by side.

import os
import re
import shlex
from contextlib import contextmanager

from snakemake.cli import get_argument_parser

from learnorder.core import files
from learnorder.core.memo import DeferredMemo
from learnorder.errors import UserError
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.logic import PLANNED_WITH, stamp
from learnorder.planning.steps import Plan
from learnorder.settings import bundle, variation
from learnorder.settings.layers import as_typed, read_configfile
from learnorder.studies import reference

PREDICT_USAGE = (
    "Error: predict needs images, and a run or a file of weights. For example:\n"
    "  snakemake predict --config images=PATH model=bpr-seed0"
)


def is_target(name):
    """Return whether the command names this target. This works while the rules are parsed."""
    if name not in sys.argv:
        return False
    arguments, _ = get_argument_parser().parse_known_args(sys.argv[1:])
    return name in arguments.targets  # The word may also be an option's value, such as a folder.


@contextmanager
def exit_on_user_error():
    """End the command with one message, and no traceback, if the user can mend the fault."""
    try:
        yield
    except UserError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        name = error.filename or "a file"
        sys.exit(f"Error: {name} cannot be read or written: {error.strerror}.")


def typed_settings():
    """Return the KEY=VALUE words that follow --config."""
    return workflow.config_settings.config_args or []


def read_settings():
    """Return the settings from the scale, config.yaml, --configfile and --config, in that order."""
    given = workflow.config_settings
    # Snakemake has read these too, but its reading turns a name such as 007 into the number 7.
    from_files = [read_configfile(path) for path in given.configfiles]
    from_words = as_typed(typed_settings())
    # So each of Snakemake's readings, `config` and `given.config`, is followed by ours, which wins.
    return bundle.settings(ROOT, config, *from_files, given.config, from_words)


def plan_plain_experiments():
    """Return the experiments without the variation's changes. Equal runs are shared."""
    plain = variation.plain_on_users_images(SETTINGS)
    return reference.plan_all(Catalogue(plain, CATALOGUE.plan, CATALOGUE.is_first))


def one_of(names):
    """Return a regular expression that matches just these names, and nothing if there are none."""
    if not names:
        return "(?!)"
    return "|".join(re.escape(name) for name in names)


def shell_prefix():
    """Return the start of each command, by which `python` finds this copy of the library."""
    methods = workflow.deployment_settings.deployment_method
    uses_conda = any(method.name == "CONDA" for method in methods)
    python = "python" if uses_conda else sys.executable

    search_path = str(Path(files.__file__).parents[2])
    if inherited := os.getenv("PYTHONPATH"):
        search_path += os.pathsep + inherited

    # `python` becomes a shell function. With -P, the working folder cannot shadow a module.
    prefix = (
        f"set -euo pipefail; export PYTHONPATH={shlex.quote(search_path)}; "
        f'python() {{ exec {shlex.quote(python)} -P "$@"; }}; '
    )
    return prefix.replace("{", "{{").replace("}", "}}")  # Snakemake formats it with the command.


os.environ[PLANNED_WITH] = stamp()  # By this, a job sees whether the library was edited since.
# Snakemake does not say yet whether this is a dry run, so planning must not write at once.
MEMO = DeferredMemo()

with exit_on_user_error():
    SETTINGS = read_settings()
    PLAN = Plan(SETTINGS.keep_old_runs, MEMO)
    CATALOGUE = Catalogue(SETTINGS, PLAN, is_first=workflow.is_main_process)
    FOLDER = f"results/{SETTINGS.place}"
    PLAIN_FOLDER = f"results/{SETTINGS.scale}"  # The same as FOLDER, unless there is a tag.
    EXPERIMENTS = {FOLDER: reference.plan_all(CATALOGUE)}

    # The scale's own settings may not suit a user's images. That matters only to `compare`.
    PLAIN_FAULT = None
    if SETTINGS.tag:
        try:
            EXPERIMENTS[PLAIN_FOLDER] = plan_plain_experiments()
        except UserError as error:
            PLAIN_FAULT = error

    # The code for a user's images is slow to import, so only a command that needs it does so.
    PREDICTION = None
    OWN = None
    OWN_FOLDER = "results/own/NAME"
    if SETTINGS.model:
        from learnorder.own.predict.plan import Prediction

        PREDICTION = Prediction(CATALOGUE, EXPERIMENTS[FOLDER])
        OWN_FOLDER = str(PREDICTION.results.folder)
    elif is_target("predict"):
        sys.exit(PREDICT_USAGE)
    if SETTINGS.analyses_images:
        from learnorder.own.plan import Own

        OWN = Own(CATALOGUE)
        OWN.results.check(OWN.history.first)  # Stop if the folder belongs to another input.
        OWN_FOLDER = str(OWN.results.folder)

STUDIES = {name: experiment.study for name, experiment in EXPERIMENTS[FOLDER].items()}
TABLE = f"{FOLDER}/table1.csv" if SETTINGS.tag else "results/table1.csv"


# {folder} is where runs can be measured. {root} may also hold committed measurements.
# {digest} names a planned job. Each "+" after it avoids a ticket that an earlier command left.
wildcard_constraints:
    folder=one_of(EXPERIMENTS),
    root=f"{one_of(EXPERIMENTS)}|results/reference/(demo|cpu|gpu|paper)(/tags/[^/]+)?",
    own=re.escape(OWN_FOLDER),
    digest=r"[0-9a-f]{12}\+*",
    seed=r"\d+",
    number=r"\d",


shell.prefix(shell_prefix())
