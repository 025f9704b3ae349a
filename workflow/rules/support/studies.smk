# The studies: their files, their programs' arguments, and which of them a report shows.
#
# A program is a module whose `main` a rule calls. `STUDIES[name]` lists a study's files, whatever
# the settings. `EXPERIMENTS[folder][name]` is that study as it is planned: its runs, and the calls
# that measure them. The module `reference` has the list of all studies, and builds their paths.
#
# A folder is FOLDER, such as results/cpu or results/cpu/tags/NAME. Under a tag it may also be
# PLAIN_FOLDER, for the scale's own settings. A root is such a folder or, if it is not in
# EXPERIMENTS, one under results/reference, which has committed measurements but no runs.

from functools import cache

from learnorder.studies import status
from learnorder.studies.orders.plan import exported

EXPORTED_ORDERS = exported(CATALOGUE)  # By name, the steps of the orders that can be exported.
ADDED_RUNS_FILE = "results/logs/add_reference.txt"  # What `add_reference` says at its end.
# The further studies share two rules. This finds a study by its table, such as "orders/gains".
STUDY_OF_TABLE = {study.tables[0]: name for name, study in STUDIES.items() if study.programs}


# Measuring a study's runs.


def experiment_of(wildcards):
    """Return the experiment that the wildcards {folder} and {study} name."""
    return EXPERIMENTS[wildcards.folder][wildcards.study]


def measure_arguments(wildcards):
    """Return the arguments of the program that computes a study's metrics from its runs."""
    return experiment_of(wildcards).measure.arguments


def summary_arguments(wildcards):
    """Return the arguments of the program that describes a study's data."""
    return experiment_of(wildcards).summarise.arguments


def provenance_arguments(wildcards):
    """Return the arguments of the program that records how a study's runs were made."""
    return experiment_of(wildcards).provenance.arguments


def predictors_arguments(wildcards):
    """Return the arguments of the program that measures the predictors of difficulty."""
    return EXPERIMENTS[wildcards.folder]["predictors"].measure.arguments


def studies_measured_by(program):
    """Return the names of the studies whose metrics this program computes."""
    experiments = EXPERIMENTS[FOLDER]
    return [name for name in experiments if experiments[name].measure.module == program]


def exported_order_arguments(wildcards):
    """Return the arguments that copy the order named {order}."""
    return {"source": EXPORTED_ORDERS[wildcards.order]}


# The table and the figure of a further study, which the wildcard {table} names.


def study_file(name):
    """Return an input function: the file of this name in the study's folder."""

    def path(wildcards):
        return f"{wildcards.root}/{STUDY_OF_TABLE[wildcards.table]}/{name}"

    return path


def study_program(kind):
    """Return a function of the wildcards that gives the study's "table" or "figures" module."""

    def program(wildcards):
        study = STUDIES[STUDY_OF_TABLE[wildcards.table]]
        return f"studies.{study.programs}.{kind}"

    return program


# The files that the targets stand for.


def papers_figures():
    """Return the files of every figure of both papers."""
    paths = []
    for name in reference.PAPERS:
        paths += reference.figures(FOLDER, STUDIES[name])
    return paths


def extension_names():
    """Return the names of the studies beyond the two papers."""
    return [name for name in STUDIES if name not in reference.PAPERS]


def extension_files(*names):
    """Return the measurements, tables and figures of these studies."""
    paths = []
    for name in names:
        paths += reference.products(FOLDER, [STUDIES[name]])
        if name == "orders" and not SETTINGS.orders.only:
            paths += [f"{FOLDER}/exported/{order}.npz" for order in EXPORTED_ORDERS]
    return paths


def reference_files(wildcards):
    """Return all that can be made from the committed measurements. Name the studies with none."""
    paths = []
    for root in reference.roots(ROOT):
        # A tag is about a few studies, so only a scale is expected to have them all.
        if omitted_studies(root) and "/tags/" not in root:
            absent = ", ".join(omitted_studies(root))
            logger.info(f"{root}: left out, with no committed measurements: {absent}")
        paths.append(f"{root}/report.html")
        paths += reference.contents(root, measurable_studies(root))
    return paths


# Table 1, the verdicts and the report, under the folder {root}.


def measurable_studies(root):
    """Return, by name, the studies that are committed under `root` or can be trained for it."""
    if root in EXPERIMENTS:
        return {name: experiment.study for name, experiment in EXPERIMENTS[root].items()}
    return {name: STUDIES[name] for name in reference.experiments(ROOT, root)}


def requested_studies(folder):
    """Return the studies that the targets build under `folder`. The report itself builds none."""
    targets = {os.path.relpath(target) for target in typed_targets()}
    if folder != FOLDER:  # A named target, such as `figures`, means the active settings.
        targets = {target for target in targets if target.startswith(f"{folder}/")}
    if "extensions" in targets:  # The verdicts are among the extensions, and read both papers.
        return set(STUDIES)

    requested = set()
    for name, study in STUDIES.items():
        if targets & {name, *reference.products(folder, [study])}:
            requested.add(name)
    joined_tables = reference.tables(folder, reference.JOINED_TABLES)
    if targets & {"all", "figures", "results/table1.csv", *joined_tables}:
        requested.update(reference.PAPERS)
    if targets & {"claims", *reference.tables(folder, ["claims", "power", "evidence"])}:
        requested.update(reference.CLAIMED)
    return requested


@cache
def omitted_studies(root):
    """Return, by study, why the report and the verdicts leave it out. Neither starts a training.

    So a study with missing runs is left out, unless another target of this command trains them.
    """
    if root not in EXPERIMENTS:
        committed = measurable_studies(root)
        return {name: "no measurements" for name in reference.STUDIES if name not in committed}

    requested = requested_studies(root)
    reasons = {}
    for name, experiment in EXPERIMENTS[root].items():
        if name in requested:
            continue
        if reason := status.shortfall(experiment):
            reasons[name] = reason
    return reasons


def reported_studies(root):
    """Return, by name, the studies that the report and the verdicts show."""
    omitted = omitted_studies(root)
    return {name: study for name, study in measurable_studies(root).items() if name not in omitted}


def measurable_papers(root):
    """Return the names of the papers that are committed under `root` or can be trained for it."""
    return [name for name in reference.PAPERS if name in measurable_studies(root)]


def table1_inputs(wildcards):
    """Return the papers' summaries, from which the joined Table 1 is made."""
    root = wildcards.root
    return {"summaries": [f"{root}/{name}/summary.csv" for name in measurable_papers(root)]}


def published_inputs(wildcards):
    """Return our measurements and summaries, which published.csv sets beside the papers'."""
    measurements = reference.measurements(wildcards.root, measurable_papers(wildcards.root))
    return {"measurements": measurements + table1_inputs(wildcards)["summaries"]}


def published_table_arguments(wildcards):
    """Return the arguments that copy the active scale's Table 1."""
    return {"source": f"{FOLDER}/table1.csv"}


def claims_inputs(wildcards):
    """Return the measurements from which the claims are decided."""
    names = [name for name in reference.CLAIMED if name in reported_studies(wildcards.root)]
    return {"measurements": reference.measurements(wildcards.root, names)}


def report_inputs(wildcards):
    """Return the measurements, tables and figures that the report shows."""
    return reference.contents(wildcards.root, reported_studies(wildcards.root))


def report_arguments(wildcards):
    """Return the arguments of the program that writes the report."""
    studies = reported_studies(wildcards.root)
    claims = f"{wildcards.root}/claims.csv"
    return {
        "studies": {name: vars(study) for name, study in studies.items()},
        "place": wildcards.root.removeprefix("results/").removeprefix("reference/"),
        "lacking": omitted_studies(wildcards.root),
        "claims": claims if claims in report_inputs(wildcards) else None,
    }


def packaged_measurement(wildcards):
    """Return the package's own copy of the committed measurement {file}."""
    return ancient(str(ROOT / reference.FOLDER / wildcards.file))


def add_reference_arguments(wildcards):
    """Return the arguments of the program that adds runs to the committed measurements."""
    return {"root": ROOT, "given": SETTINGS, "summary": ADDED_RUNS_FILE}


# A variation beside its scale's own settings.


def varied_studies():
    """Return the names of the studies that the variation changes. Stop if there are none."""
    if PLAIN_FAULT:
        sys.exit(f"Error: compare cannot run the scale's own settings on this data. {PLAIN_FAULT}")
    names = []
    if SETTINGS.tag:
        with exit_on_user_error():
            names = reference.varied(EXPERIMENTS[PLAIN_FOLDER], EXPERIMENTS[FOLDER])
    if not names:
        sys.exit(
            "Error: compare needs a tag, and a setting that differs from the scale's. "
            "For example:\n"
            "  snakemake compare --config tag=log 'cscore={log_bpr: true}'"
        )
    return names


def compared_measurements(folder):
    """Return an input function: the metrics and the provenance of each varied study."""

    def paths(wildcards):
        found = []
        for name in varied_studies():
            # A study lists its metrics first, and its provenance last.
            metrics, *_, provenance = STUDIES[name].measurements
            found += [f"{folder}/{metrics}", f"{folder}/{provenance}"]
        return found

    return paths


def comparison_arguments(wildcards):
    """Return the arguments of the program that compares the variation with the plain settings."""
    return {"studies": varied_studies()}


def files_of_both_sides(wildcards):
    """Return the varied studies' tables and figures, and Table 1 if it needs no more training."""
    varied = varied_studies()
    unvaried_papers = [name for name in reference.PAPERS if name not in varied]
    paths = []
    for folder, experiments in EXPERIMENTS.items():
        paths += reference.products(folder, [STUDIES[name] for name in varied])
        if not any(status.shortfall(experiments[name]) for name in unvaried_papers):
            paths.append(f"{folder}/table1.csv")
    return paths


def other_settings_pattern():
    """Return a regular expression for the files under results/ of any other scale or tag."""
    scale = SETTINGS.scale
    tag = re.escape(SETTINGS.tag or "-")  # No tag has this name.
    other_scale = rf"(?!{scale}/)(demo|cpu|gpu|paper)/.+"
    other_tag = rf"{scale}/tags/(?!{tag}/).+"
    return f"{other_scale}|{other_tag}"
