# Fair comparisons: each arm is tried at each rate on validation rows, then tested at its best.


# All arms of one setting and seed. The stage is a rate to try, such as `lr0.1`, or `test`.
rule train_tuned:
    input:
        images=reads("train.data"),
        sample=reads("train.split"),
        labels=reads("train.targets"),
        orders=reads("order", "orders"),
        rates=reads("tuned_lr"),
    output:
        receipt="results/jobs/{scale}/{study}/{setting}/{stage}/seed{seed}.json",
    log:
        "results/logs/train_tuned/{scale}/{study}-{setting}-{stage}-seed{seed}.log",
    wildcard_constraints:
        study="curriculum_controls|order_controls",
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


# The rate at which one arm validated best.
rule choose_rate:
    input:
        trials=reads("trials"),
    output:
        rate="results/data/rates/{arm}-{digest}.npz",
    log:
        "results/logs/choose_rate/{arm}-{digest}.log",
    params:
        lrs=setting("lrs"),
        call=planned_call,
    shell:
        "python -m learnorder.job studies.tuned.choose {params.call} --log {log:q}"
