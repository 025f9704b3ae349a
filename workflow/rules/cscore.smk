# The cscore paper: predict C-scores by regression, by ranking pairs and by bins.
#
# The runs are planned in studies/cscore/plan.py. A `train` or `prepare` rule only claims the jobs
# whose label matches, and `job_inputs` gives names to the inputs that the plan chose for them.
# Its output is a ticket, which stands for the files that the job stores.
#
# A `derive` rule calls `main` of the module that its `call_file` names, with the rule's named files
# and what the `..._arguments` function takes from the plan. `stored_inputs` adds the stored runs
# and data among those, and so has them made first.
#
# {folder} is a folder such as results/cpu. {root} may also be one under results/reference, which
# has measurements but no runs.


# Classifiers on random subsets, each of which predicts the rows that it did not see.
use rule train as train_on_subsets with:
    input:
        images=job_inputs("train.data"),
        split=job_inputs("train.split"),
        labels=job_inputs("train.targets"),
        others=job_inputs(),
    wildcard_constraints:
        step="runs/subsets/.+",


# For data without published C-scores: held-out accuracy, averaged over subset ratios.
use rule prepare as estimate_scores with:
    input:
        runs=job_inputs("runs"),
        images=job_inputs("data"),
        others=job_inputs(),
    wildcard_constraints:
        step="data/estimates/.+",
    localrule: True


# Train one method with one seed, and predict the held-out rows and the unseen task.
use rule train as train_cscore with:
    input:
        images=job_inputs("train.data"),
        scores=job_inputs("train.targets"),
        split=job_inputs("train.split"),
        test_sets=job_inputs("tests"),
        weights=job_inputs("pretrained"),
        others=job_inputs(),
    output:
        ticket("runs/cscore/{method}-seed{seed}"),
    log:
        "results/logs/runs/cscore/{method}-seed{seed}.{digest}.log",


# Spearman, MSE, bin accuracy and pair accuracy, at the end and over epochs.
use rule derive as measure_cscore with:
    input:
        stored_inputs(measure_arguments),
        call=call_file("studies.cscore.measure", measure_arguments),
    output:
        metrics="{folder}/{study}/metrics.csv",
        curves="{folder}/{study}/curves.csv",
    log:
        "results/logs/measure_cscore/{folder}/{study}.log",
    wildcard_constraints:
        study=one_of(studies_measured_by("studies.cscore.measure")),
    localrule: True


# Histograms of the scores, and what a constant or a class mean would achieve.
use rule derive as summarise_scores with:
    input:
        stored_inputs(summary_arguments),
        call=call_file("studies.cscore.summarise", summary_arguments),
    output:
        baselines="{folder}/{study}/baselines.csv",
        histograms="{folder}/{study}/histograms.csv",
    log:
        "results/logs/summarise_scores/{folder}/{study}.log",
    wildcard_constraints:
        study="cscore",
    localrule: True


# Table 1.
use rule derive as tabulate_cscore with:
    input:
        metrics="{root}/cscore/metrics.csv",
        provenance="{root}/cscore/provenance.json",
        call=call_file("studies.cscore.table"),
    output:
        typeset_files("{root}/cscore/table1"),
        table="{root}/cscore/table1.csv",
        summary="{root}/cscore/summary.csv",
    log:
        "results/logs/tabulate_cscore/{root}.log",
    localrule: True


# Figures 1 to 4.
use rule derive as draw_cscore with:
    input:
        metrics="{root}/cscore/metrics.csv",
        curves="{root}/cscore/curves.csv",
        baselines="{root}/cscore/baselines.csv",
        histograms="{root}/cscore/histograms.csv",
        provenance="{root}/cscore/provenance.json",
        call=call_file("studies.cscore.figures", figure_arguments),
    output:
        **figure_files("{root}/cscore/fig{number}", "cscore"),
    log:
        "results/logs/draw_cscore/{root}/{number}.log",
    localrule: True


ruleorder: train_on_subsets > train_cscore > estimate_scores > train > prepare
