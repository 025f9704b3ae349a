# learnorder: rebuild and test two papers on example difficulty and data order.

import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

ROOT = Path(workflow.basedir)
sys.path.insert(0, str(ROOT / "workflow"))

# The files that others build on come first. Each further one is a stage or a study.
RULES = ROOT / "workflow/rules"
FIRST = ["common", "support/store", "support/resources", "support/own"]
FILES = [RULES / f"{name}.smk" for name in FIRST] + sorted(RULES.glob("support/*.smk"))
FILES += [RULES / "cscore.smk", RULES / "ordering.smk", *sorted(RULES.glob("*.smk"))]

for rules_file in dict.fromkeys(FILES):

    include: rules_file


rule all:
    """All tables and figures of both papers."""
    default_target: True
    input:
        f"{FOLDER}/table1.csv" if SETTINGS.tag else "results/table1.csv",
        rules.figures.input,


onstart:
    for hook in ON_START:
        hook()


# All rules share one environment. A rule stays on the submitting host unless it asks for cores.
for each in workflow.rules:
    each.conda_env = None if each.norun else str(ROOT / "envs/environment.yaml")
    if "cpus_per_task" not in each.resources:
        workflow.localrules(each.name)
