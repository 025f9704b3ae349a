# The cscore paper's own recipe. train_cscore trains each loss, as a method like `bpr+paper_recipe`.


# Regression, BPR, and its logarithm taken naively: at the end, and over the epochs.
use rule measure_cscore as measure_paper_recipe with:
    input:
        runs=needs(EXPERIMENTS["paper_recipe"].runs),
        truth=rules.measure_cscore.input.truth,
    output:
        metrics=f"{FOLDER}/paper_recipe/metrics.csv",
        curves=f"{FOLDER}/paper_recipe/curves.csv",
    log:
        f"results/logs/measure_paper_recipe/{SETTINGS.place}.log",
    params:
        version=version("studies.cscore.measure", EXPERIMENTS["paper_recipe"].measure.arguments),
        call=call(EXPERIMENTS["paper_recipe"].measure.arguments),


# Each loss's lead over regression, and how many of its runs diverged.
rule tabulate_paper_recipe:
    input:
        metrics="{root}/paper_recipe/metrics.csv",
        provenance="{root}/paper_recipe/provenance.json",
    output:
        typeset("{root}/paper_recipe/leads"),
        table="{root}/paper_recipe/leads.csv",
    log:
        "results/logs/tabulate_paper_recipe/{root}.log",
    params:
        version=version("studies.paper_recipe.table"),
        call=call(),
    shell:
        "python -m learnorder.job studies.paper_recipe.table {params.call} --log {log:q}"


# Spearman over the epochs.
rule draw_paper_recipe:
    input:
        curves="{root}/paper_recipe/curves.csv",
        provenance="{root}/paper_recipe/provenance.json",
    output:
        **figure("{root}/paper_recipe/curves", "extensions"),
    log:
        "results/logs/draw_paper_recipe/{root}.log",
    params:
        version=version("studies.paper_recipe.figures"),
        call=call(),
    shell:
        "python -m learnorder.job studies.paper_recipe.figures {params.call} --log {log:q}"


rule paper_recipe:
    """Does BPR overtake regression in the paper's long training, and its logarithm diverge?"""
    input:
        reference.products(FOLDER, ["paper_recipe"]),
