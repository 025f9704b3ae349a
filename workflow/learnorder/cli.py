"""The `learnorder` command: the workflow, run in the current folder.

It is a front for Snakemake, so that a user needs neither a clone nor Snakemake's order of words.
`learnorder scale=cpu figures` becomes `snakemake --snakefile FILE figures --config scale=cpu`.
`bundle.root()` is the folder that holds the Snakefile, config.yaml and the profiles.
"""

import os
import shutil
import sys
from pathlib import Path
from typing import NoReturn

from learnorder import __version__
from learnorder.console import environment
from learnorder.console.words import PROGRAM, arranged
from learnorder.errors import UserError
from learnorder.settings import bundle

HELP = """\
usage: learnorder [TARGET ...] [KEY=VALUE ...] [Snakemake's options]

targets, built under results/ in the current folder:
  check, status       will it run here, and for how long; how far are its runs? As in: check figures
  (none)              both papers' tables and figures; or only results/table1.csv, or figures
  extensions          all further experiments; `--list-target-rules` names each
  compare             a variation beside the scale's own settings: give tag=NAME and its changes
  report, reference   one page of what is built; the committed results, with no training
  difficulty          which of your own images are hard, mislabelled or copies: give images=PATH
  curate              your images after your decisions=FILE; add keep=0.5 to prune, or export=DIR
  evaluate            whether cleaning helped, and what pruning would cost: give images=PATH
  order_effect        whether order matters on your own images: give images=PATH
  predict             scores for images that need no labels: give images=PATH and model=bpr-seed0
  add_reference       add your runs to the reference; see also benchmark and benchmark_full

main settings; `learnorder init` writes a config.yaml to keep them in:
  scale=demo|cpu|gpu|paper   data_dir=DIR   imagenet_dir=DIR   device=auto|cpu|cuda
  images=PATH   effort=quick|standard|full   cscore.seeds=3   'ordering.lrs=[0.05]'
  tag=NAME            keep these settings' tables and figures beside the plain ones

options; `snakemake --help` lists the rest:
  -n  say what would run    -p  show the full output    --workflow-profile slurm    --version

example: learnorder check scale=cpu data_dir=DIR
"""
PROFILE_OPTIONS = ("--profile", "--workflow-profile")


def main() -> None:
    """Answer --help, --version and init here, and leave all else to Snakemake."""
    words = sys.argv[1:]
    if "-h" in words or "--help" in words:
        print(HELP, end="")
    elif "-v" in words or "--version" in words:
        print(f"learnorder {__version__}")
    elif words == ["init"]:
        write_config()
    else:
        run_snakemake(words)


def write_config() -> None:
    """Copy the commented config.yaml to the current folder."""
    if Path("config.yaml").exists():
        sys.exit("Error: config.yaml exists already, and is left as it is.")
    shutil.copyfile(bundle.root() / "config.yaml", "config.yaml")
    print("Wrote config.yaml.")


def run_snakemake(words: list[str]) -> NoReturn:
    """Replace this process with Snakemake, running the packaged workflow."""
    try:
        in_snakemakes_order = arranged(words)  # Targets, options, and then --config.
        arguments = with_profiles(in_snakemakes_order)
        variables = environment.needed()  # For a machine with an ASCII locale or a read-only home.
        variables[PROGRAM] = "learnorder"  # So that messages suggest this command, not snakemake.
    except UserError as error:
        sys.exit(f"Error: {error}")
    snakefile = str(bundle.root() / "Snakefile")
    # With -P, a file in the current folder cannot take the place of an installed module.
    command = [sys.executable, "-P", "-m", "snakemake", "--snakefile", snakefile, *arguments]
    os.execve(sys.executable, command, os.environ | variables)


def with_profiles(arguments: list[str]) -> list[str]:
    """Return the arguments with the path of each profile in place of its short name."""
    changed: list[str] = []
    for argument in arguments:
        option, equals, value = argument.partition("=")
        if equals and option in PROFILE_OPTIONS:
            changed += [option, profile_path(value)]
        elif changed and changed[-1] in PROFILE_OPTIONS:
            changed.append(profile_path(argument))
        else:
            changed.append(argument)
    return changed


def profile_path(typed: str) -> str:
    """Let `slurm` and `profiles/slurm` name the packaged profile, unless this folder has one."""
    name = typed.removeprefix("profiles/")
    packaged = bundle.root() / "profiles" / name
    if Path(typed).exists() or not packaged.is_dir():
        return typed
    local = Path("profiles", name)
    return str(local if local.is_dir() else packaged)
