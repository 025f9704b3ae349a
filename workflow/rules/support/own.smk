# The arguments of the programs that write tables and pages about a user's own images.
#
# A program is a module whose `main` a rule calls. OWN is the plan for the images of images=. For
# each target it has a mapping, such as `OWN.difficulty`, from which each program picks its keyword
# arguments. Most of these are planned files: they are made first, and `main` gets their paths.
#
#   listing    the user's files, with their labels
#   data       the images, decoded and shrunk
#   curation   what remains of them after the user's decisions
#
# `OWN.history` has those decisions and the user's edits, and `OWN.results` is the results' folder.
# With model=, there is no OWN but a PREDICTION, the plan for `predict`.

DIFFICULTY_TABLES = ["difficulty.csv", "duplicates.csv", "near_duplicates.csv", "skipped.csv"]


def own_plan():
    """Return the plan for the user's images. Stop if the settings give none."""
    if PREDICTION:
        sys.exit("Error: model= is for predict alone. Leave it out, or set it to null.")
    if not OWN:
        sys.exit("Error: name your images with --config images=PATH, a folder or a CSV file.")
    return OWN


def own_plan_with_clear_decisions():
    """Return `own_plan()`, for a job that applies the decisions. Stop if those are in doubt.

    They are if, for example, the input table has edits that are not in the record.
    """
    own = own_plan()
    with exit_on_user_error():
        own.history.check_clear()
    return own


def must_be_rewritten(*tables):
    """Return whether new decisions, or an edit to one of these tables, make their job run."""
    if not OWN:
        return False
    with exit_on_user_error():
        return OWN.history.is_due(*tables)


def picked(arguments, *keys):
    """Return only these of an analysis's arguments."""
    return {key: arguments[key] for key in keys}


def difficulty_table_arguments(wildcards):
    """Return the arguments of the program that writes the scores and the lists of copies."""
    return picked(own_plan().difficulty, "listing", "data", "scores", "curation")


def difficulty_page_arguments(wildcards):
    """Return the arguments of the program that writes the review page."""
    from learnorder.own.difficulty.commands import after_review  # Only images= loads this code.

    own = own_plan()
    planned = picked(
        own.difficulty, "listing", "data", "scores", "copies", "curation", "about", "class_names"
    )
    return planned | {"name": own.results.name, "commands": after_review(own)}


def curation_arguments(wildcards):
    """Return the arguments of the program that applies the decisions."""
    own = own_plan_with_clear_decisions()
    return picked(own.curate, "curation", "pruned", "keep", "absent")


def export_arguments(wildcards):
    """Return the arguments of the program that writes the curated images to a folder."""
    own = own_plan()
    planned = picked(own.curate, "curation", "pruned")
    return planned | {
        "name": own.results.name,
        "export": SETTINGS.export,
        "source": own.results.source,
    }


def evaluation_arguments(wildcards):
    """Return the arguments of the program that compares raw, curated and pruned data."""
    own = own_plan_with_clear_decisions()
    return picked(own.evaluate, "variants", "probe", "runs", "about") | {"name": own.results.name}


def order_effect_run_arguments(wildcards):
    """Return the runs to measure: those in different orders, or those that differ by rounding."""
    key = "nudged" if wildcards.kind == "rounding" else "runs"
    return {"runs": own_plan().order_effect[key]}


def order_effect_table_arguments(wildcards):
    """Return the arguments of the program that estimates the effect of order."""
    return picked(own_plan().order_effect, "listing", "data", "split", "orders", "better")


def order_effect_page_arguments(wildcards):
    """Return the arguments of the program that puts the effect of order into words."""
    own = own_plan()
    planned = picked(own.order_effect, "listing", "data", "split", "runs", "about")
    return planned | {"name": own.results.name}


def prediction_arguments(wildcards):
    """Return the arguments of the program that writes predicted.csv."""
    if not PREDICTION:
        sys.exit(PREDICT_USAGE)
    return PREDICTION.arguments


def own_outputs(*own_rules):
    """Return the outputs of these rules, for the images that the settings name."""
    paths = []
    for each in own_rules:
        paths += [pattern.replace("{own}", OWN_FOLDER) for pattern in each.output]
    return paths


def curated_files():
    """Return the files of the target `curate`."""
    if SETTINGS.export:
        return own_outputs(rules.apply_decisions, rules.export_images)
    return own_outputs(rules.apply_decisions)
