"""Seeded random settings and chains, judged by the checker and by an oracle.

Set CLAIM_SEEDS, to 2000 say, for a longer run.
"""

import os
from collections import Counter
from functools import cache
from itertools import pairwise
from random import Random

import numpy as np

from lib.symbolic import Derivation, NotationError, StepError, check, equal
from tests.symbolic.search.oracle import HYPOTHESES, case, holds, world, world_of

SEEDS = range(int(os.environ.get("CLAIM_SEEDS", 30)))
SECONDS = 0.25


@cache
def setting(seed):
    names, lines = case(Random(seed))
    given = [equal(*(side.formula for side in HYPOTHESES[name])) for name in names]
    return names, lines, given


@cache
def worlds(*names):
    return [world(names, np.random.default_rng(k)) for k in range(6)]


def is_false(names, claim):
    return any(holds(*claim, each) is False for each in worlds(*names))


def verdicts(seeds):
    for seed in seeds:
        names, lines, given = setting(seed)
        for left, right in pairwise(lines):
            is_order = seed % 3 == 0 and left.formula.rows == left.formula.columns
            claim = (
                left.formula >= right.formula if is_order else equal(left.formula, right.formula)
            )
            sign = ">=" if is_order else "="
            verdict = check(claim, given=given, seconds=SECONDS)
            yield verdict, names, (sign, left, right)


def test_the_oracles_worlds_meet_their_hypotheses():
    for names, *_ in map(setting, range(10)):
        assert not any(is_false(names, ("=", *HYPOTHESES[name])) for name in names)


def test_no_verdict_is_false():
    seen = Counter()
    for verdict, names, claim in verdicts(SEEDS):
        seen[verdict.status] += 1
        assert not (verdict.status == "proved" and is_false(names, claim)), verdict
        if verdict.status == "refuted" and not verdict.counterexample.noise:
            there = world_of(verdict.counterexample)
            assert all(holds("=", *HYPOTHESES[name], there) for name in names), verdict
            assert holds(*claim, there) is False, verdict
    assert min(seen["proved"], seen["refuted"]) > len(SEEDS) / 5, seen


def test_the_prover_alone_proves_nothing_false(prover_alone):
    proved = [each for each in verdicts(range(3 * len(SEEDS))) if each[0]]
    assert len(proved) > len(SEEDS)
    assert not [verdict for verdict, names, claim in proved if is_false(names, claim)]


def test_no_accepted_chain_has_false_ends():
    accepted = 0  # at seed 525 each step is sound, but one divides by what may be 0
    for seed in [*range(3 * len(SEEDS)), 525]:
        names, (first, middle, last), given = setting(seed)
        if is_false(names, ("=", first, middle)) or is_false(names, ("=", middle, last)):
            continue
        try:
            Derivation(first.formula, given).step(middle.formula, "one").step(last.formula, "two")
        except (StepError, NotationError):
            continue
        accepted += 1
        assert not is_false(names, ("=", first, last)), seed
    assert accepted > len(SEEDS) / 5
