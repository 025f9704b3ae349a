"""Download a source file. It takes its name only once it has passed its check."""

import time
from pathlib import Path

import pooch
import requests

from learnorder.core import files
from learnorder.core.progress import log
from learnorder.data.datasets import imagenet
from learnorder.data.scores import read_scores
from learnorder.errors import UserError


def check(path: Path, md5: str | None) -> None:
    """The one file with no known checksum is ImageNet's scores: check its keys and length."""
    if md5 is None:
        _, scores = read_scores(path, ("labels", "scores", "filenames"))
        if len(scores) != imagenet.ROWS:
            raise UserError(f"it has {len(scores):,} scores, not {imagenet.ROWS:,}")
    elif (found := files.file_digest(path, "md5")) != md5:
        raise UserError(f"its MD5 is {found}, not {md5}: it is partial, or an error page")


def main(url: str, retries: int, output: Path, md5: str | None = None) -> None:
    fetch = pooch.HTTPDownloader(progressbar=True, timeout=30, chunk_size=2**16)
    for attempt in range(retries + 1):
        time.sleep(2**attempt - 1)
        log.info("Downloading %s (attempt %d of %d)", url, attempt + 1, retries + 1)
        try:
            with files.atomic(output) as scratch:
                fetch(url, str(scratch), None)
                check(scratch, md5)
            return
        except requests.HTTPError as error:
            cause = str(error)
        except requests.RequestException:
            cause = "there is no connection, or it broke off"
        except UserError as error:
            cause = str(error)
    raise UserError(
        f"Could not download {url}: {cause}.\nGet {output.name} on another machine, and put it "
        f"in {output.parent.resolve()}, or in a folder that you name with --config data_dir=FOLDER."
    )
