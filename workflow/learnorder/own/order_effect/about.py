"""What the plan tells the page about the runs. It is kept apart, as the page is slow to import."""

from dataclasses import dataclass

from learnorder.settings.spec import Network, Recipe


@dataclass
class About:
    """How the runs were made."""

    network: Network
    recipe: Recipe
    image_size: int
    folds: int  # The number of orders of each kind.
    seeds: int
    nudges: int  # The further runs of each seed, which measure the rounding noise.
    better_order: str  # The kind of order that is compared with random ones, as the user typed it.
    better_file: str  # That kind, as the exported files are named.
    source: str | None = None  # The digest of a user's own network.
