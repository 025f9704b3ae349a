# From source files to prepared images and scores, and on to splits, folds and features.
#
# The plan says what each job does. A rule here only gives one folder's steps their resources, and
# a name in Snakemake's output. `ruleorder` prefers it to the general rule, `prepare`.
#
# {step} matches a planned job's label, such as data/images/cifar10-train. `job_inputs("data")` is
# the file in that job's argument `data`, and `job_inputs()` is all that it reads. A rule is built
# on `train` if its jobs may use a GPU, even if they train nothing.


# Download a file that data_dir lacks, or a pretrained model. No other job reaches the network.
use rule prepare as download with:
    wildcard_constraints:
        step="downloads/.+",
    retries: 0
    localrule: True


# Read a data set of small images into one array.
use rule prepare as prepare_images with:
    input:
        sources=job_inputs("sources"),
        others=job_inputs(),
    wildcard_constraints:
        step="data/images/.+",
    localrule: True


# Store the published C-scores, after checking that they line up with the images.
use rule prepare as join_scores with:
    input:
        published=job_inputs("source"),
        images=job_inputs("data"),
        others=job_inputs(),
    wildcard_constraints:
        step="data/scores/.+",
    localrule: True


# The 80/20 split, a fixed sample of rows, or a split of the user's images.
use rule prepare as draw_split with:
    input:
        images=job_inputs("data"),
        copies=job_inputs("copies"),
        others=job_inputs(),
    wildcard_constraints:
        step="data/splits/.+",
    localrule: True


# One order of the training rows, with its checksum.
use rule prepare as draw_fold with:
    input:
        images=job_inputs("data"),
        split=job_inputs("split"),
        guides=job_inputs("pixels", "scores", "targets"),
        others=job_inputs(),
    wildcard_constraints:
        step="data/folds/.+",
    localrule: True


# A share of ImageNet's photographs, shrunk, in one file that is quick to read in any order.
use rule prepare as pack_shard with:
    wildcard_constraints:
        step="data/shards/.+",
    resources:
        **node_resources(SETTINGS.resources, gpu=False, cores=1, mem_mb=2000),


# Each image's features from a pretrained model, or its pixels.
use rule train as extract_features with:
    wildcard_constraints:
        step="data/features/.+",
    priority: 1


# From the features: each example's neighbours, its copies, and the support for its label.
# The pattern leaves out the label `own`, which has a rule in own_difficulty.smk.
use rule train as find_neighbours with:
    wildcard_constraints:
        step=r"data/(neighbours|copies|own_judgements)/(?!own\.).+",


ruleorder:
    prepare_images
    > join_scores
    > draw_split
    > draw_fold
    > pack_shard
    > extract_features
    > find_neighbours
    > prepare
