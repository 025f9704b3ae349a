"""The `learnorder` command: the workflow, run in the current folder."""

import os
import sys
from pathlib import Path

from learnorder import __version__
from learnorder.settings import bundle

HELP = """\
usage: learnorder [TARGET ...] [--config KEY=VALUE ...] [Snakemake's options]

Rebuild and test two papers on example difficulty and data order, and run the same analyses
on your own images. It works in the current folder.

targets:
  (none)              all tables and figures of both papers
  results/table1.csv  both papers' Table 1
  figures             all their figures
  extensions          predictors, variants, curriculum, orders and claims; each is a target too
  report              one page with what has been built
  reference           tables and figures from the committed measurements, with no training
  add_reference       add finished runs to those measurements
  benchmark           our training loop beside the stock one; benchmark_full does the rest
  difficulty          which of your own images are hard or mislabelled: --config images=PATH
  order_effect        whether order matters on your own images: --config images=PATH

commands:
  learnorder init       write a starting config.yaml here
  learnorder --version

examples:
  learnorder difficulty --config images=PATH effort=quick
  learnorder results/table1.csv --config scale=cpu data_dir=DIR
  learnorder --config scale=paper imagenet_dir=DIR --workflow-profile slurm

Targets go before options. `snakemake --help` lists the options.
"""


def starting_config() -> str:
    """The shipped values as comments: a value that is set here overrides every scale."""
    shipped = (bundle.root() / "config.yaml").read_text(encoding="utf-8")
    _, _, body = shipped.partition("\n\n")
    lines = [
        line if line.startswith("scale:") else f"# {line}".rstrip() for line in body.splitlines()
    ]
    head = (
        "# Your settings. They override the scale's values, and --config overrides them.\n"
        "# The comments show the papers' values. Uncomment a key, with the keys that it is under.\n"
    )
    return "\n".join([head, *lines, ""])


def with_profiles(arguments: list[str]) -> list[str]:
    """Let `slurm` and `profiles/slurm` name the packaged profile, unless this folder has one."""
    found: list[str] = []
    for argument in arguments:
        option, equals, value = argument.partition("=")
        found += (
            [option, value]
            if equals and option in ("--profile", "--workflow-profile")
            else [argument]
        )
        if found[-2:-1] in (["--profile"], ["--workflow-profile"]):
            name = found[-1].removeprefix("profiles/")
            own, packaged = Path("profiles", name), bundle.root() / "profiles" / name
            if not Path(found[-1]).exists() and packaged.is_dir():
                found[-1] = str(own if own.is_dir() else packaged)
    return found


def main() -> None:
    arguments = sys.argv[1:]
    if {"-h", "--help"} & set(arguments):
        print(HELP, end="")
    elif {"-v", "--version"} & set(arguments):
        print(f"learnorder {__version__}")
    elif arguments == ["init"]:
        if Path("config.yaml").exists():
            sys.exit("Error: config.yaml exists already, and is left as it is.")
        Path("config.yaml").write_text(starting_config(), encoding="utf-8")
        print("Wrote config.yaml.")
    else:
        snakefile = ["--snakefile", str(bundle.root() / "Snakefile")]
        command = [sys.executable, "-P", "-m", "snakemake", *snakefile, *with_profiles(arguments)]
        os.execv(sys.executable, command)
