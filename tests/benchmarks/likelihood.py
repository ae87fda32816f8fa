"""A normal regression whose standard deviation is exp(c + dz), by maximum likelihood."""

import pickle
import subprocess
import sys
from functools import partial

import numpy as np
import sympy as sp
from statsmodels.base.model import GenericLikelihoodModel

import lib
from tests.benchmarks.measure import Race, clock

N = 100_000


def sample(n):
    x, z, noise = np.random.default_rng(0).normal(size=(3, n))
    return {"x": x, "z": z, "y": 1 + 2 * x + np.exp(0.2 + 0.3 * z) * noise}


def log_density():
    a, b, c, d, x, y, z = sp.symbols("a b c d x y z")
    sigma = sp.exp(c + d * z)
    return -sp.log(2 * sp.pi) / 2 - sp.log(sigma) - (y - a - b * x) ** 2 / (2 * sigma**2)


def ours(density, data):
    fit = lib.mle(density, dict.fromkeys("abcd", 0), data)
    return fit.coef.to_numpy(), fit.se.to_numpy()


def statsmodels(method, data):
    x, y, z = data["x"], data["y"], data["z"]

    class Model(GenericLikelihoodModel):
        def loglikeobs(self, params):
            a, b, c, d = params
            log_sigma = c + d * z
            standardised = (y - a - b * x) * np.exp(-log_sigma)
            return -np.log(2 * np.pi) / 2 - log_sigma - standardised**2 / 2

    model = Model(y, np.ones(len(y)), hasconst=True, extra_params_names=["b", "c", "d"])
    fit = model.fit(np.zeros(4), method=method, disp=False)
    return fit.params, fit.bse


def contenders(n=N):
    """Its default, Nelder-Mead, is slower than these and stops further from the maximum."""
    data = sample(n)
    peers = {f"statsmodels ({m})": partial(statsmodels, m, data) for m in ("bfgs", "lbfgs")}
    return {"ours": partial(ours, log_density(), data), **peers}


def in_new_process(name):
    command = [sys.executable, "-m", __name__, name]
    return pickle.loads(subprocess.check_output(command))


def first_call():
    """Nothing is cached in a new process, so SymPy's differentiation is included."""
    peers = {name: partial(in_new_process, name) for name in contenders()}
    return Race(peers.pop("ours"), peers, 2, 1e-4, clocks_itself=True)


def new_density(n):
    """A process that has run before, as a notebook's has, but with nothing of SymPy's cached."""
    from lib.estimators.numerics.density import differentiate  # first_call must pay for this

    peers = contenders(n)
    fit = peers.pop("ours")

    def uncached():
        sp.core.cache.clear_cache()
        differentiate.cache_clear()
        return fit()

    return Race(uncached, peers, 2 if n == N else None, 1e-4)


def later_call():
    peers = contenders()
    return Race(peers.pop("ours"), peers, 2, 1e-4)


CASES = {
    "mle": (
        "Heteroskedastic normal, n = 100,000, differentiation included",
        partial(new_density, N),
    ),
    "mle-small": (
        "Heteroskedastic normal, n = 200, differentiation included",
        partial(new_density, 200),
    ),
    "mle-first": ("Heteroskedastic normal, n = 100,000, first call of a process", first_call),
    "mle-again": ("Heteroskedastic normal, n = 100,000, derivatives cached", later_call),
}

if __name__ == "__main__":
    work = contenders()[sys.argv[1]]
    start = clock()
    answer = work()
    pickle.dump((clock() - start, answer), sys.stdout.buffer)
