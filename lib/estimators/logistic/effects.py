r"""Average effects on a logit's probability.

Every function returns an effect followed by its gradient with respect to :math:`\beta`, as one
array, so that effects can be subtracted and the delta method can give their standard errors.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from lib.errors import InputError
from lib.estimators.inputs.columns import numeric
from lib.estimators.inputs.design import Design
from lib.estimators.inputs.lookup import suggestion
from lib.estimators.numerics.blocks import Array
from lib.estimators.numerics.log_odds import probability, slope

_STEP = 1e-4  # in standard deviations. The extrapolated difference errs by its fourth power.
_MOST_SHRINKS = 10


def average_probability(design: Design, beta: Array, values: Mapping[Any, Any]) -> Array:
    r"""The mean of :math:`\pi_i` with these values set in every row, and its gradient."""
    known = _variables(design)
    for name, value in values.items():
        _require_known(name, known)
        if np.ndim(value) or pd.isna(value):
            raise InputError(f"{name} must be set to one value, not {value!r:.60}.")
    X, columns, changed = design.X, _columns(design, values), _encode(design, values)
    others = beta.copy()
    others[columns] = 0
    log_odds = X @ others + changed @ beta[columns]
    weights = slope(log_odds) / len(X)
    gradient = weights @ X
    gradient[columns] = weights @ changed
    return np.append(probability(log_odds).mean(), gradient)


def marginal_effects(design: Design, beta: Array, chosen: Any) -> dict[Any, Array]:
    r"""The average marginal effect of each chosen variable, and its gradient.

    With :math:`d_i = \partial x_i / \partial v` for the row :math:`x_i` of X, the effect of
    :math:`v` is the mean of :math:`w_i d_i^\top \beta`, where :math:`w_i = \pi_i (1 - \pi_i)`.
    Its gradient is the mean of :math:`w_i d_i + w_i (1 - 2\pi_i) (d_i^\top \beta) x_i`.
    """
    X, known = design.X, _variables(design)
    log_odds = X @ beta
    weights = slope(log_odds) / len(X)
    bends = weights * (1 - 2 * probability(log_odds))
    mean_weight, mean_bend = weights.sum(), bends @ X

    names: Any = known if chosen is None else [chosen] if np.isscalar(chosen) else chosen
    found = {}
    for name in names:
        _require_known(name, known)
        values = known[name]
        if levels := _levels(design, name, values):
            base, *others = (average_probability(design, beta, {name: v}) for v in levels)
            for level, other in zip(levels[1:], others, strict=True):
                found[f"{name}[T.{level}]" if values.dtype == "category" else name] = other - base
        elif _is_constant(values):
            continue
        elif _is_own_column(design, name):  # d is 1 in column j and 0 elsewhere
            (j,) = _columns(design, [name])
            gradient = beta[j] * mean_bend
            gradient[j] += mean_weight
            found[name] = np.append(beta[j] * mean_weight, gradient)
        else:
            columns, D = _columns(design, [name]), _row_derivatives(design, name, values)
            rates = D @ beta[columns]
            gradient = (bends * rates) @ X
            gradient[columns] += weights @ D
            found[name] = np.append(weights @ rates, gradient)
    if not found:
        raise InputError("No variable varies, so there is no marginal effect to report.")
    return found


def _variables(design: Design) -> dict[Any, Any]:
    """A formula's variables, or else the columns of X."""
    if design.variables is not None:
        return dict(design.variables.items())
    return dict(zip(design.names or range(design.X.shape[1]), design.X.T, strict=True))


def _require_known(name: Any, known: dict[Any, Any]) -> None:
    if name not in known:
        raise InputError(f"The model has no variable {name!r}. {suggestion(name, known)}")


def _columns(design: Design, variables: Iterable[Any]) -> list[int]:
    """The positions of the columns of X that depend on these variables."""
    names = design.names or range(design.X.shape[1])
    used = variables if design.recipe is None else design.recipe.using(variables).names
    return [names.index(name) for name in used]


def _is_own_column(design: Design, name: Any) -> bool:
    """Whether the variable is a column of X, and no other column uses it."""
    return design.recipe is None or design.recipe.using([name]).names == [name]


def _is_constant(values: Any) -> bool:
    values = np.asarray(values)
    return bool((values[:100] == values[0]).all() and (values == values[0]).all())


def _levels(design: Design, name: Any, values: Any) -> list[Any]:
    """The levels of a discrete variable with the base first, or none for a continuous one."""
    if values.dtype == "category":
        levels = values.cat.remove_unused_categories().cat.categories.tolist()
        # The base is the level with no dummy, which the formula may have chosen.
        dummies = [column for column in design.names or [] if name in column]
        return sorted(levels, key=lambda v: any(f"[T.{v}]" in column for column in dummies))
    values = np.asarray(values)
    if values.dtype.kind not in "biuf":
        raise InputError(f"{name} is not a number or a category, so it has no marginal effect.")
    # A glance at the first rows settles most columns.
    if all(((part == 0) | (part == 1)).all() for part in (values[:100], values)):
        return [] if _is_constant(values) else [False, True]
    return []


def _encode(design: Design, changes: Mapping[Any, Any]) -> Array:
    """The `_columns` that depend on some variables, rebuilt with new values for them."""
    if design.recipe is None:
        row = np.array([numeric([value], str(name))[0] for name, value in changes.items()])
        return np.broadcast_to(row, (len(design.X), len(row)))
    part = design.recipe.using(changes)
    new = {**dict(part.variables.items()), **changes}
    return np.broadcast_to(part.encode(new), (len(design.X), len(part.names)))


def _row_derivatives(design: Design, name: str, values: pd.Series) -> Array:
    """The derivative of the `_columns` that depend on a variable."""
    x = values.to_numpy(dtype=float)
    responds = (_encode(design, {name: np.roll(x, 1)}) != _encode(design, {name: x})).any(axis=0)
    # A spline, or log(x + 1) in large units, is undefined just outside the observed range.
    for limits in [(-np.inf, np.inf), (x.min(), x.max())]:
        with suppress(InputError):
            D, error = _differentiate(design, name, x, *limits)
            size = np.abs(D).sum(axis=0)
            if not ((responds & (size == 0)) | (error.sum(axis=0) > 0.01 * size)).any():
                return D
            break
    raise InputError(
        f"A term of the formula has a jump in {name}, or no derivative at some of its values, so "
        "it has no marginal effect. Use first_difference for it, and list the other variables "
        "in marginal_effects([...])."
    )


def _differentiate(
    design: Design, name: str, x: Array, lowest: float, highest: float
) -> tuple[Array, Array]:
    """Differences extrapolated to a step of zero (Richardson), and a bound on their error.

    They are central, except beside the limits. Each row's step shrinks until doubling it hardly
    matters, so units play no part.
    """
    step = _STEP * (np.minimum(x.std(), x) if x.min() > 0 else x.std())  # log(x) stays defined
    spacing = np.spacing(np.abs(x))
    step = np.maximum(step, 16 * spacing)

    def difference(above: Array, below: Array) -> Array:
        change = _encode(design, {name: above}) - _encode(design, {name: below})
        change /= (above - below)[:, None]
        return change

    for _ in range(_MOST_SHRINKS):
        up, down = step * (x + 2 * step <= highest), step * (x - 2 * step >= lowest)
        near, far = difference(x + up, x - down), difference(x + 2 * up, x - 2 * down)
        error, size = np.abs(near - far), np.abs(near)
        rough = (error > _STEP * (size + size.mean(axis=0))).any(axis=1) & (step > 1e7 * spacing)
        if not rough.any():
            break
        step[rough] /= 16
    return near + (near - far) / np.where(up == down, 3, 1)[:, None], error
