# Both papers together: Table 1, the figures, the report and the committed reference.


# Both papers' Table 1 in long form, beside the published figures.
use rule light_job as join_tables with:
    input:
        summaries=lambda wildcards: reference.summaries(wildcards.root, available(wildcards.root)),
    output:
        typeset("{root}/table1"),
        output="{root}/table1.csv",
    log:
        "results/logs/join_tables/{root}.log",
    params:
        **calling("reporting.table1", published=published),


# The active scale's table.
use rule light_job as publish_table with:
    input:
        source=f"{HERE}/table1.csv",
    output:
        output=report("results/table1.csv", category="tables"),
    log:
        "results/logs/publish_table.log",
    params:
        **calling("reporting.copy"),


rule figures:
    """Every figure of both papers."""
    input:
        reference.figures(HERE),


# One self-contained page.
use rule light_job as write_report with:
    input:
        products=report_contents,
    output:
        output="{root}/report.html",
    log:
        "results/logs/write_report/{root}.log",
    params:
        **calling("reporting.page", published=published, template=template),


rule report:
    """The papers' tables and figures, and whichever extensions have been built, on one page."""
    input:
        f"{HERE}/report.html",


# Away from the checkout, the committed measurements come from the package.
use rule light_job as fetch_reference with:
    input:
        source=lambda wildcards: ancient(str(ROOT / reference.FOLDER / wildcards.file)),
    output:
        output="results/reference/{file}",
    log:
        "results/logs/fetch_reference/{file}.log",
    wildcard_constraints:
        file="|".join(reference.packaged(ROOT)) or "(?!)",
    params:
        **calling("reporting.copy"),


rule reference:
    """Tables, figures and a report from the committed measurements: no data and no training."""
    input:
        reference_contents,


# Add the finished runs under `runs_from` to the reference of the active scale.
use rule light_job as add_reference with:
    log:
        "results/logs/add_reference.log",
    params:
        **calling("reporting.add_reference", root=ROOT, given=encode(SETTINGS)),
