"""Show the lines of ``lib`` that are a chapter's formula."""

import ast
import inspect
from collections.abc import Callable
from textwrap import dedent
from typing import Any

from IPython.display import Markdown, display


def show_source(function: Callable[..., Any], note: str = "") -> None:
    """Show a function's arguments and body under a toggle, after a note on what to look for."""
    source = dedent(inspect.getsource(function))
    (definition,) = ast.parse(source).body
    assert isinstance(definition, ast.FunctionDef)
    first = definition.body[0]
    start = first.end_lineno if ast.get_docstring(definition) else first.lineno - 1
    for argument in ast.walk(definition.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    heading = f"def {definition.name}({ast.unparse(definition.args)}):"
    code = "\n".join([heading, *source.splitlines()[start:]])
    summary = f"<summary>Code of {function.__qualname__} in {function.__module__}</summary>"
    body = f"{note}\n\n```python\n{code}\n```".lstrip()
    display(Markdown(f"<details>{summary}\n\n{body}\n\n</details>"))
