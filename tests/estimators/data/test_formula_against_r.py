"""Formulas give the rows and coefficients that R's lm gives. r/reference.R wrote the values."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose

import lib

FOLDER = Path(__file__).with_name("r")
SURVEY = pd.read_csv(FOLDER / "survey.csv")
OTHER_READERS = [
    pd.read_csv(FOLDER / "survey.csv", dtype_backend="pyarrow"),
    pl.read_csv(FOLDER / "survey.csv", null_values="NA"),
]
EXPECTED = pd.read_csv(FOLDER / "expected.csv", index_col="formula")
NOT_BY_ROW = ("groupby", "rank", "qcut")


def test_every_formula_has_its_reference():
    lines = (FOLDER / "formulas.txt").read_text().splitlines()
    assert [line.split(" :: ")[0] for line in lines] == EXPECTED.index.tolist()


@pytest.mark.parametrize("formula", EXPECTED.index)
def test_a_formula_means_what_it_does_in_r(formula):
    nobs, coef = EXPECTED.loc[formula]
    for data in [*OTHER_READERS, SURVEY]:
        fit = lib.ols(formula, data)
        assert fit.nobs == nobs
        assert_allclose(fit.coef, np.array(coef.split(), float), rtol=1e-8)

    if not any(word in formula for word in NOT_BY_ROW):
        rows = fit.fitted.index[[20, 3, 1]]
        again = pickle.loads(pickle.dumps(fit)).predict(SURVEY.loc[rows])
        assert_allclose(again.coef, fit.fitted[rows], atol=1e-12)
