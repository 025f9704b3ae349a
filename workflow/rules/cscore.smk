# The cscore paper: predict C-scores by regression, by ranking pairs and by bins.

CSCORE = EXPERIMENTS["cscore"]


# Classifiers on random subsets, each of which predicts the rows that it did not see.
rule train_on_subsets:
    input:
        images=reads("train.data"),
        split=reads("train.split"),
        labels=reads("train.targets"),
    output:
        receipt="results/jobs/{scale}/subsets/{dataset}/{purpose}/part{part}.json",
    log:
        "results/logs/train_on_subsets/{scale}/{dataset}-{purpose}-part{part}.log",
    threads: SETTINGS.resources.threads
    resources:
        **compute_node(SETTINGS.resources),
    params:
        ratio=setting("subset.ratio"),
        network=setting("network"),
        recipe=setting("recipe"),
        augmentation=setting("augmentation"),
        call=planned_call,
    shell:
        "python -m learnorder.job training.jobs {params.call} --log {log:q}"


# For data without published C-scores: held-out accuracy, averaged over subset ratios.
rule estimate_scores:
    input:
        runs=reads("runs"),
        images=reads("data"),
    output:
        scores="results/data/estimates/{dataset}-{digest}.npz",
    log:
        "results/logs/estimate_scores/{dataset}-{digest}.log",
    params:
        call=planned_call,
    shell:
        "python -m learnorder.job difficulty.estimate {params.call} --log {log:q}"


# Train one method with one seed, and predict the held-out rows and the unseen task.
rule train_cscore:
    input:
        images=reads("train.data"),
        scores=reads("train.targets"),
        split=reads("train.split"),
        test_sets=reads("tests"),
        weights=reads("pretrained"),
    output:
        receipt="results/jobs/{scale}/cscore/{method}/seed{seed}.json",
    log:
        "results/logs/train_cscore/{scale}/{method}-seed{seed}.log",
    threads: SETTINGS.resources.threads
    resources:
        **compute_node(SETTINGS.resources),
    params:
        objective=setting("objective"),
        network=setting("network"),
        recipe=setting("recipe"),
        augmentation=setting("augmentation"),
        call=planned_call,
    shell:
        "python -m learnorder.job training.jobs {params.call} --log {log:q}"


# Spearman, MSE, bin accuracy and pair accuracy, at the end and over epochs.
rule measure_cscore:
    input:
        runs=expand(
            "results/jobs/{scale}/cscore/{method}/seed{seed}.json",
            scale=SETTINGS.place,
            method=SETTINGS.cscore.methods,
            seed=range(SETTINGS.cscore.seeds),
        ),
        truth=needs(CSCORE.measure.arguments["truth"]),
    output:
        metrics=f"{FOLDER}/cscore/metrics.csv",
        curves=f"{FOLDER}/cscore/curves.csv",
    log:
        f"results/logs/measure_cscore/{SETTINGS.place}.log",
    params:
        version=version("studies.cscore.measure", CSCORE.measure.arguments),
        call=call(CSCORE.measure.arguments),
    shell:
        "python -m learnorder.job studies.cscore.measure {params.call} --log {log:q}"


# Histograms of the scores, and what a constant or a class mean would achieve.
rule summarise_scores:
    input:
        train=needs(CSCORE.summarise.arguments["train"]),
        tests=needs(CSCORE.summarise.arguments["tests"]),
        truth=needs(CSCORE.summarise.arguments["truth"]),
        imagenet=needs(CSCORE.summarise.arguments["imagenet"]),
    output:
        baselines=f"{FOLDER}/cscore/baselines.csv",
        histograms=f"{FOLDER}/cscore/histograms.csv",
    log:
        f"results/logs/summarise_scores/{SETTINGS.place}.log",
    params:
        version=version("studies.cscore.summarise", CSCORE.summarise.arguments),
        call=call(CSCORE.summarise.arguments),
    shell:
        "python -m learnorder.job studies.cscore.summarise {params.call} --log {log:q}"


# Table 1.
rule tabulate_cscore:
    input:
        metrics="{root}/cscore/metrics.csv",
        provenance="{root}/cscore/provenance.json",
    output:
        typeset("{root}/cscore/table1"),
        table="{root}/cscore/table1.csv",
        summary="{root}/cscore/summary.csv",
    log:
        "results/logs/tabulate_cscore/{root}.log",
    params:
        version=version("studies.cscore.table"),
        call=call(),
    shell:
        "python -m learnorder.job studies.cscore.table {params.call} --log {log:q}"


# Figures 1 to 4.
rule draw_cscore:
    input:
        metrics="{root}/cscore/metrics.csv",
        curves="{root}/cscore/curves.csv",
        baselines="{root}/cscore/baselines.csv",
        histograms="{root}/cscore/histograms.csv",
        provenance="{root}/cscore/provenance.json",
    output:
        **figure("{root}/cscore/fig{number}", "cscore"),
    log:
        "results/logs/draw_cscore/{root}/{number}.log",
    params:
        version=version("studies.cscore.figures"),
        call=call(),
    shell:
        "python -m learnorder.job studies.cscore.figures {params.call} --log {log:q}"
