# The three kinds of job. Every other rule takes one of them, and adds its files and its call.


# Takes seconds, or needs the network: it runs on the submitting host.
rule light_job:
    log:
        "results/logs/light_job.log",
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=3000,
        runtime=60,
    params:
        command="true",
    shell:
        "{params.command} --log {log:q}"


# Takes one core of a compute node.
rule cpu_job:
    log:
        "results/logs/cpu_job.log",
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        **cluster(gpu=False),
        cpus_per_task=1,
        mem_mb=2000,
        runtime=SETTINGS.resources.minutes,
    params:
        command="true",
    shell:
        "{params.command} --log {log:q}"


# Runs a network, on a GPU unless `device` says otherwise.
rule device_job:
    log:
        "results/logs/device_job.log",
    conda:
        "../../envs/environment.yaml"
    threads: SETTINGS.resources.threads
    resources:
        **cluster(gpu=True),
        gpu=gpus,
        cpus_per_task=SETTINGS.resources.threads,
        mem_mb=SETTINGS.resources.mem_mb,
        runtime=SETTINGS.resources.minutes,
    params:
        command="true",
    shell:
        "exec {params.command} --log {log:q}"
