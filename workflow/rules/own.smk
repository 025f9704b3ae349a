# Both analyses on the images that `images=PATH` names.


# Decode the files, find the duplicates, and keep each image at the size for training.
use rule cpu_job as prepare_own_images with:
    output:
        "results/data/own_images/{name}.npz",
    log:
        "results/logs/prepare_own_images/{name}.log",
    priority: 1
    threads: SETTINGS.own_resources.reading_threads
    resources:
        **own_needs(gpu=False, threads=SETTINGS.own_resources.reading_threads),
    params:
        command=threaded_step_command,


# Each image as the pretrained model sees it. Only new images are computed.
use rule device_job as extract_own_features with:
    input:
        step_inputs("own_features"),
    output:
        "results/data/own_features/{name}.npz",
    log:
        "results/logs/extract_own_features/{name}.log",
    priority: 1
    threads: SETTINGS.own_resources.reading_threads
    resources:
        **own_needs(gpu=True, threads=SETTINGS.own_resources.reading_threads),
    params:
        command=step_command(**MACHINE),


# How strongly the other images support each label.
use rule device_job as judge_own_labels with:
    input:
        step_inputs("own_judgements"),
    output:
        "results/data/own_judgements/{name}.npz",
    log:
        "results/logs/judge_own_labels/{name}.log",
    priority: 1
    threads: SETTINGS.own_resources.reading_threads
    resources:
        **own_needs(gpu=True, threads=SETTINGS.own_resources.reading_threads),
    params:
        command=step_command(**MACHINE),


# Held-out trainings for `difficulty`, or one seed's folds for `order_effect`.
use rule device_job as train_own with:
    input:
        training_inputs("own"),
    output:
        "results/jobs/own/{name}.json",
    log:
        "results/logs/train_own/{name}.log",
    threads: SETTINGS.own_resources.threads
    resources:
        **own_needs(gpu=True, threads=SETTINGS.own_resources.threads),
    params:
        command=training_command,


# One score for each image, at the chosen effort.
use rule light_job as score_own_images with:
    input:
        step_inputs("own_scores"),
    output:
        "results/data/own_scores/{name}.npz",
    log:
        "results/logs/score_own_images/{name}.log",
    params:
        command=step_command(),


# The scores by file, the duplicates and the skipped files.
use rule light_job as tabulate_difficulty with:
    input:
        own_inputs("difficulty", "data", "scores"),
    output:
        table=f"{OWN_FOLDER}/difficulty.csv",
        duplicates=f"{OWN_FOLDER}/duplicates.csv",
        skipped=f"{OWN_FOLDER}/skipped.csv",
    log:
        "results/logs/tabulate_difficulty.log",
    params:
        **calling("own.difficulty_tables", **own("difficulty", "listing", "data", "scores")),


# The same as one page.
use rule light_job as show_difficulty with:
    input:
        own_inputs("difficulty", "data", "scores"),
    output:
        output=f"{OWN_FOLDER}/difficulty.html",
    log:
        "results/logs/show_difficulty.log",
    params:
        **calling(
            "own.difficulty_page",
            **own("difficulty", "listing", "data", "scores", "about"),
            **own_page("difficulty"),
        ),


# Held-out accuracy after each order and seed.
use rule light_job as measure_order_effect with:
    input:
        own_inputs("order_effect", "runs"),
    output:
        metrics=f"{OWN_FOLDER}/order_effect_runs.csv",
    log:
        "results/logs/measure_order_effect.log",
    params:
        **calling("ordering.measure", **own("order_effect", "runs")),


# The effects of order and seed with their intervals, and the orders themselves.
use rule light_job as tabulate_order_effect with:
    input:
        own_inputs("order_effect", "data", "split", "orders"),
        metrics=f"{OWN_FOLDER}/order_effect_runs.csv",
    output:
        table=f"{OWN_FOLDER}/order_effect.csv",
        exported=directory(f"{OWN_FOLDER}/orders"),
    log:
        "results/logs/tabulate_order_effect.log",
    params:
        **calling(
            "own.order_tables",
            **own("order_effect", "listing", "data", "split", "orders"),
            better=SETTINGS.order_effect.better_order,
        ),


# The same in plain words.
use rule light_job as show_order_effect with:
    input:
        own_inputs("order_effect", "data", "split", "runs"),
        metrics=f"{OWN_FOLDER}/order_effect_runs.csv",
        table=f"{OWN_FOLDER}/order_effect.csv",
    output:
        output=f"{OWN_FOLDER}/order_effect.html",
    log:
        "results/logs/show_order_effect.log",
    params:
        **calling(
            "own.order_page",
            **own("order_effect", "listing", "data", "split", "runs", "about"),
            **own_page("order_effect"),
        ),


rule difficulty:
    """Which of your own images are hard, mislabelled or duplicated? Give images=PATH."""
    input:
        rules.tabulate_difficulty.output,
        rules.show_difficulty.output,


rule order_effect:
    """Does order matter on your own images? Give images=PATH."""
    input:
        rules.tabulate_order_effect.output,
        rules.show_order_effect.output,
