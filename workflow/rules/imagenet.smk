# ImageNet's photographs -> a few large files that are quick to read in any order.


# The file names and labels.
rule list_imagenet:
    input:
        photographs=reads("root"),
    output:
        index="results/data/indexes/{dataset}-{part}-{digest}.npz",
    log:
        "results/logs/list_imagenet/{dataset}-{part}-{digest}.log",
    priority: 1
    params:
        call=planned_call,
    shell:
        "python -m learnorder.job data.imagenet.index {params.call} --log {log:q}"


# A share of the photographs, shrunk, in one file.
rule pack_shard:
    input:
        index=reads("index"),
    output:
        shard="results/data/shards/{dataset}-{part}-{shard}-{digest}.npz",
    log:
        "results/logs/pack_shard/{dataset}-{part}-{shard}-{digest}.log",
    priority: 1
    threads: 1
    resources:
        **compute_node(SETTINGS.resources, gpu=False, cpus_per_task=1, mem_mb=2000),
    params:
        short_side=setting("short_side"),
        quality=setting("quality"),
        call=planned_call,
    shell:
        "python -m learnorder.job data.imagenet.pack {params.call} --log {log:q}"


# Where each photograph lies in the shards.
rule join_shards:
    input:
        index=reads("index"),
        shards=reads("shards"),
    output:
        store="results/data/stores/{dataset}-{part}-{digest}.npz",
    log:
        "results/logs/join_shards/{dataset}-{part}-{digest}.log",
    priority: 1
    params:
        call=planned_call,
    shell:
        "python -m learnorder.job data.imagenet.store {params.call} --log {log:q}"
