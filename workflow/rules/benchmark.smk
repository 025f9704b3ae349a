# Our training loop beside the stock one. It takes all cores, so nothing else runs meanwhile.


# cifar-resnet18 and the input pipelines.
use rule device_job as run_benchmark with:
    output:
        table="results/benchmark.csv",
        details="results/benchmark_details.csv",
    log:
        "results/logs/benchmark.log",
    threads: 16
    resources:
        cpus_per_task=16,
        mem_mb=32000,
        runtime=60,
    params:
        **calling("benchmark.run", full=False, device=SETTINGS.device),


# The networks at 224 px, and how packing and training scale.
use rule device_job as run_benchmark_full with:
    output:
        table="results/benchmark_full.csv",
        details="results/benchmark_full_details.csv",
    log:
        "results/logs/benchmark_full.log",
    threads: 16
    resources:
        cpus_per_task=16,
        mem_mb=32000,
        runtime=60,
    params:
        **calling("benchmark.run", full=True, device=SETTINGS.device),


use rule light_job as draw_benchmark with:
    input:
        details="results/{name}_details.csv",
    output:
        **figure("results/{name}", "benchmark"),
    log:
        "results/logs/draw_benchmark/{name}.log",
    wildcard_constraints:
        name="benchmark|benchmark_full",
    params:
        **calling("benchmark.figure"),


rule benchmark:
    """The quick benchmark: about ten minutes on two cores."""
    input:
        "results/benchmark.csv",
        "results/benchmark.png",


rule benchmark_full:
    """The rest of the benchmark."""
    input:
        "results/benchmark_full.csv",
        "results/benchmark_full.png",
