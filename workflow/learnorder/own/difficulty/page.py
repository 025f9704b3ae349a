"""Write difficulty.html: one self-contained page, of bounded size, on which to review images.

The user decides on the page, `curate` applies the decisions, and the cleaned set may be scored
again. So there are two sets of images: those that were scored (`joined`), and the *first input*
with all decisions so far (`outcome`). The page numbers images by their rows in the first input, and
`rows` has that number for each row of the scored data.

The user may also rename classes between two pages. A *state* names a snapshot of which images are
in which class, and each decision is saved with the state that its page showed.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

import numpy as np

from learnorder.core import files
from learnorder.difficulty.lead import DOUBTED
from learnorder.own import warnings
from learnorder.own.curate.class_log import ClassLog
from learnorder.own.curate.classes import renaming
from learnorder.own.curate.outcome import Curation, Outcome
from learnorder.own.curate.placing import relabelled_contents
from learnorder.own.difficulty import selection
from learnorder.own.difficulty.cards import Cards, Scored
from learnorder.own.difficulty.commands import AfterReview
from learnorder.own.difficulty.contents import Contents, fitting_contents, whole_lists
from learnorder.own.difficulty.leaks import Ties
from learnorder.own.difficulty.thumbnails import Album, LastPictures
from learnorder.own.ingest.rows import Joined, as_text, labels_differ
from learnorder.planning.logic import logic
from learnorder.reporting import page, style

TEMPLATE = "own/difficulty/page.html.j2"
PICTURES = files.RESULTS / "data" / "pictures"
PAGE_BYTES = 19_900_000
BYTES_A_CLASS = 20  # For its entry in `Contents.ends`, without the images.
BINS = 40

# Pairs of an earlier label and its name today, which is None if that is unclear.
NewNames = list[tuple[str, str | None]]


@dataclass
class About:
    """How the scores were made."""

    effort: str
    model: str
    image_size: int
    network: str
    trainings: int


class ScriptData(TypedDict):
    """What the page's script needs beside the `Contents`."""

    labels: list[str]  # Spelt as in the CSV files.
    names: dict[int, str]  # What to show for those labels that `class_names=` gives a name.
    verdicts: dict[str, str]  # The recorded `same` or `different`, by the pair's key.
    trusts: bool  # Whether a pair of the kind `copy` counts before the user confirms it.
    classes: str  # Today's state of the classes, which each decision is saved with.
    renamings: dict[str, NewNames]  # By state.
    # The fields of `BrowserStore`.
    key: str
    older: str
    taken: list[str]


def main(
    listing: Path,
    data: Path,
    scores: Path,
    copies: Path,
    curation: Curation,
    about: About,
    name: str,
    commands: AfterReview,
    output: Path,
    class_names: dict[str, str] | None = None,
) -> None:
    """Write the page. `listing` and `data` are the scored images; `curation` is the first input."""
    joined = Joined(listing, data)
    outcome = Outcome(curation)
    stored = files.load_all(scores)
    accuracy = files.load_record(scores)["accuracy"]
    groups = files.load(copies, "groups")
    rows = outcome.rows_of([joined.entry(row) for row in range(len(joined.images))])
    titles = {label: f"{title} ({label})" for label, title in (class_names or {}).items()}
    shown_names = [titles.get(label, label) for label in joined.names]

    class_notes = warnings.of_classes(
        joined.labels, files.load(data, "splits"), stored, shown_names
    )
    notes = warnings.of_difficulty(joined, groups, accuracy)
    notes += warnings.of_copies(joined, _copies_that_count(outcome.ties, rows))
    warnings.log_all(class_notes + notes)

    ranking = selection.ranking(stored, is_decided=np.isin(rows, list(outcome.decided)))
    classes = selection.class_summaries(joined.labels, shown_names, stored, groups, ranking.flagged)
    lists = whole_lists(outcome, rows, ranking)
    duplicates = joined.duplicates([outcome.ties.flaws[row] for row in rows])
    labels = _all_labels(joined, outcome)
    cards = Cards(outcome, Scored(rows, joined.labels, stored), labels)
    values = {
        "name": name,
        "about": about,
        "commands": commands,
        "count": len(groups),
        "class_count": len(joined.names),
        "side": files.load_record(data)["side"],
        "accuracy": accuracy,
        "leak_notes": outcome.ties.notes(set(rows)),
        "class_notes": class_notes,
        "notes": notes,
        "cut_off": DOUBTED,
        "histogram": _histogram(stored, ranking.flagged, about.effort),
        "classes": sorted(classes, key=lambda summary: (summary.mean, summary.name)),
        "script": _script_data(outcome, cards, labels, titles, commands),
        "totals": {key: len(items) for key, items in lists.items()},
        "duplicate_count": len(duplicates),
        "conflict_count": sum(labels_differ(same) for same in duplicates),
        "skipped": joined.skipped,
        "skipped_file": "skipped.csv",
    }

    # The pictures get the room that the page leaves without them.
    nothing = Contents({key: [] for key in lists})
    bare_page = page.filled(TEMPLATE, **values, contents=nothing)
    room = PAGE_BYTES - len(bare_page.encode()) - BYTES_A_CLASS * len(classes)
    album = Album(cards, outcome.joined, room, LastPictures(_pictures_file(output)))
    contents = fitting_contents(album, cards, lists, classes, rows)
    page.render(TEMPLATE, output, **values, contents=contents)


def _pictures_file(output: Path) -> Path:
    """Return where this page's pictures are cached. A change to their code changes the path."""
    key = files.digest([str(output), logic("own.difficulty.thumbnails")])
    return PICTURES / f"{key}.npz"


def _all_labels(joined: Joined, outcome: Outcome) -> list[str]:
    """Return the scored classes, which keep their numbers, then any other label of an image."""
    decided = [outcome.label(row) for row in outcome.decided]
    return list(dict.fromkeys([*joined.names, *outcome.joined.names, *decided]))  # Each once.


def _copies_that_count(ties: Ties, rows: list[int]) -> files.Arrays:
    """Return the pairs among `rows` that hold after the user's verdicts, as a file of copies."""
    place_of_row = {row: place for place, row in enumerate(rows)}
    pairs = []
    for pair in ties.listed(place_of_row):
        if ties.holds(pair):
            pairs.append([place_of_row[pair.one], place_of_row[pair.other]])
    return {
        "pairs": np.array(pairs, int).reshape(-1, 2),
        "kinds": np.full(len(pairs), "copy"),
        "flaws": np.array(ties.flaws)[rows],
    }


def _histogram(scores: files.Arrays, flagged: np.ndarray, effort: str) -> str:
    """Return the histogram as a data URL.

    At effort `standard` the scores are ranks, whose histogram is flat, so it shows the support.
    """
    quantity = "support" if effort == "standard" else "score"
    values = scores[quantity]
    figure = style.canvas(2.2)
    axes = figure.subplots()
    axes.hist(
        [values[flagged], np.delete(values, flagged)],
        np.linspace(0, 1, BINS + 1).tolist(),
        stacked=True,
        color=[style.COLOURS[1], style.COLOURS[0]],
        label=["Likely wrong label", "Other images"],
        rwidth=0.9,
    )
    axes.set(xlabel=f"{quantity.capitalize()}, from hard to easy", ylabel="Images", xlim=(0, 1))
    axes.locator_params("y", integer=True)
    style.legend(figure)
    return page.picture(figure)


def _script_data(
    outcome: Outcome, cards: Cards, labels: list[str], titles: dict[str, str], commands: AfterReview
) -> ScriptData:
    log = ClassLog(commands.folder, outcome.joined.listing)
    return ScriptData(
        labels=[as_text(label) for label in labels],
        names={number: titles[label] for number, label in enumerate(labels) if label in titles},
        verdicts=cards.verdicts(),
        trusts=outcome.ties.trusts_copies,
        classes=log.today,
        renamings=_renamings(log, outcome),
        key=commands.store.key,
        older=commands.store.older,
        taken=commands.store.taken,
    )


def _renamings(log: ClassLog, outcome: Outcome) -> dict[str, NewNames]:
    """Return each stored state's renamed classes.

    The page needs them to show the pending decisions of earlier pages under today's names.
    """
    relabelled = relabelled_contents(outcome.decided.values())
    found = {}
    for state in log.stored_states:
        changes = renaming(log.members(state), outcome.joined.listing.images, relabelled)
        new_names: NewNames = [(as_text(old), None) for old in sorted(changes.unclear)]
        new_names += [(as_text(old), as_text(new)) for old, new in changes.new_names.items()]
        found[state] = new_names
    return found
