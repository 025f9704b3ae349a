"""How much of the demo's processor time lies inside its runs: `python tests/demo_share.py`.

Further arguments go to Snakemake. A run records the time on the clock, so use an idle machine.
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from learnorder.core import files

if __name__ == "__main__":
    snakefile = Path(__file__).resolve().parents[1] / "Snakefile"
    command = [sys.executable, "-m", "snakemake", "results/table1.csv", "-s", str(snakefile)]
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([*command, "--cores", "all", *sys.argv[1:]], cwd=folder, check=True)
        runs = [files.load_record(path) for path in Path(folder, "results/runs").rglob("*.npz")]
        table = files.file_digest(Path(folder, "results/table1.csv"))
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    inside, total = sum(run["seconds"] for run in runs), usage.ru_utime + usage.ru_stime
    print(f"{inside:.0f} s of {total:.0f} s lie inside {len(runs)} runs: {inside / total:.0%}")
    print(f"The table's SHA-256 is {table}")
