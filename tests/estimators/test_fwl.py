import numpy as np
import pytest

from lib import datasets, ols
from lib.errors import IdentificationError, InputError
from lib.estimators.fwl import fwl

STATES = datasets.load("statecrime").assign(one=1.0)
CONTROLS = STATES[["one", "urban"]]


def test_the_residuals_are_those_of_the_two_first_stages():
    fit = fwl(STATES.murder, STATES.poverty, CONTROLS)
    np.testing.assert_allclose(fit.y_resid, ols("murder ~ urban", STATES).resid)
    np.testing.assert_allclose(fit.x_resid["poverty"], ols("poverty ~ urban", STATES).resid)
    assert fit.df == len(STATES) - 3
    assert "poverty" in str(fit)


def test_rows_are_matched_by_label_and_dropped_together():
    frame = STATES.assign(urban=STATES.urban.mask(STATES.index == 3), region=STATES.index % 7)
    fit = fwl(
        frame.murder[::-1],
        frame[["poverty", "single"]],
        frame[["one", "urban"]].sample(frac=1, random_state=0),
        cluster=frame.region[::-1],
    )
    full = ols("murder ~ poverty + single + urban", frame, cluster="region")
    np.testing.assert_allclose(fit.table(), full.table().loc[["poverty", "single"]])
    assert fit.wald("poverty = single").pvalue == pytest.approx(
        full.wald("poverty = single").pvalue
    )
    assert fit.dropped == 1
    assert 3 not in fit.x_resid.index


def test_a_regressor_that_the_controls_explain_is_refused():
    with pytest.raises(IdentificationError, match="'rural', 'one', 'urban'"):
        fwl(STATES.murder, (100 - STATES.urban).rename("rural"), CONTROLS)


def test_bad_inputs_are_named():
    with pytest.raises(InputError, match="'urban' of X2 is infinite"):
        fwl(STATES.murder, STATES.poverty, CONTROLS.assign(urban=np.inf))
    with pytest.raises(InputError, match="not a formula"):
        fwl("murder", STATES.poverty, CONTROLS)
