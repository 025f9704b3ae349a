"""Steps that fetch a file or a pretrained model. Their paths are fixed, with no identity.

Any other step's path holds a digest of its arguments, its *identity*, and one of its code. A
download has neither, so that a new release or other settings do not fetch it again. That is why
these steps are built directly, and not by `Plan.step`.
"""

from functools import cache
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from learnorder.core import files, plugins
from learnorder.data.models import PINNED
from learnorder.errors import UserError
from learnorder.planning.steps import Step
from learnorder.settings.model import Download

FOLDER = files.RESULTS / "downloads"


class File(Step):
    """The download of an archive, or of a file of scores."""

    def is_stored(self) -> bool:
        return self.path.exists()


class Model(Step):
    """The download of a model. Its file is only a record of where the model is cached."""

    def is_stored(self) -> bool:
        """Return whether the record is complete, and Hugging Face's cache still holds the model."""
        if not super().is_stored():
            return False
        record = files.read_json(self.path)
        # A record without this key is from before a model's preprocessing settings were fetched.
        # The default models, which are `PINNED`, do without them.
        is_whole = "preprocessor" in record or self.name in PINNED
        return is_whole and "cached" in record and Path(record["cached"]).exists()


def file(dataset: str, key: str, part: str, settings: Download) -> Step:
    """Plan the download of what a data set declares under `key`: ARCHIVE or SCORES.

    Its module under data/datasets/ declares an address and an MD5, or such a pair for each `part`.
    Where no MD5 is known, `<key>_BLOB` has the file's git blob id. `MIRRORS` may map the key to
    the setting that holds the base URL.
    """
    declared = plugins.declared("datasets", dataset, key)
    address, md5 = declared[part] if isinstance(declared, dict) else declared
    blob = plugins.declared("datasets", dataset, f"{key}_BLOB")
    mirrors = plugins.declared("datasets", dataset, "MIRRORS") or {}
    if key in mirrors:
        mirror = getattr(settings, mirrors[key])  # The address is then only a file's name.
        url = f"{mirror.rstrip('/')}/{address}"
        return _file(url, md5, blob, settings.retries, FOLDER / address)

    parts = urlsplit(address)
    if not parts.scheme:
        raise UserError(f"{key} of {dataset} must start with a whole address, not '{address}'.")
    # Two data sets may each have a train.zip, and so may one data set's two parts.
    path = FOLDER / f"{dataset}-{files.digest(address)}" / PurePosixPath(parts.path).name
    return _file(address, md5, blob, settings.retries, path)


@cache  # Steps are compared by identity, so a download must always be the same object.
def _file(url: str, md5: str | None, blob: str | None, retries: int, path: Path) -> Step:
    arguments = {"url": url, "md5": md5, "blob": blob, "retries": retries}
    return File(
        "data.download", stages=(), arguments=arguments, name=path.name, identity="", path=path
    )


@cache
def model(name: str) -> Step:
    """Plan the download of a model from Hugging Face."""
    record = FOLDER / "models" / f"{name}.json"
    arguments = {"model": name}
    return Model(
        "training.download_model",
        stages=(),
        arguments=arguments,
        name=name,
        identity="",
        path=record,
    )
