"""What is timed: each command and each public function is a `Row`.

`Row("figures", "figures", SEEDS, after=TABLE1)` times `learnorder figures` in a copy of the folder
in which Table 1 was built, with 2 seeds and then with 20. `timing` runs the rows.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from learnorder.benchmark.commands import inputs
from learnorder.studies.reference import PAPERS, STUDIES


class Amount(NamedTuple):
    """The size of a row's small input."""

    number: int
    unit: str


@dataclass(frozen=True)
class Row:
    """A command or a function, and the state in which it starts."""

    name: str
    words: str  # Its arguments. `{inputs.NAME}` stands for an attribute of `inputs.Inputs`.
    amount: Amount | None  # None if it has only one size.
    # The words go to the `learnorder` command, to `learnorder.train` or to functions.py.
    program: Literal["learnorder", "train", "function"] = "learnorder"
    after: "Row | None" = None  # It starts in a copy of that row's folder, and else in a new one.
    # What a new folder holds: the short studies' settings, the committed reference, or nothing.
    start: Literal["settings", "reference", "empty"] = "settings"
    swaps_photograph: bool = False  # Whether one photograph is replaced before it runs.
    module: str = ""  # A commit that lacks this file or folder of the package lacks the row.

    @property
    def needs_data(self) -> bool:
        return "{inputs.data_dir}" in self.words


SEEDS = Amount(inputs.SEEDS, "seeds")
PHOTOGRAPHS = Amount(inputs.PHOTOGRAPHS, "photographs")
TINY_IMAGES = Amount(inputs.TINY_IMAGES, "images")
EXAMPLES = Amount(130_000, "rows")
VECTORS = Amount(5_000, "rows")

OWN = "images={inputs.photographs}"
QUICK = f"{OWN} effort=quick"
MANY = "images={inputs.tiny_images}"
PAPER = "scale=paper device=cpu data_dir={inputs.data_dir} imagenet_dir={inputs.imagenet}"

TABLE1 = Row("table1", "results/table1.csv", SEEDS)
DIFFICULTY = Row("difficulty", f"difficulty {QUICK}", PHOTOGRAPHS)
LISTING = Row("listing", f"--list --config {MANY}", TINY_IMAGES, "train", start="empty")

OF_STUDIES = [
    Row("reference", "reference", None, start="reference"),
    Row("check", "check", SEEDS),
    Row("check-paper", f"check {PAPER}", None, start="empty"),
    Row("train", "", SEEDS, "train"),
    TABLE1,
    Row("status", "status", SEEDS, after=TABLE1, module="console/status"),
    Row("figures", "figures", SEEDS, after=TABLE1),
    Row("all", "all", SEEDS, after=TABLE1),
    Row("report", "report", SEEDS, after=TABLE1),
    # Its plain side always has the scale's own settings.
    Row("compare", "compare tag=log cscore.log_bpr=true", None, start="empty"),
    # Release 0.2.0 ignores the tag, and so refuses these shortened runs.
    Row(
        "add_reference",
        "add_reference tag=short",
        SEEDS,
        after=TABLE1,
        module="studies/report/fetch_runs.py",
    ),
    *(
        Row(name, name, SEEDS, after=TABLE1, module=f"studies/{name}")
        for name in STUDIES
        if name not in PAPERS
    ),
    Row("claims", "claims", SEEDS, after=TABLE1),
    Row("extensions", "extensions", SEEDS, after=TABLE1),
]
OF_OWN_IMAGES = [
    DIFFICULTY,
    Row("difficulty-swap", DIFFICULTY.words, PHOTOGRAPHS, after=DIFFICULTY, swaps_photograph=True),
    Row("difficulty-standard", f"difficulty {OWN}", PHOTOGRAPHS, after=DIFFICULTY),
    Row("curate", f"curate {QUICK} keep=0.5 export=clean", PHOTOGRAPHS, after=DIFFICULTY),
    Row("evaluate", f"evaluate {QUICK}", PHOTOGRAPHS, after=DIFFICULTY),
    Row("order_effect", f"order_effect {OWN}", PHOTOGRAPHS),
    Row(
        "predict", f"predict {OWN} model=bpr-seed0", PHOTOGRAPHS, after=TABLE1, module="own/predict"
    ),
    LISTING,
    Row("planning", f"difficulty {MANY} effort=quick --dry-run", TINY_IMAGES, after=LISTING),
]
OF_FUNCTIONS = [
    Row("samplers.OrderSampler", "order_sampler", EXAMPLES, "function"),
    Row("samplers.CurriculumSampler", "curriculum_sampler", EXAMPLES, "function"),
    Row(
        "samplers.AdaptiveSampler",
        "adaptive_sampler",
        EXAMPLES,
        "function",
        module="studies/adaptive",
    ),
    Row("samplers.ReplaySampler", "replay_sampler", EXAMPLES, "function"),
    Row("dynamics.Recorder", "recorder", EXAMPLES, "function"),
    Row("dynamics.Indexed", "indexed", EXAMPLES, "function"),
    Row("scoring.probabilities", "difficulty_of_probabilities", EXAMPLES, "function"),
    Row("scoring.features", "difficulty_of_features", VECTORS, "function"),
    Row("scoring.images", "difficulty_of_images {inputs.photographs}", PHOTOGRAPHS, "function"),
    *(
        Row(
            f"results.{name}",
            f"read_results {name}",
            SEEDS,
            "function",
            TABLE1,
            module="results.py",
        )
        for name in ("runs", "curves", "predictions")
    ),
]
ROWS = [*OF_STUDIES, *OF_OWN_IMAGES, *OF_FUNCTIONS]
