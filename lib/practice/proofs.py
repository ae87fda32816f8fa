"""Marking lines of algebra: first whether they are true, and only then whether they will do."""

from __future__ import annotations

from dataclasses import replace

from lib.practice import leaps, reasons, working
from lib.practice.question import Question
from lib.symbolic import domain
from lib.symbolic.errors import NotationError
from lib.symbolic.exercises.form import outline, shown, simplifies
from lib.symbolic.exercises.marking import Mark, Task, unreadable
from lib.symbolic.judge import judge
from lib.symbolic.render.prose import listed
from lib.symbolic.render.report import Chain, Paragraph, Passage, Row
from lib.symbolic.render.small_print import in_prose, small_print
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.distinct import require_distinct
from lib.symbolic.syntax.walk import walk
from lib.symbolic.worksheet import Line, Report

_SHOW_MORE = "True, but show more."


def mark_proof(asked: Question, text: str) -> Mark:
    """Mark working that should reach the goals, by any route."""
    report = working.check(asked, text)
    if (refusal := _not_true(asked, report)) is not None:
        return refusal
    if leap := leaps.first_leap(asked, report):
        told = f"In line {leap.number}, ${leap.tree.tex}$ does too much at once."
        told += " " + leaps.what_to_add(asked, report, leap)
        return _unfinished(report, _SHOW_MORE, told, leap)
    if (poor := _poor_reason(asked, report)) is not None:
        return poor
    if missing := _unreached(asked, report):
        try:  # she may have given a letter of the goal another meaning
            require_distinct([missing[0], *report.conclusions])
        except NotationError as error:
            return unreadable(str(error))
        told = f"Go on until you have shown that ${missing[0].tex}$."
        return _unfinished(report, "True so far.", told)
    if leaps.is_thin(asked, report):
        return _unfinished(report, _SHOW_MORE, leaps.what_to_add(asked, report))
    proof: list[Passage] = [_board(report), small_print(report.verdicts)]
    if text != asked.problem.answer and (cited := listed(reasons.unchecked(asked, report.steps))):
        proof.insert(1, Paragraph(f"Your use of {cited} was not checked.", quiet=True))
    return Mark("right", [Paragraph("Your proof is complete.", "Right.")], working=proof)


def mark_formula(asked: Question, text: str) -> Mark:
    """Mark a formula, or working that ends in one."""
    report, (formula,) = working.check(asked, text), asked.trees
    task = Task(formula, asked.setting.given, asked.using)
    last = working.chains(report)[-1] if report.steps else []
    verdicts = [step.verdict for step in last if step.verdict is not None]
    is_equation = all(getattr(step.tree, "sign", "") == "=" for step in last)
    is_direct = is_equation and bool(verdicts) and verdicts[0].lhs is formula
    # A task says more about one false formula than a worksheet does.
    is_one_slip = is_direct and len(report.steps) == 1 and report.failure is not None
    if not is_one_slip and (refusal := _not_true(asked, report)) is not None:
        return refusal
    if not is_equation:
        return _unfinished(report, "True so far.", f"End with a formula for ${formula.tex}$.")
    try:
        if is_direct:
            result = task.mark_verdicts(verdicts, [step.reason for step in last])
        else:
            result = task.mark_lines([verdicts[-1].rhs], [""])
    except NotationError as error:
        return unreadable(str(error))
    if not result:
        return replace(result, working=result.working or working.split(report)[0])
    if left := _left_to_do(asked, report, verdicts[-1].rhs):
        return _unfinished(report, "True, but not finished.", left)
    poor = _poor_reason(asked, report)
    return result if poor is None else poor


def _left_to_do(asked: Question, report: Report, answer: t.Written) -> str:
    """What a true formula in the letters allowed still lacks, if anything."""
    # A letter of her own could be the question under another name.
    own = {line.tree for line in report.lines if line.kind == "let"}
    if named := in_prose(x for x in shown(answer) if x in own):
        return f"Write it without {named}."
    steps = leaps.model(asked.problem).steps
    lines = [step.tree.rhs for step in steps if isinstance(step.tree, t.Relation)]
    if answer in lines[-1:]:
        return ""
    if asked.using is None:
        defined = set(walk(*(line.tree for line in asked.setting.lines if line.kind == "let")))
        kinds = t.Moment | t.Derivative | t.Integral
        if left := in_prose(x for x in shown(answer) if isinstance(x, kinds) and x not in defined):
            return f"Now work out {left}."
    is_midway = asked.using is None and outline(answer) in map(outline, lines[:-1])
    return "It can still be simplified." if is_midway or simplifies(answer) else ""


def _not_true(asked: Question, report: Report) -> Mark | None:
    """The mark, if the working is not proved from what is given."""
    added = [x for x in report.lines if x.kind == "assume" and x.tree not in asked.setting.given]
    if added and report.status != "refuted":
        told = f"Line {added[0].number} assumes ${added[0].tree.tex}$. Use only what is given."
        return Mark("wrong", [Paragraph(told, "Not a proof.")], added[0].number)
    if not report:
        lines, said = working.split(report)
        if report.failure is None:
            return Mark("unreadable", said, report.line, lines)
        return Mark(
            "wrong" if report.status == "refuted" else "undecided", said, report.line, lines
        )
    printed = {step.tree for step in leaps.model(asked.problem).steps}
    for step in report.steps:
        if step.tree not in printed and (condition := _unwarranted(asked, step)):
            told = f"Line {step.number} makes sense only {condition}, which is not given."
            marked = [_board(report, step, "refuted")]
            return Mark("wrong", [Paragraph(told, "Not a proof.")], step.number, marked)
    return None


def _unwarranted(asked: Question, step: Line) -> str:
    """What a proved step needs, such as an inverse, that neither the setting nor the task does."""
    assert step.verdict is not None
    granted = [*step.given, *(x for goal in asked.trees for x in domain.conditions(goal))]
    for need in step.verdict.needs:
        if need not in granted and judge(need, granted).status == "refuted":
            return f"if ${need.tex}$"
    is_tied = step.verdict.reason and not _is_special(asked)
    return step.verdict.reason.removeprefix("only ") if is_tied else ""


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


def _poor_reason(asked: Question, report: Report) -> Mark | None:
    printed = {(step.tree, step.reason) for step in leaps.model(asked.problem).steps}
    for step, known in leaps.with_lemmas(report):
        is_own = step.reason and (step.tree, step.reason) not in printed
        if is_own and (told := reasons.objection(asked, step, known)):
            return _unfinished(report, f"Line {step.number} is true.", told, step)
    return None


def _unfinished(report: Report, heading: str, told: str, step: Line | None = None) -> Mark:
    board = _board(report, step, "undecided")
    return Mark("unfinished", [Paragraph(told, heading)], step.number if step else None, [board])


def _board(report: Report, singled: Line | None = None, mark: str = "") -> Chain:
    """The working, with a mark on each line unless all is well."""
    rows = []
    for step in report.steps:
        row = Row(step.tree, step.reason, continues=step.continues)
        rows.append(row._replace(mark=mark if step is singled else "proved") if mark else row)
    return Chain(rows)
