# Do neighbours' labels explain C-scores? Each predictor scores the source and the unseen task.

PREDICTORS = EXPERIMENTS["predictors"].measure.arguments


# One predictor on one data set. A fitted one learns from the source task's training rows.
rule predict_scores:
    input:
        evidence=reads("task"),
        source_task=reads("source"),
    output:
        scores="results/data/predictions/{dataset}-{predictor}-{digest}.npz",
    log:
        "results/logs/predict_scores/{dataset}-{predictor}-{digest}.log",
    wildcard_constraints:
        dataset=r"\w+",
    params:
        kind=setting("kind"),
        k=setting("k"),
        measure=setting("measure"),
        call=planned_call,
    shell:
        "python -m learnorder.job difficulty.predict {params.call} --log {log:q}"


# Each predictor, and each of the paper's methods, against the true scores.
rule measure_predictors:
    input:
        predictions=needs(PREDICTORS["predictions"]),
        runs=needs(PREDICTORS["runs"]),
        truth=needs(PREDICTORS["truth"]),
        train=needs(PREDICTORS["train"]),
        tests=needs(PREDICTORS["tests"]),
    output:
        table=f"{FOLDER}/cscore/predictors.csv",
        provenance=f"{FOLDER}/cscore/predictors.json",
    log:
        f"results/logs/measure_predictors/{SETTINGS.place}.log",
    params:
        resamples=SETTINGS.predictors.resamples,
        version=version("studies.predictors.measure", PREDICTORS),
        call=call(PREDICTORS),
    shell:
        "python -m learnorder.job studies.predictors.measure {params.call} --log {log:q}"


# Quality against cost.
rule draw_predictors:
    input:
        table="{root}/cscore/predictors.csv",
        provenance="{root}/cscore/predictors.json",
    output:
        **figure("{root}/cscore/predictors", "extensions"),
    log:
        "results/logs/draw_predictors/{root}.log",
    params:
        version=version("studies.predictors.figures"),
        call=call(),
    shell:
        "python -m learnorder.job studies.predictors.figures {params.call} --log {log:q}"


rule predictors:
    """Do neighbours' labels explain C-scores?"""
    input:
        reference.products(FOLDER, ["predictors"]),
