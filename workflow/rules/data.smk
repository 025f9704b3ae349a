# Source files -> prepared images and scores -> splits and folds. These go before any training.

from learnorder.core import plugins
from learnorder.planning.catalogue import downloads


# A file that data_dir lacks.
rule download:
    output:
        output="results/downloads/{file}",
    log:
        "results/logs/download/{file}.log",
    wildcard_constraints:
        file="|".join(downloads()),
    priority: 1
    retries: 0
    params:
        call=call(lambda wildcards: DATA.download(wildcards.file)),
    shell:
        "python -m learnorder.job data.download {params.call} --log {log:q}"


# Small images, as one array.
rule prepare_images:
    input:
        sources=reads("sources"),
    output:
        images="results/data/images/{dataset}-{part}-{digest}.npz",
    log:
        "results/logs/prepare_images/{dataset}-{part}-{digest}.log",
    priority: 1
    params:
        call=planned_call,
    shell:
        "python -m learnorder.job data.images {params.call} --log {log:q}"


# The published C-scores, once they are shown to line up with the images.
rule join_scores:
    input:
        published=reads("source"),
        images=reads("data"),
    output:
        scores="results/data/scores/{dataset}-{digest}.npz",
    log:
        "results/logs/join_scores/{dataset}-{digest}.log",
    priority: 1
    params:
        call=planned_call,
    shell:
        "python -m learnorder.job data.scores {params.call} --log {log:q}"


# Some training rows, for a study that tunes on the validation rows or cannot afford all.
rule sample_rows:
    input:
        split=reads("split"),
    output:
        sample="results/data/samples/{dataset}-{digest}.npz",
    log:
        "results/logs/sample_rows/{dataset}-{digest}.log",
    priority: 1
    params:
        rows=setting("rows"),
        call=planned_call,
    shell:
        "python -m learnorder.job data.sample {params.call} --log {log:q}"


# The 80/20 split, or a fixed sample of rows.
rule draw_split:
    input:
        images=reads("data"),
    output:
        split="results/data/splits/{dataset}-{digest}.npz",
    log:
        "results/logs/draw_split/{dataset}-{digest}.log",
    wildcard_constraints:
        dataset="|".join(plugins.names("datasets")),
    priority: 1
    params:
        test_share=setting("test_share"),
        seed=setting("seed"),
        train_rows=setting("train_rows"),
        call=planned_call,
    shell:
        "python -m learnorder.job data.split {params.call} --log {log:q}"


# One order of the training rows, with its checksum.
rule draw_fold:
    input:
        images=reads("data"),
        split=reads("split"),
        thumbnails=reads("pixels"),
    output:
        order="results/data/folds/{kind}{fold}-{digest}.npz",
    log:
        "results/logs/draw_fold/{kind}{fold}-{digest}.log",
    wildcard_constraints:
        kind="|".join(plugins.names("orders")),
        fold=r"\d+",
    priority: 1
    params:
        call=planned_call,
    shell:
        "python -m learnorder.job orders.arrange {params.call} --log {log:q}"
