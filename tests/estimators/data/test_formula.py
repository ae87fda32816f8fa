import pickle
import re
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sympy as sp

import lib
from lib.errors import InputError, TooLargeError
from lib.estimators.data.design import build_design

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
    "table",
    [
        COLUMNS,
        pl.DataFrame(COLUMNS),
        pl.DataFrame(COLUMNS).cast({"g": pl.Categorical}),
        DATA.convert_dtypes(),
        DATA.convert_dtypes(dtype_backend="pyarrow"),
        DATA.convert_dtypes(dtype_backend="pyarrow").astype({"g": "category"}),
        DATA.astype({"g": pd.ArrowDtype(pa.dictionary(pa.int8(), pa.string()))}),
        pa.table(COLUMNS),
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


def test_categorical_order_sets_the_base_and_comparisons():
    data = DATA.assign(g=pd.Categorical(DATA.g, ["c", "unused", "b", "a"], ordered=True))
    assert build_design("y ~ g", data).names == ["Intercept", "g[T.b]", "g[T.a]"]
    np.testing.assert_array_equal(build_design("y ~ I(g > 'b')", data).X[:, 1], DATA.g == "a")


def test_integers_and_booleans_are_added_and_multiplied_as_numbers():
    np.testing.assert_allclose(last_column("y ~ I(v**2)", v=X * 10**10), X**2 * 1e20)
    np.testing.assert_allclose(last_column("y ~ v:w", v=X * 10**10, w=X * 10**10), X**2 * 1e20)
    np.testing.assert_array_equal(last_column("y ~ I(v + v)", v=X > 3), 2 * (X > 3))
    np.testing.assert_array_equal(last_column("y ~ I(~v)", v=X > 3), X <= 3)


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
    for both in (["g", "h"], [DATA.g, DATA.h]):
        with pytest.raises(InputError, match="one-way"):
            build_design("y ~ x", DATA, cluster=both)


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
        ("y ~ I((x > 4) and (z > 4))", "& or |"),
        ("y ~ I((x > 4) ^ (z > 4))", "is a power"),
        ("y ~ ifelse(x == '3', z, 0)", "Text is compared with a number"),
        ("y ~ x + (z - 1)", "outside brackets"),
        ("y ~ relevel(factor(x), 2)", "not as a position"),
        ("y ~ C(g, ['c', 'a', 'b'])", "levels="),
        ("y ~ poly(I(x % 2), 2)", "number of different values"),
        ("y ~ poly(x, z)", "one variable"),
        ("y ~ poly(x, z, degree=2)", "one variable"),
        ("y ~ offset(x) + z", "no function 'offset'"),
        ("y ~ I(log(x - 2) > 0)", "undefined in 1 of 8"),
        ("y ~ I((x > 4) & (z > 4) == (y > 4))", "in brackets"),
        ("y ~ I(x - c(1, 2, 3)[1])", "counts from 1"),
        ("y ~ ifelse(x == 9, NA, x)", "missing beforehand"),
        ("y ~ relevel(g, 'd')", "not among"),
        ("y ~ x * z %in% g", "one term before"),
        ("y ~ ifelse(h, z, 0)", "condition is text"),
        ("y ~ I(x - x[1])", "counts rows from 1"),
        ("y ~ C(x, contr.treatment(3))", "Treatment(level)"),
        ("y ~ as.numeric(x)", "I(1 * x)"),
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
        ("y ~ I(x.sort_values())", "reorders"),
        ("y ~ I(x * X)", "outside the data"),
        ("y ~ I(g >= 'wave 2')", "10 before 2"),
        ("y ~ I(x > mean(x, na.rm = FALSE))", "leave out na.rm"),
        ("y ~ factor(h, labels = c('no', 'yes'))", "cannot rename levels"),
        ("y ~ x + offset(log(z))", "exposure"),
    ],
)
def test_formulas_that_would_be_misread_are_refused(formula, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        lib.ols(formula, DATA)


@pytest.mark.parametrize(
    ("term", "advice"),
    [
        ("I(x > np.median(x))", "write median or np.nanmedian"),
        ("I(z - np.percentile(x, 25))", "write np.nanpercentile"),
        ("pd.cut(x, np.quantile(x, [0, 0.5, 1]))", "np.nanquantile"),
        ("I(x / np.corrcoef(x, z)[0, 1])", "Drop those rows"),
    ],
)
def test_a_summary_that_a_gap_spoils_is_named(term, advice):
    with pytest.raises(InputError, match=f"gives NaN.* in 1 of 8 rows.*{advice}"):
        last_column(f"y ~ {term}", x=DATA.x.mask(DATA.x == 9))


@pytest.mark.parametrize("median", ["median", "np.nanmedian"])
def test_the_summaries_that_are_advised_skip_a_gap(median):
    centred = last_column(f"y ~ I(x - {median}(x))", x=DATA.x.mask(DATA.x == 9))
    assert centred.tolist() == [-3, -2, -1, 0, 1, 2, 3]


@pytest.mark.parametrize(
    "values",
    [
        ["1,5", "2,5"] * 4,
        ["$1", "$2"] * 4,
        ["1", "2"] * 2 + ["1", "none", "refused", "unsure"],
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
    refused = [({"x": 1, "g": "B"}, "mean 'b'"), ({"x": 0, "g": "b"}, "undefined")]
    for new, cause in [*refused, (DATA[:0], "no rows")]:
        with pytest.raises(InputError, match=cause):
            got.encode(new)


@pytest.mark.parametrize(
    "term",
    [
        "x.rank()",
        "x.cumsum()",
        "pd.qcut(x, 2)",
        "pd.cut(x, 2, labels=False)",
        "I(x - x.groupby(h).transform('mean'))",
        "demeaned(x)",
    ],
)
def test_a_term_that_depends_on_other_rows_cannot_predict(term):
    def demeaned(values):
        return values - values.mean()

    fit = lib.ols(f"y ~ {term}", DATA)
    with pytest.raises(InputError, match="depends on the other rows"):
        fit.predict(DATA[2:5])


def test_a_level_of_dropped_rows_alone_is_not_fitted():
    gaps = DATA.assign(y=DATA.y.mask(DATA.g == "a"), h=[*"uuuuv", " ", *"vv"])
    got = build_design("y ~ g", gaps.astype({"g": "category"}), cluster="h")
    assert (got.names, got.index.tolist()) == (["Intercept", "g[T.c]"], [1, 2, 4, 7])
    with pytest.raises(InputError, match="its levels, but row 0 has 'a'"):
        got.encode(DATA)


def test_an_undefined_value_does_not_matter_in_a_dropped_row():
    fit = lib.ols("log(y - 1) ~ log(x - 1) + z", DATA.assign(z=DATA.z.mask(X == 1)))
    assert (fit.nobs, fit.dropped) == (7, 1)


def test_a_function_that_fills_gaps_in_its_own_way_is_refused():
    with pytest.raises(InputError, match="Use ifelse"):
        lib.ols("y ~ z.where(x > 4, 0)", DATA.assign(z=DATA.z.where(X > 4)))


def test_names_of_truths_and_polynomials():
    got = build_design("y ~ 0 + b + I(z > 3) + poly(x, 2, raw=TRUE)", DATA.assign(b=X > 3))
    raw = [f"poly(x, 2, raw=TRUE)[{k}]" for k in (1, 2)]
    assert got.names == ["b[False]", "b[True]", "I(z > 3)", *raw]


def test_the_callers_functions_and_constants():
    def scale(values):
        values *= factors[0]
        return values

    factors, power, mean, data = [2], 3, 5, DATA.copy()  # noqa: F841
    fit = lib.ols("y ~ 0 + scale(z) + I(x**power - mean) + exp10(x)", data)
    np.testing.assert_allclose(fit.design.X.T, [2 * DATA.z, X**3 - 5, 10.0**X])
    pd.testing.assert_frame_equal(data, DATA)
    saved, factors[0] = pickle.dumps(fit), 3
    np.testing.assert_allclose(pickle.loads(saved).predict(DATA[:2]).coef, fit.fitted[:2])
    with pytest.raises(InputError, match="changed since the fit"):
        fit.predict(DATA[:2])


def test_constants_are_those_at_the_time_of_the_fit():
    cuts = {"low": 3}
    fit = lib.ols("y ~ I(x > cuts['low'])", DATA)
    cuts["low"] = 100
    np.testing.assert_allclose(fit.predict(DATA).coef, fit.fitted)


@pytest.mark.parametrize("other", [sp.log, lambda message: None, np.eye(2)])
def test_a_formulas_own_names_are_not_the_callers(other):
    formula = "y ~ log(x) + I(exp(z)) + C(g, Sum)"
    expected = lib.ols(formula, DATA).coef
    log = exp = I = C = Sum = other  # noqa: F841
    pd.testing.assert_series_equal(lib.ols(formula, DATA).coef, expected)


@pytest.mark.parametrize(
    "term",
    ["I(v >= 3.3)", "I(v > 3.1)", "I(10 * v >= 33)", "v.isin([3.3, 3.6])", "C(v > limit)"],
)
@pytest.mark.parametrize("dtype", ["float32", "Float32", "float32[pyarrow]"])
def test_a_float32_decimal_is_compared_as_it_was_typed(term, dtype):
    limit = np.float32(3.1)  # noqa: F841
    data = DATA.assign(v=[3, 3.1, 3.3, 3.3, 3.6, 3.6, 3.1, 3]).astype({"v": dtype})
    fit = lib.ols(f"y ~ {term}", data)
    assert fit.design.X[:, 1].tolist() == [0, 0, 1, 1, 1, 1, 0, 0]
    np.testing.assert_allclose(fit.predict(data).coef, fit.fitted)


@pytest.mark.parametrize("term", ["I((v == 3.3) | (v == 4))", "I(v >= 3.3)", "v.isin([3.3, 4])"])
def test_the_levels_of_a_float32_category_are_as_they_were_typed(term):
    grades = pd.Categorical(np.float32([3, 3.1, 3.3, 4] * 2), ordered=True)
    assert last_column(f"y ~ {term}", v=grades).tolist() == [0, 0, 1, 1] * 2


def test_float32_labels_and_precision():
    data = DATA.assign(v=np.float32([0.1, 3.3] * 4), x=np.float32(X))
    assert build_design("y ~ C(v, Treatment(3.3))", data).names[1].endswith("[T.0.1]")
    got = build_design("y ~ x + log(v) + I(v > 1) + v:z", data)
    assert (got.precision > 1e-10).tolist() == [False, False, True, False, True]


HOURS = pd.Series(pd.date_range("2024-03-01 18:00", periods=8, freq="2h", tz="America/New_York"))


@pytest.mark.parametrize(
    "table",
    [
        DATA.assign(when=HOURS),
        DATA.assign(when=HOURS).convert_dtypes(dtype_backend="pyarrow"),
        pl.from_pandas(DATA.assign(when=HOURS)),
    ],
)
def test_times_are_read_in_their_own_zone(table):
    got = build_design("y ~ I(when.dt.hour)", table)
    assert got.X[:, 1].tolist() == [18, 20, 22, 0, 2, 4, 6, 8]
    np.testing.assert_array_equal(got.encode({"when": HOURS.dt.tz_convert("Asia/Tokyo")}), got.X)
    with pytest.raises(InputError, match="America/New_York"):
        got.encode({"when": HOURS.dt.tz_localize(None)})


@pytest.mark.parametrize("container", [pl.DataFrame, pa.table, pd.DataFrame])
def test_dates_and_a_summary_of_them(container):
    days = [date(2024, 1, day) for day in X]
    got = build_design("y ~ I((day - day.min()).dt.days)", container({**COLUMNS, "day": days}))
    assert got.X[:, 1].tolist() == (X - 1).tolist()
    assert got.encode({"day": ["2024-02-01"]}).tolist() == [[1, 31]]


def test_dates_as_text_are_ordered_only_if_the_year_comes_first():
    days = pd.to_datetime("2020-09-15") + pd.to_timedelta(30 * X, "D")
    iso, american, later = days.strftime("%Y-%m-%d"), days.strftime("%m/%d/%Y"), X >= 4
    for day in (days, days.date, iso):
        np.testing.assert_array_equal(last_column("y ~ I(day >= '2021-01-01')", day=day), later)
    with pytest.raises(InputError, match="to_datetime"):
        last_column("y ~ I(day >= '01/01/2021')", day=american)
    converted = last_column("y ~ I(pd.to_datetime(day) >= '01/01/2021')", day=american)
    np.testing.assert_array_equal(converted, later)


def test_words_are_compared_in_the_order_of_their_levels():
    names = ["Zoe", "adam", "Émile", "de Wit", None, "Nina", "Bo", "mia"]
    assert last_column("y ~ I(name < 'M')", name=names).tolist() == [0, 1, 1, 1, 0, 1, 0]


def test_an_ordered_category_is_compared_in_its_own_order():
    rank = pd.Categorical(DATA.g, ["c", "b", "a"], ordered=True)
    np.testing.assert_array_equal(last_column("y ~ I(rank >= 'b')", rank=rank), DATA.g != "c")


def test_an_arrow_category_keeps_its_order():
    table = pa.table(DATA.assign(g=pd.Categorical(DATA.g, ["b", "c", "a"])))
    for data in (table, table.to_pandas(types_mapper=pd.ArrowDtype)):
        assert build_design("y ~ g", data).names == ["Intercept", "g[T.c]", "g[T.a]"]


def test_the_base_level_and_the_columns_of_a_variable():
    got = build_design("y ~ C(k, Treatment(3)) + C(kk) + z:kk", DATA.assign(k=X % 4, kk=X % 2))
    assert (got.levels("k"), got.levels("kk"), got.levels("z")) == ([3, 0, 1, 2], [0, 1], [])
    assert got.columns_using(["kk"]) == [4, 5]
    np.testing.assert_array_equal(got.columns_at({"kk": 1}).T, [np.ones(8), DATA.z])


def test_gaps_in_a_removed_column_would_change_rs_sample():
    data = DATA[["y", "x"]].assign(note=[None, None, *"abcdef"])
    with pytest.raises(InputError, match="removes note, but R would still drop the 2 rows"):
        lib.ols("y ~ . - note", data)
    assert lib.ols("y ~ . - note", data.assign(y=DATA.y[2:])).nobs == 6


def test_a_skipped_question_is_needed_only_where_it_was_asked():
    data = DATA.assign(asked=1.0 * (X > 3), z=DATA.z.where(X > 3))
    fit = lib.ols("y ~ ifelse(asked == 1, z, 0)", data)
    assert fit.predict({"asked": 0, "z": None}).coef.item() == fit.coef["Intercept"]
    with pytest.raises(InputError, match="missing there"):
        fit.marginal_effects("asked")


def test_a_label_with_stray_spaces_is_found_as_the_file_spells_it():
    spaced = DATA.g.replace("b", "b ")
    for term in ["v.isin(['a', 'b '])", "I((v == 'a') | (v == 'b '))", "v.isin(['a', 'b'])"]:
        np.testing.assert_array_equal(last_column(f"y ~ {term}", v=spaced), DATA.g != "c")


def test_numbers_made_into_text_are_labels():
    assert build_design("y ~ k.astype(str)", DATA.assign(k=X % 3)).X.shape[1] == 3


def test_the_event_of_a_factor_outcome_is_rs_or_is_refused():
    data = DATA.assign(v=["no", "yes", "yes", "no"] * 2)
    plain = lib.logit("I(g == 'a') ~ x", data).coef
    data = data.assign(u=np.where(data.g == "a", "left", "stayed"))
    np.testing.assert_allclose(lib.logit("relevel(factor(u), 'stayed') ~ x", data).coef, plain)
    np.testing.assert_allclose(lib.logit("factor(u) ~ x", data).coef, -plain)
    for outcome in ["relevel(factor(v), 'yes')", "factor(x % 2, c(1, 0))", "relevel(u, 'typo')"]:
        with pytest.raises(InputError, match="second level"):
            lib.logit(f"{outcome} ~ z", data)
    with pytest.raises(InputError, match="must be 0 or 1"):
        lib.logit("ifelse(g == 'a', 'left', 'stayed') ~ x", data)


def test_poisson_says_how_to_fit_an_exposure():
    with pytest.raises(InputError, match=re.escape("over an exposure t, give lib.mle")):
        lib.poisson("y ~ x + offset(log(z))", DATA)


@pytest.mark.parametrize("unlabelled", [pl.from_pandas, lambda data: data.to_dict("list")])
def test_a_table_without_row_labels_pairs_with_a_series_by_position(unlabelled):
    data = DATA.sort_values("z")
    expected = lib.ols("y ~ x", DATA, weights="z", cluster="g", cov="CR1").table()
    for cluster in (data.g, "g"):
        fit = lib.ols("y ~ x", unlabelled(data), weights=data.z, cluster=cluster, cov="CR1")
        np.testing.assert_allclose(fit.table(), expected)


@pytest.mark.parametrize("method", ["ffill", "bfill", "interpolate"])
def test_a_method_that_fills_gaps_keeps_their_rows(method):
    gaps = DATA.z.mask(X == 3)
    np.testing.assert_array_equal(last_column(f"y ~ v.{method}()", v=gaps), getattr(gaps, method)())


def test_levels_that_differ_by_rounding_alone_are_one():
    got = build_design("y ~ C(v)", DATA.assign(v=[0.3, 0.1 + 0.2, 0.1, 0.1] * 2))
    assert got.names == ["Intercept", "C(v)[T.0.3]"]
    assert got.encode({"v": 3 * 0.1}).tolist() == [[1, 1]]


def test_a_pickled_formula_keeps_rs_rules_for_missing_values():
    data = DATA.assign(v=DATA.z.mask(X == 3))
    fit = lib.ols("y ~ I((v > 3) | (x > 2)) + pmax(v, x, na.rm = TRUE)", data)
    np.testing.assert_allclose(pickle.loads(pickle.dumps(fit)).predict(data).coef, fit.fitted)


def test_a_spline_goes_on_past_the_data_as_in_r():
    data = {"x": np.arange(1, 13), "y": [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8]}
    predicted = lib.ols("y ~ bs(x, df=5)", data).predict({"x": [-1, 6.5, 14]})
    np.testing.assert_allclose(predicted.coef, [15.97161610448, 5.63161447201, 25.99021961429])


def test_a_summary_may_be_spread_over_several_arguments():
    got = build_design("y ~ np.clip(x, *np.percentile(x, [25, 75]))", DATA)
    assert got.encode({"x": [0, 4, 100]})[:, 1].tolist() == [2.75, 4, 6.25]
