# Does order matter on a user's images? The ordering paper's design, with a better order beside it.


# A network of the user's own is tried on one batch, before anything that takes long.
rule try_own_network:
    output:
        output=TRIED_NETWORK,
    log:
        "results/logs/try_own_network.log",
    priority: 2
    params:
        version=version("own.order_effect.network", own_network),
        call=call(own_network),
    shell:
        "python -m learnorder.job own.order_effect.network {params.call} --log {log:q}"


# The user's own split, or else a share of each class. Copies and groups stay on one side.
rule draw_own_split:
    input:
        images=reads("data"),
        copies=reads("copies"),
    output:
        split="results/data/splits/own-{digest}.npz",
    log:
        "results/logs/draw_own_split/own-{digest}.log",
    params:
        test_share=setting("test_share"),
        call=planned_call,
    shell:
        "python -m learnorder.job own.order_effect.split {params.call} --log {log:q}"


# One seed, in each fold of one kind of order. The kind `nudged` is the rounding floor: one fold
# again and again, with the initial weights moved by one unit in the last place.
rule train_own_orders:
    input:
        images=reads("train.data"),
        split=reads("train.split"),
        folds=reads("order"),
    output:
        receipt="results/jobs/own/order_effect/{order}/seed{seed}.json",
    log:
        "results/logs/train_own_orders/{order}-seed{seed}.log",
    threads: SETTINGS.own_resources.threads
    resources:
        **compute_node(SETTINGS.own_resources),
    params:
        network=setting("network"),
        recipe=setting("recipe"),
        augmentation=setting("augmentation"),
        call=planned_call,
    shell:
        "python -m learnorder.job training.jobs {params.call} --log {log:q}"


# Held-out accuracy after each order and seed.
rule measure_order_effect:
    input:
        runs=own_input("order_effect", "runs"),
    output:
        metrics=f"{OWN_FOLDER}/order_effect_runs.csv",
    log:
        "results/logs/measure_order_effect.log",
    params:
        version=version("studies.ordering.measure", own("order_effect", "runs")),
        call=call(own("order_effect", "runs")),
    shell:
        "python -m learnorder.job studies.ordering.measure {params.call} --log {log:q}"


# The same after each nudge.
use rule measure_order_effect as measure_rounding_floor with:
    input:
        runs=own_input("order_effect", "nudged"),
    output:
        metrics=f"{OWN_FOLDER}/order_effect_rounding.csv",
    log:
        "results/logs/measure_rounding_floor.log",
    params:
        version=version("studies.ordering.measure", nudged_runs),
        call=call(nudged_runs),


# The effects of order, seed and rounding with their intervals, and the orders themselves.
rule tabulate_order_effect:
    input:
        data=own_input("order_effect", "data"),
        split=own_input("order_effect", "split"),
        orders=own_input("order_effect", "orders"),
        metrics=f"{OWN_FOLDER}/order_effect_runs.csv",
        rounding=f"{OWN_FOLDER}/order_effect_rounding.csv",
    output:
        table=f"{OWN_FOLDER}/order_effect.csv",
        exported=directory(f"{OWN_FOLDER}/orders"),
    log:
        "results/logs/tabulate_order_effect.log",
    params:
        version=version("own.order_effect.table", ORDER_TABLE),
        call=call(ORDER_TABLE),
    shell:
        "python -m learnorder.job own.order_effect.table {params.call} --log {log:q}"


# The same in plain words.
rule show_order_effect:
    input:
        data=own_input("order_effect", "data"),
        split=own_input("order_effect", "split"),
        runs=own_input("order_effect", "runs"),
        metrics=f"{OWN_FOLDER}/order_effect_runs.csv",
        table=f"{OWN_FOLDER}/order_effect.csv",
        tried=[TRIED_NETWORK] if ":" in SETTINGS.order_effect.network.name else [],
    output:
        output=f"{OWN_FOLDER}/order_effect.html",
    log:
        "results/logs/show_order_effect.log",
    params:
        version=version("own.order_effect.page", ORDER_PAGE),
        call=call(ORDER_PAGE),
    shell:
        "python -m learnorder.job own.order_effect.page {params.call} --log {log:q}"


rule order_effect:
    """Does order matter on your own images? Give images=PATH."""
    input:
        rules.tabulate_order_effect.output,
        rules.show_order_effect.output,
