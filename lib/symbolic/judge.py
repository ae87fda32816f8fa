"""A prover and an independent search for counterexamples, combined into one verdict."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice, product
from typing import Any

from lib.symbolic import domain
from lib.symbolic.budget import SECONDS, Budget, require_seconds
from lib.symbolic.claim import Claim
from lib.symbolic.errors import NotationError, Undecided, Undeclared, WrongLimit
from lib.symbolic.prove import Prover, require_lasting
from lib.symbolic.refute import Evidence, fails_at_once, forced_ties, search
from lib.symbolic.render.small_print import in_prose
from lib.symbolic.setting import Setting
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.distinct import require_distinct
from lib.symbolic.syntax.laws import held_by
from lib.symbolic.syntax.solving import compares_indices
from lib.symbolic.syntax.tree import Letter, Relation, Statement, Written
from lib.symbolic.syntax.walk import (
    dimensions,
    find,
    free_indices,
    general_member,
    has,
    letter_of,
    shown,
    varying,
    walk,
)
from lib.symbolic.verdict import Verdict

_MOST_LEMMAS = 6  # the latest ones, so that time grows linearly with the number of lines
_MOST_DEFINED = 8  # values shown beside a counterexample
NO_WITNESS = (
    "no values were found at which the hypotheses hold and every inverse and quotient exists. "
    "If there are none, the claim is about nothing, and anything could be derived from it"
)


def judge(
    goal: Statement,
    given: Sequence[Statement] = (),
    lemmas: Sequence[Verdict] = (),
    seconds: float = SECONDS,
) -> Verdict:
    """Decide whether a statement holds wherever the hypotheses do and its formulas are defined.

    Lemmas are statements already proved from the same hypotheses.

    Raises
    ------
    NotationError
        If the verdict would depend on a guess at what is meant.
    """
    require_seconds(seconds)
    try:
        require_distinct([goal, *given])
        return _Trial(goal, given, lemmas, seconds).decide()
    except Undecided as obstacle:
        return Verdict("undecided", goal, tuple(given), str(obstacle))
    except RecursionError:
        return Verdict("undecided", goal, tuple(given), "the formula is nested too deeply")


@lru_cache(maxsize=1_000)
def needs(goal: Written, given: tuple[Statement, ...] = ()) -> tuple[Statement, ...]:
    """What must hold, beyond the hypotheses, for a statement to be defined."""
    assert isinstance(goal, Statement)
    trial = _Trial(goal, given, (), SECONDS)
    return trial.prover(trial.claim(), trial.budget)[1]


def provable(goal: Statement, given: Sequence[Statement] = (), seconds: float = SECONDS) -> bool:
    """Whether the prover alone gets there. With no search for a witness, this is no verdict."""
    with suppress(NotationError, Undecided, RecursionError):
        return _Trial(goal, given, (), seconds).holds(())
    return False


def proves(goal: Statement, given: Sequence[Statement], seconds: float) -> bool:
    """Whether `judge` proves a guess. Most guesses are false, and need no counterexample shown."""
    with suppress(NotationError, Undecided, RecursionError):
        trial = _Trial(goal, given, (), seconds)
        is_false = fails_at_once(trial.claim(), trial.budget)
        return not is_false and bool(judge(goal, given, (), seconds))
    return False


class _Trial:
    """One statement before the prover and the search."""

    def __init__(
        self, goal: Statement, given: Sequence[Statement], lemmas: Sequence[Verdict], seconds: float
    ) -> None:
        self.verdict = Verdict("undecided", goal, tuple(given))
        self.lemmas, self.budget = lemmas, Budget(seconds)
        self.setting = Setting.of(tuple(given))
        self.goal = self.setting.read(goal)
        self.letters = self.setting.randomness(self.goal)
        self.conditions = domain.conditions(*given, goal)

    def claim(self, also_random: Sequence[Letter] = ()) -> Claim:
        return self.setting.claim(self.goal, self.letters.random | set(also_random))

    def decide(self) -> Verdict:
        # A constant is a special random variable. So a counterexample with the undeclared letters
        # constant, and a proof with them random, each hold however those letters are meant.
        undeclared = self.letters.undeclared
        evidence = quick = search(self.claim(), self.budget.share(0.5))
        if evidence.counterexample:
            return self._refuted(evidence)

        def search_further(claim: Claim, share: float) -> Evidence:
            if not quick.witnessed and claim == self.claim():
                return quick  # until it has a witness, a thorough search tries the same points
            return search(claim, self.budget.share(share), thorough=True)

        try:
            proved = self._proved(self.claim(undeclared), self.budget.share(0.6))
        except WrongLimit as wrong:
            return self._wrong_limit(wrong)
        except Undecided:
            evidence = search_further(self.claim(), 0.6)
            if evidence.counterexample:
                return self._refuted(evidence)
            if undeclared:
                self._ask_what_is_random()
            raise
        for claim in dict.fromkeys([self.claim(undeclared), self.claim()]):
            if not evidence.witnessed:
                evidence = search_further(claim, 0.5)
        if evidence.counterexample:
            return self._refuted(evidence)
        if not evidence.witnessed:
            raise Undecided(evidence.obstacle or NO_WITNESS)
        if evidence.forced:
            raise Undecided(
                f"its matrices have the ranks that they need only where {in_prose(evidence.forced)}"
                ". Look for the inverse of a singular matrix, and do without it. Assume those "
                "sizes only if the problem gives them"
            )
        if ties := in_prose(self._forced_with_lemmas(proved.needs)):
            return replace(proved, general=False, reason=f"only where {ties}")
        return replace(proved, general=_is_general(self.claim()))

    def _forced_with_lemmas(self, own: Sequence[Statement]) -> Sequence[Relation]:
        """Inverses that different lines need may exist together only at special sizes."""
        earlier = dict.fromkeys(x for lemma in self.lemmas for x in lemma.needs)
        others = [self.setting.read(x) for x in earlier if isinstance(x, t.Property)]
        if not others or all(x in earlier for x in own):
            return ()
        return forced_ties(replace(self.claim(), given=(*self.setting.given, *others)))

    def _refuted(self, evidence: Evidence) -> Verdict:
        example = evidence.counterexample
        assert example is not None
        require_distinct(x for x in example.point if not x.children)  # a size n and a number n
        named = islice(_defined_letters(self.verdict.claim, example.point), _MOST_DEFINED)
        values = {x: evidence.value_of(self.setting.read(x)) for x in named}
        example = replace(example, defined={x: y for x, y in values.items() if y is not None})
        return replace(self.verdict, status="refuted", counterexample=example)

    def _wrong_limit(self, wrong: WrongLimit) -> Verdict:
        """Refute a limit with values at which it differs from the one that was found."""
        claim = replace(self.claim(), goal=wrong.equation)
        if not (example := search(claim, self.budget.share(0.6), thorough=True).counterexample):
            raise Undecided(f"{wrong}, which was not shown to be what you wrote") from None
        used = {*walk(claim.goal), *dimensions(claim.goal)}
        point = {x: y for x, y in example.point.items() if (letter_of(x) or x) in used}
        example = replace(example, point=point, compared=wrong.compared)
        return replace(self.verdict, status="refuted", reason=str(wrong), counterexample=example)

    def prover(self, claim: Claim, budget: Budget) -> tuple[Prover, tuple[Statement, ...]]:
        """A prover that takes the statement to be defined, and what that adds to the hypotheses."""
        prover, added = Prover(claim, budget, [self.verdict.claim, *self.verdict.hypotheses]), []
        known = set(self._general([x for x in self.lemmas if x and not x.needs]))
        for condition in self.conditions:
            plain = self.setting.limited(self.setting.read(condition))
            if not prover.is_evident(plain):
                added += [] if plain in known else [condition]
                prover.assume(plain)
        return prover, tuple(added)

    def _proved(self, claim: Claim, budget: Budget) -> Verdict:
        self._require_signs(claim, budget)
        prover, added = self.prover(claim, budget)
        # A lemma may be used only if it assumes nothing that this statement does not.
        latest = list({x.claim: x for x in self.lemmas}.values())[-_MOST_LEMMAS:]
        usable = [x for x in latest if x and {*x.needs} <= {*self.conditions}]
        lemmas = list(self._general(usable))
        if t.is_limit(self.goal):
            self._require_lasting(prover, added, budget)
        proof = prover.prove(self.goal, lemmas)
        return replace(
            self.verdict,
            status="proved",
            needs=added,
            fixed=self.letters.fixed,
            rules=(*proof.rules, *self._unsaid_conditions()),
            because=proof.because,
            finite=proof.finite,
        )

    def _require_signs(self, claim: Claim, budget: Budget) -> None:
        if not (signs := dict.fromkeys(domain.unassumable(self.goal, self.setting.given))):
            return
        prover = Prover(claim, budget, [self.verdict.claim])  # which has assumed no condition
        for sign in signs:
            if not prover.is_evident(sign):
                raise Undecided(
                    f"it can work with this formula only where ${sign.tex}$, but the formula may "
                    "have a value elsewhere too. Assume that, if it is what you mean"
                )

    def _require_lasting(self, prover: Prover, needs: Sequence[Statement], budget: Budget) -> None:
        """What a limit assumes of the data must be possible in a sample of any size."""
        assert isinstance(self.goal, Relation)
        claim = prover.claim
        plain = [self.setting.limited(self.setting.read(x)) for x in needs]
        of_data = [x for x in plain if varying(x) & claim.random and domain.may_lapse(x)]
        for condition in [x for x in of_data if not free_indices(x)]:
            require_lasting(prover, self.goal, condition)
        if of_each := [x for x in of_data if free_indices(x)]:
            # A moment makes the search give the draws a law, and not one value.
            drawn = next(x for x in find(Letter, *of_each) if x in claim.random)
            mean = t.Moment("E", (general_member(drawn),))
            given = (*claim.given, *map(domain.at_every_outcome, of_each))
            surely = replace(claim, goal=Relation("=", mean, mean), given=given)
            if not search(surely, budget.share(0.6)).witnessed:
                raise Undecided(
                    f"no law was found that meets the hypotheses and has {in_prose(of_each)} for "
                    "every draw, without which a large sample leaves the formula undefined"
                )

    def _unsaid_conditions(self) -> Iterator[str]:
        """Which letters were moved by a hypothesis, and on what a law was read as conditional."""
        for follower, variable in self.setting.followers(self.verdict.claim):
            yield f"${follower.tex}$ moves with ${variable.tex}$"
        is_about_chance = has(t.Moment | t.Distribution, self.goal)
        for law in find(t.Distributed, *self.setting.given) if is_about_chance else ():
            if unsaid := [x for x in held_by(law) if x in self.letters.random - {*law.given}]:
                yield f"the law of ${law.outcome.tex}$ holds given all of {in_prose(unsaid)}"

    def _general(self, lemmas: Sequence[Verdict]) -> Iterator[Statement]:
        """The lemmas that hold under these hypotheses, and at every value of their indices."""
        is_limited = any(map(compares_indices, self.setting.given))
        for lemma in lemmas:
            is_local = is_limited and free_indices(lemma.claim)
            if {*lemma.hypotheses} <= {*self.verdict.hypotheses} and not is_local:
                yield self.setting.read(lemma.claim)

    def holds(self, random: Sequence[Letter]) -> bool:
        with suppress(Undecided):
            return bool(self._proved(self.claim(random), self.budget.share(0.3)))
        return False

    def _ask_what_is_random(self) -> None:
        """Name the undeclared letters on which the verdict turns, if it does."""
        undeclared = self.letters.undeclared
        if self.holds(()):
            harmless: list[Letter] = []
            for letter in undeclared:
                harmless += [letter] if self.holds([*harmless, letter]) else []
            raise _undeclared([x for x in undeclared if x not in harmless] or undeclared)
        if search(self.claim(undeclared), self.budget.share(0.8), thorough=True).counterexample:
            raise _undeclared(undeclared)


def _defined_letters(claim: Statement, point: Mapping[Written, Any]) -> Iterator[Any]:
    """Each defined letter or member that shows in a claim, but for one that is a whole side."""
    sizes = {t.size_symbol(key): x for key, x in point.items() if isinstance(key, t.Dimension)}
    for part in shown(claim):
        if isinstance(part, t.Defined) and part not in claim.children:
            counts = [range(1, sizes.get(size, 0) + 1) for size in part.ranges]
            yield from (part[places] if places else part for places in product(*counts))


def _undeclared(letters: Sequence[Letter]) -> Undeclared:
    names, first = in_prose(letters), letters[0]
    maker = "indexed" if first.ranges else "scalar" if not first.shape else "matrix"
    maker = "vector" if maker == "matrix" and first.columns == 1 else maker
    return Undeclared(
        f"The verdict depends on whether {names} {'are' if letters[1:] else 'is'} random. Say so "
        f'where {"each" if letters[1:] else "it"} is made, with {maker}(..., kind="random") or '
        'kind="constant".',
        tuple(letters),
    )


def _is_general(claim: Claim) -> bool:
    """Whether every size but 1, and the length of every sum, is left symbolic."""
    statements = claim.goal, *claim.given
    sizes = {size for x in find(t.Written, *statements) for size in x.shape}
    if not all(size.is_number for size in sizes):  # the width of [1, x] is no special case
        sizes = {size for x in find(Letter, *statements) for size in x.sizes}
    sizes |= {index.size for index in find(t.Index, *statements)}
    is_explicit = any(size.is_number and size != 1 for size in sizes)
    is_written_out = bool(find(t.Indexed, claim.goal)) and not find(t.Index, claim.goal)
    relations = [x for x in claim.given if isinstance(x, Relation)]
    caps = [x.children for x in relations if x.sign[0] in "<="]
    caps += [x.children[::-1] for x in relations if x.sign[0] in ">="]
    is_bounded = any(isinstance(x, t.Dimension) and t.rational(top) is not None for x, top in caps)
    return not (is_explicit or is_written_out or is_bounded)
