# Does the better order's gain survive fair controls? train_tuned trains it, shuffling and GraB.


# Accuracy of each trial and each test.
use rule measure_ordering as measure_order_controls with:
    input:
        runs=needs(EXPERIMENTS["order_controls"].runs),
    output:
        metrics=f"{FOLDER}/order_controls/metrics.csv",
    log:
        f"results/logs/measure_order_controls/{SETTINGS.place}.log",
    params:
        version=version("studies.ordering.measure", EXPERIMENTS["order_controls"].measure.arguments),
        call=call(EXPERIMENTS["order_controls"].measure.arguments),


# Each arm against shuffling and against the better order.
rule tabulate_order_controls:
    input:
        metrics="{root}/order_controls/metrics.csv",
        provenance="{root}/order_controls/provenance.json",
    output:
        typeset("{root}/order_controls/gains"),
        table="{root}/order_controls/gains.csv",
    log:
        "results/logs/tabulate_order_controls/{root}.log",
    params:
        version=version("studies.tuned.table"),
        call=call(),
    shell:
        "python -m learnorder.job studies.tuned.table {params.call} --log {log:q}"


# The same, as a figure.
rule draw_order_controls:
    input:
        table="{root}/order_controls/gains.csv",
        provenance="{root}/order_controls/provenance.json",
    output:
        **figure("{root}/order_controls/gains", "extensions"),
    log:
        "results/logs/draw_order_controls/{root}.log",
    params:
        version=version("studies.tuned.figures"),
        call=call(),
    shell:
        "python -m learnorder.job studies.tuned.figures {params.call} --log {log:q}"


rule order_controls:
    """Does the better order's gain survive a tuned rate, more epochs and GraB?"""
    input:
        reference.products(FOLDER, ["order_controls"]),
