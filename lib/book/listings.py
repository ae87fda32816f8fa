"""Show the lines of ``lib`` that are a chapter's formula."""

import ast
import inspect
from collections.abc import Callable
from textwrap import dedent
from typing import Any

from IPython.display import Markdown, display


def show_source(function: Callable[..., Any]) -> None:
    """Show a function's code under a toggle, without its docstring."""
    source = dedent(inspect.getsource(function))
    lines = source.splitlines()
    (definition,) = ast.parse(source).body
    if isinstance(definition, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(definition):
        docstring = definition.body[0]
        del lines[docstring.lineno - 1 : docstring.end_lineno]
    code = "\n".join(lines)
    summary = f"<summary>Code of {function.__qualname__} in {function.__module__}</summary>"
    display(Markdown(f"<details>{summary}\n\n```python\n{code}\n```\n\n</details>"))
