"""Bradley-Terry strengths."""

from functools import partial

import choix
import evalica
import numpy as np

import lib
from tests.benchmarks.data import named, play, random_games
from tests.benchmarks.measure import Race

AGREEMENT = 1e-4  # the peers iterate only as long as four digits need


def ours(winners, losers):
    return lib.bradley_terry(winners, losers).coef


def strengths(answer):
    """evalica gives exp(strength), best first."""
    if isinstance(answer, evalica.BradleyTerryResult):
        answer = np.log(answer.scores.sort_index())
    return answer - answer.mean()


def race(winners, losers, names, at_least):
    """Each contender gets the container that suits it best. choix does not take names."""
    lists = [named(side) if names else side.tolist() for side in (winners, losers)]
    results = [evalica.Winner.X] * len(winners)
    peers = {"evalica": partial(evalica.bradley_terry, *lists, results, tolerance=1e-6)}
    if names:
        return Race(partial(ours, *lists), peers, at_least, AGREEMENT, read=strengths)
    players = int(max(winners.max(), losers.max())) + 1
    pairs = list(zip(*lists, strict=True))
    peers["choix"] = partial(choix.ilsr_pairwise, players, pairs, tol=1e-4)
    return Race(partial(ours, winners, losers), peers, at_least, AGREEMENT, read=strengths)


def large(players, games, names):
    return race(*random_games(players, games), names, 4)


def league(names):
    return race(*play(*np.nonzero(1 - np.eye(20))), names, 1)


def wins_matrix(players, games):
    W = np.zeros((players, players))
    np.add.at(W, random_games(players, games), 1)
    peers = {"choix": partial(choix.ilsr_pairwise_dense, W, tol=1e-4)}
    return Race(lambda: lib.bradley_terry(W).coef, peers, None, AGREEMENT, read=strengths)


def alone(winners, losers):
    return Race(partial(ours, winners, losers), input_bytes=winners.nbytes + losers.nbytes)


def huge():
    """The peers would need a dense 100,000 x 100,000 matrix."""
    return alone(*random_games(100_000, 5_000_000))


def chain():
    """Each player meets only the next, which the peers' iterations are far too slow to cross."""
    first = np.repeat(np.arange(4999), 60)
    return alone(*play(first, first + 1, spread=0.2))


CASES = {
    "bt-200": ("200 players, 1,000,000 games, integers", partial(large, 200, 1_000_000, False)),
    "bt-200-names": ("200 players, 1,000,000 games, names", partial(large, 200, 1_000_000, True)),
    "bt-2000": ("2,000 players, 200,000 games, integers", partial(large, 2000, 200_000, False)),
    "bt-2000-names": ("2,000 players, 200,000 games, names", partial(large, 2000, 200_000, True)),
    "bt-matrix": (
        "200 players, 1,000,000 games, wins matrix",
        partial(wins_matrix, 200, 1_000_000),
    ),
    "bt-2000-matrix": (
        "2,000 players, 200,000 games, wins matrix",
        partial(wins_matrix, 2000, 200_000),
    ),
    "bt-league": ("20-team league, integers", partial(league, False)),
    "bt-league-names": ("20-team league, names", partial(league, True)),
    "bt-group": ("6 players, 90 games, integers", lambda: race(*random_games(6, 90), False, None)),
    "bt-huge": ("100,000 players, 5,000,000 games", huge),
    "bt-chain": ("A chain of 5,000 players", chain),
}
