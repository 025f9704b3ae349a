# Source files -> prepared images and scores -> splits and folds. These go before any training.


# A file that data_dir lacks.
use rule light_job as download with:
    output:
        "results/downloads/{file}",
    log:
        "results/logs/download/{file}.log",
    wildcard_constraints:
        file="|".join(MD5),
    priority: 1
    retries: 0
    params:
        command=lambda wildcards, output: command(
            "data.download", WORK.data.download(wildcards.file) | {"output": output[0]}
        ),


# Fill Hugging Face's cache from the submitting host, since compute nodes may have no network.
use rule light_job as download_model with:
    output:
        "results/downloads/models/{model}.json",
    log:
        "results/logs/download_model/{model}.log",
    priority: 1
    params:
        command=lambda wildcards, output: command(
            "data.download_model", {"model": wildcards.model, "output": output[0]}
        ),


# Small images, as one array.
use rule light_job as prepare_images with:
    input:
        step_inputs("images"),
    output:
        "results/data/images/{name}.npz",
    log:
        "results/logs/prepare_images/{name}.log",
    priority: 1
    params:
        command=step_command(),


# ImageNet's file names and labels.
use rule light_job as list_imagenet with:
    input:
        step_inputs("indexes"),
    output:
        "results/data/indexes/{name}.npz",
    log:
        "results/logs/list_imagenet/{name}.log",
    priority: 1
    params:
        command=step_command(),


# A share of ImageNet's photographs, in one large file.
use rule cpu_job as pack_shard with:
    input:
        step_inputs("shards"),
    output:
        "results/data/shards/{name}.npz",
    log:
        "results/logs/pack_shard/{name}.log",
    priority: 1
    params:
        command=step_command(),


# Where each photograph lies in the shards.
use rule light_job as join_shards with:
    input:
        step_inputs("stores"),
    output:
        "results/data/stores/{name}.npz",
    log:
        "results/logs/join_shards/{name}.log",
    priority: 1
    params:
        command=step_command(),


# The published C-scores, once they are shown to line up with the images.
use rule light_job as join_scores with:
    input:
        step_inputs("scores"),
    output:
        "results/data/scores/{name}.npz",
    log:
        "results/logs/join_scores/{name}.log",
    priority: 1
    params:
        command=step_command(),


# The 80/20 split, or a fixed sample of rows.
use rule light_job as draw_split with:
    input:
        step_inputs("splits"),
    output:
        "results/data/splits/{name}.npz",
    log:
        "results/logs/draw_split/{name}.log",
    priority: 1
    params:
        command=step_command(),


# One order of the training rows, with its checksum.
use rule light_job as draw_fold with:
    input:
        step_inputs("folds"),
    output:
        "results/data/folds/{name}.npz",
    log:
        "results/logs/draw_fold/{name}.log",
    priority: 1
    params:
        command=step_command(),


# Each image as a pretrained model sees it, or its pixels.
use rule device_job as extract_features with:
    input:
        step_inputs("features"),
    output:
        "results/data/features/{name}.npz",
    log:
        "results/logs/extract_features/{name}.log",
    priority: 1
    params:
        command=step_command(**MACHINE),
