"""The networks that a study trained, in words and with their sizes.

networks.csv has the number of parameters of each shipped network, without its last layer. It is
stored, and checked by a test, so that a report can be written without importing torch.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from learnorder.reporting import names
from learnorder.reporting.tables import read_csv
from learnorder.studies.report.study_results import StudyResults

# A part of the settings, as a provenance file has it.
Section = Mapping[str, Any]
OUR_OWN = {"swift": "our fast CNN"}  # A gloss for each name that tells a reader nothing.


def described(network: Section) -> str:
    """Return a network's name and size, such as "Small CNN (139,264 parameters)"."""
    width = int(network.get("width") or 0)
    name = names.network(network["name"])
    sizes = read_csv(Path(__file__).with_suffix(".csv")).fillna({"width": 0})
    known = sizes[(sizes["name"] == network["name"]) & (sizes["width"] == width)]
    details = []
    if network["name"] in OUR_OWN:
        details.append(OUR_OWN[network["name"]])
    if len(known):
        details.append(f"{known['parameters'].item():,} parameters")
    elif width:
        details.append(f"width {width}")
    return f"{name} ({', '.join(details)})" if details else name


def _named_in(settings: object) -> list[Section]:
    """Return each network that a part of the settings names, however deep it lies."""
    if not isinstance(settings, Mapping):
        return []
    networks = []
    for key, value in settings.items():
        if key == "network" and "name" in value:
            networks.append(value)
        elif key == "models" and isinstance(value, list):  # The grid's. Elsewhere it is a count.
            networks += value
        else:
            networks += _named_in(value)
    return networks


def trained(results: StudyResults) -> list[str]:
    """Describe each network that a study trained."""
    # Only the sections that the study reads, such as `noise` and `ordering`, with its own first.
    settings = results.head.settings
    in_own_section = _named_in(settings.get(results.name))
    if results.name == "noise":  # It varies the first setting of the ordering grid.
        networks = _named_in(settings)[:1]
    elif in_own_section and results.name != "variants":
        networks = in_own_section
    else:  # The study also trains the networks of the paper that it extends.
        networks = _named_in(settings)

    # A reference that is partly filled may have no run yet of one of the grid's networks.
    with_runs = {run.keys["model"] for run in results.runs if "model" in run.keys}
    if with_runs:
        networks = [network for network in networks if network["name"] in with_runs]
    return list(dict.fromkeys(map(described, networks)))
