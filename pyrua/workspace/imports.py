"""Reads and rewrites the imports of a workspace's Python files, without running them."""

import ast
from collections.abc import Iterator, Mapping


def redirect_imports(source: str, modules: Mapping[str, str]) -> str:
    """Points every form of import at other modules, and leaves strings and comments alone.

    `modules` maps dotted names to their replacements. The longest matching prefix wins.
    """
    data = source.encode()
    starts = [0]
    for line in data.splitlines(keepends=True):
        starts.append(starts[-1] + len(line))
    edits = sorted(_edits(ast.parse(source), modules), key=lambda edit: (edit[0].lineno, edit[0].col_offset))
    for node, text in reversed(edits):
        assert node.end_lineno is not None and node.end_col_offset is not None
        start = starts[node.lineno - 1] + node.col_offset
        end = starts[node.end_lineno - 1] + node.end_col_offset
        data = data[:start] + text.encode() + data[end:]
    return data.decode()


def imported_modules(path: str, tree: ast.AST) -> set[str]:
    """Every module that the file at `path` may import, as a path with no suffix."""
    found = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            package = _package(path, node) if isinstance(node, ast.ImportFrom) else []
            for alias in node.names:
                parts = [*package, *alias.name.split(".")]
                found |= {"/".join(parts[:depth]) for depth in range(1, len(parts) + 1)}
    return found


def imported_names(path: str, tree: ast.AST) -> Iterator[tuple[str, str]]:
    """The module, as a path with no suffix, and the name of each `from module import name`."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            yield from (("/".join(_package(path, node)), alias.name) for alias in node.names)


def defined_names(tree: ast.Module) -> set[str]:
    """The names that a module binds at its top level."""
    names = set()
    waiting: list[ast.AST] = list(tree.body)
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        else:
            waiting += ast.iter_child_nodes(node)
    return names


def _package(path: str, node: ast.ImportFrom) -> list[str]:
    enclosing = path.split("/")[: -node.level] if node.level else []
    return enclosing + (node.module.split(".") if node.module else [])


def _redirected(name: str, modules: Mapping[str, str]) -> str:
    for old in sorted(modules, key=len, reverse=True):
        if name == old or name.startswith(f"{old}."):
            return modules[old] + name.removeprefix(old)
    return name


def _edits(node: ast.AST, modules: Mapping[str, str]) -> Iterator[tuple[ast.stmt | ast.expr, str]]:
    if isinstance(node, ast.Import):
        statements = [each for alias in node.names for each in _plain_import(alias, modules)]
        if any(_redirected(alias.name, modules) != alias.name for alias in node.names):
            yield node, "; ".join(statements)
    elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
        by_package: dict[str, list[str]] = {}
        for alias in node.names:
            package, _, name = _redirected(f"{node.module}.{alias.name}", modules).rpartition(".")
            bound = alias.asname or alias.name
            by_package.setdefault(package, []).append(name if name == bound else f"{name} as {bound}")
        if by_package != {node.module: [ast.unparse(alias) for alias in node.names]}:
            statements = [
                f"from {package} import {', '.join(names)}" if package else f"import {', '.join(names)}"
                for package, names in by_package.items()
            ]
            yield node, "; ".join(statements)
    elif isinstance(node, ast.Attribute) and _dotted(node) in modules:
        yield node, modules[_dotted(node)]
    else:
        for child in ast.iter_child_nodes(node):
            yield from _edits(child, modules)


def _plain_import(alias: ast.alias, modules: Mapping[str, str]) -> Iterator[str]:
    """`import a.b` also binds `a`, which the file may use for other things."""
    name = _redirected(alias.name, modules)
    if name != alias.name and not alias.asname:
        yield f"import {alias.name.partition('.')[0]}"
    yield f"import {name} as {alias.asname}" if alias.asname else f"import {name}"


def _dotted(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return f"{_dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else "?"
