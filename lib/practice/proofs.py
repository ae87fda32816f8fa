"""Marking lines of algebra: first whether they are true, and only then whether they will do."""

from __future__ import annotations

from dataclasses import replace

from lib.practice import leaps, reasons, working
from lib.practice.question import Question
from lib.symbolic import domain
from lib.symbolic.errors import NotationError
from lib.symbolic.exercises.marking import Mark, Task, misshapen
from lib.symbolic.judge import judge
from lib.symbolic.render.prose import listed
from lib.symbolic.render.report import Chain, Paragraph, Passage, Row
from lib.symbolic.render.small_print import small_print
from lib.symbolic.syntax import tree as t
from lib.symbolic.worksheet import Line, Report

_SHOW_MORE = "True, but show more."


def mark_proof(asked: Question, text: str) -> Mark:
    """Mark working that should reach the goals, by any route."""
    report = working.check(asked, text)
    if refusal := _not_true(asked, report):
        return refusal[0]
    if (leap := leaps.first_leap(asked, report)) is not None:
        told = f"Line {leap.number} does too much at once. Put in the steps that lead to it."
        return _unfinished(report, _SHOW_MORE, told, leap)
    if poor := _poor_reason(asked, report):
        return poor[0]
    if missing := _unreached(asked, report):
        told = f"Go on until you have shown that ${missing[0].tex}$."
        return _unfinished(report, "True so far.", told)
    if leaps.is_thin(asked, report):
        return _unfinished(report, _SHOW_MORE, "Put in the working that leads to the last line.")
    proof: list[Passage] = [_board(report), small_print(report.verdicts)]
    if text != asked.problem.answer and (cited := listed(reasons.unchecked(asked, report.steps))):
        proof.append(Paragraph(f"It was not checked that you need only {cited}.", quiet=True))
    return Mark("right", [Paragraph("Your proof is complete.", "Right.")], working=proof)


def mark_formula(asked: Question, text: str) -> Mark:
    """Mark a formula, or working that ends in one."""
    report, (formula,) = working.check(asked, text), asked.trees
    task = Task(formula, asked.setting.given, asked.using)
    is_bare = len(report.steps) == 1 and getattr(report.steps[0].tree, "lhs", None) is formula
    if (refusal := _not_true(asked, report)) and not (is_bare and report.failure):
        return refusal[0]
    last = working.chains(report)[-1]
    if not all(isinstance(step.tree, t.Relation) and step.tree.sign == "=" for step in last):
        told = f"End with a formula that equals ${formula.tex}$."
        return refusal[0] if refusal else _unfinished(report, "True so far.", told)
    verdicts = [step.verdict for step in last if step.verdict is not None]
    answer = _without_own_letters(verdicts[-1].rhs, report)
    if verdicts[0].lhs is formula and answer is verdicts[-1].rhs:
        result = task.mark_verdicts(verdicts, [step.reason for step in last])
    else:
        try:
            result = task.mark_lines([answer], [""])
        except NotationError as error:
            return misshapen(error, None)  # type: ignore[arg-type]
    if not result:
        return replace(result, working=result.working or working.split(report)[0])
    return (_poor_reason(asked, report) or [result])[0]


def _without_own_letters(formula: t.Written, report: Report) -> t.Written:
    """Write out the letters that the answer defined for itself, which could hide the question."""
    own = {line.tree for line in report.lines if isinstance(line.tree, t.Defined)}
    if isinstance(formula, t.Defined) and formula in own and not formula.own:
        return _without_own_letters(formula.body, report)
    return formula.map(lambda part: _without_own_letters(part, report))


def _not_true(asked: Question, report: Report) -> list[Mark]:
    """The mark, if the working is not proved from what is given. It is falsy, so in a list."""
    added = [x for x in report.lines if x.kind == "assume" and x.tree not in asked.setting.given]
    if added and report.status != "refuted":
        told = f"Line {added[0].number} assumes ${added[0].tree.tex}$. Use only what is given."
        return [Mark("wrong", [Paragraph(told, "Not a proof.")], added[0].number)]
    if not report:
        lines, said = working.split(report)
        outcomes = {"refuted": "wrong", "undecided": "undecided" if report.steps else "unreadable"}
        outcome = outcomes.get(report.status, "unreadable")
        return [Mark(outcome, said, report.line, lines)]  # type: ignore[arg-type]
    granted = [*report.given, *(x for goal in asked.trees for x in domain.conditions(goal))]
    printed = {step.tree for step in leaps.model(asked.problem).steps}
    for step in (x for x in report.steps if x.tree not in printed and x.verdict is not None):
        assert step.verdict is not None
        needs = [x for x in step.verdict.needs if x not in granted]
        doubtful = [f"if ${x.tex}$" for x in needs if judge(x, granted).status == "refuted"]
        if step.verdict.reason and not _is_special(asked):
            doubtful.append(step.verdict.reason.removeprefix("only "))
        if doubtful:
            told = f"Line {step.number} makes sense only {doubtful[0]}, which is not given."
            marked = [_board(report, step, "refuted")]
            return [Mark("wrong", [Paragraph(told, "Not a proof.")], step.number, marked)]
    return []


def _is_special(asked: Question) -> bool:
    """Whether the question itself is about special sizes."""
    claims = [x if isinstance(x, t.Statement) else t.Relation("=", x, x) for x in asked.trees]
    return any(judge(claim, asked.setting.given).reason for claim in claims)


def _unreached(asked: Question, report: Report) -> list[t.Written]:
    """The goals that no stretch of a chain states. Two chains that meet state an equation."""
    stated, groups = set(), list[set[object]]()
    for chain in working.chains(report):
        for start in range(len(chain)):
            stretches = (chain[start:end] for end in range(start + 1, len(chain) + 1))
            stated |= {leaps.gist(leaps.conclusion(each)) for each in stretches}
        links = [step.tree for step in chain if isinstance(step.tree, t.Relation)]
        if links and all(link.sign == "=" for link in links):
            equal: set[object] = {leaps.gist(side) for link in links for side in link.children}
            met = [group for group in groups if group & equal]
            groups = [*(x for x in groups if x not in met), equal.union(*met)]

    def is_reached(goal: t.Written) -> bool:
        is_equation = isinstance(goal, t.Relation) and goal.sign == "="
        sides = set(map(leaps.gist, goal.children))
        return leaps.gist(goal) in stated or (is_equation and any(sides <= x for x in groups))

    return [goal for goal in asked.trees if not is_reached(goal)]


def _poor_reason(asked: Question, report: Report) -> list[Mark]:
    printed = {(step.tree, step.reason) for step in leaps.model(asked.problem).steps}
    for step, known in leaps.with_lemmas(report):
        is_own = step.reason and (step.tree, step.reason) not in printed
        if is_own and (told := reasons.objection(asked, step, known)):
            return [_unfinished(report, f"Line {step.number} is true.", told, step)]
    return []


def _unfinished(report: Report, heading: str, told: str, step: Line | None = None) -> Mark:
    board = _board(report, step, "undecided")
    return Mark("unfinished", [Paragraph(told, heading)], step and step.number, [board])


def _board(report: Report, singled: Line | None = None, mark: str = "") -> Chain:
    """The working, with a mark on each line unless all is well."""
    rows = []
    for step in report.steps:
        row = Row(step.tree, step.reason, continues=step.continues)
        rows.append(row._replace(mark=mark if step is singled else "proved") if mark else row)
    return Chain(rows)
