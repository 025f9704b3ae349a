# A variation, `tag=NAME`, beside its scale's own settings. They share their runs.

# The plain side is measured by the same programs. Its tables and figures need no rules of their own.
for study, experiment in (PLAIN or {}).items():
    for work in filter(None, (experiment.measure, experiment.provenance, experiment.summarise)):
        folder = Path(PLAIN_FOLDER, reference.STUDIES[study].measurements[0]).parent
        name = f"plain_{study}_{work.module.rpartition('.')[2]}"

        rule:
            name:
                name
            input:
                [ancient(path) for path in needs(work.arguments)],
            output:
                **{key: str(folder / file) for key, file in work.outputs.items()},
            log:
                f"results/logs/{name}/{SETTINGS.scale}.log",
            params:
                program=lambda wildcards, output, module=work.module: module,
                version=version(work.module, work.arguments),
                call=call(work.arguments),
            shell:
                "python -m learnorder.job {params.program} {params.call} --log {log:q}"


# Each metric of the variation minus the plain one's, paired by seed.
rule tabulate_comparison:
    input:
        plain=compared(PLAIN_FOLDER),
        tagged=compared(FOLDER),
    output:
        typeset(f"{FOLDER}/comparison"),
        table=f"{FOLDER}/comparison.csv",
    log:
        f"results/logs/tabulate_comparison/{SETTINGS.place}.log",
    params:
        version=version("studies.report.comparison"),
        call=call(lambda wildcards: {"studies": varied()}),
    shell:
        "python -m learnorder.job studies.report.comparison {params.call} --log {log:q}"


rule compare:
    """A variation beside the scale's own settings. Give tag=NAME and the settings to change."""
    input:
        f"{FOLDER}/comparison.csv",
        both_sides,


if SETTINGS.tag:

    # Under a tag this target means the variation's table, and leaves the plain file alone.
    rule:
        name:
            "results/table1.csv"
        input:
            f"{FOLDER}/table1.csv",
