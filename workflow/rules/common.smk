# Settings, the plan, and the helpers that join rules to the library.

import json
import os
import re
import shlex
import time

import learnorder
from learnorder import bundle
from learnorder.errors import UserError, cannot_write
from learnorder.files import digest, write_text
from learnorder.planning import reference, status
from learnorder.planning.catalogue import MD5
from learnorder.planning.experiments import Experiments
from learnorder.planning.logic import logic
from learnorder.planning.steps import encode
from learnorder.settings.layers import as_typed
from learnorder.training.gpus import visible_gpus

TYPED = as_typed(workflow.config_settings.config_args)

try:
    SETTINGS = bundle.settings(ROOT, config | TYPED)
    WORK = Experiments(SETTINGS)
except UserError as error:
    sys.exit(f"Error: {error}")
except OSError as error:
    sys.exit(f"Error: {error.filename or 'a file'} cannot be read or written: {error.strerror}.")

PLAN = WORK.plan
HERE = f"results/{SETTINGS.scale}"
MACHINE = {"machine": encode(SETTINGS.machine)}
LIBRARY = Path(learnorder.__file__).parent
STARTED = time.time()

if workflow.is_main_process:
    logger.info(status.banner(WORK))
    # Snakemake does not know its targets yet.
    for target in sys.argv[1:]:
        other = re.match(r"results/(demo|cpu|gpu|paper)/", target)
        if other and other[1] != SETTINGS.scale and not Path(other[0]).exists():
            sys.exit(f"Error: {target} needs --config scale={other[1]}.")


wildcard_constraints:
    root=r"results/(reference/)?(demo|cpu|gpu|paper)",
    scale=r"demo|cpu|gpu|paper",
    number=r"\d",


onstart:
    refuse_unquotable()
    claim_gpus()
    claim_home()


onsuccess:
    if asks_for_own():
        logger.info(f"The results are in {OWN_FOLDER}/. Open its HTML page first.")


onerror:
    for message in status.failures(since=STARTED):
        logger.error(message)


def refuse_unquotable():
    """Snakemake passes --config to a cluster's jobs through a shell, and quotes it poorly."""
    for key, value in TYPED.items():
        if not workflow.local_exec and set(value) & set("'\"$`\\"):
            sys.exit(
                f"Error: {key} holds a quote, a backslash or a dollar sign, which Snakemake cannot "
                "pass to a cluster. Set it in a YAML file, and give that with --configfile."
            )


def claim_gpus():
    """Run as many GPU jobs at once as this machine has room for, or stop if it has no GPU."""
    if workflow.local_exec and not workflow.touch and SETTINGS.device != "cpu":
        if any(job.resources.get("gpu") for job in workflow.dag.needrun_jobs()):
            if not visible_gpus():
                sys.exit(f"Error: {status.no_gpu(SETTINGS)}")
            workflow.register_resource("gpu", visible_gpus() * SETTINGS.jobs_per_gpu)


def gpus(wildcards):
    """With `device: auto`, a cluster is expected to have GPUs, and this machine is asked."""
    # A dry run does not know its executor, but only a cluster needs a limit on jobs.
    here = workflow.resource_settings.nodes is None if workflow.dryrun else workflow.local_exec
    if SETTINGS.device == "auto" and here:
        return min(visible_gpus(), 1)
    return int(SETTINGS.device != "cpu")


def cluster(gpu):
    """What SLURM needs to know, where the settings give it."""
    slurm = SETTINGS.slurm
    wanted = {"slurm_account": slurm.account, "slurm_partition": slurm.partition}
    if gpu and SETTINGS.device != "cpu":
        wanted["gpu_model"] = slurm.gpu_type
    return {name: value for name, value in wanted.items() if value}


def needs(arguments):
    """The inputs of a job with these arguments.

    A step's name already covers all that it reads, so its time stamp is ignored.
    """
    paths, jobs = PLAN.needs(arguments)
    for job in jobs:
        job.reconcile()
    # Snakemake would read braces in a user's folder as wildcards. Such a file exists already.
    paths = [path for path in paths if not {"{", "}"} & set(str(path))]
    return [*(ancient(str(path)) for path in paths), *(str(job.path) for job in jobs)]


def command(module, arguments):
    """The plain command for a job. Its arguments go in a file, so no shell ever reads them."""
    text = json.dumps(arguments)
    path = Path("results/calls", f"{module}-{digest(text)}.json")
    if not workflow.dryrun and not path.exists():
        try:
            write_text(path, text)
        except OSError as error:
            sys.exit(f"Error: {cannot_write(error)}")
    in_conda = any(
        method.name == "CONDA" for method in workflow.deployment_settings.deployment_method
    )
    python = "python" if in_conda else sys.executable
    search = os.pathsep.join(filter(None, [str(LIBRARY.parent), os.getenv("PYTHONPATH")]))
    job = [python, "-P", "-m", "learnorder.job", module, str(path)]
    return shlex.join(["env", f"PYTHONPATH={search}", *job])


def planned(table, folder, suffix, wildcards):
    return table[Path("results", folder, f"{wildcards.name}{suffix}")]


def step_inputs(folder):
    return lambda wildcards: needs(
        planned(PLAN.steps, f"data/{folder}", ".npz", wildcards).arguments
    )


def step_command(**extra):
    """The plan knows each step by its output's path."""

    def make(wildcards, output):
        step = PLAN.steps[Path(output[0])]
        return command(step.module, step.call() | extra)

    return make


def training_inputs(study):
    def inputs(wildcards):
        job = planned(PLAN.jobs, f"jobs/{study}", ".json", wildcards)
        return [ancient(path) for path in needs([run.arguments for run in job.runs])]

    return inputs


def training_command(wildcards, output):
    return command("training.jobs", PLAN.jobs[Path(output[0])].call() | MACHINE)


def calling(module, **arguments):
    """The params of a rule that calls `module.main`.

    It receives `arguments`, and the rule's named inputs and outputs. An argument may be a function
    of the wildcards. The rule reruns if the module's logic or an argument changes.
    """

    def given(wildcards):
        return {k: v(wildcards) if callable(v) else v for k, v in arguments.items()}

    def stamp(wildcards):
        values = given(wildcards)
        return digest([logic(module), encode(values), encode(values, portable=True)])

    def make(wildcards, input, output):
        named = {k: v for files in (input, output) for k, v in files.items()}
        return command(module, encode(given(wildcards) | named))

    return {"stamp": stamp, "command": make}


def reading(call):
    return lambda wildcards: needs(call.arguments)


def running(call):
    return calling(call.module, **call.arguments)


def writing(call, folder):
    return {name: f"{HERE}/{folder}/{file}" for name, file in call.outputs.items()}


def typeset(stem):
    """The forms in which a table is written beside its CSV file."""
    return [f"{stem}.md", f"{stem}.tex"]


def figure(stem, category):
    """The outputs of a figure. Snakemake's own report shows the PNG."""
    return {"png": report(f"{stem}.png", category=category), "pdf": f"{stem}.pdf"}


def number(wildcards):
    return wildcards.number


def available(root):
    """The experiments measured under `root`. At the active scale, any can be."""
    return reference.experiments(ROOT, root) if "reference" in root else reference.MEASUREMENTS


def packaged(name):
    """A data file of the library, as an argument: its content counts, and not its time stamp."""
    return (LIBRARY / name).read_text(encoding="utf-8")


def published(wildcards):
    return packaged("reporting/published.csv")


def template(wildcards):
    return packaged("reporting/report.html.j2")


def report_contents(wildcards):
    """The papers' results, and the extensions that have been measured or are asked for too."""
    root = wildcards.root
    if "reference" in root:
        return reference.contents(root, available(root))
    asked = {str(target) for target in workflow.dag_settings.targets}
    everything = asked & {"extensions", "claims"}
    extensions = [
        name
        for name in reference.EXTENSIONS
        if everything or name in asked or status.is_measured(WORK, name)
    ]
    return reference.contents(root, [*reference.PAPERS, *extensions])


def reference_contents(wildcards):
    targets = []
    for root in reference.scales(ROOT):
        for missing in reference.left_out(available(root)):
            logger.info(f"{root}: left out, since it has no committed measurements: {missing}")
        targets += [f"{root}/report.html", *reference.contents(root, available(root))]
    return targets
