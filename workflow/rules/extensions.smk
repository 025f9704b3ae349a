# The further studies. Each has one table, and perhaps a figure of it.
#
# Two rules serve them all. {root} is a folder such as results/cpu. {table} is a study's table, such
# as orders/gains, by which `study_file` finds that study's files and `study_program` its module.
# A `derive` rule calls that module's `main`, with the rule's named inputs and outputs as arguments.


# The table, from the study's metrics.
use rule derive as tabulate_study with:
    input:
        metrics=study_file("metrics.csv"),
        provenance=study_file("provenance.json"),
        call=call_file(study_program("table")),
    output:
        typeset_files("{root}/{table}"),
        table="{root}/{table}.csv",
    log:
        "results/logs/tabulate_study/{root}/{table}.log",
    wildcard_constraints:
        table=one_of(STUDY_OF_TABLE),
    localrule: True


# The figure, from the study's table.
use rule derive as draw_study with:
    input:
        table="{root}/{table}.csv",
        provenance=study_file("provenance.json"),
        call=call_file(study_program("figures"), figure_arguments),
    output:
        **figure_files("{root}/{table}", "extensions"),
    log:
        "results/logs/draw_study/{root}/{table}.log",
    wildcard_constraints:
        table=one_of(STUDY_OF_TABLE),
    localrule: True
