# A verdict on each claim of both papers.


# From the measurements alone, by the rules in docs/claims.md.
rule decide_claims:
    input:
        measurements=lambda wildcards: reference.measurements(
            wildcards.root, [n for n in measured(wildcards.root) if n in reference.CLAIMED]
        ),
    output:
        typeset("{root}/claims"),
        table="{root}/claims.csv",
    log:
        "results/logs/decide_claims/{root}.log",
    params:
        version=version("studies.claims.table"),
        call=call(),
    shell:
        "python -m learnorder.job studies.claims.table {params.call} --log {log:q}"


rule claims:
    """A verdict on each claim of both papers."""
    input:
        f"{FOLDER}/claims.csv",
