# Do neighbours' labels explain C-scores? Each predictor scores the source and the unseen task.
#
# A `derive` rule calls `main` of the module that its `call_file` names, with the rule's named files
# and what the `..._arguments` function takes from the plan. `stored_inputs` adds the stored runs
# and data among those, and so has them made first.
#
# {folder} is a folder such as results/cpu. {root} may also be one under results/reference, which
# has measurements but no runs.


# Each predictor, and each of the paper's methods, against the true scores.
use rule derive as measure_predictors with:
    input:
        stored_inputs(predictors_arguments),
        call=call_file("studies.predictors.measure", predictors_arguments),
    output:
        table="{folder}/cscore/predictors.csv",
        provenance="{folder}/cscore/predictors.json",
    log:
        "results/logs/measure_predictors/{folder}.log",
    localrule: True


# Typeset predictors.csv as Markdown and LaTeX.
use rule derive as tabulate_predictors with:
    input:
        table="{root}/cscore/predictors.csv",
        provenance="{root}/cscore/predictors.json",
        call=call_file("studies.predictors.table"),
    output:
        typeset_files("{root}/cscore/predictors"),
    log:
        "results/logs/tabulate_predictors/{root}.log",
    localrule: True


# Draw the best predictor for each kind of knowledge about an image.
use rule derive as draw_knowledge with:
    input:
        table="{root}/cscore/predictors.csv",
        provenance="{root}/cscore/predictors.json",
        call=call_file("studies.predictors.knowledge_figure", figure_arguments),
    output:
        **figure_files("{root}/cscore/knowledge", "extensions"),
    log:
        "results/logs/draw_knowledge/{root}.log",
    localrule: True


# Draw each predictor's quality against its cost.
use rule derive as draw_predictors with:
    input:
        table="{root}/cscore/predictors.csv",
        provenance="{root}/cscore/predictors.json",
        call=call_file("studies.predictors.figures", figure_arguments),
    output:
        **figure_files("{root}/cscore/predictors", "extensions"),
    log:
        "results/logs/draw_predictors/{root}.log",
    localrule: True
