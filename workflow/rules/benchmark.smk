# Our training loop beside the stock one. It takes all cores, so nothing else runs meanwhile.


BENCHMARKS = {
    "benchmark": {"full": False, "device": SETTINGS.device},
    "benchmark_full": {"full": True, "device": SETTINGS.device},
}


# Quick: the networks at 32 px, and the input pipelines. Full: networks at 224 px, and scaling.
rule run_benchmark:
    output:
        table="results/{name}.csv",
        details="results/{name}_details.csv",
    log:
        "results/logs/run_benchmark/{name}.log",
    wildcard_constraints:
        name="benchmark|benchmark_full",
    threads: 16
    resources:
        **compute_node(SETTINGS.resources, cpus_per_task=16, mem_mb=32000, runtime=60),
    params:
        version=version("benchmark.run", BENCHMARKS),
        call=call(lambda wildcards: BENCHMARKS[wildcards.name]),
    shell:
        "python -m learnorder.job benchmark.run {params.call} --log {log:q}"


# Each contender's speed.
rule draw_benchmark:
    input:
        details="results/{name}_details.csv",
    output:
        **figure("results/{name}", "benchmark"),
    log:
        "results/logs/draw_benchmark/{name}.log",
    wildcard_constraints:
        name="benchmark|benchmark_full",
    params:
        version=version("benchmark.figure"),
        call=call(),
    shell:
        "python -m learnorder.job benchmark.figure {params.call} --log {log:q}"


rule benchmark:
    """The quick benchmark: about a quarter of an hour on two cores."""
    input:
        "results/benchmark.csv",
        "results/benchmark.png",


rule benchmark_full:
    """The rest of the benchmark."""
    input:
        "results/benchmark_full.csv",
        "results/benchmark_full.png",


ACCURACY = {
    name: {
        "dataset": name,
        "data": DATA.images(name, "train"),
        "split": DATA.split(name, 45_000),
        "scores": DATA.published_scores(name),
        "ours": SETTINGS.difficulty.model_dump(include={"network", "recipe", "augmentation"}),
        "precision": SETTINGS.precision,
    }
    for name in ("cifar100", "cifar10")
}


# The network that `difficulty` trains, beside `small` and a stock ResNet-18, on one thread.
rule race_networks:
    input:
        lambda wildcards: needs(ACCURACY[wildcards.dataset]),
    output:
        output="results/benchmark_accuracy/{dataset}.csv",
    log:
        "results/logs/race_networks/{dataset}.log",
    resources:
        **compute_node(SETTINGS.resources, gpu=False, cpus_per_task=1, mem_mb=4000, runtime=90),
    params:
        version=version("benchmark.accuracy", lambda wildcards: ACCURACY[wildcards.dataset]),
        call=call(lambda wildcards: ACCURACY[wildcards.dataset]),
    shell:
        "python -m learnorder.job benchmark.accuracy {params.call} --log {log:q}"


rule benchmark_accuracy:
    """Accuracy against seconds on CIFAR: about 20 minutes on two cores."""
    input:
        curves=expand("results/benchmark_accuracy/{dataset}.csv", dataset=ACCURACY),
    output:
        **figure("results/benchmark_accuracy", "benchmark"),
        table="results/benchmark_accuracy.csv",
    log:
        "results/logs/benchmark_accuracy.log",
    params:
        version=version("benchmark.accuracy_figure"),
        call=call(),
    shell:
        "python -m learnorder.job benchmark.accuracy_figure {params.call} --log {log:q}"
