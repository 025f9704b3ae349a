# What remains of a user's images after their review, and did it help?
#
# A `derive` rule calls `main` of the module that its `call_file` names, with the rule's named files
# and what the `..._arguments` function takes from the plan. `stored_inputs` adds the stored runs
# and data among those, and so has them made first.
#
# {own} is the folder results/own/<name>. `must_be_rewritten` forces a job if there are new
# decisions, or if the user has edited one of those tables. `update` keeps Snakemake from deleting a
# table before its job.


# Relabel and drop as the user decided. Where copies or a group lie in several splits, only the
# images in the held-out split stay.
use rule derive as apply_decisions with:
    input:
        stored_inputs(curation_arguments),
        call=call_file(
            "own.curate.table",
            curation_arguments,
            always=must_be_rewritten("curated.csv", "changes.csv"),
        ),
    output:
        table=update("{own}/curated.csv"),
        changes="{own}/changes.csv",
    log:
        "results/logs/apply_decisions/{own}.log",
    localrule: True


# Write the curated images to the folder that export= names. That folder is not an output, since
# Snakemake would delete it. Snakemake thus cannot tell if it is current, so the job always runs.
use rule derive as export_images with:
    input:
        stored_inputs(export_arguments),
        changes="{own}/changes.csv",
        call=call_file("own.curate.export", export_arguments, always=True),
    output:
        output="{own}/exported_to.txt",
    log:
        "results/logs/export_images/{own}.log",
    localrule: True
    threads: READING_THREADS


# Compare models of the raw, the curated and the pruned training rows, on one test split.
use rule derive as evaluate_cleaning with:
    input:
        stored_inputs(evaluation_arguments),
        call=call_file(
            "own.evaluate.table", evaluation_arguments, always=must_be_rewritten("evaluation.csv")
        ),
    output:
        typeset_files("{own}/evaluation"),
        table="{own}/evaluation.csv",
        output="{own}/evaluation.html",
    log:
        "results/logs/evaluate_cleaning/{own}.log",
    localrule: True


rule curate:
    """Clean your own images, without touching them. Give images=PATH and decisions=FILE."""
    input:
        target_inputs(*curated_files()),


rule evaluate:
    """Did cleaning help, and what would pruning cost? Give images=PATH."""
    input:
        target_inputs(*own_outputs(rules.evaluate_cleaning)),
