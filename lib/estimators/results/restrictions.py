"""Read linear restrictions such as "a = b, c = 0" into R and r."""

import ast
import re
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from lib.errors import InputError, listed, suggestion
from lib.estimators.data.frames import as_array, is_table, row_labels
from lib.estimators.data.numbers import matrix
from lib.estimators.numerics.arrays import Array
from lib.estimators.results.expressions import NUMBER, as_name, tokenize


def read_restrictions(
    restrictions: Any, values: Any, labels: pd.Index, groups: Mapping[str, list[int]]
) -> tuple[Array, Array, str]:
    """R, r and the hypothesis in words, from equations, names, a dict of values or a matrix.

    `groups` gives the names that stand for several estimates, with their positions.

    Examples
    --------
    >>> R, r, _ = read_restrictions("a = 2*b + 1", None, pd.Index(["a", "b"]), {})
    >>> R.tolist(), r.tolist()
    ([[1.0, -2.0]], [1.0])
    """
    if isinstance(as_name(restrictions), str):
        restrictions = [restrictions]
    if not isinstance(restrictions, Collection) or not len(restrictions):
        raise InputError("Give at least one restriction: an equation, a list of names or a matrix.")
    if isinstance(restrictions, Mapping):
        if values is not None:
            raise InputError("Give the values either in the dict or in `values`, not in both.")
        fixed = [
            (name, value)
            for key, value in zip(map(as_name, restrictions), restrictions.values(), strict=True)
            for name in (labels[groups[key]] if key in groups and key not in labels else [key])
        ]
        names, values = map(list, zip(*fixed, strict=True))
        restrictions = pd.DataFrame(np.eye(len(names)), None, names)
    if is_table(restrictions) or not all(isinstance(as_name(item), str) for item in restrictions):
        R = _read_matrix(restrictions, labels)
        sides = [_write(row, labels) for row in R] if np.count_nonzero(R) <= 60 else []
        r = _read_values(values, len(R), _own_labels(restrictions) or sides)
        written = ", ".join(f"{side} = {value:g}" for side, value in zip(sides, r, strict=False))
        return R, r, written or f"the {len(R):,} restrictions given"

    names = [str(label) for label in labels]
    equations = [each for text in restrictions for each in _split(str(text), names, groups)]
    if values is not None and any("=" in code for code, _ in equations):
        raise InputError("Give the values either in the equations or in `values`, not in both.")
    rows = np.array([_read_equation(code, text, len(names)) for code, text in equations])
    r = _read_values(values, len(rows), [text.strip("`") for _, text in equations])
    stated = [
        text if "=" in code else f"{text} = {value:g}"
        for (code, text), value in zip(equations, r, strict=True)
    ]
    return rows[:, :-1], r - rows[:, -1], listed(stated)


def _read_matrix(given: Any, labels: pd.Index) -> Array:
    if isinstance(given, pd.Series) and _own_labels(given):
        raise InputError(
            "A Series could hold the values under the null, or the weights of one restriction. "
            "Pass its .to_dict() for the first, or its .to_frame().T for the second."
        )
    R, columns, _ = matrix(given if is_table(given) else np.atleast_2d(as_array(given, "R")), "R")
    if columns is not None and columns != list(range(len(labels))):
        if unknown := [name for name in columns if name not in labels]:
            raise InputError(
                f"There is no estimate {unknown[0]!r}. {suggestion(unknown[0], labels)}"
            )
        R = pd.DataFrame(R, columns=columns).reindex(columns=labels, fill_value=0.0).to_numpy()
    if R.ndim != 2 or R.shape[1] != len(labels) or not np.isfinite(R).all():
        raise InputError(
            f"R must be finite, with a column for each of the {len(labels)} estimates. Its shape "
            f"is {R.shape}. Estimates without names can be written by position, as in '`1` = `2`'."
        )
    return R


def _own_labels(values: Any) -> list[str]:
    """The row labels as text, or none if the rows are merely numbered."""
    rows = row_labels(values)
    return [] if rows is None or rows.equals(pd.RangeIndex(len(rows))) else list(map(str, rows))


def _write(row: Array, labels: pd.Index) -> str:
    """One row of R as the left side of an equation, such as "a - 2*b"."""
    text = ""
    for j in np.flatnonzero(row).tolist():
        weight = "" if abs(row[j]) == 1 else f"{abs(row[j]):g}*"
        name = labels[j] if isinstance(labels[j], str) else f"`{labels[j]}`"
        text += f" {'-' if row[j] < 0 else '+'} {weight}{name}"
    return text.removeprefix(" + ").strip()


def _read_values(values: Any, q: int, restricted: list[str]) -> Array:
    """r. Values that have labels are matched to what is `restricted`."""
    if values is None:
        return np.zeros(q)
    if isinstance(values, Mapping):
        values = pd.Series({str(key): value for key, value in values.items()})
    if given := _own_labels(values):
        if sorted(given) != sorted(restricted):
            raise InputError(
                f"values has the labels {given}, which are not those of the restrictions, "
                f"{restricted}. To pair them by position, pass a list."
            )
        values = values.iloc[[given.index(name) for name in restricted]]
    r = matrix(np.ravel(values), "values")[0].ravel()
    if len(r) not in (1, q) or not np.isfinite(r).all():
        raise InputError(f"values must be one finite number for each of the {q} restrictions.")
    return np.broadcast_to(r, q)


def _split(text: str, names: list[str], groups: Mapping[str, list[int]]) -> list[tuple[str, str]]:
    """Each equation as Python code in b0, b1, ..., and as it was written."""
    known = [*names, *(name for name in groups if name not in names)]
    equations = [["", ""]]
    for token, j in tokenize(text, known):
        if j is not None:
            code = f"b{j}"
        elif token == ",":
            equations.append(["", ""])
            continue
        elif token.isspace() or token in "==+-*/()" or re.fullmatch(NUMBER, token):
            code = token.strip().replace("==", "=")
        elif set(token) & set("<>!^"):
            raise InputError(f"{text!r} must be linear equations. For other functions, use delta.")
        else:
            raise InputError(f"There is no estimate {token!r}. {suggestion(token, known)}")
        equations[-1][0] += f" {code}"
        equations[-1][1] += token

    found = []
    for code, written in equations:
        last = max(map(int, re.findall(r"b(\d+)", code)), default=0)
        if last < len(names):
            found.append((code, written.strip()))
        elif re.fullmatch(r"\s*b\d+\s*(=\s*0\s*)?", code):
            found += [(f"b{j}", names[j]) for j in groups[known[last]]]
        else:
            members = listed(names[j] for j in groups[known[last]])
            raise InputError(
                f"{known[last]} stands for the coefficients {members}. Name it alone to "
                "test that all are zero, or write the equation in their own names."
            )
    return found


def _read_equation(code: str, text: str, p: int) -> Array:
    """Left side minus right side, as p weights and then a constant."""
    try:
        sides = [_linear(ast.parse(side.strip(), mode="eval").body, p) for side in code.split("=")]
    except SyntaxError:
        sides = []
    if len(sides) not in (1, 2):
        raise InputError(
            f"Cannot read {text!r} as one linear equation. Write each as in '2*a - b = 1', with "
            "commas between them. For a nonlinear function, use delta."
        )
    row = sides[0] - sum(sides[1:])
    if not row[:-1].any():
        raise InputError(
            f"{text!r} restricts no estimate. Put a name that is a number in backticks."
        )
    return row


def _linear(node: ast.expr, p: int) -> Array:
    match node:
        case ast.Name(id=name):
            return np.eye(1, p + 1, int(name[1:]))[0]
        case ast.Constant(value=int() | float() as number):
            return number * np.eye(1, p + 1, p)[0]
        case ast.UnaryOp(op=sign, operand=operand):
            return _linear(operand, p) * (-1 if isinstance(sign, ast.USub) else 1)
        case ast.BinOp(left=left, op=operator, right=right):
            a, b = _linear(left, p), _linear(right, p)
            match operator:
                case ast.Add():
                    return a + b
                case ast.Sub():
                    return a - b
                case ast.Mult() if not a[:-1].any():
                    return a[-1] * b
                case ast.Mult() if not b[:-1].any():
                    return a * b[-1]
                case ast.Div() if not b[:-1].any() and b[-1]:
                    return a / b[-1]
    raise SyntaxError
