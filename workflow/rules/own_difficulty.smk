# Which of a user's images are hard, mislabelled or duplicated?
#
# The library plans the jobs that store data and runs. The first four rules only give them a name
# and their resources: {step} matches a planned job's label, such as runs/own/dynamics.
#
# A `derive` rule calls `main` of the module that its `call_file` names, with the rule's named files
# and what the `..._arguments` function takes from the plan. `stored_inputs` adds the stored runs
# and data among those, and so has them made first.
#
# {own} is the folder results/own/<name>. `must_be_rewritten` forces a job if there are new
# decisions, or if the user has edited one of those tables. `update` keeps Snakemake from deleting a
# table before its job.


# Decode the files, find exact duplicates, and keep each image small: in colour for training, or
# in grey for the search for near copies.
use rule prepare as prepare_own_images with:
    wildcard_constraints:
        step="data/own_(images|greys)/.+",
    threads: READING_THREADS
    resources:
        **node_resources(SETTINGS.own_resources, gpu=False, cores=READING_THREADS),


# Compute each new image's features with the pretrained model. The rule also runs what reads them:
# the search for copies, the scores from neighbours' labels, and the linear probes.
use rule prepare_own_images as extract_own_features with:
    wildcard_constraints:
        step=r"data/(own_features|copies|own_judgements|own_rows)/own(-\w+)?",
    resources:
        **node_resources(SETTINGS.own_resources, cores=READING_THREADS),


# Short trainings, each of which predicts the images that it left out.
use rule train as train_own_held_out with:
    wildcard_constraints:
        step="runs/own/ratio.+",
    threads: SETTINGS.own_resources.threads
    resources:
        **node_resources(SETTINGS.own_resources),


# One short training, which records how confident it is of each label.
use rule train_own_held_out as train_own_dynamics with:
    wildcard_constraints:
        step="runs/own/dynamics",


# The scores by file, the exact and near copies, and the skipped files. It warns of leaks.
use rule derive as tabulate_difficulty with:
    input:
        stored_inputs(difficulty_table_arguments),
        call=call_file(
            "own.difficulty.table",
            difficulty_table_arguments,
            always=must_be_rewritten(*DIFFICULTY_TABLES),
        ),
    output:
        table=update("{own}/difficulty.csv"),
        duplicates="{own}/duplicates.csv",
        near_duplicates="{own}/near_duplicates.csv",
        skipped="{own}/skipped.csv",
    log:
        "results/logs/tabulate_difficulty/{own}.log",
    localrule: True


# One page on which to review doubted labels, leaks and copies, and to decide on them.
use rule derive as show_difficulty with:
    input:
        stored_inputs(difficulty_page_arguments),
        call=call_file("own.difficulty.page", difficulty_page_arguments),
    output:
        output="{own}/difficulty.html",
    log:
        "results/logs/show_difficulty/{own}.log",
    localrule: True
    threads: READING_THREADS


rule difficulty:
    """Which of your own images are hard, mislabelled or duplicated? Give images=PATH."""
    input:
        target_inputs(*own_outputs(rules.tabulate_difficulty, rules.show_difficulty)),


ruleorder:
    prepare_own_images
    > extract_own_features
    > train_own_held_out
    > train_own_dynamics
    > train
    > prepare
