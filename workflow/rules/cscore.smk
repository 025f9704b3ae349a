# The cscore paper: predict C-scores by regression, by ranking pairs and by bins.


# Classifiers on random subsets, each of which predicts the rows that it did not see.
use rule device_job as train_on_subsets with:
    input:
        training_inputs("subsets"),
    output:
        "results/jobs/subsets/{name}.json",
    log:
        "results/logs/train_on_subsets/{name}.log",
    params:
        command=training_command,


# For data without published C-scores: held-out accuracy, averaged over subset ratios.
use rule light_job as estimate_scores with:
    input:
        step_inputs("estimates"),
    output:
        "results/data/estimates/{name}.npz",
    log:
        "results/logs/estimate_scores/{name}.log",
    params:
        command=step_command(),


# One method and seed: train on 80% of the source, predict its other 20% and the unseen task.
use rule device_job as train_cscore with:
    input:
        training_inputs("cscore"),
    output:
        "results/jobs/cscore/{name}.json",
    log:
        "results/logs/train_cscore/{name}.log",
    params:
        command=training_command,


# Spearman, MSE, bin accuracy and pair accuracy, at the end and over epochs.
use rule light_job as measure_cscore with:
    input:
        reading(WORK.all["cscore"].measure),
    output:
        **writing(WORK.all["cscore"].measure, "cscore"),
    log:
        f"results/logs/measure_cscore/{SETTINGS.scale}.log",
    params:
        **running(WORK.all["cscore"].measure),


# The settings, code, data and hardware of each run.
use rule light_job as record_cscore with:
    input:
        reading(WORK.all["cscore"].provenance),
    output:
        **writing(WORK.all["cscore"].provenance, "cscore"),
    log:
        f"results/logs/record_cscore/{SETTINGS.scale}.log",
    params:
        **running(WORK.all["cscore"].provenance),


# Histograms of the scores, and what a constant or a class mean would achieve.
use rule light_job as summarise_scores with:
    input:
        reading(WORK.all["cscore"].summarise),
    output:
        **writing(WORK.all["cscore"].summarise, "cscore"),
    log:
        f"results/logs/summarise_scores/{SETTINGS.scale}.log",
    params:
        **running(WORK.all["cscore"].summarise),


# Table 1.
use rule light_job as tabulate_cscore with:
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
        **calling("cscore.table"),


# Figures 1 to 4.
use rule light_job as draw_cscore with:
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
        **calling("cscore.figures", number=number),
