"""A digest of the logic of a module and of all that it imports.

Comments, docstrings, layout, annotations, and the wording of errors and log lines do not
count, and the digest is the same on every supported Python.
"""

import ast
from collections.abc import Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

from learnorder.core.files import digest, file_digest

PACKAGE = Path(__file__).parents[1]
ASSETS = (".j2", ".js", ".css", ".csv")

# These decide where and when a number is computed, never its value.
INERT = {
    "errors",
    "core.files",
    "core.memo",
    "core.plugins",
    "core.progress",
    "data.download",
    "settings.machine",
    "training.checkpoint",
    "training.hardware",
}


@cache
def logic(module: str) -> str:
    """Digest a module, named without the `learnorder.` prefix."""
    reached: set[str] = set()
    pending = [module]
    while pending:
        module = pending.pop()
        if module not in reached and module not in INERT:
            reached.add(module)
            pending += _parse(module)[1]
    return digest(sorted(_parse(module)[0] for module in reached))


def source_digest(source: str) -> str:
    return digest(_essence(ast.parse(source)))


def _path(module: str) -> Path:
    path = PACKAGE.joinpath(*module.split("."))
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


@cache
def _parse(module: str) -> tuple[str, list[str]]:
    path = _path(module)
    tree = ast.parse(path.read_bytes())
    package = ".".join(["learnorder", *path.parent.relative_to(PACKAGE).parts])
    # Importing a module runs the `__init__` of each package above it.
    above = [module.rpartition(".")[0]] if "." in module else []
    # A template or a table of the module's own name is part of it.
    beside = [
        file_digest(f) for f in sorted(path.parent.glob(f"{path.stem}.*")) if f.suffix in ASSETS
    ]
    return digest([_essence(tree), *beside]), [*above, *_imports(tree, package)]


def _imports(tree: ast.AST, package: str) -> Iterator[str]:
    """Yield the library's modules that the tree, which lies in `package`, imports."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            targets = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            targets = [f"{origin}.{alias.name}" for alias in node.names]
        else:
            continue
        for target in targets:
            if target.startswith("learnorder."):
                module = target.removeprefix("learnorder.")
                module = module if _path(module).exists() else module.rpartition(".")[0]
                if module:
                    yield module


def _essence(node: Any) -> Any:
    if isinstance(node, list):
        return [_essence(item) for item in node if not _is_prose(item)]
    if isinstance(node, ast.Raise):
        return "raise"
    if isinstance(node, ast.AnnAssign) and node.value:
        return _essence(ast.Assign([node.target], node.value))
    if isinstance(node, ast.JoinedStr):  # Python 3.12 pads f-strings with empty parts.
        return [_essence(part) for part in node.values if getattr(part, "value", None) != ""]
    if not isinstance(node, ast.AST):
        return repr(node)
    fields = {
        name: _essence(value)
        for name, value in ast.iter_fields(node)
        if name not in ("annotation", "returns", "kind", "type_comment") and value not in (None, [])
    }
    return [type(node).__name__, fields]


def _is_prose(node: Any) -> bool:
    match node:
        case ast.Expr(value=ast.Constant(value=str())):
            return True
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id="log")))):
            return True
    return False
