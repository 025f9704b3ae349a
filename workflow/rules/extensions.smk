# What the papers left open, and a verdict on what they claim.


# Each example's nearest neighbours in one space of features.
use rule device_job as find_neighbours with:
    input:
        step_inputs("neighbours"),
    output:
        "results/data/neighbours/{name}.npz",
    log:
        "results/logs/find_neighbours/{name}.log",
    params:
        command=step_command(**MACHINE),


# One predictor on one data set.
use rule light_job as predict_scores with:
    input:
        step_inputs("predictions"),
    output:
        "results/data/predictions/{name}.npz",
    log:
        "results/logs/predict_scores/{name}.log",
    params:
        command=step_command(),


# Each predictor against the published scores, on the paper's two test sets.
use rule light_job as measure_predictors with:
    input:
        reading(WORK.predictors),
    output:
        **writing(WORK.predictors, "cscore"),
    log:
        f"results/logs/measure_predictors/{SETTINGS.scale}.log",
    params:
        **running(WORK.predictors),


# Quality against cost.
use rule light_job as draw_predictors with:
    input:
        table="{root}/cscore/predictors.csv",
        provenance="{root}/cscore/predictors.json",
    output:
        **figure("{root}/cscore/predictors", "extensions"),
    log:
        "results/logs/draw_predictors/{root}.log",
    params:
        **calling("extensions.draw_predictors"),


# The curriculum's training labels, some of them changed.
use rule light_job as change_labels with:
    input:
        step_inputs("labels"),
    output:
        "results/data/labels/{name}.npz",
    log:
        "results/logs/change_labels/{name}.log",
    params:
        command=step_command(),


# The examples of one curriculum run, in order.
use rule light_job as arrange_curriculum with:
    input:
        step_inputs("curricula"),
    output:
        "results/data/curricula/{name}.npz",
    log:
        "results/logs/arrange_curriculum/{name}.log",
    params:
        command=step_command(),


# All curricula of one seed and level of noise.
use rule device_job as train_curriculum with:
    input:
        training_inputs("curriculum"),
    output:
        "results/jobs/curriculum/{name}.json",
    log:
        "results/logs/train_curriculum/{name}.log",
    params:
        command=training_command,


# One arm and seed of the study of orders: its folds in turn.
use rule device_job as train_orders with:
    input:
        training_inputs("orders"),
    output:
        "results/jobs/orders/{name}.json",
    log:
        "results/logs/train_orders/{name}.log",
    params:
        command=training_command,


# The variants' metrics. Their runs come from train_cscore.
use rule light_job as measure_variants with:
    input:
        reading(WORK.all["variants"].measure),
    output:
        **writing(WORK.all["variants"].measure, "variants"),
    log:
        f"results/logs/measure_variants/{SETTINGS.scale}.log",
    params:
        **running(WORK.all["variants"].measure),


# The provenance of those runs.
use rule light_job as record_variants with:
    input:
        reading(WORK.all["variants"].provenance),
    output:
        **writing(WORK.all["variants"].provenance, "variants"),
    log:
        f"results/logs/record_variants/{SETTINGS.scale}.log",
    params:
        **running(WORK.all["variants"].provenance),


# Test accuracy after each curriculum.
use rule light_job as measure_curriculum with:
    input:
        reading(WORK.all["curriculum"].measure),
    output:
        **writing(WORK.all["curriculum"].measure, "curriculum"),
    log:
        f"results/logs/measure_curriculum/{SETTINGS.scale}.log",
    params:
        **running(WORK.all["curriculum"].measure),


# The provenance of those runs.
use rule light_job as record_curriculum with:
    input:
        reading(WORK.all["curriculum"].provenance),
    output:
        **writing(WORK.all["curriculum"].provenance, "curriculum"),
    log:
        f"results/logs/record_curriculum/{SETTINGS.scale}.log",
    params:
        **running(WORK.all["curriculum"].provenance),


# Test accuracy after each order.
use rule light_job as measure_orders with:
    input:
        reading(WORK.all["orders"].measure),
    output:
        **writing(WORK.all["orders"].measure, "orders"),
    log:
        f"results/logs/measure_orders/{SETTINGS.scale}.log",
    params:
        **running(WORK.all["orders"].measure),


# The provenance of those runs.
use rule light_job as record_orders with:
    input:
        reading(WORK.all["orders"].provenance),
    output:
        **writing(WORK.all["orders"].provenance, "orders"),
    log:
        f"results/logs/record_orders/{SETTINGS.scale}.log",
    params:
        **running(WORK.all["orders"].provenance),


# What each unreported variant gains.
use rule light_job as tabulate_variants with:
    input:
        metrics="{root}/variants/metrics.csv",
        provenance="{root}/variants/provenance.json",
    output:
        typeset("{root}/variants/gains"),
        table="{root}/variants/gains.csv",
    log:
        "results/logs/tabulate_variants/{root}.log",
    params:
        **calling("extensions.table_variants"),


# Each curriculum against plain shuffling, and against the pool in random order.
use rule light_job as tabulate_curriculum with:
    input:
        metrics="{root}/curriculum/metrics.csv",
        provenance="{root}/curriculum/provenance.json",
    output:
        typeset("{root}/curriculum/gains"),
        table="{root}/curriculum/gains.csv",
    log:
        "results/logs/tabulate_curriculum/{root}.log",
    params:
        **calling("extensions.table_curriculum"),


# The same, as a figure.
use rule light_job as draw_curriculum with:
    input:
        table="{root}/curriculum/gains.csv",
        provenance="{root}/curriculum/provenance.json",
    output:
        **figure("{root}/curriculum/gains", "extensions"),
    log:
        "results/logs/draw_curriculum/{root}.log",
    params:
        **calling("extensions.draw_curriculum"),


# Fold, seed and their interaction, in each setting of the paper's grid.
use rule light_job as split_variance with:
    input:
        metrics="{root}/ordering/metrics.csv",
        provenance="{root}/ordering/provenance.json",
    output:
        typeset("{root}/ordering/variance"),
        table="{root}/ordering/variance.csv",
    log:
        "results/logs/split_variance/{root}.log",
    params:
        **calling("extensions.table_variance"),


# The same for the controls; the choice of a better order, and its confirmation.
use rule light_job as tabulate_orders with:
    input:
        metrics="{root}/orders/metrics.csv",
        provenance="{root}/orders/provenance.json",
    output:
        typeset("{root}/orders/variance"),
        typeset("{root}/orders/choice"),
        typeset("{root}/orders/gains"),
        variance="{root}/orders/variance.csv",
        choice="{root}/orders/choice.csv",
        gains="{root}/orders/gains.csv",
    log:
        "results/logs/tabulate_orders/{root}.log",
    params:
        **calling("extensions.table_orders"),


# Accuracy, and the effect of order, in each arm.
use rule light_job as draw_orders with:
    input:
        metrics="{root}/orders/metrics.csv",
        variance="{root}/orders/variance.csv",
        provenance="{root}/orders/provenance.json",
    output:
        **figure("{root}/orders/arms", "extensions"),
    log:
        "results/logs/draw_orders/{root}.log",
    params:
        **calling("extensions.draw_orders"),


# An order under a plain name, to share.
use rule light_job as export_order with:
    input:
        source=lambda wildcards: ancient(str(WORK.orders[wildcards.order].path)),
    output:
        output=f"{HERE}/exported/{{order}}.npz",
    log:
        f"results/logs/export_order/{SETTINGS.scale}/{{order}}.log",
    wildcard_constraints:
        order="|".join(WORK.orders),
    params:
        **calling("reporting.copy"),


# A verdict on each claim, from the measurements alone.
use rule light_job as judge_claims with:
    input:
        measurements=lambda wildcards: reference.measurements(
            wildcards.root, available(wildcards.root)
        ),
    output:
        typeset("{root}/claims"),
        table="{root}/claims.csv",
    log:
        "results/logs/judge_claims/{root}.log",
    params:
        **calling("extensions.claims"),


rule predictors:
    """Do neighbours' labels explain C-scores?"""
    input:
        reference.products(HERE, ["predictors"]),


rule variants:
    """Do the cscore paper's unreported variants help?"""
    input:
        reference.products(HERE, ["variants"]),


rule curriculum:
    """Do predicted scores make useful curricula?"""
    input:
        reference.products(HERE, ["curriculum"]),


rule orders:
    """Why does order matter, and which order is better?"""
    input:
        reference.products(HERE, ["orders"]),
        f"{HERE}/ordering/variance.csv",
        expand(f"{HERE}/exported/{{order}}.npz", order=WORK.orders),


rule claims:
    """A verdict on each claim of both papers."""
    input:
        f"{HERE}/claims.csv",


rule extensions:
    """All experiments beyond the papers."""
    input:
        rules.predictors.input,
        rules.variants.input,
        rules.curriculum.input,
        rules.orders.input,
        rules.claims.input,
