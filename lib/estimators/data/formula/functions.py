"""The functions and operators of a term, with R's rules for truth values and missing ones.

A column here is a Series of floats with NaN, of pandas' "boolean" with NA, of text or of dates.
A factor is a categorical Series that carries its contrasts in ``attrs``, much as in R.
"""

import ast
import builtins
import inspect
import operator
import re
from collections.abc import Mapping
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
from formulaic.transforms import TRANSFORMS
from formulaic.transforms.contrasts import Contrasts, CustomContrasts, TreatmentContrasts
from scipy import special

from lib.errors import InputError, suggestion
from lib.estimators.data import labels

_ARITHMETIC: dict[type, Any] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_COMPARISONS = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_LOGIC: dict[type, Any] = {
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.Invert: operator.invert,
}
OPERATORS = (*_ARITHMETIC, *_COMPARISONS, *_LOGIC)
_YEAR_FIRST = re.compile(r"\d{4}([-/ T:]\d\d|-?Q\d)*[.\d]*Z?")  # dates whose spelling sorts them


def operate(op: ast.AST, *operands: Any) -> Any:
    """Apply an operator. True counts as 1, and a comparison with a missing value is missing."""
    kind: Any = type(op)
    if kind in _LOGIC:
        return _LOGIC[kind](*map(_as_truth, operands))
    if kind is ast.Pow and all(map(is_truth, operands)):
        raise InputError("^ is a power, as in R. For 'one but not both', write !=.")
    values = [as_number(operand) for operand in operands]
    if kind in _ARITHMETIC:
        return _ARITHMETIC[kind](*values)
    values = [as_label(value) for value in values]
    held = {holds(value) for value in values}
    if held == {"text", "numbers"}:
        raise InputError("Text is compared with a number, which it never equals.")
    if held == {"text"} and kind not in (ast.Eq, ast.NotEq):
        values = _alphabetical(values)
    result = _COMPARISONS[kind](*values)
    return result.astype("boolean").mask(pd.isna(values[0]) | pd.isna(values[1]))


def _alphabetical(sides: list[Any]) -> list[Any]:
    """Text as its rank in the order of levels. Python would put every capital first."""
    columns = [pd.Series(side) for side in sides]
    if any(column.dtype == "category" for column in columns):
        return sides  # pandas uses the declared order, and refuses if there is none
    texts = sorted(pd.concat(columns).dropna().unique(), key=labels.sort_key)
    for text in texts:
        if re.search(r"\d", text) and not _YEAR_FIRST.fullmatch(text):
            raise InputError(
                f"{text!r} is text, so it would be ordered by its spelling, with 10 before 2. "
                "Convert dates with pd.to_datetime, or list labels, as in x.isin(['a', 'b'])."
            )
    rank = {text: k for k, text in enumerate(texts)}
    return [rank[side] if isinstance(side, str) else side.map(rank) for side in sides]


def is_truth(values: Any) -> bool:
    """Whether this is a column of True and False."""
    return isinstance(values, pd.Series) and values.dtype.kind == "b"


def as_number(values: Any) -> Any:
    """A column of truths as 0 and 1, since to pandas True + True is True."""
    return values.astype(float) if is_truth(values) else values


def as_label(value: Any) -> Any:
    """Text without its stray spaces, like the labels that it is compared with."""
    return labels.clean(value) if isinstance(value, str) else value


def _as_truth(values: Any) -> Any:
    return values.astype("boolean") if isinstance(values, pd.Series) else values


def holds(values: Any) -> str:
    """What a column or a value is: "text", "numbers", or another of pandas' kinds."""
    if isinstance(getattr(values, "dtype", None), pd.CategoricalDtype):
        values = values.cat.categories
    kind = pd.api.types.infer_dtype([values] if np.isscalar(values) else values)
    return {"string": "text", "integer": "numbers", "floating": "numbers"}.get(kind, kind)


def as_factor(values: Any, contrasts: Any = None) -> pd.Series:
    """Categories whose labels are already clean, with their contrasts."""
    column = pd.Series(values, copy=False)
    column.attrs["contrasts"] = contrasts
    return column


def is_factor(values: Any) -> bool:
    """Whether these are such categories, and not something else that pandas made from them."""
    return "contrasts" in getattr(values, "attrs", ()) and values.dtype == "category"


def categories(values: Any, contrasts: Any = None, *, levels: Any = None) -> pd.Series:
    """``C(x)``: treat the values as labels."""
    if inspect.isclass(contrasts):
        contrasts = contrasts()
    if not (contrasts is None or isinstance(contrasts, Contrasts)):
        if not isinstance(contrasts, Mapping) and np.ndim(contrasts) != 2:
            raise InputError("C takes contrasts second, such as Treatment('base'). Or use levels=.")
        contrasts = CustomContrasts(contrasts)
    if levels is not None:
        levels = pd.Index([labels.clean(level) for level in levels])
        values = labels.categorical(labels.encode_as(values, "The value", levels), levels)
    elif not is_factor(values):
        values = labels.categorical(*labels.encode(values, "The value"))
    return as_factor(values, contrasts)


def factor(values: Any, levels: Any = None, **options: Any) -> pd.Series:
    """R's ``factor``, whose second argument is the levels."""
    if "labels" in options:
        raise InputError("factor cannot rename levels. Leave out labels, or rename them first.")
    if isinstance(levels, Contrasts | type):
        return categories(values, levels, **options)
    return categories(values, levels=levels, **options)


def relevel(values: Any, ref: Any) -> pd.Series:
    """R's ``relevel``. There a number is a position, so only a label is taken."""
    if not isinstance(ref, str):
        raise InputError("Give ref as a level in quotes, such as '3', and not as a position.")
    given = categories(values).array
    base = next((level for level in given.categories.tolist() if str(level) == ref), ref)
    # New rows may lack the base level. If the fitted ones do, the contrasts refuse it.
    levels = dict.fromkeys([base, *given.categories.tolist()])
    return as_factor(given.set_categories(list(levels)), TreatmentContrasts(base))


def ifelse(condition: Any, yes: Any, no: Any) -> pd.Series:
    """R's ``ifelse``: missing only where the condition is, or the value that it picks."""
    condition = as_number(pd.Series(condition))
    if holds(condition) == "text":
        raise InputError("The condition is text. Compare it with a label, as in voted == 'yes'.")
    picked = pd.Series(np.where(condition != 0, as_number(yes), as_number(no)))
    if all(is_truth(value) or isinstance(value, bool) for value in (yes, no)):
        picked = picked.astype("boolean")
    return picked.mask(condition.isna())


def pmin(*values: Any, na_rm: bool = False) -> Any:
    """Each row's smallest value. With `na_rm`, it is missing only where they all are."""
    return reduce(np.fmin if na_rm else np.minimum, map(as_number, values))


def pmax(*values: Any, na_rm: bool = False) -> Any:
    """Each row's largest value. With `na_rm`, it is missing only where they all are."""
    return reduce(np.fmax if na_rm else np.maximum, map(as_number, values))


def identity(values: Any) -> Any:
    """``I(x)``, which shields arithmetic from the algebra of formulas."""
    return values


def log(values: Any, base: float = np.e) -> Any:
    """The logarithm. NumPy's would take a second argument as the place for the result."""
    exact = {np.e: np.log, 2: np.log2, 10: np.log10}  # so that log(1000, 10) is not below 3
    if isinstance(base, int | float) and base in exact:
        return exact[base](values)
    return np.log(values) / np.log(base)


def rounded(values: Any, digits: int = 0) -> Any:
    """R's ``round``: the nearer of the two candidates as floats, and in a tie the even one."""
    unit = 10.0**digits
    floor = np.floor(values * unit)
    below, above = floor / unit, np.ceil(values * unit) / unit
    excess = (values - below) - (above - values)
    return np.where((excess < 0) | ((excess == 0) & (floor % 2 == 0)), below, above)[()]


def poly(values: Any, *more: Any, degree: Any = 1, raw: bool = False, _state: Any = None) -> Any:
    """formulaic's ``poly``, which by itself makes a column of noise when the degree is too high."""
    if len(more) > 1 or any(map(np.ndim, more)):
        raise InputError("poly takes one variable and a degree. Give each variable its own poly.")
    degree = more[0] if more else degree
    if not (raw or _state) and degree >= len(np.unique(values)):
        raise InputError("The degree must be less than the number of different values.")
    return TRANSFORMS["poly"](values, degree, raw, _state=_state)


def bs(values: Any, df: Any = None, knots: Any = None, *more: Any, **options: Any) -> Any:
    """formulaic's ``bs``, as in R: with one knot or several in any order, and ends that go on."""
    knots = None if knots is None else sorted(np.atleast_1d(knots))
    return TRANSFORMS["bs"](values, df, knots, *more, **{"extrapolation": "extend", **options})


# These have R's own rules for truths and missing values.
WITH_GAPS = {"C": categories, "I": identity} | {
    function.__name__: function for function in [factor, ifelse, pmax, pmin, relevel]
}
# These work row by row on numbers, as NumPy's ufuncs do.
BY_ROW = {"log": log, "round": rounded, "isna": pd.isna, "exp10": special.exp10}
# These remember what they learn from the fitted rows.
LEARNING = {"bs": bs, "poly": poly} | {
    name: TRANSFORMS[name] for name in ["cc", "center", "cr", "cs", "scale", "standardize"]
}
# These skip missing values.
SUMMARIES = {
    **{name: getattr(pd.Series, name) for name in ["mean", "median", "var"]},
    **{"sum": np.nansum, "sd": pd.Series.std, "quantile": lambda x, probs: x.quantile(probs)},
    "min": lambda *values: np.nanmin(np.hstack(values)),  # NumPy's would take a second as an axis
    "max": lambda *values: np.nanmax(np.hstack(values)),
}
# These mean the same whatever the caller has defined: a notebook has SymPy's log, and a matrix I.
FIXED = {
    **{name: getattr(np, name) for name in ["exp", "exp2", "log10", "log1p", "log2", "sqrt"]},
    **{name: TRANSFORMS[name] for name in ["Diff", "Helmert", "Poly", "Sum", "Treatment", "contr"]},
    **{name: WITH_GAPS[name] for name in ["C", "I", "factor"]},
    **{"log": log, "np": np, "pd": pd, "TRUE": True, "FALSE": False},
}
DEFAULTS = {
    **(WITH_GAPS | BY_ROW | LEARNING | SUMMARIES),
    **{name: getattr(np, name) for name in ["abs", "cos", "floor", "pi", "sign", "sin"]},
    **{"c": lambda *values: list(values), "ceiling": np.ceil, "length": len, "T": True, "F": False},
}
_IN_PLACE_OF = {
    "offset": "In least squares, subtract it from the outcome. For counts over an exposure t, give "
    "lib.mle the log-density y * log(mu) - mu, with mu = t * exp(a + b * x).",
    "cbind": "Give each trial a row of its own, or give lib.mle the binomial log-density.",
    "cut": "Use pd.cut.",
    "interaction": "Write a:b.",
    "lag": "Make that column beforehand, with pandas' shift.",
    "ns": "For a natural spline, use cr.",
    "NA": "Make values missing beforehand, as in data.assign(x=data.x.mask(data.x == 99)).",
}
#: The functions and methods that mean to give a value where theirs is missing.
FILLING = {
    *("bfill", "combine_first", "ffill", "fillna", "interpolate", "nan_to_num"),
    *("isna", "isnan", "isnull", "notna", "notnull"),
}


def look_up(name: str, is_called: bool, caller: Mapping[str, Any], columns: Any) -> Any:
    """What a name means in a formula, if it is not a column."""
    if name in FIXED:
        return FIXED[name]
    if name in caller:
        own = caller[name]
        is_function = inspect.isfunction(own) and not own.__module__.startswith(("lib.", "sympy."))
        if name not in DEFAULTS or (is_function if is_called else not callable(own)):
            return own
    if name in DEFAULTS or hasattr(builtins, name):
        return DEFAULTS[name] if name in DEFAULTS else getattr(builtins, name)
    kind, known = ("function", [*FIXED, *DEFAULTS]) if is_called else ("column", columns)
    advice = _IN_PLACE_OF.get(name) if is_called or name == "NA" else None
    raise InputError(f"There is no {kind} {name!r}. {advice or suggestion(name, known)}")
