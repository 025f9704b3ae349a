# The helpers of own.smk, and the checks that come before its jobs.

from learnorder.own.home import Home

try:
    HOME = WORK.own and Home(SETTINGS.images, SETTINGS.name)
    if HOME:
        HOME.check(WORK.own.source.content)
except UserError as error:
    sys.exit(f"Error: {error}")

OWN_FOLDER = str(HOME.folder) if HOME else "results/own/NAME"


def asks_for_own():
    outputs = (Path(file) for job in workflow.dag.jobs for file in job.output)
    return HOME and any(path.parent == HOME.folder for path in outputs)


def claim_home():
    if asks_for_own():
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
    def inputs(wildcards):
        if not WORK.own:
            sys.exit("Error: name your images with --config images=PATH, a folder or a CSV file.")
        return needs(own(analysis, *keys))

    return inputs


def own_page(analysis):
    def templates(wildcards):
        return {"frame": packaged("own/frame.html.j2"), "page": packaged(f"own/{analysis}.html.j2")}

    return {"name": HOME and HOME.name, "templates": templates}
