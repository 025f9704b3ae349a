"""Run one job: `python -m learnorder.job MODULE ARGUMENTS.json [--log FILE]`.

The file holds the arguments of the module's `main`. They are converted to the types it declares.
"""

import argparse

from learnorder.core.warm.stand_in import hand_over


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module")
    parser.add_argument("arguments")
    parser.add_argument("--log")
    args = parser.parse_args()
    hand_over([args.module, args.arguments, args.log])

    from learnorder.core.calls import run  # A job that is handed over need not load this.

    run(args.module, args.arguments, args.log)


if __name__ == "__main__":
    main()
