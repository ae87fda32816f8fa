"""The search alone, on settings whose hypotheses must be solved for."""

import re
from pathlib import Path

import pytest

from lib.symbolic.budget import Budget
from lib.symbolic.refute import search
from lib.symbolic.setting import Setting
from lib.symbolic.worksheet.reading import read_work

CLAIM = re.compile(r"^(true|false): (.*)\n", re.MULTILINE)
_, *PARTS = re.split(r"(?m)^### (.*)\n", Path(__file__).with_name("settings.txt").read_text())


def claims(truth):
    for name, body in zip(PARTS[::2], PARTS[1::2], strict=True):
        for text in [text for kind, text in CLAIM.findall(body) if kind == truth]:
            yield pytest.param(CLAIM.sub("", body) + text, id=f"{name}: {text}")


def claim_of(text):
    (line,) = read_work(text).steps
    setting = Setting.of(tuple(line.given))
    goal = setting.read(line.tree)
    return setting.claim(goal, setting.randomness(goal).random)


@pytest.mark.parametrize("text", list(claims("true")))
def test_a_true_claim_has_a_witness_and_no_counterexample(text):
    claim = claim_of(text)
    assert search(claim, Budget(10)).witnessed
    assert search(claim, Budget(0.05), thorough=True).counterexample is None


@pytest.mark.parametrize("text", list(claims("false")))
def test_a_false_claim_is_refuted(text):
    assert search(claim_of(text), Budget(10), thorough=True).counterexample
