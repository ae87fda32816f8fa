"""Whether a set of games has a Bradley-Terry maximum likelihood estimate.

The log-likelihood is concave, so it has exactly one maximum (up to a common shift of the
strengths) unless some other direction of change makes no observed result less likely.
Newton's method cannot tell: it would walk along that direction and stop at a large number.
The question is settled exactly on the *win graph*, which has an arrow from the winner to the
loser of each game, and arrows both ways for a draw.
"""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import csgraph

from lib.errors import IdentificationError, NoMaximumError
from lib.estimators.data.games import Games

_MOST_NAMED = 5


def require_maximum(games: Games) -> None:
    """Raise, naming the players or the cause, unless the estimate exists and is unique.

    The strengths are finite when every player can be reached from every other along the
    arrows. The home advantage is finite when, besides, some cycle of arrows has more away
    wins than home wins and another has more home wins than away wins.
    """
    graph = games.graph(games.wins)
    if games.venue is not None:  # a home win and an away win over the same player are one arrow
        graph = graph.copy()
        graph.sum_duplicates()
    groups, group = csgraph.connected_components(graph, connection="strong")
    if groups > 1:
        _refuse_split(games, graph, group)
    if games.venue is not None:
        _require_finite_home_advantage(graph, games.winner, games.loser, games.venue)


def require_precision(games: Games, weights: np.ndarray) -> None:
    """Raise if only games of next to no information tie some players to the others.

    `weights` is the information in each entry of `games` at the estimate. Such players have
    standard errors above 10,000, and rounding error would decide their strengths.
    """
    informative = weights > max(1e-9, 1e-12 * weights.max())
    if informative.all():
        return
    pairs = (games.winner[informative], games.loser[informative])
    graph = sparse.coo_array((weights[informative], pairs), shape=(len(games.players),) * 2)
    groups, group = csgraph.connected_components(graph, directed=False)
    if groups > 1:
        adrift = np.delete(np.arange(groups), np.bincount(group).argmax())
        raise IdentificationError(
            "The games say next to nothing about how these players compare with the others: "
            f"{_list_groups(adrift, group, games.players)}. They are linked to the rest only by "
            "extreme mismatches or by games of negligible weight, so rounding error would decide "
            "their strengths. Leave them out, or add games against opponents of similar strength."
        )


def _refuse_split(games: Games, graph: sparse.csr_array, group: np.ndarray) -> None:
    winner, loser, players = group[games.winner], group[games.loser], games.players
    leagues, league = csgraph.connected_components(graph, connection="weak")
    if leagues > 1:
        raise IdentificationError(
            f"The players form {leagues:,} separate leagues with no game between them, so "
            f"strengths in one cannot be compared with strengths in another: "
            f"{_list_groups(np.arange(leagues), league, players)}. Fit each league by itself, "
            "leave out players who have no games, or add games that link the leagues."
        )
    unbeaten, winless = (np.setdiff1d(group, side[winner != loser]) for side in (loser, winner))
    raise NoMaximumError(
        "No maximum likelihood estimate exists: the likelihood keeps rising as some strengths "
        "move infinitely far apart. Unbeaten (won every game against the other players): "
        f"{_list_groups(unbeaten, group, players)}. Winless (lost every game against the other "
        f"players): {_list_groups(winless, group, players)}. Leave out the games of the unbeaten "
        "or the winless and fit the rest, or add games until every player and every group has "
        "both won and lost against the others."
    )


def _list_groups(chosen: np.ndarray, group: np.ndarray, players: pd.Index) -> str:
    """Name the chosen groups, smallest first, since those are the ones to leave out."""
    sizes = np.bincount(group)
    texts = []
    for one in chosen[np.argsort(sizes[chosen], kind="stable")[:_MOST_NAMED]]:
        names = ", ".join(map(repr, players[group == one][:_MOST_NAMED].tolist()))
        if sizes[one] > _MOST_NAMED:
            names += f" and {sizes[one] - _MOST_NAMED:,} more"
        texts.append(names if sizes[one] == 1 else f"the group of {names}")
    if len(chosen) > _MOST_NAMED:
        texts.append(f"and {len(chosen) - _MOST_NAMED:,} others")
    return "; ".join(texts)


def _require_finite_home_advantage(
    graph: sparse.csr_array, winner: np.ndarray, loser: np.ndarray, venue: np.ndarray
) -> None:
    """Refuse if the home advantage can move without making any result less likely.

    Raising it by 1 and the strengths by b costs nothing when b[loser] <= b[winner] + venue
    on every arrow, where venue is 1 for a home win and -1 for an away win. Such a b exists
    unless venue has a negative sum around some cycle. Lowering it is the mirror image.
    """
    _, parent = csgraph.breadth_first_order(graph, 0)
    tree = np.flatnonzero(parent[loser] == winner)
    can_rise = not _has_negative_cycle(winner, loser, venue, tree)
    can_fall = not _has_negative_cycle(winner, loser, -venue, tree)
    if can_rise and can_fall:
        raise IdentificationError(
            "The home advantage is not identified: with these venues any value of it can be "
            "offset by changing the strengths, as when one side is always the host. Fit with "
            "home=False, or add return games with the venues swapped."
        )
    if can_rise or can_fall:
        limit, side = ("plus", "away") if can_rise else ("minus", "home")
        raise NoMaximumError(
            f"No maximum likelihood estimate exists: the home advantage runs off to {limit} "
            f"infinity, because there is no {side} win, or none that the strengths cannot explain "
            "by themselves. With home=True the first player must be the host, not the winner, "
            "and `outcome` the host's result. If that is so, fit with home=False or add games."
        )


def _has_negative_cycle(
    tail: np.ndarray, head: np.ndarray, length: np.ndarray, tree: np.ndarray
) -> bool:
    """Whether the lengths of the arrows have a negative sum around some cycle.

    `tree` lists arrows that lead from node 0 to every other node. Each round measures the
    distances along the tree, then lets nodes switch to an arrow that brings them nearer. The
    switches either stop or close a cycle, which must be negative. SciPy's `bellman_ford`
    always takes nodes x arrows steps, which is hours for a large league.
    """
    size = head.max() + 1
    last_arrow = np.zeros(size, dtype=np.intp)
    switches = tree
    while len(switches):
        last_arrow[head[switches]] = switches
        ancestor, distance = tail[last_arrow], length[last_arrow]
        ancestor[0] = distance[0] = 0
        for _ in range(int(size).bit_length()):  # each pass doubles the steps summed
            distance, ancestor = distance + distance[ancestor], ancestor[ancestor]
        switches = np.flatnonzero(distance[tail] + length < distance[head])
        if ancestor.any() or (head[switches] == 0).any():
            return True
    return False
