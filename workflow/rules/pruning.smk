# What are scores good for? Remove training rows by each rule, and train for equally many steps.


# The examples of one run, in order: shuffled passes over the rows that a rule keeps.
rule prune_rows:
    input:
        split=reads("split"),
        scores=reads("prediction"),
    output:
        order="results/data/pruned/{by}-removed{removed}-seed{seed}-{digest}.npz",
    log:
        "results/logs/prune_rows/{by}-removed{removed}-seed{seed}-{digest}.log",
    params:
        length=setting("length"),
        call=planned_call,
    shell:
        "python -m learnorder.job studies.pruning.order {params.call} --log {log:q}"


# All rules, scores and shares of one seed. They are compared, so one machine trains them.
use rule train_curriculum as train_pruning with:
    output:
        receipt="results/jobs/{scale}/pruning/seed{seed}.json",
    log:
        "results/logs/train_pruning/{scale}/seed{seed}.log",


# Test accuracy after each.
use rule measure_ordering as measure_pruning with:
    input:
        runs=needs(EXPERIMENTS["pruning"].runs),
    output:
        metrics=f"{FOLDER}/pruning/metrics.csv",
    log:
        f"results/logs/measure_pruning/{SETTINGS.place}.log",
    params:
        version=version("studies.ordering.measure", EXPERIMENTS["pruning"].measure.arguments),
        call=call(EXPERIMENTS["pruning"].measure.arguments),


# Each against keeping all rows, and against removing as many at random.
rule tabulate_pruning:
    input:
        metrics="{root}/pruning/metrics.csv",
        provenance="{root}/pruning/provenance.json",
    output:
        typeset("{root}/cscore/pruning"),
        table="{root}/cscore/pruning.csv",
    log:
        "results/logs/tabulate_pruning/{root}.log",
    params:
        version=version("studies.pruning.table"),
        call=call(),
    shell:
        "python -m learnorder.job studies.pruning.table {params.call} --log {log:q}"


# The same, as a figure.
rule draw_pruning:
    input:
        table="{root}/cscore/pruning.csv",
        provenance="{root}/pruning/provenance.json",
    output:
        **figure("{root}/cscore/pruning", "extensions"),
    log:
        "results/logs/draw_pruning/{root}.log",
    params:
        version=version("studies.pruning.figures"),
        call=call(),
    shell:
        "python -m learnorder.job studies.pruning.figures {params.call} --log {log:q}"


rule pruning:
    """Can scores say which training rows to remove?"""
    input:
        reference.products(FOLDER, ["pruning"]),
