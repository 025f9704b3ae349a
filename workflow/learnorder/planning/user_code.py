"""Find a user's Python module, and digest its code, without running it.

A setting can name a user's plug-in, such as a loss, as `package.module:function`. The digest goes
into the names of the files that are made with it, so an edit to its code makes them anew. The whole
module counts, and not only that function. Comments, docstrings and layout do not.
"""

import ast
import sysconfig
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from learnorder.core.files import digest, file_digest
from learnorder.core.plugins import users_function
from learnorder.errors import UserError
from learnorder.planning.syntax import imports, source_digest

INSTALLED = {"site-packages", "dist-packages"}


class _ParsedModule(NamedTuple):
    digest: str
    imports: list[str]


def code_digest(function: str) -> str:
    """Digest the module of `package.module:function`.

    For an installed package, that covers all its Python files. For the user's own module, it
    covers the logic of that module and of all the user's other modules that it imports.

    Raises:
        UserError: If there is no such module, or one of the modules is not valid Python.
    """
    users = users_function(function)
    assert users
    found = _located(users.module)
    if users.module not in found:
        raise UserError(
            f"There is no module '{users.module}' in {Path.cwd()}, on PYTHONPATH or among the "
            "installed packages. For the function `build` in nets/mine.py, write nets.mine:build."
        )
    top_package = found[users.module.partition(".")[0]]
    if _is_installed(top_package):
        return _package_digest(top_package)
    return _digest_with_imports(found)


def _package_digest(package: ModuleSpec) -> str:
    """Digest the bytes of all Python files of an installed package, or of its single file."""
    paths = []
    for place in _places(package):
        paths += [place, *sorted(place.rglob("*.py"))]
    return digest([file_digest(path) for path in paths if path.is_file()])


def _digest_with_imports(modules: dict[str, ModuleSpec]) -> str:
    """Digest these modules, and all of the user's own that they import, directly or not."""
    digests: dict[str, str] = {}
    pending = list(modules.items())
    while pending:
        name, spec = pending.pop()
        if name in digests or not (spec.origin and spec.has_location):
            continue  # It is done, or has no file: a folder without `__init__.py` has none.
        source = _read(name, spec, Path(spec.origin))
        digests[name] = source.digest
        for imported in source.imports:
            pending += _located(imported, own_only=True).items()
    return digest(digests)


def _places(spec: ModuleSpec) -> list[Path]:
    """Return a package's folders, or a module's file. A built-in module has neither."""
    if spec.submodule_search_locations:
        return [Path(folder).resolve() for folder in spec.submodule_search_locations]
    if spec.origin and spec.has_location:
        return [Path(spec.origin).resolve()]
    return []


def _is_installed(spec: ModuleSpec) -> bool:
    """Whether a module lies in the standard library, or in any folder of installed packages.

    Checking this environment's site-packages is not enough: clusters put others on PYTHONPATH.
    """
    standard_library = Path(sysconfig.get_path("stdlib")).resolve()
    return all(
        place.is_relative_to(standard_library) or not INSTALLED.isdisjoint(place.parts)
        for place in _places(spec)
    )


def _located(module: str, own_only: bool = False) -> dict[str, ModuleSpec]:
    """Return each package on the way to a module, and the module, as far as they exist.

    For "nets.mine.build", where `build` is a function, those are "nets" and "nets.mine". With
    `own_only`, return nothing for learnorder or for an installed package.
    """
    name, *parts = module.split(".")
    if name == "__main__":
        return {}
    # The working folder comes last, as it does when the plug-in is imported.
    spec = find_spec(name) or PathFinder.find_spec(name, [str(Path.cwd())])
    if not spec:
        return {}
    if own_only and (name == "learnorder" or _is_installed(spec)):
        return {}

    found = {name: spec}
    for part in parts:
        # Under its full name, a folder without `__init__.py` would need its parent imported.
        spec = PathFinder.find_spec(part, list(spec.submodule_search_locations or []))
        if not spec:
            break
        name = f"{name}.{part}"
        found[name] = spec
    return found


def _read(name: str, spec: ModuleSpec, path: Path) -> _ParsedModule:
    """Return a module's digest, and the names that it imports. A compiled one is hashed as is."""
    if path.suffix != ".py":
        return _ParsedModule(file_digest(path), [])
    package = name if spec.submodule_search_locations else name.rpartition(".")[0]
    try:
        tree = ast.parse(path.read_bytes(), path)
    except (SyntaxError, ValueError) as error:
        raise UserError(f"{path} is not valid Python: {error}.") from None
    return _ParsedModule(source_digest(ast.unparse(tree)), list(imports(tree, package)))
