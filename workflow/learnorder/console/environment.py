"""Environment variables for a machine with an ASCII locale, or a home that cannot be written."""

import codecs
import os
import sys
import tempfile
from pathlib import Path

from learnorder.errors import UserError

LOCAL_CACHE = Path(".snakemake", "cache")


def needed() -> dict[str, str]:
    """Return the variables to set before Snakemake starts. On most machines there are none."""
    return _for_locale() | _for_caches()


def prepare_snakemake() -> None:
    """Restart Snakemake with the variables that it needs, if any is not set.

    Each Snakemake profile under profiles/ calls this from its config.yaml. The Snakefile would be
    too late, since Snakemake opens its cache and its log before it reads that.
    """
    _restart_if_needed()
    # Unload the installed library, so that the Snakefile imports the copy that lies beside it.
    for name in list(sys.modules):
        if name.partition(".")[0] == "learnorder":
            del sys.modules[name]


def _restart_if_needed() -> None:
    """Start this Python process again with the `needed` variables: its encoding is set at start."""
    try:
        variables = needed()
    except UserError as error:
        sys.exit(f"Error: {error}")
    if any(os.environ.get(name) != value for name, value in variables.items()):
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | variables)


def _for_locale() -> dict[str, str]:
    """Switch from ASCII to UTF-8, or a file name with an accent could not be opened or logged."""
    if codecs.lookup(sys.getfilesystemencoding()).name == "ascii":
        return {"PYTHONUTF8": "1"}
    return {}


def _for_caches() -> dict[str, str]:
    """Move the libraries' caches into the working folder, if the usual place cannot be written."""
    home = os.path.expanduser("~")  # noqa: PTH111 (Unlike Path.home, it never fails.)
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path(home, ".cache"))
    if usual.is_absolute() and _can_write(usual / "snakemake"):
        return {}
    local = LOCAL_CACHE.absolute()
    if not _can_write(local):
        raise UserError(
            f"Neither {usual} nor the current folder can be written. Work in another folder, or "
            "set XDG_CACHE_HOME to one that can."
        )
    defaults = {"MPLCONFIGDIR": local / "matplotlib", "TRITON_HOME": local}
    # Models that were downloaded before stay in use.
    if os.path.isdir(usual / "huggingface"):  # noqa: PTH112 (Path.is_dir may raise.)
        defaults["HF_HOME"] = usual / "huggingface"
    variables = {name: os.environ.get(name, str(path)) for name, path in defaults.items()}
    return variables | {"XDG_CACHE_HOME": str(local)}


def _can_write(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder):
            return True
    except OSError:
        return False
