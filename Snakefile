# learnorder: rebuild and test two papers on example difficulty and data order.

import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

ROOT = Path(workflow.basedir)
sys.path.insert(0, str(ROOT / "workflow"))


include: "workflow/rules/common.smk"
include: "workflow/rules/templates.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/cscore.smk"
include: "workflow/rules/ordering.smk"
include: "workflow/rules/extensions.smk"
include: "workflow/rules/own_common.smk"
include: "workflow/rules/own.smk"
include: "workflow/rules/results.smk"
include: "workflow/rules/benchmark.smk"


rule all:
    """All tables and figures of both papers."""
    default_target: True
    input:
        "results/table1.csv",
        rules.figures.input,


# `localrule` is not inherited, so a rule is local unless it asks a compute node for cores.
workflow.localrules(
    *(rule.name for rule in workflow.rules if "cpus_per_task" not in rule.resources)
)
