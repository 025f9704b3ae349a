# All studies together: provenance, Table 1, the report and the committed reference.


# The settings, code, data, order and hardware of each run of a study.
rule record_runs:
    input:
        runs=lambda wildcards: needs(provenance(wildcards)["runs"]),
        data=lambda wildcards: needs(provenance(wildcards)["data"]),
    output:
        output=f"{FOLDER}/{{study}}/provenance.json",
    log:
        f"results/logs/record_runs/{SETTINGS.place}/{{study}}.log",
    wildcard_constraints:
        study="|".join(name for name in EXPERIMENTS if EXPERIMENTS[name].provenance),
    params:
        version=version("reporting.provenance", provenance),
        call=call(provenance),
    shell:
        "python -m learnorder.job reporting.provenance {params.call} --log {log:q}"


# Both papers' Table 1 in long form, beside the published figures.
rule join_tables:
    input:
        summaries=lambda wildcards: reference.summaries(wildcards.root, measured(wildcards.root)),
    output:
        typeset("{root}/table1"),
        output="{root}/table1.csv",
    log:
        "results/logs/join_tables/{root}.log",
    params:
        version=version("studies.report.table1"),
        call=call(),
    shell:
        "python -m learnorder.job studies.report.table1 {params.call} --log {log:q}"


# The active scale's table.
rule publish_table:
    input:
        source=f"{FOLDER}/table1.csv",
    output:
        output=report("results/table1.csv", category="tables"),
    log:
        "results/logs/publish_table.log",
    params:
        version=version("reporting.copy"),
        call=call(),
    shell:
        "python -m learnorder.job reporting.copy {params.call} --log {log:q}"


# One self-contained page.
rule write_report:
    input:
        products=report_contents,
    output:
        output="{root}/report.html",
    log:
        "results/logs/write_report/{root}.log",
    params:
        version=version("studies.report.page", repr(reference.STUDIES)),
        call=call(),
    shell:
        "python -m learnorder.job studies.report.page {params.call} --log {log:q}"


# Away from the checkout, the committed measurements come from the package.
rule fetch_reference:
    input:
        source=lambda wildcards: ancient(str(ROOT / reference.FOLDER / wildcards.file)),
    output:
        output="results/reference/{file}",
    log:
        "results/logs/fetch_reference/{file}.log",
    wildcard_constraints:
        file="|".join(reference.packaged(ROOT)) or "(?!)",
    params:
        version=version("reporting.copy"),
        call=call(),
    shell:
        "python -m learnorder.job reporting.copy {params.call} --log {log:q}"


# Add the finished runs under `runs_from` to the reference of the active scale.
rule add_reference:
    log:
        "results/logs/add_reference.log",
    params:
        call=call({"root": ROOT, "given": SETTINGS}),
    shell:
        "python -m learnorder.job studies.report.add_reference {params.call} --log {log:q}"


rule figures:
    """Every figure of both papers."""
    input:
        reference.figures(FOLDER),


rule extensions:
    """All experiments beyond the papers."""
    input:
        rules.orders.input,
        reference.products(FOLDER, reference.EXTENSIONS),
        rules.claims.input,


rule report:
    """The papers' tables and figures, and whichever extensions have been built, on one page."""
    input:
        f"{FOLDER}/report.html",


rule reference:
    """Tables, figures and a report from the committed measurements: no data and no training."""
    input:
        reference_contents,
