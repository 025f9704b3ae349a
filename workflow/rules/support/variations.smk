# What `compare` builds, and which targets a tag allows.

from learnorder.studies.status import is_measured

PLAIN_FOLDER = f"results/{SETTINGS.scale}"

# Snakemake does not know its targets yet. It could not tell whether another variation's are stale.
for word in filter(None, sys.argv[1:] if workflow.is_main_process else ()):
    named = re.match(rf"{PLAIN_FOLDER}/(?:tags/([^/]+)/)?(.+)", os.path.relpath(word))
    if named and named[1] and named[1] != SETTINGS.tag:
        sys.exit(f"Error: {word} needs --config tag={named[1]}, and that variation's settings.")
    if named and SETTINGS.tag and not named[1]:
        sys.exit(f"Error: {word} is a plain file. With this tag, ask for {FOLDER}/{named[2]}.")


def varied():
    studies = SETTINGS.tag and reference.varied(PLAIN, EXPERIMENTS)
    if not studies:
        sys.exit(
            "Error: compare needs a tag, and a setting that differs from the scale's. For example:\n"
            "  snakemake compare --config tag=log 'cscore={log_bpr: true}'"
        )
    return studies


def compared(folder):
    """An input: the metrics and the provenance of each study that the variation is about."""

    def measurements(wildcards):
        kept = [reference.STUDIES[name].measurements for name in varied()]
        return [f"{folder}/{names[end]}" for names in kept for end in (0, -1)]

    return measurements


def both_sides(wildcards):
    """Those studies' tables and figures, and Table 1 if it needs no further training."""
    wanted = []
    for folder, experiments in ((PLAIN_FOLDER, PLAIN), (FOLDER, EXPERIMENTS)):
        wanted += reference.products(folder, varied())
        if all(name in varied() or is_measured(experiments[name]) for name in reference.PAPERS):
            wanted.append(f"{folder}/table1.csv")
    return wanted
