# The cscore paper's unreported variants. train_cscore trains each, as a method like `bpr+log_bpr`.


# Each variant, and the same method and seeds without it.
use rule measure_cscore as measure_variants with:
    input:
        runs=needs(EXPERIMENTS["variants"].runs),
        truth=rules.measure_cscore.input.truth,
    output:
        metrics=f"{FOLDER}/variants/metrics.csv",
        curves=f"{FOLDER}/variants/curves.csv",
    log:
        f"results/logs/measure_variants/{SETTINGS.place}.log",
    params:
        version=version("studies.cscore.measure", EXPERIMENTS["variants"].measure.arguments),
        call=call(EXPERIMENTS["variants"].measure.arguments),


# What each variant gains, paired by seed.
rule tabulate_variants:
    input:
        metrics="{root}/variants/metrics.csv",
        provenance="{root}/variants/provenance.json",
    output:
        typeset("{root}/variants/gains"),
        table="{root}/variants/gains.csv",
    log:
        "results/logs/tabulate_variants/{root}.log",
    params:
        version=version("studies.variants.table"),
        call=call(),
    shell:
        "python -m learnorder.job studies.variants.table {params.call} --log {log:q}"


rule variants:
    """Do the cscore paper's unreported variants help?"""
    input:
        reference.products(FOLDER, ["variants"]),
