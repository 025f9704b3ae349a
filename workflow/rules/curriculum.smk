# Do predicted scores make useful curricula? The unseen task, with a fixed budget of steps.


# The training labels, a share of them changed.
rule change_labels:
    input:
        images=reads("data"),
        split=reads("split"),
    output:
        labels="results/data/labels/{dataset}-{digest}.npz",
    log:
        "results/logs/change_labels/{dataset}-{digest}.log",
    params:
        share=setting("share"),
        call=planned_call,
    shell:
        "python -m learnorder.job data.noise {params.call} --log {log:q}"


# The examples of one run, in order: a pool that grows from the easiest to all.
rule arrange_curriculum:
    input:
        split=reads("split"),
        labels=reads("targets"),
        ranking=reads("prediction", "run", "published"),
    output:
        order="results/data/curricula/{arm}-noise{noise}-seed{seed}-{digest}.npz",
    log:
        "results/logs/arrange_curriculum/{arm}-noise{noise}-seed{seed}-{digest}.log",
    params:
        length=setting("length"),
        first_share=setting("first_share"),
        growth_share=setting("growth_share"),
        call=planned_call,
    shell:
        "python -m learnorder.job studies.curriculum.order {params.call} --log {log:q}"


# All arms of one seed and level of noise. They are compared, so one machine trains them.
rule train_curriculum:
    input:
        images=reads("train.data"),
        split=reads("train.split"),
        labels=reads("train.targets"),
        curricula=reads("order"),
    output:
        receipt="results/jobs/{scale}/curriculum/noise{noise}/seed{seed}.json",
    log:
        "results/logs/train_curriculum/{scale}/noise{noise}-seed{seed}.log",
    threads: SETTINGS.resources.threads
    resources:
        **compute_node(SETTINGS.resources),
    params:
        network=setting("network"),
        recipe=setting("recipe"),
        augmentation=setting("augmentation"),
        call=planned_call,
    shell:
        "python -m learnorder.job training.jobs {params.call} --log {log:q}"


# Test accuracy after each curriculum.
use rule measure_ordering as measure_curriculum with:
    input:
        runs=needs(EXPERIMENTS["curriculum"].runs),
    output:
        metrics=f"{FOLDER}/curriculum/metrics.csv",
    log:
        f"results/logs/measure_curriculum/{SETTINGS.place}.log",
    params:
        version=version("studies.ordering.measure", EXPERIMENTS["curriculum"].measure.arguments),
        call=call(EXPERIMENTS["curriculum"].measure.arguments),


# Each curriculum against plain shuffling, and against the pool in random order.
rule tabulate_curriculum:
    input:
        metrics="{root}/curriculum/metrics.csv",
        provenance="{root}/curriculum/provenance.json",
    output:
        typeset("{root}/curriculum/gains"),
        table="{root}/curriculum/gains.csv",
    log:
        "results/logs/tabulate_curriculum/{root}.log",
    params:
        version=version("studies.curriculum.table"),
        call=call(),
    shell:
        "python -m learnorder.job studies.curriculum.table {params.call} --log {log:q}"


# The same, as a figure.
rule draw_curriculum:
    input:
        table="{root}/curriculum/gains.csv",
        provenance="{root}/curriculum/provenance.json",
    output:
        **figure("{root}/curriculum/gains", "extensions"),
    log:
        "results/logs/draw_curriculum/{root}.log",
    params:
        version=version("studies.curriculum.figures"),
        call=call(),
    shell:
        "python -m learnorder.job studies.curriculum.figures {params.call} --log {log:q}"


rule curriculum:
    """Do predicted scores make useful curricula?"""
    input:
        reference.products(FOLDER, ["curriculum"]),
