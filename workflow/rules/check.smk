# `check` and `status`: will these settings run here, at what cost, and how far have they come?
#
# Other targets beside them say what they are about: `snakemake check figures` builds no figure.
# Neither rule prints anything itself. The findings of `check` are shown after its two jobs, by
# support/hooks.smk. `status` runs no job: its input function prints, and ends the command.
#
# A `derive` rule calls `main` of the module that its `call_file` names, here on every command.


# Check the data and the pretrained models, and count the work that is still to do.
use rule derive as survey_work with:
    input:
        call=call_file("console.check.survey", survey_arguments, always=True),
    output:
        output="results/check/survey.json",
    log:
        "results/logs/survey_work.log",
    retries: 0
    localrule: True


# Check the device and the compiler, and time a few steps of each kind of run. On a cluster, this
# job goes to a compute node.
use rule derive as time_work with:
    input:
        survey="results/check/survey.json",
        call=call_file("console.check.timing", timing_arguments, always=True),
    output:
        output="results/check/timings.json",
    log:
        "results/logs/time_work.log",
    retries: 0
    # Each kind of work is timed with as many of these threads as its real jobs will have.
    threads: most_training_threads()
    resources:
        **node_resources(checked_resources, minutes=10),


# Beside `check` or `status`, a file among the targets must not be built. Snakemake looks for a rule
# of that name before it looks for the file, so each such file gets an empty rule.
for path in files_named_beside_check_or_status():

    rule:
        name:
            path
        input:
            [],


rule check:
    """Will it run here, and at what cost? Other targets are then checked, and not built."""
    input:
        survey="results/check/survey.json",
        timings="results/check/timings.json",


rule status:
    """Stored, begun, failed and missing runs, and the time left. It changes nothing."""
    input:
        target_inputs(),
