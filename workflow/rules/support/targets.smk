# The targets that the user typed. Some end the command before any job: a mistaken one, or `status`.
# settings.smk defines the names in capitals.
#
# A named target is a rule with no output, such as `figures`. Beside `check` or `status`, the other
# targets only say which studies are meant, their scope: `snakemake check figures` builds no figure.
# Snakemake has no hook between reading the targets and building its graph, so the rules' input
# functions call `exit_on_mistake_or_status`.

from functools import cache

from learnorder.console import mistakes
from learnorder.console.scope import scope, stored_files
from learnorder.console.status.report import describe


def typed_targets():
    """Return the command's targets. Snakemake knows them only after the Snakefile is parsed."""
    return sorted(str(target) for target in workflow.dag_settings.targets)


def target_inputs(*wanted):
    """Return the input function of a named target.

    When `check` is a target too, the function asks for no file.
    Each of `wanted` is a path, or a function of the wildcards that gives some paths.
    """

    def inputs(wildcards):
        exit_on_mistake_or_status()
        if checked_studies():
            return []
        paths = []
        for each in wanted:
            if callable(each):
                paths += each(wildcards)
            else:
                paths.append(each)
        return paths

    return inputs


@cache
def exit_on_mistake_or_status():
    """End a command that has a mistaken target, or that asks for the status. It runs once."""
    if workflow.is_main_process:
        if message := mistake_in_targets():
            sys.exit(message)
    if "status" in typed_targets():
        print(status_text())
        sys.exit(0)  # Snakemake has not taken its lock yet, so this works beside another command.


def can_be_made(target):
    """Return whether the target is a rule's name, or a file that the active settings can make."""
    if workflow.is_rule(target):
        return True
    path = os.path.relpath(target)
    # `other_settings` matches the files of other scales and tags, only to explain the mistake.
    return any(each.is_producer(path) for each in workflow.rules if each.name != "other_settings")


def mistake_in_targets():
    """Return what is wrong with the targets and the command that was meant, or "" if nothing is."""
    named_targets = [each.name for each in workflow.rules if not each.output]
    command = mistakes.Command.from_words(sys.argv[1:], typed_targets(), typed_settings())
    try:
        mistakes.refuse(command, SETTINGS, named_targets, can_be_made)
    except UserError as error:
        return f"Error: {error}"
    return ""


def status_text():
    """Return what `status` prints."""
    other_targets = set(typed_targets()) - {"status"}
    if "check" in other_targets:
        sys.exit("Error: give status and check in two commands.")

    experiments = EXPERIMENTS[FOLDER]
    asked = scope(other_targets, SETTINGS)
    shown_if_begun = []  # Studies that were not asked about, but that the user may have started.
    if not other_targets and not OWN:
        shown_if_begun = [name for name in experiments if name not in asked]
    with exit_on_user_error():
        text = describe(
            CATALOGUE.plan,
            stored_files(asked, experiments, OWN),
            stored_files(shown_if_begun, experiments, OWN),
        )

    if OWN:
        head = OWN.banner()
    elif SETTINGS.tag:
        head = f"Scale {SETTINGS.scale}, tag {SETTINGS.tag}."
    else:
        head = f"Scale {SETTINGS.scale}."
    return f"{head}\n\n{text}"


def checked_studies():
    """Return the studies or analyses that `check` is about, or none if it is not a target."""
    if "check" not in typed_targets():
        return []
    return scope(set(typed_targets()) - {"check"}, SETTINGS)


def refuse_to_build_during_check():
    """Stop if `check` is given with a target that would build something."""
    if checked_studies():
        sys.exit(
            "Error: check builds nothing, and cannot check one of these targets. Give it alone."
        )


def files_named_beside_check_or_status():
    """Return the result files that are given with `check` or `status`, and must not be built."""
    if not is_target("check") and not is_target("status"):
        return set()
    return {word for word in sys.argv[1:] if "results/" in word and not workflow.is_rule(word)}


def survey_arguments(wildcards):
    """Return the arguments of the job of `check` that looks at the data."""
    return {"given": SETTINGS, "scope": checked_studies()}


def timing_arguments(wildcards):
    """Return the arguments of the job of `check` that looks at the device."""
    return {"machine": SETTINGS.machine}
