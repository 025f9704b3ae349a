"""Download a source file. It gets its final name only after its checksum has been verified."""

import hashlib
import os
import time
from http import HTTPStatus
from pathlib import Path

import requests
from tqdm import tqdm

from learnorder.core import files
from learnorder.core.progress import log
from learnorder.errors import UserError


def blob_id(path: Path) -> str:
    """Return the file's id as `git hash-object` prints it."""
    head = f"blob {path.stat().st_size}\0".encode()
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.sha1(head)).hexdigest()


def mismatch(path: Path, md5: str | None, blob: str | None) -> str | None:
    """Say how the file differs from the checksums that are given. Return None if it does not."""
    if md5:
        found = files.file_digest(path, "md5")
        if found != md5:
            return f"its MD5 is {found}, not {md5}"
    if blob:
        found = blob_id(path)
        if found != blob:
            return f"its git blob id is {found}, not {blob}"
    return None


def fetch(url: str, part: Path) -> None:
    """Resume the download into the partial file `part`, or restart if the server cannot resume."""
    have = part.stat().st_size if part.exists() else 0
    # A range counts the bytes that are sent, so they must not be compressed on the way.
    headers = {"Accept-Encoding": "identity"}
    if have:
        headers["Range"] = f"bytes={have}-"
    with requests.get(url, headers=headers, stream=True, timeout=30) as answer:
        if have and answer.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return  # Nothing is left to fetch. The caller checks whether the file is right.
        answer.raise_for_status()
        if answer.status_code != HTTPStatus.PARTIAL_CONTENT:
            have = 0
        total = have + int(answer.headers.get("Content-Length", 0))
        with (
            part.open("ab" if have else "wb") as file,
            tqdm(initial=have, total=total, unit="B", unit_scale=True) as bar,
        ):
            for chunk in answer.iter_content(2**16):
                file.write(chunk)
                bar.update(len(chunk))
            file.flush()
            os.fsync(file.fileno())


def main(
    url: str, retries: int, output: Path, md5: str | None = None, blob: str | None = None
) -> None:
    """Download `url`, and check it against an MD5 or a git blob id. Wait longer at each retry."""
    # No rule declares this file as an output, so Snakemake does not delete it after a failure, and
    # the next command can resume it.
    part = output.with_name(f".{output.name}.part")
    part.parent.mkdir(parents=True, exist_ok=True)
    for attempt in range(retries + 1):
        time.sleep(2**attempt - 1)
        log.info("Downloading %s (attempt %d of %d)", url, attempt + 1, retries + 1)
        try:
            fetch(url, part)
        except requests.HTTPError as error:
            cause = str(error)
        except requests.RequestException:
            cause = "there is no connection, or it broke off"
        else:
            fault = mismatch(part, md5, blob)
            if not fault:
                part.replace(output)
                return
            part.unlink()
            cause = f"{fault}: it is damaged, or an error page"
    kept = " The same command resumes it." if part.exists() and part.stat().st_size else ""
    raise UserError(
        f"Could not download {url}: {cause}.{kept}\nGet {output.name} on another machine, and put "
        f"it in {output.parent.resolve()}, or in a folder that you name with --config "
        "data_dir=FOLDER."
    )
