"""What counts of Python source: not its comments, docstrings, layout, annotations or messages."""

import ast
from collections.abc import Iterator
from importlib.util import resolve_name
from typing import Any

from learnorder.core.files import digest


def source_digest(source: str) -> str:
    return digest(essence(ast.parse(source)))


def imports(tree: ast.AST, package: str) -> Iterator[str]:
    """The full name of all that the tree, which lies in `package`, can import."""
    depth = len(package.split(".")) if package else 0
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level <= depth:
            origin = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{origin}.{alias.name}" for alias in node.names)


def essence(node: Any) -> Any:
    if isinstance(node, list):
        return [essence(item) for item in node if not _is_prose(item)]
    if isinstance(node, ast.Raise):
        return "raise"
    if isinstance(node, ast.AnnAssign) and node.value:
        return essence(ast.Assign([node.target], node.value))
    if isinstance(node, ast.JoinedStr):  # Python 3.12 pads f-strings with empty parts.
        return [essence(part) for part in node.values if getattr(part, "value", None) != ""]
    if not isinstance(node, ast.AST):
        return repr(node)
    fields = {
        name: essence(value)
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
