# Our training loop and our network, beside stock ones.
#
# A `derive` rule calls `main` of the module that its `call_file` names. The arguments are the
# rule's named inputs and outputs, and what the function beside that module returns.
# `node_resources` is what its job asks of a cluster. `localrule` keeps a job off the cluster.


# Quick: the networks at 32 px, and the input pipelines. Full: networks at 224 px, and scaling.
# It takes all cores, so nothing else runs meanwhile.
use rule derive as run_benchmark with:
    input:
        call=call_file("benchmark.run", benchmark_arguments),
    output:
        table="results/{name}.csv",
        details="results/{name}_details.csv",
    log:
        "results/logs/run_benchmark/{name}.log",
    wildcard_constraints:
        name="benchmark|benchmark_full",
    threads: 16
    resources:
        **node_resources(SETTINGS.resources, cores=16, mem_mb=32000, minutes=60),


# Draw each contender's speed.
use rule derive as draw_benchmark with:
    input:
        details="results/{name}_details.csv",
        call=call_file("benchmark.figure", figure_arguments),
    output:
        **figure_files("results/{name}", "benchmark"),
    log:
        "results/logs/draw_benchmark/{name}.log",
    wildcard_constraints:
        name="benchmark|benchmark_full",
    localrule: True


# The network that `difficulty` trains, beside `small` and a stock ResNet-18, on one thread.
use rule derive as race_networks with:
    input:
        stored_inputs(race_arguments),
        call=call_file("benchmark.accuracy", race_arguments),
    output:
        output="results/benchmark_accuracy/{dataset}.csv",
    log:
        "results/logs/race_networks/{dataset}.log",
    resources:
        **node_resources(SETTINGS.resources, gpu=False, cores=1, mem_mb=4000, minutes=90),


# Draw their accuracy against the seconds of training.
use rule derive as draw_race with:
    input:
        curves=expand("results/benchmark_accuracy/{dataset}.csv", dataset=["cifar100", "cifar10"]),
        call=call_file("benchmark.accuracy_figure", figure_arguments),
    output:
        **figure_files("results/benchmark_accuracy", "benchmark"),
        table="results/benchmark_accuracy.csv",
    log:
        "results/logs/draw_race.log",
    localrule: True


rule benchmark:
    """The quick benchmark: about a quarter of an hour on two cores."""
    input:
        target_inputs("results/benchmark.csv", "results/benchmark.png"),


rule benchmark_full:
    """The rest of the benchmark."""
    input:
        target_inputs("results/benchmark_full.csv", "results/benchmark_full.png"),


rule benchmark_accuracy:
    """Accuracy against seconds on CIFAR: about 20 minutes on two cores."""
    input:
        target_inputs(*rules.draw_race.output),
