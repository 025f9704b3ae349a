"""A digest of the logic of a module and of all that it imports.

Comments, docstrings, layout, annotations, and the wording of errors and log lines do not
count, and the digest is the same on every supported Python. Of the imports, only learnorder's own
are followed. They are found by parsing the source, so nothing is run.

The digest decides whether a result is still that of today's code. A table is made again when it
changes, and so is a stored file, unless lock.json lists the new digest as giving the same results.
"""

import ast
from functools import cache
from pathlib import Path
from typing import NamedTuple

from learnorder.core.files import digest, file_digest
from learnorder.core.plugins import users_function
from learnorder.planning.syntax import essence, imports
from learnorder.planning.user_code import code_digest

PACKAGE = Path(__file__).parents[1]
TOP = "learnorder"
PLANNED_WITH = "LEARNORDER_STAMP"  # The variable that holds the planning process's `stamp()`.
# Such a file counts as part of the module of that name, as page.css does for page.py.
ASSETS = (".j2", ".js", ".css", ".csv")

# Modules left out of every digest: they decide where and when a number is computed, not its value.
INERT = {
    "errors",
    "core.files",
    "core.memo",
    "core.plugins",
    "core.progress",
    "data.download",
    "planning.extras",
    "settings.machine",
    "training.checkpoint",
    "training.description",
    "training.hardware",
    "training.live_log",
    "training.weights",
}


class _Parsed(NamedTuple):
    digest: str  # Covers the module and its assets, but not its imports.
    imports: list[str]  # The library's modules that run when it is imported.


@cache
def logic(module: str) -> str:
    """Digest a module, named without the `learnorder.` prefix, or a user's `module:function`."""
    if users_function(module):
        return code_digest(module)
    reached: set[str] = set()
    pending = [module]
    while pending:
        name = pending.pop()
        if name not in reached and name not in INERT:
            reached.add(name)
            pending += _parse(name).imports
    return digest(sorted(_parse(name).digest for name in reached))


def stamp() -> str:
    """Return a quick digest that stays the same while no file of the library is touched.

    A job must run the code that it was planned with. If it finds the planning's stamp unchanged,
    it need not parse its modules to make sure.
    """
    paths = sorted(path for path in PACKAGE.rglob("*.*") if path.suffix in (".py", *ASSETS))
    return digest([path.stat().st_ctime_ns for path in paths])


def _path(module: str) -> Path:
    path = PACKAGE.joinpath(*module.split("."))
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


@cache
def _parse(module: str) -> _Parsed:
    path = _path(module)
    tree = ast.parse(path.read_bytes())
    namesakes = sorted(path.parent.glob(f"{path.stem}.*"))
    assets = [file_digest(file) for file in namesakes if file.suffix in ASSETS]

    # Importing a module first runs the `__init__` of the package above it.
    imported = [_parent(module)]
    package = ".".join([TOP, *path.parent.relative_to(PACKAGE).parts])
    for full_name in imports(tree, package):
        top, _, name = full_name.partition(".")
        if top == TOP:
            is_module = _path(name).exists()  # Otherwise it is a name within its parent.
            imported.append(name if is_module else _parent(name))
    return _Parsed(digest([essence(tree), *assets]), [name for name in imported if name])


def _parent(name: str) -> str:
    return name.rpartition(".")[0]
