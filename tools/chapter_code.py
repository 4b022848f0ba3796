"""Load what a chapter defines, so that its claims and its moving figures rest on its own code."""

import ast
from pathlib import Path
from typing import Any

import jupytext

DEFINITIONS = ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef


def definitions(chapter: Path, **names: Any) -> dict[str, Any]:
    """Give the chapter's imports, functions and classes beside `names`, without its experiments."""
    for cell in jupytext.read(chapter).cells:
        if cell.cell_type == "code":
            tree = ast.parse(cell.source)
            tree.body = [node for node in tree.body if isinstance(node, DEFINITIONS)]
            exec(compile(tree, chapter.name, "exec"), names)
    return names
