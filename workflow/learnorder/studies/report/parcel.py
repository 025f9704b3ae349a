"""One small zip file that carries a machine's measurements, laid out as the reference is.

`python -m learnorder.measure` packs it, and `snakemake add_reference` unpacks it. It holds
<scale>/<study>/ with each study's CSV files and provenance, and perhaps `BENCHMARK`.
"""

import zipfile
from pathlib import Path

import pandas as pd

from learnorder.core.files import atomic
from learnorder.errors import UserError
from learnorder.reporting.tables import read_csv, write_csv

BENCHMARK = "benchmark/details.csv"
LIMIT_MB = 200  # The largest size after unpacking. All runs of both papers take under 5 MB.


def pack(folder: Path, parcel: Path) -> None:
    """Zip every file under `folder` but the hidden ones."""
    paths = [path for path in sorted(folder.rglob("[!.]*")) if path.is_file()]
    with atomic(parcel) as scratch, zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in paths:
            archive.write(path, path.relative_to(folder))


def unpack(parcel: Path, folder: Path) -> None:
    """Unzip a parcel into `folder`.

    Raises:
        UserError: If the file is damaged, or far larger than any measurements are.
    """
    try:
        with zipfile.ZipFile(parcel) as archive:
            size = sum(member.file_size for member in archive.infolist())
            if size > LIMIT_MB * 2**20:
                raise zipfile.BadZipFile(f"It holds over {LIMIT_MB} MB")
            archive.extractall(folder)
    except zipfile.BadZipFile as error:
        raise UserError(
            f"{parcel} is not a whole file from `python -m learnorder.measure`. {error}."
        ) from None


def merge_benchmark(source: Path, target: Path) -> int:
    """Add the timings in `source` to `target`, and return how many cases they cover.

    A new timing replaces an earlier one of the same case on the same device.
    """
    if not source.exists():
        return 0
    new = read_csv(source).drop(columns="key", errors="ignore")
    old = read_csv(target) if target.exists() else new[:0]
    cases = new.set_index(["device", "case"]).index
    kept = old[~old.set_index(["device", "case"]).index.isin(cases)]
    write_csv(target, pd.concat([kept, new]), digits=6)
    return cases.nunique()
