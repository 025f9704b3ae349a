# The ordering paper: train in ten orders and with five seeds, and test whether the orders differ.

from learnorder.studies.ordering.plan import jobs_per_seed

ORDERING = EXPERIMENTS["ordering"]


# Train one setting and seed in each fold's order. One job takes them in turn, on one machine.
rule train_ordering:
    input:
        images=reads("train.data"),
        sample=reads("train.split"),
        folds=reads("order"),
        test_set=reads("tests"),
    output:
        receipt="results/jobs/{scale}/{study}/{setting}/seed{seed}/part{part}.json",
    log:
        "results/logs/train_ordering/{scale}/{study}-{setting}-seed{seed}-part{part}.log",
    wildcard_constraints:
        study="ordering|orders",
        setting="[^/]+",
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


# Accuracy@1, accuracy@5, NDCG@5 and loss.
rule measure_ordering:
    input:
        runs=expand(
            "results/jobs/{scale}/ordering/{setting}/seed{seed}/part{part}.json",
            scale=SETTINGS.place,
            setting=sorted({run["keys"]["setting"] for run in ORDERING.runs}),
            seed=range(SETTINGS.ordering.seeds),
            part=range(1, jobs_per_seed(SETTINGS.ordering) + 1),
        ),
    output:
        metrics=f"{FOLDER}/ordering/metrics.csv",
    log:
        f"results/logs/measure_ordering/{SETTINGS.place}.log",
    params:
        version=version("studies.ordering.measure", ORDERING.measure.arguments),
        call=call(ORDERING.measure.arguments),
    shell:
        "python -m learnorder.job studies.ordering.measure {params.call} --log {log:q}"


# The first rows of each fold, and the classes in the first batches of two.
rule summarise_folds:
    input:
        orders=needs(ORDERING.summarise.arguments["orders"]),
        data=needs(ORDERING.summarise.arguments["data"]),
    output:
        folds=f"{FOLDER}/ordering/folds.csv",
        batches=f"{FOLDER}/ordering/batches.csv",
    log:
        f"results/logs/summarise_folds/{SETTINGS.place}.log",
    params:
        version=version("studies.ordering.summarise", ORDERING.summarise.arguments),
        call=call(ORDERING.summarise.arguments),
    shell:
        "python -m learnorder.job studies.ordering.summarise {params.call} --log {log:q}"


# Table 1: the one-way ANOVA, and beside it the one with the seed as a block.
rule tabulate_ordering:
    input:
        metrics="{root}/ordering/metrics.csv",
        provenance="{root}/ordering/provenance.json",
    output:
        typeset("{root}/ordering/table1", "{root}/ordering/anova"),
        table="{root}/ordering/table1.csv",
        anova="{root}/ordering/anova.csv",
        summary="{root}/ordering/summary.csv",
    log:
        "results/logs/tabulate_ordering/{root}.log",
    params:
        version=version("studies.ordering.table"),
        call=call(),
    shell:
        "python -m learnorder.job studies.ordering.table {params.call} --log {log:q}"


# Fold, seed and their interaction, in each setting.
rule split_variance:
    input:
        metrics="{root}/ordering/metrics.csv",
        provenance="{root}/ordering/provenance.json",
    output:
        typeset("{root}/ordering/variance"),
        table="{root}/ordering/variance.csv",
    log:
        "results/logs/split_variance/{root}.log",
    params:
        version=version("studies.ordering.variance"),
        call=call(),
    shell:
        "python -m learnorder.job studies.ordering.variance {params.call} --log {log:q}"


# Figures 1 to 5.
rule draw_ordering:
    input:
        metrics="{root}/ordering/metrics.csv",
        folds="{root}/ordering/folds.csv",
        batches="{root}/ordering/batches.csv",
        provenance="{root}/ordering/provenance.json",
    output:
        **figure("{root}/ordering/fig{number}", "ordering"),
    log:
        "results/logs/draw_ordering/{root}/{number}.log",
    params:
        version=version("studies.ordering.figures"),
        call=call(),
    shell:
        "python -m learnorder.job studies.ordering.figures {params.call} --log {log:q}"
