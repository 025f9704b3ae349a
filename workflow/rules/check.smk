# Will these settings run here, and at what cost?


# The data, the pretrained models, and the work that is still to do. It may reach the model hub.
rule survey_work:
    output:
        output="results/check/survey.json",
    log:
        "results/logs/survey_work.log",
    retries: 0
    params:
        offline=lambda wildcards, output: os.getenv("HF_HUB_OFFLINE", "0"),
        call=call(lambda wildcards: {"given": SETTINGS, "scope": CHECKED}),
    shell:
        "export HF_HUB_OFFLINE={params.offline:q}; "
        "python -m learnorder.job console.check.survey {params.call} --log {log:q}"


# The device, the compiler and a few steps of each kind of run, where the training would be.
rule time_work:
    input:
        survey=rules.survey_work.output.output,
    output:
        output="results/check/timings.json",
    log:
        "results/logs/time_work.log",
    retries: 0
    threads: CHECKED_RESOURCES.threads
    resources:
        **compute_node(CHECKED_RESOURCES, runtime=10) | {"gpu": gpus_to_check},
    params:
        call=call({"machine": SETTINGS.machine}),
    shell:
        "python -m learnorder.job console.check.timing {params.call} --log {log:q}"


rule check:
    """Will it run here, and at what cost? Other targets are then checked, and not built."""
    input:
        rules.survey_work.output,
        rules.time_work.output,
