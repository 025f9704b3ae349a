# Is order special? Vary the order, the augmentation, the initial weights or only their rounding.


# Train one setting and seed with each value of one source.
use rule train_ordering as train_noise with:
    output:
        receipt="results/jobs/{scale}/noise/{setting}/{source}/seed{seed}/part{part}.json",
    log:
        "results/logs/train_noise/{scale}/{setting}-{source}-seed{seed}-part{part}.log",


# Accuracy after each run.
use rule measure_ordering as measure_noise with:
    input:
        runs=needs(EXPERIMENTS["noise"].runs),
    output:
        metrics=f"{FOLDER}/noise/metrics.csv",
    log:
        f"results/logs/measure_noise/{SETTINGS.place}.log",
    params:
        version=version("studies.ordering.measure", EXPERIMENTS["noise"].measure.arguments),
        call=call(EXPERIMENTS["noise"].measure.arguments),


# The standard deviation that each source causes.
rule tabulate_noise:
    input:
        metrics="{root}/noise/metrics.csv",
        provenance="{root}/noise/provenance.json",
    output:
        typeset("{root}/ordering/noise"),
        table="{root}/ordering/noise.csv",
    log:
        "results/logs/tabulate_noise/{root}.log",
    params:
        version=version("studies.noise.table"),
        call=call(),
    shell:
        "python -m learnorder.job studies.noise.table {params.call} --log {log:q}"


# The same, as a figure.
rule draw_noise:
    input:
        table="{root}/ordering/noise.csv",
        provenance="{root}/noise/provenance.json",
    output:
        **figure("{root}/ordering/noise", "extensions"),
    log:
        "results/logs/draw_noise/{root}.log",
    params:
        version=version("studies.noise.figures"),
        call=call(),
    shell:
        "python -m learnorder.job studies.noise.figures {params.call} --log {log:q}"


rule noise:
    """Is order special, or would any disturbance do as much?"""
    input:
        reference.products(FOLDER, ["noise"]),
