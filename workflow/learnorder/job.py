"""Run one job: `python -m learnorder.job MODULE ARGUMENTS.json [--log FILE]`.

The file holds the arguments of the module's `main`. They are converted to the types it declares.
"""

import argparse
import gc
import json
import os
import sys
from pathlib import Path

from learnorder.core.calls import call, reported


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module")
    parser.add_argument("arguments", type=Path)
    parser.add_argument("--log", type=Path)
    args = parser.parse_args()
    # Sweeping torch's objects as they are imported, and again at exit, would cost each job 2 s.
    gc.set_threshold(500_000)
    with reported(args.log):
        call(args.module, json.loads(args.arguments.read_bytes()))
    sys.stdout.flush()
    os._exit(0)


if __name__ == "__main__":
    main()
