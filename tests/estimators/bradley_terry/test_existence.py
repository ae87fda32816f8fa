"""Games with no estimate are refused, with the players or the cause named, and no others are."""

from collections import Counter

import numpy as np
import pytest
from scipy.optimize import linprog

import lib
from lib.errors import IdentificationError, NoMaximumError


def fit(text, home=False):
    """Each game is host, result and visitor, such as 'A>B', 'A<B' or 'A=B'."""
    first, results, second = zip(*text.split(), strict=True)
    outcome = ["<=>".index(result) / 2 for result in results]
    return lib.bradley_terry(first, second, outcome, home=home)


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ("A>B A>C B>C C>B", NoMaximumError, r"Unbeaten[^:]*: 'A'\. .*Leave out"),
        ("A>B B>A A>C B>C", NoMaximumError, r"Winless[^:]*: 'C'\."),
        ("A=B C=D A>C", NoMaximumError, r"Unbeaten[^:]*: the group of 'A', 'B'\..*'C', 'D'"),
        ("A>C B>C C=D", NoMaximumError, r"Unbeaten[^:]*: 'A'; 'B'\."),
        ("A>B B>A C>D D>C", IdentificationError, "2 separate leagues.*'A', 'B'; .*'C', 'D'"),
    ],
)
def test_players_are_named(text, error, message):
    with pytest.raises(error, match=message):
        fit(text)


def test_a_draw_counts_as_a_defeat_of_the_unbeaten():
    assert np.exp(fit("A>B A=B").contrast("A", "B").coef.item()) == pytest.approx(3)


def test_message_stays_short_for_a_large_league():
    with pytest.raises(NoMaximumError, match="9,995 others") as refusal:
        lib.bradley_terry(np.arange(1, 10_001), np.zeros(10_000, dtype=int))
    assert len(str(refusal.value)) < 600


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ("A>B A<B", IdentificationError, "home advantage is not identified"),
        ("A=B B=C A=C A=D D=C", None, None),
        ("A=B B=C A=D D=C", IdentificationError, "not identified"),
        ("A>B B>A", NoMaximumError, "plus infinity"),
        ("A<B B<A", NoMaximumError, "minus infinity"),
        ("A>B A<B B>A", NoMaximumError, "plus infinity"),
        ("A>B A<B B>A B<A", None, None),
    ],
)
def test_home_advantage_in_a_strongly_connected_league(text, error, message):
    assert np.isfinite(fit(text).coef).all()
    if error is None:
        assert np.isfinite(fit(text, home=True).se).all()
    else:
        with pytest.raises(error, match=message):
            fit(text, home=True)


def test_home_verdict_is_that_of_a_linear_program():
    rng = np.random.default_rng(0)
    seen = Counter()
    for _ in range(250):
        size = rng.integers(3, 8)
        winner = np.append(np.arange(size), rng.integers(0, size, rng.integers(0, 5)))
        offset = np.append(np.ones(size, int), rng.integers(1, size, len(winner) - size))
        loser = (winner + offset) % size
        at_home = rng.random(len(winner)) < 0.5
        contrasts = np.eye(size)[winner] - np.eye(size)[loser]
        can_move = tuple(
            linprog(
                np.zeros(size), -contrasts, np.where(at_home, g, -g), bounds=(None, None)
            ).success
            for g in (1, -1)
        )
        seen[can_move] += 1
        games = np.where(at_home, winner, loser), np.where(at_home, loser, winner), at_home
        if not any(can_move):
            assert np.abs(lib.bradley_terry(*games, home=True).coef).max() < 12
            continue
        message = "not identified" if all(can_move) else "plus" if can_move[0] else "minus"
        with pytest.raises(lib.EstimationError, match=message):
            lib.bradley_terry(*games, home=True)
    assert len(seen) == 4


def test_long_chain_with_fixed_venues_has_no_home_advantage():
    link = np.arange(20_000)
    flipped = np.random.default_rng(0).integers(0, 2, len(link))
    with pytest.raises(IdentificationError, match="not identified"):
        lib.bradley_terry(link + flipped, link + 1 - flipped, np.full(len(link), 0.5), home=True)


def test_strength_that_rounding_would_decide_is_refused():
    chain = [f"p{j}" for j in range(12)]
    winners = [*chain[:-1], *chain[1:], chain[0], "Ann"]
    losers = [*chain[1:], *chain[:-1], "Ann", chain[-1]]
    with pytest.raises(IdentificationError, match=r"next to nothing.*: 'Ann'\."):
        lib.bradley_terry(winners, losers, counts=[1e6] * 11 + [1] * 12 + [2])
