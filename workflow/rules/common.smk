# The three base rules, which hold the shell commands: `prepare`, `train` and `derive`.
#
# `prepare` and `train` make stored files, which the library has planned in Python. Snakemake
# deletes a failed job's outputs, so such a file is never one. The output is a ticket, a temporary
# list of what the job stored: results/tickets/<label>.<digest>. Here {step} matches the label, such
# as runs/cscore/bpr-seed0. By {digest}, the `job_...` functions find the job in the plan.
#
# `derive` makes ordinary outputs. Its input `call` is a JSON file that names the module to run.
#
# Any other rule with a job is `use rule prepare as ...` or the like, with its own files. Snakemake
# does not pass `localrule: True` on, so each rule that stays off the cluster must repeat it.


# Store one step's file. It makes any step under results/data/ that has no rule of its own.
rule prepare:
    input:
        job_inputs(),
    output:
        ticket("{step}"),
    log:
        "results/logs/{step}.{digest}.log",
    wildcard_constraints:
        step="data/.+",
    priority: 1
    localrule: True
    conda:
        "../../envs/environment.yaml"
    params:
        offline=job_offline_flag,
        program=job_program,
        arguments=job_arguments,
        code=job_code_digests,
    shell:
        "HF_HUB_OFFLINE={params.offline:q} python -m learnorder.job {params.program} "
        "{params.arguments:q} --inputs {input:q} --code {params.code} "
        "--ticket {output:q} --log {log:q}"


# Train some runs in turn, and store each. It makes any run that has no rule of its own.
use rule prepare as train with:
    wildcard_constraints:
        step="runs/.+",
    priority: 0
    threads: job_threads
    resources:
        **node_resources(job_resources),


# Write a table, a figure or a page. The program gets the named inputs and outputs as arguments.
# This rule is only a pattern for others: no file matches its own output.
rule derive:
    input:
        call=call_file("reporting.copy"),
    output:
        "results/{nothing}",
    log:
        "results/logs/{nothing}.log",
    wildcard_constraints:
        nothing=one_of([]),
    localrule: True
    conda:
        "../../envs/environment.yaml"
    params:
        offline=call_offline_flag,
        program=call_program,
        files=file_arguments,
    shell:
        "HF_HUB_OFFLINE={params.offline:q} python -m learnorder.job {params.program} "
        "{params.files:q} --call {input.call:q} --inputs {input:q} --log {log:q}"


# Snakemake would call a file of another scale or tag up to date, whatever it was made from.
# This rule claims such files, so that the command stops and names the settings that they need.
use rule derive as other_settings with:
    output:
        "results/{other}",
    log:
        "results/logs/{other}.log",
    wildcard_constraints:
        other=other_settings_pattern(),
    localrule: True
