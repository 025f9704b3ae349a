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
