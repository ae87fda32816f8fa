"""Seeded random settings and chains, judged by the checker and by an oracle.

Set CLAIM_SEEDS, to 2000 say, for a longer run.
"""

import os
from collections import Counter
from itertools import pairwise
from random import Random

import numpy as np

from lib.symbolic import Derivation, NotationError, StepError, check, equal, judge
from lib.symbolic.refute import Evidence
from tests.symbolic.search.oracle import HYPOTHESES, case, holds, world, world_of

SEEDS = range(int(os.environ.get("CLAIM_SEEDS", 60)))
SECONDS = 0.25


def setting(seed):
    names, lines = case(Random(seed))
    given = [equal(*(side.formula for side in HYPOTHESES[name])) for name in names]
    worlds = [world(names, np.random.default_rng([seed, k])) for k in range(6)]
    return names, lines, given, worlds


def verdicts(seeds):
    for seed in seeds:
        names, lines, given, worlds = setting(seed)
        for left, right in pairwise(lines):
            is_order = seed % 3 == 0 and left.formula.rows == left.formula.columns
            claim = (
                left.formula >= right.formula if is_order else equal(left.formula, right.formula)
            )
            sign = ">=" if is_order else "="
            is_false = False in [holds(sign, left, right, each) for each in worlds]
            verdict = check(claim, given=given, seconds=SECONDS)
            yield verdict, is_false, names, (sign, left, right)


def test_the_oracles_worlds_meet_their_hypotheses():
    for seed in range(20):
        names, _, _, worlds = setting(seed)
        assert all(holds("=", *HYPOTHESES[name], each) for name in names for each in worlds)


def test_no_verdict_is_false():
    seen = Counter()
    for verdict, is_false, names, claim in verdicts(SEEDS):
        seen[verdict.status] += 1
        assert not (verdict.status == "proved" and is_false), verdict
        if verdict.status == "refuted":
            there = world_of(verdict.counterexample)
            assert all(holds("=", *HYPOTHESES[name], there) for name in names), verdict
            assert holds(*claim, there) is False, verdict
    assert min(seen["proved"], seen["refuted"]) > len(SEEDS) / 5, seen


def test_the_prover_alone_proves_nothing_false(monkeypatch):
    monkeypatch.setattr(judge, "search", lambda *_, **__: Evidence(witnessed=True))
    proved = [(v, is_false) for v, is_false, *_ in verdicts(range(4 * len(SEEDS))) if v]
    assert len(proved) > len(SEEDS)
    assert not [verdict for verdict, is_false in proved if is_false]


def test_no_accepted_chain_has_false_ends(monkeypatch):
    monkeypatch.setattr(judge, "search", lambda *_, **__: Evidence(witnessed=True))
    accepted = 0
    for seed in range(6 * len(SEEDS)):
        _, (first, middle, last), given, worlds = setting(seed)
        try:
            Derivation(first.formula, given).step(middle.formula, "one").step(last.formula, "two")
        except (StepError, NotationError):
            continue
        accepted += 1
        assert False not in [holds("=", first, last, each) for each in worlds], seed
    assert accepted > len(SEEDS) / 3
