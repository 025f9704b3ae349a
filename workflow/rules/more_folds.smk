# The ordering grid with more folds. train_ordering trains those that the grid lacks, as `SETTING+more`.


# Accuracy after each run, the grid's own included.
use rule measure_ordering as measure_more_folds with:
    input:
        runs=needs(EXPERIMENTS["more_folds"].runs),
    output:
        metrics=f"{FOLDER}/more_folds/metrics.csv",
    log:
        f"results/logs/measure_more_folds/{SETTINGS.place}.log",
    params:
        version=version("studies.ordering.measure", EXPERIMENTS["more_folds"].measure.arguments),
        call=call(EXPERIMENTS["more_folds"].measure.arguments),


# Fold, seed and their interaction, in each setting.
use rule split_variance as tabulate_more_folds with:
    input:
        metrics="{root}/more_folds/metrics.csv",
        provenance="{root}/more_folds/provenance.json",
    output:
        typeset("{root}/more_folds/variance"),
        table="{root}/more_folds/variance.csv",
    log:
        "results/logs/tabulate_more_folds/{root}.log",


rule more_folds:
    """The ordering grid with the folds that its verdicts need."""
    input:
        reference.products(FOLDER, ["more_folds"]),
