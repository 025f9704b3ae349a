# Which studies a report, or the reference, holds.

from learnorder.studies.status import is_measured


def measured(root):
    """The studies measured under `root`. At the active scale, any can be."""
    in_reference = Path(root).parent == reference.FOLDER
    return reference.experiments(ROOT, root) if in_reference else reference.STUDIES


def provenance(wildcards):
    return EXPERIMENTS[wildcards.study].provenance.arguments


def report_contents(wildcards):
    """The papers' results, and the extensions that have been measured or are asked for too."""
    if Path(wildcards.root).parent == reference.FOLDER:
        return reference.contents(wildcards.root, measured(wildcards.root))
    asked = {str(target) for target in workflow.dag_settings.targets}
    asked |= set(reference.CLAIMED if "claims" in asked else [])
    extensions = [
        name
        for name in reference.EXTENSIONS
        if asked & {name, "extensions"} or is_measured(EXPERIMENTS[name])
    ]
    return reference.contents(wildcards.root, [*reference.PAPERS, *extensions])


def reference_contents(wildcards):
    targets = []
    for root in reference.scales(ROOT):
        for missing in reference.left_out(measured(root)):
            logger.info(f"{root}: left out, since it has no committed measurements: {missing}")
        targets += [f"{root}/report.html", *reference.contents(root, measured(root))]
    return targets
