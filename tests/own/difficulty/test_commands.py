"""The commands that the review page prints."""

import shlex
from pathlib import Path

import pytest
from helpers import ROOT
from pictures import own_plan, write_folder

from learnorder.own.difficulty.commands import after_review
from learnorder.settings import bundle
from learnorder.settings.layers import as_typed

NETWORK = """
from torch import nn

def build(classes, channels=4):
    layers = nn.Conv2d(3, channels, 1), nn.AdaptiveAvgPool2d(1), nn.Flatten()
    return nn.Sequential(*layers, nn.Linear(channels, classes))
"""


@pytest.mark.parametrize(
    "typed",
    [
        "{augmentation: {flip: false}, image_size: 98}",
        "{recipe: adamw, ratios: [0.5], network: {name: small, width: 8}}",
        "{network: {name: 'nets:build', channels: 8}}",
    ],
)
def test_each_command_repeats_the_settings_of_difficulty(module, typed):
    module("nets", NETWORK)
    own = own_plan(as_typed([f"difficulty={typed}"]), images=write_folder(Path("in"))).own
    commands = after_review(own)
    for command in (commands.curate, commands.again, commands.evaluate):
        words = [word for word in shlex.split(command) if word.startswith("difficulty=")]
        assert bundle.shipped(ROOT, as_typed(words)).difficulty == own.settings.difficulty
    assert "models_per_job" not in commands.again
