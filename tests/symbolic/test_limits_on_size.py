"""The budget cannot stop SymPy, so SymPy is never handed what could keep it for long."""

import math

import pytest
import sympy as sp
from sympy.polys.rings import PolyElement

from lib.symbolic import check, check_work, dimensions, indices, log, scalars, sqrt, total

LETTERS = scalars("a b c d f g h k m", positive=True)


@pytest.fixture
def handed(monkeypatch):
    """The polynomials that SymPy is asked to factor or divide. One too large fails at once."""
    found = []

    def watch(name, most_variables, most_terms):
        method = getattr(PolyElement, name)

        def watched(self, *others):
            degrees = [degree for degree in self.degrees() if degree > 0]
            assert len(degrees) <= most_variables
            assert math.prod(degree + 1 for degree in degrees) <= most_terms
            found.append(self)
            return method(self, *others)

        monkeypatch.setattr(PolyElement, name, watched)

    watch("factor_list", 4, 10**5)
    watch("gcd", math.inf, 10**7)
    return found


def test_a_divisor_in_nine_letters_is_split_by_common_divisors(handed):
    a, b, *rest = LETTERS
    base = sum(rest, 17 * a * b)
    assert check(1 / (base * base + 0), (1 / base) ** 2)
    assert handed


def test_a_divisor_of_high_degree_in_many_letters_is_left_whole(handed):
    first = math.prod(x ** (k % 3 + 1) for k, x in enumerate(LETTERS))
    second = math.prod(x ** ((k + 1) % 4) for k, x in enumerate(LETTERS))
    base = first + 3 * second + 5
    assert check(1 / (base * base + 0), (1 / base) ** 2)


def test_a_long_number_is_not_factored(monkeypatch):
    monkeypatch.setattr(sp, "factorrat", None)
    long = 3**4000 + 2
    assert check(log(long) + log(long), 2 * log(long))
    assert check(sqrt(long) * LETTERS[0], LETTERS[0]).status == "refuted"


def test_a_high_power_of_an_index_is_not_added_up(monkeypatch):
    monkeypatch.setattr(sp, "summation", None)
    i = indices("i", dimensions("n"))
    assert check(total(2 * i**900, i), 2 * total(i**900, i))


@pytest.mark.parametrize("chance", ["(a + b + c + 1)^900", "9^(9^(9^9))"])
def test_chances_are_not_multiplied_out_without_end(chance):
    report = check_work(f"let y, a, b, c be numbers\nassume Pr(y = 2) = {chance}, Pr(y = 3) = a")
    assert "too long" in report.message
