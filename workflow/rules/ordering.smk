# The ordering paper: train in ten orders and with five seeds, and test whether the orders differ.
#
# The runs are planned in studies/ordering/plan.py. The `train` rule only claims their jobs, and
# `job_inputs` gives names to the inputs that the plan chose. Its output is a ticket, which stands
# for the runs that the job stores.
#
# A `derive` rule calls `main` of the module that its `call_file` names, with the rule's named files
# and what the `..._arguments` function takes from the plan. `stored_inputs` adds the stored runs
# and data among those, and so has them made first.
#
# {folder} is a folder such as results/cpu. {root} may also be one under results/reference, which
# has measurements but no runs.


# Train one setting and seed in each fold's order. One job takes them in turn, on one machine.
use rule train as train_ordering with:
    input:
        images=job_inputs("train.data"),
        sample=job_inputs("train.split"),
        folds=job_inputs("order"),
        test_set=job_inputs("tests"),
        others=job_inputs(),
    output:
        ticket("runs/ordering/{setting}-seed{seed}"),
    log:
        "results/logs/runs/ordering/{setting}-seed{seed}.{digest}.log",


# Accuracy@1, accuracy@5, NDCG@5 and loss: here, and in every other study of classifiers.
use rule derive as measure_ordering with:
    input:
        stored_inputs(measure_arguments),
        call=call_file("studies.ordering.measure", measure_arguments),
    output:
        metrics="{folder}/{study}/metrics.csv",
    log:
        "results/logs/measure_ordering/{folder}/{study}.log",
    wildcard_constraints:
        study=one_of(studies_measured_by("studies.ordering.measure")),
    localrule: True


# The first rows of each fold, and the classes in the first batches of two folds.
use rule derive as summarise_folds with:
    input:
        stored_inputs(summary_arguments),
        call=call_file("studies.ordering.summarise", summary_arguments),
    output:
        folds="{folder}/{study}/folds.csv",
        batches="{folder}/{study}/batches.csv",
    log:
        "results/logs/summarise_folds/{folder}/{study}.log",
    wildcard_constraints:
        study="ordering",
    localrule: True


# Table 1: the one-way ANOVA, and beside it the one with the seed as a block.
use rule derive as tabulate_ordering with:
    input:
        metrics="{root}/ordering/metrics.csv",
        provenance="{root}/ordering/provenance.json",
        call=call_file("studies.ordering.table"),
    output:
        typeset_files("{root}/ordering/table1", "{root}/ordering/anova"),
        table="{root}/ordering/table1.csv",
        anova="{root}/ordering/anova.csv",
        summary="{root}/ordering/summary.csv",
    log:
        "results/logs/tabulate_ordering/{root}.log",
    localrule: True


# Split each setting's variance into the parts due to the fold, the seed and their interaction.
use rule derive as split_variance with:
    input:
        metrics="{root}/{study}/metrics.csv",
        provenance="{root}/{study}/provenance.json",
        call=call_file("studies.ordering.variance"),
    output:
        typeset_files("{root}/{study}/variance"),
        table="{root}/{study}/variance.csv",
    log:
        "results/logs/split_variance/{root}/{study}.log",
    wildcard_constraints:
        study="ordering|more_folds",
    localrule: True


# Figures 1 to 5.
use rule derive as draw_ordering with:
    input:
        metrics="{root}/ordering/metrics.csv",
        folds="{root}/ordering/folds.csv",
        batches="{root}/ordering/batches.csv",
        provenance="{root}/ordering/provenance.json",
        call=call_file("studies.ordering.figures", figure_arguments),
    output:
        **figure_files("{root}/ordering/fig{number}", "ordering"),
    log:
        "results/logs/draw_ordering/{root}/{number}.log",
    localrule: True


# Copy a stored order to a plain name, so that it can be shared.
use rule derive as export_order with:
    input:
        stored_inputs(exported_order_arguments),
        call=call_file("reporting.copy", exported_order_arguments),
    output:
        output="{place}/exported/{order}.npz",
    log:
        "results/logs/export_order/{place}/{order}.log",
    wildcard_constraints:
        place=re.escape(FOLDER),
        order=one_of(EXPORTED_ORDERS),
    localrule: True


ruleorder: train_ordering > train
