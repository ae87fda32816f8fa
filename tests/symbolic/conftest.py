import pytest

from lib.symbolic import judge
from lib.symbolic.refute import Evidence


@pytest.fixture
def prover_alone(monkeypatch):
    """No search for a counterexample, which could hide that the prover accepts a false claim."""
    monkeypatch.setattr(judge, "search", lambda *_, **__: Evidence(witnessed=True))
