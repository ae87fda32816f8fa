"""The ranges of the parameters of each family of distributions."""

from __future__ import annotations

from lib.symbolic.errors import NotationError
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.walk import find, letter_of, varying

_IMPLIED = {
    "positive": {"nonnegative", "nonzero"},
    "negative": {"nonpositive", "nonzero"},
    "probability": {"positive", "nonnegative", "nonzero"},
    "binary": {"nonnegative", "integer"},
}
DRAWS = {  # what the draws of a family always are, the most telling first
    "Bernoulli": ("binary", "nonnegative", "integer"),
    **dict.fromkeys(("binomial", "Poisson"), ("nonnegative", "integer")),
    **dict.fromkeys(
        ("exponential", "gamma", "chi-squared"), ("positive", "nonnegative", "nonzero")
    ),
    **dict.fromkeys(("normal", "density"), ("nonzero",)),
}


def parameter_ranges(distribution: t.Distribution) -> list[t.Statement]:
    """What a distribution asks of its parameters. Numbers that are out of range are refused."""
    remaining = []
    for statement in _ranges(distribution.family, *distribution.parameters):
        if (holds := _by_arithmetic(statement)) is None:
            remaining.append(statement)
        elif not holds:
            raise NotationError(
                f"No {distribution.family} distribution has the parameters "
                f"{distribution.parameters}: it needs {statement}."
            )
    return remaining


def require_range(law: t.Distributed) -> None:
    """Refuse a law whose draws need not be what its letter was declared to be."""
    letter, (family, parameters) = letter_of(law.outcome), law.distribution.values
    declared = set(letter.properties if letter else ()) & set(t.ENTRY_PROPERTIES)
    if family == "finite":
        met = set.intersection(*map(properties, parameters[::2]))
    elif family == "uniform":  # its ends have no chance
        low, high = map(properties, parameters)
        met = {"nonzero"} | ({"positive", "nonnegative"} if "nonnegative" in low else set())
        met |= {"negative", "nonpositive"} if "nonpositive" in high else set()
        met |= {"probability"} if all(x & {"binary", "probability"} for x in (low, high)) else set()
    else:
        met = set(DRAWS.get(family, declared))
    if unmet := declared - met:
        raise NotationError(
            f"{letter} is declared {min(unmet)}, which a draw from {law.distribution} need not be. "
            "Leave that out of its declaration."
        )


def properties(value: t.Written) -> set[str]:
    """What a number, or each entry of a letter, plainly is."""
    if (x := t.rational(value)) is not None:
        own = {"positive" if x > 0 else "negative" if x < 0 else "nonpositive"}
        tests = {"integer": x.denominator == 1, "binary": x in (0, 1), "probability": 0 < x < 1}
        own |= {name for name, holds in tests.items() if holds}
    elif isinstance(value, t.Add) and min(value.signs) > 0:
        own = set.intersection(*map(properties, value.terms)) - {"binary", "probability", "nonzero"}
    else:
        own = set(letter.properties if (letter := letter_of(value)) else ())
    return own.union(*(_IMPLIED.get(word, ()) for word in own))


def _ranges(family: str, *parameters: t.Written) -> list[t.Statement]:
    match family, parameters:
        case "Bernoulli", (p,):
            return [p >= 0, p <= 1]
        case "binomial", (trials, p):
            return [t.Property(trials, "integer"), trials >= 0, p >= 0, p <= 1]
        case "Poisson", (mean,):
            return [mean >= 0]
        case "normal", (_, V):
            return [V > 0 if V.is_number else t.Property(V, "positive semidefinite")]
        case "exponential" | "gamma" | "chi-squared", _:
            return [each > 0 for each in parameters]
        case "uniform", (low, high):
            return [low < high]
        case "finite", _:
            chances = parameters[1::2]
            total = t.added((p, 1) for p in chances)
            return [t.Relation("=", total, t.ONE), *(p >= 0 for p in chances)]
    return []


def _by_arithmetic(statement: t.Statement) -> bool | None:
    """Whether a statement about plain numbers holds, and None if it has letters."""
    if isinstance(statement, t.Property):
        value = t.rational(statement.subject)
        return None if value is None else value.denominator == 1
    assert isinstance(statement, t.Relation)
    lhs = statement.lhs
    terms = zip(lhs.terms, lhs.signs, strict=True) if isinstance(lhs, t.Add) else [(lhs, 1)]
    values = [t.rational(term if sign > 0 else -term) for term, sign in terms]
    if None in values or (limit := t.rational(statement.rhs)) is None:
        return None
    return t.COMPARISONS[statement.sign](sum(filter(None, values)), limit)


def held_by(law: t.Distributed) -> tuple[t.Written, ...]:
    """What a law is conditional on: what it names, and the other letters of its parameters.

    To be given x_i is not to be given all of x, unless the draws are independent.
    """
    unnamed = varying(law.distribution, () if law.independent else law.given)
    others = [x for x in find(t.Letter, law) if x in unnamed and x is not letter_of(law.outcome)]
    return tuple(dict.fromkeys([*law.given, *others]))
