# A user's files -> prepared images.


# Decode the files, find exact duplicates, and keep each image at the size for training.
rule prepare_own_images:
    input:
        listed=reads("listing"),
    output:
        images="results/data/own_images/own-{digest}.npz",
    log:
        "results/logs/prepare_own_images/own-{digest}.log",
    priority: 1
    threads: READING_THREADS
    resources:
        **compute_node(SETTINGS.own_resources, gpu=False, cpus_per_task=READING_THREADS),
    params:
        side=setting("side"),
        call=planned_call,
    shell:
        "python -m learnorder.job own.ingest.prepare {params.call} --log {log:q}"
