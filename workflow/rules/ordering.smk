# The ordering paper: train in ten orders and with five seeds, and test whether the orders differ.


# One setting and seed: its folds in turn, so that one machine trains them all.
use rule device_job as train_ordering with:
    input:
        training_inputs("ordering"),
    output:
        "results/jobs/ordering/{name}.json",
    log:
        "results/logs/train_ordering/{name}.log",
    params:
        command=training_command,


# Accuracy@1, accuracy@5, NDCG@5 and loss.
use rule light_job as measure_ordering with:
    input:
        reading(WORK.all["ordering"].measure),
    output:
        **writing(WORK.all["ordering"].measure, "ordering"),
    log:
        f"results/logs/measure_ordering/{SETTINGS.scale}.log",
    params:
        **running(WORK.all["ordering"].measure),


# The settings, code, data, order and hardware of each run.
use rule light_job as record_ordering with:
    input:
        reading(WORK.all["ordering"].provenance),
    output:
        **writing(WORK.all["ordering"].provenance, "ordering"),
    log:
        f"results/logs/record_ordering/{SETTINGS.scale}.log",
    params:
        **running(WORK.all["ordering"].provenance),


# The first rows of each fold, and the classes in the first batches of two.
use rule light_job as summarise_folds with:
    input:
        reading(WORK.all["ordering"].summarise),
    output:
        **writing(WORK.all["ordering"].summarise, "ordering"),
    log:
        f"results/logs/summarise_folds/{SETTINGS.scale}.log",
    params:
        **running(WORK.all["ordering"].summarise),


# Table 1: the one-way ANOVA, and beside it the one with the seed as a block.
use rule light_job as tabulate_ordering with:
    input:
        metrics="{root}/ordering/metrics.csv",
        provenance="{root}/ordering/provenance.json",
    output:
        typeset("{root}/ordering/table1"),
        typeset("{root}/ordering/anova"),
        table="{root}/ordering/table1.csv",
        anova="{root}/ordering/anova.csv",
        summary="{root}/ordering/summary.csv",
    log:
        "results/logs/tabulate_ordering/{root}.log",
    params:
        **calling("ordering.table"),


# Figures 1 to 5.
use rule light_job as draw_ordering with:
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
        **calling("ordering.figures", number=number),
