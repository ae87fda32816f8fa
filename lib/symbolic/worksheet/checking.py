"""`check_work`: each step of a worksheet goes to the judge, until one fails."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from lib.symbolic.budget import SECONDS, require_seconds
from lib.symbolic.chains import ends, judge_step
from lib.symbolic.errors import NotationError, Undeclared
from lib.symbolic.judge import judge
from lib.symbolic.render.small_print import in_prose
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.text import TextError
from lib.symbolic.syntax.text.tokens import Token
from lib.symbolic.syntax.walk import dimensions, letter_of, letters
from lib.symbolic.verdict import Verdict
from lib.symbolic.worksheet.printing import declaration
from lib.symbolic.worksheet.reading import Setting, read_work
from lib.symbolic.worksheet.report import Line, Report

_CONDITION = re.compile(
    r"(?i)\W*(?:(?:where|provided|assuming|if|as long as)\b.*|[\w\\]+ ?)(?:[<>≤≥≠]|!=|\\[gln]eq?\b)"
)


def check_work(
    text: str, setting: Setting = "", *, seconds: float = SECONDS, earlier: Report | None = None
) -> Report:
    """Check a derivation that is written in plain text or LaTeX, and name its first wrong line.

    Bad text gives a report that says what to type, and never an error. Text is not run as code.

    Parameters
    ----------
    text : str
        A worksheet: ``let``, ``assume`` and ``use`` lines, and the working.
    setting : str or iterable of formulas
        More such lines, which stand above the text and are neither numbered nor shown. Or
        formulas whose letters the text may use, of which any statement is assumed.
    seconds : float
        The most processor time to spend on one step.
    earlier : Report, optional
        The report on an earlier draft. The opening steps that it proved are not judged again.

    Examples
    --------
    >>> check_work("PP = X(X'X)^-1 X'X(X'X)^-1 X' = P", "use regression").status
    'proved'
    >>> report = check_work('''let A, B be n x n
    ... (AB)' = B'A'
    ...       = A'B'
    ... ''')
    >>> report.status, report.line
    ('refuted', 3)
    """
    require_seconds(seconds)
    report = read_work(text, setting)
    lines, error = list(report.lines), report.error
    chains: list[list[Verdict]] = []
    lemmas: dict[t.Statement, Verdict] = {}
    settled = _settled(report, earlier) if earlier is not None else iter(())
    for k, line in enumerate(lines):
        if line.kind != "step":
            continue
        is_link = line.continues and isinstance(line.tree, t.Relation)
        if not (is_link and isinstance(chains[-1][-1].claim, t.Relation)):
            chains.append([])
        try:
            verdict = next(settled, None) or _judged(line, chains[-1], [*lemmas.values()], seconds)
            if not verdict and (bounds := _bounds_on_sizes(line)):
                bounded = replace(line, given=(*line.given, *bounds))
                verdict = _judged(bounded, chains[-1], [*lemmas.values()], seconds)
            if verdict.status == "refuted" and _CONDITION.match(line.reason):
                raise NotationError(
                    "The step fails without the condition beside it, which is read as a remark. "
                    "State that condition in an `assume` line above."
                )
            if verdict and line.back:
                _require_way_back(line, seconds)
        except NotationError as refusal:
            error = TextError(_advice(refusal), Token("", line.number, 1))
            break
        lines[k] = replace(line, verdict=verdict)
        if not verdict:
            break
        chains[-1].append(verdict)
        lemmas[verdict.claim] = verdict
    conclusions = tuple(ends(x) if x[1:] else x[0].claim for x in chains if x)
    return replace(report, lines=tuple(lines), error=error, conclusions=conclusions)


def _settled(report: Report, earlier: Report) -> Iterator[Verdict]:
    """The proofs of the opening steps that two drafts share, with all that they rest on."""
    for new, old in zip(report.steps, earlier.steps, strict=False):
        is_same = old == replace(new, number=old.number, reason=old.reason, verdict=old.verdict)
        if not (is_same and old.verdict):
            return
        yield old.verdict


def _judged(line: Line, chain: list[Verdict], lemmas: list[Verdict], seconds: float) -> Verdict:
    assert isinstance(line.tree, t.Statement)
    try:
        if chain and isinstance(line.tree, t.Relation):
            return judge_step(chain, line.tree, line.given, lemmas, seconds)
        return judge(line.tree, line.given, lemmas, seconds)
    except NotationError:
        raise
    except Exception as fault:  # one student's line must not stop the marking of a whole class
        reason = f"the checker failed on this step, by a fault of its own ({fault!r:.100})"
        return Verdict("undecided", line.tree, line.given, reason)


def _bounds_on_sizes(line: Line) -> list[t.Statement]:
    """A matrix of full rank is no wider than it is tall, even in a step that leaves it out."""
    used, sizes = letters(line.tree, *line.given), {*dimensions(line.tree, *line.given)}
    absent = [x for x in line.full_rank if x not in used and {*dimensions(x)} <= sizes]
    return [t.Relation(">=", t.written(x.rows), t.written(x.columns)) for x in absent]


def _require_way_back(line: Line, seconds: float) -> None:
    """The left of "if and only if" must follow from the right, in place of what it came from.

    That may be any relation that was assumed, but for the sign of a letter or a bound on a size.
    """
    later, earlier = line.back
    kept = [x for x in line.given if x not in earlier and not _is_premise(x)]
    for statement in earlier:
        if not judge(statement, [*kept, *later], (), seconds):
            raise NotationError(
                f"The way back, from {in_prose(later)} to ${statement.tex}$, was not shown to "
                "hold by itself. If you mean one way only, type `=>`."
            )


def _is_premise(statement: t.Statement) -> bool:
    if not isinstance(statement, t.Relation) or not letters(statement):
        return False
    return statement.sign == "=" or not (letter_of(statement.lhs) and statement.rhs is t.ZERO)


def _advice(refusal: NotationError) -> str:
    if not isinstance(refusal, Undeclared):
        return str(refusal)
    letters = [each for each in refusal.letters if isinstance(each, t.Letter)]
    lines = " and ".join(f"`{declaration(replace(each, kind='random'))}`" for each in letters)
    return (
        "The verdict depends on what is random. Say so where each letter is declared, as in "
        f"{lines}, with `constant` in place of `random` for one that is not."
    )
