# For the rules that make derived files: metrics, tables, figures and pages.
#
# These are ordinary outputs. Their rules have an input named `call`: a JSON file that names the
# program, the digest of its code, and those arguments that come from the plan. A program is a
# module whose `main` the job calls. Each job leaves a record of its call in results/made/, and
# that record decides whether it must run again. Snakemake's own record of parameters would be lost
# when results/ is copied elsewhere.

from functools import cache

from learnorder.planning import commands, derived


def no_arguments(wildcards):
    """Return the arguments of a program that needs only its rule's named inputs and outputs."""
    return {}


def call_file(program, arguments=no_arguments, always=False):
    """Return the input function for a rule's `call`.

    That function rewrites the file, so Snakemake runs the job. But if results/made/ shows that the
    same call made the present outputs, it marks the file as `ancient`, and the job does not run.

    Args:
        program: The module whose `main` is called, or a function of the wildcards that gives it.
        arguments: A function of the wildcards that gives the arguments from the plan.
        always: Whether to run the job even if its outputs are up to date.
    """

    def written_call(wildcards):
        chosen = program(wildcards) if callable(program) else program
        # Snakemake has no hook between reading the targets and building its graph. So these checks
        # of the command are made from the input functions.
        exit_on_mistake_or_status()
        if not chosen.startswith("console.check"):
            refuse_to_build_during_check()

        job_name = f"{chosen}-{files.digest(dict(wildcards.items()))}"
        with exit_on_user_error():
            path, is_up_to_date = derived.request(job_name, chosen, arguments(wildcards))
            if will_run_jobs():
                MEMO.write()  # The small files that the planning held back, for a dry run's sake.
        if is_up_to_date and not always:
            return ancient(str(path))
        return str(path)

    return written_call


def will_run_jobs():
    """Return False in a dry run, for an option such as --dag, and on a cluster's node."""
    return bool(workflow.executor_plugin) and workflow.is_main_process and not workflow.dryrun


def stored_inputs(arguments):
    """Return an input function: the stored files that a call's `arguments` name."""

    def inputs(wildcards):
        return files_or_tickets(arguments(wildcards))

    return inputs


def call_program(wildcards, input):
    """Return the module that the rule's call names. The call lies in a folder MODULE-DIGEST."""
    job_name = Path(input.call).parent.name
    return job_name.rpartition("-")[0]


def call_offline_flag(wildcards, input):
    """Return HF_HUB_OFFLINE for the module that the rule's call names: "1" unless it downloads."""
    return offline_flag(call_program(wildcards, input))


def file_arguments(wildcards, input, output):
    """Return the rule's named inputs and outputs, and a figure's number, as KEY=VALUE words."""
    named = dict(input.items()) | dict(output.items())
    named["number"] = wildcards.get("number")
    del named["call"]

    arguments = {}
    for key, value in named.items():
        if value:
            # Snakemake has a class of its own for lists of files.
            arguments[key] = list(value) if isinstance(value, list) else value
    return commands.words(arguments)


def typeset_files(*stems):
    """Return the Markdown and LaTeX files that are written beside these tables' CSV files."""
    outputs = []
    for stem in stems:
        outputs += [f"{stem}.md", f"{stem}.tex"]
    return outputs


def figure_files(stem, category):
    """Return a figure's outputs, by name. `snakemake --report` shows the PNG under `category`."""
    return {
        "png": report(f"{stem}.png", category=category),
        "pdf": f"{stem}.pdf",
        "caption": f"{stem}.caption.tex",  # A table of the same stem has the plain .tex.
    }


@cache
def style_sheet():
    """Return the text of the user's matplotlib style."""
    from learnorder.reporting import style_file  # It imports matplotlib, which takes a while.

    return style_file.read(SETTINGS.figure_style)


def figure_arguments(wildcards):
    """Return the arguments of a figure: the style's text, so that an edit to it redraws."""
    if SETTINGS.figure_style:
        return {"style_sheet": style_sheet()}
    return {}
