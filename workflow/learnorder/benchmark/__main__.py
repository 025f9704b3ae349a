"""The benchmark as a plain command, for machines that have no Snakemake."""

import argparse
from pathlib import Path

from learnorder.benchmark import cases, figure, run
from learnorder.core.calls import reported


def main() -> None:
    parser = argparse.ArgumentParser("python -m learnorder.benchmark", description=__doc__)
    parser.add_argument("--full", action="store_true", help="the 224 px networks, and scaling")
    parser.add_argument(
        "--only", nargs="+", choices=[*cases.QUICK, *cases.FULL, run.SCALING], help="these cases"
    )
    parser.add_argument("--device", default="auto", choices=["auto", "cpu", "cuda"])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=2, help="of each side in each round")
    args = parser.parse_args()
    table = Path("results", "benchmark_full.csv" if args.full else "benchmark.csv")
    details = table.with_stem(f"{table.stem}_details")
    with reported():
        run.main(args.full, args.device, table, details, args.only, args.rounds, args.seconds)
        figure.main(details, table.with_suffix(".png"), table.with_suffix(".pdf"))
        print(table.read_text(encoding="utf-8"), end="")


if __name__ == "__main__":
    main()
