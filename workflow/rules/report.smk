# All studies together: provenance, Table 1, the verdicts, the report and the committed reference.
#
# A `derive` rule calls `main` of the module that its `call_file` names. The arguments are the
# rule's named inputs and outputs, and what the function beside that module returns.
# The rules at the end have no job. They are the names that a user types, each for a list of files.
#
# FOLDER is the active settings' folder, such as results/cpu. {folder} is that or, under a tag, the
# scale's own. {root} may also be one under results/reference, which has measurements but no runs.


# The settings, code, data, order and hardware of each run of a study. The predictors' provenance is
# written by the rule that measures them.
use rule derive as record_runs with:
    input:
        stored_inputs(provenance_arguments),
        call=call_file("reporting.provenance", provenance_arguments),
    output:
        output="{folder}/{study}/provenance.json",
    log:
        "results/logs/record_runs/{folder}/{study}.log",
    wildcard_constraints:
        study=one_of(STUDIES.keys() - {"predictors"}),
    localrule: True


# Both papers' Table 1 in long form, beside the published figures.
use rule derive as join_tables with:
    input:
        unpack(table1_inputs),
        call=call_file("studies.report.table1", table1_inputs),
    output:
        typeset_files("{root}/table1"),
        output="{root}/table1.csv",
    log:
        "results/logs/join_tables/{root}.log",
    localrule: True


# Every number that the papers print, beside ours.
use rule derive as list_published with:
    input:
        unpack(published_inputs),
        call=call_file("studies.report.published_table", published_inputs),
    output:
        typeset_files("{root}/published"),
        table="{root}/published.csv",
    log:
        "results/logs/list_published/{root}.log",
    localrule: True


if SETTINGS.tag:

    # Under a tag this target means the variation's table, and leaves the plain file alone.
    rule:
        name:
            "results/table1.csv"
        input:
            TABLE,

else:

    # Copy the active scale's table to results/table1.csv.
    use rule derive as publish_table with:
        input:
            source=f"{FOLDER}/table1.csv",
            call=call_file("reporting.copy", published_table_arguments),
        output:
            output=report(TABLE, category="tables"),
        log:
            "results/logs/publish_table.log",
        localrule: True


# Decide each of the papers' claims from the measurements, by the rules in docs/claims.md.
use rule derive as decide_claims with:
    input:
        unpack(claims_inputs),
        call=call_file("studies.claims.table", claims_inputs),
    output:
        typeset_files("{root}/claims", "{root}/power"),
        table="{root}/claims.csv",
        power="{root}/power.csv",
        evidence="{root}/evidence.csv",
    log:
        "results/logs/decide_claims/{root}.log",
    localrule: True


# The report: one self-contained page.
use rule derive as write_report with:
    input:
        report_inputs,
        call=call_file("studies.report.page", report_arguments),
    output:
        output="{root}/report.html",
    log:
        "results/logs/write_report/{root}.log",
    localrule: True


# In a folder that is not the checkout, copy the committed measurements from the package.
use rule derive as fetch_reference with:
    input:
        source=packaged_measurement,
        call=call_file("reporting.copy"),
    output:
        output="results/reference/{file}",
    log:
        "results/logs/fetch_reference/{file}.log",
    wildcard_constraints:
        file=one_of(reference.packaged(ROOT)),
    localrule: True


# Add the finished runs under `runs_from` to the reference of the active scale, or of its tag.
use rule derive as add_reference with:
    input:
        call=call_file("studies.report.add_reference", add_reference_arguments),
    output:
        [],
    log:
        "results/logs/add_reference.log",
    localrule: True


for name in extension_names():

    rule:
        """One further study. docs/results.md lists its files."""
        name:
            name
        input:
            target_inputs(*extension_files(name)),


rule figures:
    """Every figure of both papers."""
    input:
        target_inputs(*papers_figures()),


rule claims:
    """A verdict on each claim of both papers."""
    input:
        target_inputs(f"{FOLDER}/claims.csv"),


rule extensions:
    """All experiments beyond the papers."""
    input:
        target_inputs(
            *extension_files(*extension_names()),
            f"{FOLDER}/ordering/variance.csv",
            f"{FOLDER}/claims.csv",
        ),


rule report:
    """One page with each study whose runs are all stored. It trains nothing."""
    input:
        target_inputs(f"{FOLDER}/report.html"),


rule reference:
    """Tables, figures and a report from the committed measurements: no data and no training."""
    input:
        target_inputs(reference_files),
