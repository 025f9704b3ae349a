# Does the curriculum's gain survive fair controls? arrange_curriculum and prune_rows make the
# arms' orders, and train_tuned trains them.

SCORING = EXPERIMENTS["curriculum_controls"].summarise.arguments


# Accuracy of each trial and each test.
use rule measure_ordering as measure_curriculum_controls with:
    input:
        runs=needs(EXPERIMENTS["curriculum_controls"].runs),
    output:
        metrics=f"{FOLDER}/curriculum_controls/metrics.csv",
    log:
        f"results/logs/measure_curriculum_controls/{SETTINGS.place}.log",
    params:
        version=version(
            "studies.ordering.measure", EXPERIMENTS["curriculum_controls"].measure.arguments
        ),
        call=call(EXPERIMENTS["curriculum_controls"].measure.arguments),


# The seconds that the scores took.
rule time_scoring:
    input:
        work=needs(SCORING["work"]),
    output:
        output=f"{FOLDER}/curriculum_controls/scoring.csv",
    log:
        f"results/logs/time_scoring/{SETTINGS.place}.log",
    params:
        version=version("studies.curriculum_controls.summarise", SCORING),
        call=call(SCORING),
    shell:
        "python -m learnorder.job studies.curriculum_controls.summarise {params.call} --log {log:q}"


# Each arm against shuffling and against easy first, with its cost.
rule tabulate_curriculum_controls:
    input:
        metrics="{root}/curriculum_controls/metrics.csv",
        scoring="{root}/curriculum_controls/scoring.csv",
        provenance="{root}/curriculum_controls/provenance.json",
    output:
        typeset("{root}/curriculum_controls/gains"),
        table="{root}/curriculum_controls/gains.csv",
    log:
        "results/logs/tabulate_curriculum_controls/{root}.log",
    params:
        version=version("studies.tuned.table"),
        call=call(),
    shell:
        "python -m learnorder.job studies.tuned.table {params.call} --log {log:q}"


# The same, as a figure.
rule draw_curriculum_controls:
    input:
        table="{root}/curriculum_controls/gains.csv",
        provenance="{root}/curriculum_controls/provenance.json",
    output:
        **figure("{root}/curriculum_controls/gains", "extensions"),
    log:
        "results/logs/draw_curriculum_controls/{root}.log",
    params:
        version=version("studies.tuned.figures"),
        call=call(),
    shell:
        "python -m learnorder.job studies.tuned.figures {params.call} --log {log:q}"


rule curriculum_controls:
    """Does the curriculum's gain survive fair controls and a longer training?"""
    input:
        reference.products(FOLDER, ["curriculum_controls"]),
