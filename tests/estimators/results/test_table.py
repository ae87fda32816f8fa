from xml.etree import ElementTree

import numpy as np

from lib.estimators.results.estimates import Estimates
from lib.estimators.results.fit import Fit
from lib.estimators.results.uncertainty import Uncertainty

NAME = "<b>$1_000$ & 5%"


def make_fit(noise=0.0):
    return Fit(
        np.array([1987.6543, 0.12345 + noise, noise]),
        Uncertainty(np.diag([0.02**2, 0.25, 1]), df=12),
        names=["year", NAME, "zero"],
        nobs=15,
        dropped=2,
        cov="HC2",
        event="vote = 1",
        title="Votes",
    )


def test_text_states_the_estimates_and_how_they_were_made():
    lines = repr(make_fit()).splitlines()
    year = ["year", "1987.6543", "0.0200", "99382.71", "<0.0001", "1987.6107", "1987.6979"]
    assert lines[3].split() == year
    assert lines[-3:] == [
        "Event modelled: vote = 1.",
        "Rows: 15 used, 2 dropped.",
        "Covariance: HC2. Tests and intervals use t with 12 degrees of freedom.",
    ]


def test_rounding_noise_is_invisible():
    assert repr(make_fit(1e-15)) == repr(make_fit(-1e-15))


def test_names_stay_text_in_html():
    root = ElementTree.fromstring(make_fit()._repr_html_().replace("<br>", "<br/>"))
    assert {"tex2jax_ignore", "mathjax_ignore"} <= set(root.get("class").split())
    assert [cell.text for cell in root.iterfind(".//th[@scope='row']")] == ["year", NAME, "zero"]


def test_names_stay_text_in_latex():
    assert r"\textless{}b\textgreater{}\$1\_000\$ \& 5\% &" in make_fit()._repr_latex_()


def test_a_long_table_is_abridged():
    text = repr(Estimates(np.arange(100.0), Uncertainty(np.eye(100))))
    assert len(text.splitlines()) < 30
    assert "20 of 100 rows" in text
    assert "99.00" in text


def test_a_fixed_value_has_no_test():
    fixed = Estimates(np.zeros(1), Uncertainty(np.zeros((1, 1))))
    assert repr(fixed).splitlines()[3].split() == ["0"] * 5


def test_a_table_without_tests_does_not_speak_of_them():
    predictions = make_fit().combine(np.eye(3), tests_zero=False)
    assert repr(predictions).endswith("\nIntervals use t with 12 degrees of freedom.")
