# Why does order matter, and which order is better? train_ordering trains each arm as a setting.

from learnorder.studies.orders.plan import exported

EXPORTED = exported(DATA)


# A fold of whichever candidate order had the best validation accuracy.
rule choose_order:
    input:
        trials=reads("trials"),
        images=reads("data"),
        thumbnails=reads("pixels"),
    output:
        order="results/data/folds/chosen{fold}-{digest}.npz",
    log:
        "results/logs/choose_order/chosen{fold}-{digest}.log",
    params:
        call=planned_call,
    shell:
        "python -m learnorder.job studies.orders.choose {params.call} --log {log:q}"


# Accuracy after each order.
use rule measure_ordering as measure_orders with:
    input:
        runs=needs(EXPERIMENTS["orders"].runs),
    output:
        metrics=f"{FOLDER}/orders/metrics.csv",
    log:
        f"results/logs/measure_orders/{SETTINGS.place}.log",
    params:
        version=version("studies.ordering.measure", EXPERIMENTS["orders"].measure.arguments),
        call=call(EXPERIMENTS["orders"].measure.arguments),


# The variance under each control; the choice of a better order, and its confirmation.
rule tabulate_orders:
    input:
        metrics="{root}/orders/metrics.csv",
        provenance="{root}/orders/provenance.json",
    output:
        typeset("{root}/orders/variance", "{root}/orders/choice", "{root}/orders/gains"),
        variance="{root}/orders/variance.csv",
        choice="{root}/orders/choice.csv",
        gains="{root}/orders/gains.csv",
    log:
        "results/logs/tabulate_orders/{root}.log",
    params:
        version=version("studies.orders.table"),
        call=call(),
    shell:
        "python -m learnorder.job studies.orders.table {params.call} --log {log:q}"


# Accuracy, and the effect of order, in each arm.
rule draw_orders:
    input:
        metrics="{root}/orders/metrics.csv",
        variance="{root}/orders/variance.csv",
        provenance="{root}/orders/provenance.json",
    output:
        **figure("{root}/orders/arms", "extensions"),
    log:
        "results/logs/draw_orders/{root}.log",
    params:
        version=version("studies.orders.figures"),
        call=call(),
    shell:
        "python -m learnorder.job studies.orders.figures {params.call} --log {log:q}"


# An order under a plain name, to share.
rule export_order:
    input:
        source=lambda wildcards: needs(EXPORTED[wildcards.order])[0],
    output:
        output=f"{FOLDER}/exported/{{order}}.npz",
    log:
        f"results/logs/export_order/{SETTINGS.place}/{{order}}.log",
    wildcard_constraints:
        order="|".join(EXPORTED),
    params:
        version=version("reporting.copy"),
        call=call(),
    shell:
        "python -m learnorder.job reporting.copy {params.call} --log {log:q}"


rule orders:
    """Why does order matter, and which order is better?"""
    input:
        reference.products(FOLDER, ["orders"]),
        f"{FOLDER}/ordering/variance.csv",
        expand(f"{FOLDER}/exported/{{order}}.npz", order=EXPORTED),
