"""Reduce Python source to what can change a result.

Comments, docstrings, layout, annotations and messages are left out. The outcome is part of the
names of stored files, so any change to it would rename them.

For example, `x: int = (2)  # Two.` has the same `essence` as `x = 2`, but not as `x = 2.0`. Every
`raise` statement counts as the same one. This lets a reworded comment or error retrain nothing.
"""

import ast
from collections import deque
from collections.abc import Iterator
from importlib.util import resolve_name
from typing import Any

from learnorder.core.files import digest

# Fields of syntax nodes. `returns` is the annotation of a result, and `kind` the u of u"text".
IGNORED_FIELDS = ("annotation", "returns", "kind", "type_comment")
BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")  # The fields that hold statements.
LOGGING_METHODS = ("debug", "info", "warning", "warn", "error", "exception", "critical", "log")


def source_digest(source: str) -> str:
    """Return a digest of the `essence` of a user's source."""
    return digest(essence(ast.parse(source)))


def imports(tree: ast.AST, package: str) -> Iterator[str]:
    """Yield the full name of all that a module can import. `package` is the one that it lies in.

    `from a import b` gives "a.b", whether `b` is a module or a name within `a`. A relative import
    that climbs above the top package cannot work, and is skipped.
    """
    depth = len(package.split(".")) if package else 0
    for node in _statements(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level <= depth:
            origin = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{origin}.{alias.name}" for alias in node.names)


def _statements(tree: ast.AST) -> Iterator[ast.AST]:
    """Yield the statements at every depth. Expressions, which are most nodes, hold none."""
    waiting = deque([tree])
    while waiting:
        node = waiting.popleft()
        yield node
        for block in BLOCKS:
            waiting += getattr(node, block, ())


def essence(node: Any) -> Any:
    """Return a syntax tree as JSON, without its prose. It is the same on every supported Python."""
    if isinstance(node, list):
        return [essence(item) for item in node if not _is_prose(item)]
    if not isinstance(node, ast.AST):
        return repr(node)
    if isinstance(node, ast.Raise):
        return "raise"
    if isinstance(node, ast.AnnAssign) and node.value:
        return essence(ast.Assign([node.target], node.value))
    if isinstance(node, ast.JoinedStr):  # Python 3.12 pads f-strings with empty parts.
        parts = [part for part in node.values if getattr(part, "value", None) != ""]
        return [essence(part) for part in parts]
    fields = {}
    for name in node._fields:
        value = getattr(node, name, None)
        is_empty = value in (None, [])  # A later Python may add a field that this one lacks.
        if name not in IGNORED_FIELDS and not is_empty:
            fields[name] = essence(value)
    return [type(node).__name__, fields]


def _is_prose(node: Any) -> bool:
    """Whether a statement is a docstring, or a call such as `log.info(...)`.

    `log` may also be a tensor, so a call such as `log.clamp_(...)` is no prose.
    """
    match node:
        case ast.Expr(value=ast.Constant(value=str())):
            return True
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id="log"), attr=method))):
            return method in LOGGING_METHODS
    return False
