# learnorder: rebuild and test two papers on example difficulty and data order.
#
# Unlike in most workflows, the training jobs do not follow from the rules' file patterns. The
# library under workflow/learnorder plans them in Python, and the rules run what it has planned.
# Only from the metrics onwards do the rules spell out their files. docs/architecture.md says why.

import atexit
import gc
import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

ROOT = Path(workflow.basedir)
sys.path.insert(0, str(ROOT / "workflow"))  # This checkout's library, not an installed copy.

# Planning makes many objects that stay. Frequent garbage collection would only scan them again.
gc.set_threshold(500_000)
atexit.register(gc.freeze)  # So would the last one, as Python exits.


# The settings and the plan, and the functions that the rules call.
include: "workflow/rules/support/settings.smk"
include: "workflow/rules/support/stored.smk"
include: "workflow/rules/support/derived.smk"
include: "workflow/rules/support/resources.smk"
include: "workflow/rules/support/targets.smk"
include: "workflow/rules/support/studies.smk"
include: "workflow/rules/support/own.smk"
include: "workflow/rules/support/benchmark.smk"
include: "workflow/rules/support/hooks.smk"
# The three rules on which all others build.
include: "workflow/rules/common.smk"
# The two papers.
include: "workflow/rules/data.smk"
include: "workflow/rules/cscore.smk"
include: "workflow/rules/ordering.smk"
# Further studies, the report, and the commands that check and time.
include: "workflow/rules/predictors.smk"
include: "workflow/rules/extensions.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/variations.smk"
include: "workflow/rules/check.smk"
include: "workflow/rules/benchmark.smk"
# A user's own images.
include: "workflow/rules/own_difficulty.smk"
include: "workflow/rules/own_cleaning.smk"
include: "workflow/rules/own_order_effect.smk"
include: "workflow/rules/own_predict.smk"


# TABLE is both papers' Table 1: results/table1.csv, or the variation's own under a tag.
rule all:
    """All tables and figures of both papers."""
    default_target: True
    input:
        target_inputs(TABLE, *papers_figures()),


# These three functions are in support/hooks.smk.
onstart:
    before_jobs()


onsuccess:
    after_success()


onerror:
    after_failure(log)
