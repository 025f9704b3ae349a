# A variation, `tag=NAME`, beside its scale's own settings. They share their runs.
#
# FOLDER holds the variation's results, as in results/cpu/tags/NAME, and PLAIN_FOLDER those of the
# scale's own settings, as in results/cpu. `compare` builds both sides of each study that the
# variation changes. The first rule calls `main` of the module that its `call_file` names.


# Each metric of the variation minus the plain one's, paired by seed.
use rule derive as tabulate_comparison with:
    input:
        plain=compared_measurements(PLAIN_FOLDER),
        tagged=compared_measurements(FOLDER),
        call=call_file("studies.report.comparison", comparison_arguments),
    output:
        typeset_files("{folder}/comparison"),
        table="{folder}/comparison.csv",
    log:
        "results/logs/tabulate_comparison/{folder}.log",
    localrule: True


rule compare:
    """A variation beside the scale's own settings. Give tag=NAME and the settings to change."""
    input:
        target_inputs(f"{FOLDER}/comparison.csv", files_of_both_sides),
