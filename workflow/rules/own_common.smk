# The helpers of own.smk, and the checks that come before its jobs.

from learnorder.own.home import Home

OWN_TARGETS = {"difficulty", "order_effect"}
ASKS_FOR_OWN = any(
    str(target) in OWN_TARGETS or str(target).startswith("results/own/")
    for target in workflow.dag_settings.targets
)

try:
    if ASKS_FOR_OWN and not WORK.own:
        raise UserError("Name your images: --config images=PATH, a folder or a CSV file.")
    HOME = WORK.own and Home(SETTINGS.images, SETTINGS.name)
    if HOME:
        HOME.check(WORK.own.source.content)
except UserError as error:
    sys.exit(f"Error: {error}")

OWN_FOLDER = str(HOME.folder) if HOME else "results/own/NAME"


def claim_home():
    outputs = (Path(file) for job in workflow.dag.needrun_jobs() for file in job.output)
    if HOME and any(path.parent == HOME.folder for path in outputs):
        HOME.claim(WORK.own.source.content)


def own_needs(gpu, threads):
    """No scale applies to a user's own images."""
    wanted = SETTINGS.own_resources
    asked = {"cpus_per_task": threads, "mem_mb": wanted.mem_mb, "runtime": wanted.minutes}
    return cluster(gpu) | asked | ({"gpu": gpus} if gpu else {})


def threaded_step_command(wildcards, output, threads):
    return step_command(threads=threads)(wildcards, output)


def own(analysis, *keys):
    """Some of the arguments that the plan has for an analysis."""
    return {key: getattr(WORK.own, analysis)[key] for key in keys} if WORK.own else {}


def own_inputs(analysis, *keys):
    return lambda wildcards: needs(own(analysis, *keys))


def own_page(analysis):
    def templates(wildcards):
        return {"frame": packaged("own/frame.html.j2"), "page": packaged(f"own/{analysis}.html.j2")}

    return {"name": HOME and HOME.name, "templates": templates}
