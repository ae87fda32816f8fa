import re

import formulaic
import numpy as np
import pandas as pd
import polars as pl
import pytest

from lib.errors import InputError, TooLargeError
from lib.estimators.inputs.design import build_design

COLUMNS = {
    "y": [1.0, 3, 2, 5, 4, 7, 3, 8],
    "x": [1, 2, 3, 4, 5, 6, 9, 7],
    "z": [2.0, 7, 1, 8, 3, 1, 4, 6],
    "g": list("abcabcab"),
    "h": list("uuuuvvvv"),
}
DATA = pd.DataFrame(COLUMNS)
X = DATA.x.to_numpy()


def last_column(formula, **columns):
    return build_design(formula, DATA.assign(**columns)).X[:, -1]


@pytest.mark.parametrize(
    "terms",
    [
        "1",
        "x * g + z",
        "0 + g:h + x:z",
        "g * h",
        "(x + z + h)^2",
        "g / x",
        "x * z - z:x + log(z) - 1",
        "C(g, Sum) + C(h, Treatment('v')) + C(x)",
        "center(x) + scale(z) + poly(x, 2):h + bs(z, df=4)",
    ],
)
def test_columns_are_formulaics_and_new_data_gets_the_same(terms):
    expected = formulaic.model_matrix(terms, DATA)
    got = build_design(f"y ~ {terms}", DATA)
    assert got.names == list(expected.columns)
    np.testing.assert_allclose(got.X, expected, atol=1e-14)
    np.testing.assert_allclose(got.encode(DATA.iloc[[4, 1]]), got.X[[4, 1]], atol=1e-14)
    np.testing.assert_allclose(got.encode(got.variables), got.X, atol=1e-14)


@pytest.mark.parametrize(
    "table",
    [
        COLUMNS,
        pl.DataFrame(COLUMNS),
        pl.DataFrame(COLUMNS).cast({"g": pl.Categorical}),
        DATA.convert_dtypes(),
        DATA.astype(object),
        DATA.astype(str),
        DATA.astype({"x": np.int8, "z": np.float32, "g": "category"}),
        DATA.to_records(),
        DATA.set_axis([0] * 8),
        DATA.rename(columns={"x": " x ", "y": "y "}),
        DATA.assign(g=DATA.g + ["", " "] * 4, unused=np.nan),
        pd.concat([DATA, DATA.h], axis=1),
    ],
)
def test_every_table_gives_the_same_design(table):
    formula = "y ~ x * g + I(x**9) + x:z"
    expected, got = build_design(formula, DATA), build_design(formula, table)
    assert (got.names, got.y.tolist()) == (expected.names, expected.y.tolist())
    np.testing.assert_array_equal(got.X, expected.X)
    np.testing.assert_array_equal(expected.encode(table), expected.X)


def test_transforms_and_levels_come_from_the_kept_rows():
    formula = "y ~ center(x) + g + x:z"
    gaps = DATA.assign(y=DATA.y.mask(DATA.g == "a"), h=[*"uuuuv", " ", *"vv"])
    got = build_design(formula, gaps.astype({"g": "category"}), cluster="h")
    expected = build_design(formula, DATA.iloc[[1, 2, 4, 7]])
    assert (got.names, got.dropped, got.index.tolist()) == (expected.names, 4, [1, 2, 4, 7])
    np.testing.assert_array_equal(got.X, expected.X)
    with pytest.raises(InputError, match="g is 'a'"):
        got.encode(DATA)


def test_categorical_order_sets_the_base_and_comparisons():
    data = DATA.assign(g=pd.Categorical(DATA.g, ["c", "unused", "b", "a"], ordered=True))
    assert build_design("y ~ g", data).names == ["Intercept", "g[T.b]", "g[T.a]"]
    np.testing.assert_array_equal(build_design("y ~ I(g > 'b')", data).X[:, 1], DATA.g == "a")


def test_integers_and_booleans_are_added_and_multiplied_as_numbers():
    np.testing.assert_allclose(last_column("y ~ I(v**2)", v=X * 10**10), X**2 * 1e20)
    np.testing.assert_allclose(last_column("y ~ v:w", v=X * 10**10, w=X * 10**10), X**2 * 1e20)
    np.testing.assert_array_equal(last_column("y ~ I(v + v)", v=X > 3), 2 * (X > 3))
    np.testing.assert_array_equal(last_column("y ~ I(~v)", v=X > 3), X <= 3)


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("I((x > 2) + (z > 3))", 1 * (X > 2) + 1 * (DATA.z > 3)),
        ("I((x > 2) - g.isin(['a']))", 1 * (X > 2) - 1 * (DATA.g == "a")),
        ("I(-(x > 2))", -1 * (X > 2)),
        ("I(((x > 2) & (z > 3)) == 0)", (X <= 2) | (DATA.z <= 3)),
        ("log(x, 10)", np.log10(X)),
        ("log(x, z + 1)", np.log(X) / np.log(DATA.z + 1)),
        ("ifelse(x > 2, z, 0)", (X > 2) * DATA.z),
        ("factor(g)", DATA.g == "c"),
        ("poly(x, 2, raw=TRUE)", X**2),
    ],
)
def test_terms_mean_what_they_do_in_r(term, expected):
    np.testing.assert_allclose(last_column(f"y ~ {term}"), 1.0 * expected)


def test_a_polars_categorical_of_digits_makes_dummies():
    data = pl.DataFrame({"y": X, "g": pl.Series([*"3123123", None], dtype=pl.Categorical)})
    got = build_design("y ~ g", data)
    assert (got.names, got.dropped) == (["Intercept", "g[T.2]", "g[T.3]"], 1)
    with pytest.raises(InputError, match="categorical"):
        build_design(X, data.select("g"))


@pytest.mark.parametrize("formula", ["y ~ v", "I(v == 'yes') ~ y"])
def test_rs_na_among_words_is_missing(formula):
    assert (
        build_design(formula, pl.DataFrame({"y": X, "v": ["yes", "no", "NA", "no"] * 2})).dropped
        == 2
    )


def test_na_among_abbreviations_is_a_name_unless_polars_may_have_misread_it():
    columns = {"y": X, "v": ["EU", "NA"] * 4}
    with pytest.raises(InputError, match="null_values='NA'"):
        build_design("y ~ v", pl.DataFrame(columns))
    for table in [columns, pl.DataFrame(columns).cast({"v": pl.Categorical})]:
        assert build_design("y ~ v", table).encode({"v": "NA"}).tolist() == [[1, 1]]


def test_a_list_of_cluster_columns():
    assert build_design("y ~ x", DATA, cluster=["h"]).clusters.tolist() == [0] * 4 + [1] * 4
    with pytest.raises(InputError, match="one-way"):
        build_design("y ~ x", DATA, cluster=["g", "h"])


def test_awkward_column_names():
    np.testing.assert_array_equal(last_column("y ~ np.log(a.b)", **{"a.b": X}), np.log(X))
    np.testing.assert_array_equal(last_column("y ~ log(`a b`)", **{"a b": X}), np.log(X))
    np.testing.assert_array_equal(last_column("y ~ log(log)", log=X), np.log(X))
    assert build_design("y ~ C(C)", DATA.assign(C=X % 2)).names[1] == "C(C)[T.1]"
    assert build_design("y ~ . - g - h", DATA).names == ["Intercept", "x", "z"]


def test_a_dot_leaves_out_a_transformed_outcome():
    assert build_design("log(y) ~ .", DATA[["y", "x"]]).names == ["Intercept", "x"]
    assert build_design("log(a.b) ~ .", {"a.b": X, "x": X}).names == ["Intercept", "x"]
    assert build_design("log(y) ~ . - y", DATA[["y", "x"]]).names == ["Intercept", "x"]


def test_computed_labels_keep_their_levels_in_new_data():
    got = build_design("y ~ g.str.upper()", DATA)
    np.testing.assert_array_equal(got.encode(DATA[:3]), got.X[:3])


def test_the_callers_functions_and_constants():
    def scale(values):
        values *= 2
        return values

    power, I, data = 3, np.eye(2), DATA.copy()  # noqa: F841
    got = build_design("y ~ 0 + scale(z) + I(x**power) + exp10(x)", data)
    np.testing.assert_allclose(got.X.T, [2 * DATA.z, X**3, 10.0**X])
    pd.testing.assert_frame_equal(data, DATA)


def test_later_edits_do_not_reach_the_design():
    columns = {name: np.array(values) for name, values in COLUMNS.items()}
    got = build_design("y ~ z + log(x) + g", columns)
    for values in columns.values():
        values[:] = values[0]
    np.testing.assert_array_equal(got.encode(got.variables), got.encode(DATA))
    assert got.y.tolist() == COLUMNS["y"]


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("y ~ xx", "Did you mean 'x'"),
        ("y ~ log(zz)", "Did you mean 'z'"),
        ("y ~ . - zz", "'zz'"),
        ("y ~ x + x^2", "I(x**2)"),
        ("y ~ (x)**2", "I(x**2)"),
        ("y ~ log(x)^2", "I(log(x)**2)"),
        ("y ~ x*x", "I(x**2)"),
        ("y ~ I(x^2)", "write **"),
        ("y ~ x - z", "I(x - z)"),
        ("y ~ log(x) - log(z)", "I(log(x) - log(z))"),
        ("y ~ x + -z", "I(x - z)"),
        ("y ~ x + z - x:z", "x:z is not one"),
        ("y ~ x - (x + z)", "z is not one"),
        ("y ~ 2:x", "I(2 * x)"),
        ("y ~ x*2", "I(2 * x)"),
        ("y ~ x/100", "I(2 * x)"),
        ("y ~ np.log(x, z)", "log(x, base)"),
        ("y ~ sqrt(x, z)", "2 arguments"),
        ("y ~ I(x > 4 & z > 4)", "in brackets"),
        ("y ~ I(x > 4 | z)", "in brackets"),
        ("y ~ I(1 < x < 5)", "(1 < x) & (x < 5)"),
        ("y ~ as.factor(x)", "C(x)"),
        ("y ~ relevel(g, 'b')", "Treatment"),
        ("y ~ x | g", "cluster="),
        ("y + z ~ x", "one outcome"),
        ("y - z ~ x", "one outcome"),
        ("x + z", "looks like"),
        ("y ~ x +", "Cannot read"),
        ("y ~ 0", "no terms"),
        ("y ~ x + y", "both sides"),
        ("g ~ x", "g must hold numbers"),
        ("y ~ log(x - 2)", "log(x - 2) is infinite or undefined in 2 of 8"),
        ("log(y - 1) ~ x", "log(y - 1) is infinite"),
        ("y ~ pd.cut(x, [0, 3, 7])", "undefined in 1 of 8"),
        ("y ~ C(g, levels=['a', 'b'])", "'c'"),
        ("y ~ C(x > 0)", "in every row"),
        ("y ~ I(x.fillna(0))", "fillna"),
        ("y ~ I(x.sort_values())", "reorders"),
        ("y ~ I(x * X)", "outside the data"),
    ],
)
def test_formulas_that_would_be_misread_are_refused(formula, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        build_design(formula, DATA)


@pytest.mark.parametrize(
    "values",
    [
        ["1,5", "2,5"] * 4,
        ["$1", "$2"] * 4,
        ["1", "2"] * 2 + ["1", "none", "refused", "unsure"],
        ["1 kg", "2 kg", "3 kg", "1 kg"] * 2,
        ["01234", "90210"] * 4,
        ["2020-01-31", "2020-02-28"] * 4,
        pd.to_datetime(["2020-01-31", "2020-02-28"] * 4),
        list("abcdefgh"),
    ],
)
def test_doubtful_text_becomes_dummies_only_on_request(values):
    data = DATA.assign(v=values)
    with pytest.raises(InputError, match=re.escape("C(v)")):
        build_design("y ~ v", data)
    assert build_design("y ~ C(v)", data).X.shape[1] == len(set(values))


def test_a_file_read_with_the_wrong_separator():
    with pytest.raises(InputError, match="sep=';'"):
        build_design("y ~ x", {"y;x": ["1;2", "3;4"]})


def test_too_many_dummies_are_refused_before_they_are_made():
    with pytest.raises(TooLargeError, match="dummies"):
        build_design("y ~ C(id)", {"y": np.zeros(20_000), "id": np.arange(20_000)})


def test_new_data_may_have_gaps_but_no_new_levels():
    got = build_design("y ~ log(x) + g", DATA)
    new = got.encode({"x": [1, None, 1], "g": ["b ", "a", ""]})
    np.testing.assert_array_equal(new, [[1, 0, 1, 0], [np.nan] * 4, [np.nan] * 4])
    assert got.encode({"x": 1, "g": "b"}).tolist() == [[1, 0, 1, 0]]
    assert got.encode(DATA[:0]).shape == (0, 4)
    for new, cause in [({"x": 1, "g": "B"}, "mean 'b'"), ({"x": 0, "g": "b"}, "undefined")]:
        with pytest.raises(InputError, match=cause):
            got.encode(new)


@pytest.mark.parametrize("term", ["I(x - x.mean())", "I(x > x.median())", "pd.qcut(x, 2)"])
def test_a_term_that_depends_on_other_rows_cannot_predict(term):
    with pytest.raises(InputError, match="depends on the other rows"):
        build_design(f"y ~ {term}", DATA).encode(DATA[:3])


@pytest.mark.parametrize("terms", ["g * x", "C(g, Sum) + C(h):z", "C(g, Poly):h", "0 + g:h"])
def test_dummies_follow_their_rows_when_others_are_dropped(terms):
    longer = pd.concat([DATA.assign(y=np.nan, g="gone"), DATA]).sort_index(kind="stable")
    got = build_design(f"y ~ {terms}", longer)
    np.testing.assert_allclose(got.X, formulaic.model_matrix(terms, DATA), atol=1e-14)
