# The arguments of the benchmark's programs.
#
# Each function gives keyword arguments for a module's `main`. CATALOGUE only plans a file, such as
# the prepared images: that file is made first, and `main` gets its path.


def benchmark_arguments(wildcards):
    """Return the arguments of the quick or the full benchmark of speed."""
    return {"full": wildcards.name == "benchmark_full", "device": SETTINGS.device}


def race_arguments(wildcards):
    """Return the arguments of the benchmark of accuracy against time, on the data set {dataset}."""
    return {
        "dataset": wildcards.dataset,
        "data": CATALOGUE.images(wildcards.dataset, "train"),
        "split": CATALOGUE.split(wildcards.dataset, train_rows=45_000),
        "scores": CATALOGUE.published_scores(wildcards.dataset),
        "ours": SETTINGS.difficulty.model_dump(include={"network", "recipe", "augmentation"}),
        "precision": SETTINGS.precision,
    }
