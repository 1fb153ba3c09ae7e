"""A result as HTML: the findings, and the source with their traces marked."""

from collections.abc import Iterable
from html import escape

from threesplits.code_check.results import (
    CheckResult,
    CodeFinding,
    SourceCell,
    TraceRole,
    format_location,
)

MAX_FULL_LINE_COUNT = 120  # A longer source shows only the marked lines and their context.
CONTEXT_LINE_COUNT = 2
MAX_LINE_LENGTH = 400
_ROLE_ORDER: tuple[TraceRole, ...] = ("leak", "test", "validation", "training", "split")

type LineRoles = dict[tuple[int | None, int], set[TraceRole]]


def render_marked_source(result: CheckResult) -> str:
    """Return the numbered source, with each line of a trace coloured and labelled by its role."""
    roles: LineRoles = {}
    for finding in result.findings:
        for step in finding.trace:
            roles.setdefault((step.cell, step.line), set()).add(step.role)
    is_full = sum(cell.text.count("\n") + 1 for cell in result.cells) <= MAX_FULL_LINE_COUNT
    body = "".join(_render_cell(cell, roles, is_full) for cell in result.cells)
    if not body:
        return ""
    return f'<div class="marked-source" role="group" aria-label="Checked code">{body}</div>'


def render_finding(finding: CodeFinding, chapter_title: str) -> str:
    """Return `finding` with its trace, impact, fix and a link to the chapter `chapter_title`."""
    steps = "".join(
        f'<li class="role-{step.role}"><b>{format_location(step.line, step.cell)}</b> '
        f"{escape(step.message)}</li>"
        for step in finding.trace
    )
    return (
        f'<section class="code-finding"><p class="code-finding-title">'
        f"<b>{format_location(finding.line, finding.cell)}</b>: {escape(finding.message)}</p>"
        f'<p class="code-finding-rule">{finding.category} · {finding.rule}</p>'
        f'<ol class="code-trace">{steps}</ol>'
        f"<p><b>How much it matters.</b> {escape(finding.impact)}</p>"
        f"<p><b>Fix.</b> {escape(finding.fix)}</p>"
        f'<p><b>Chapter.</b> <a href="#{finding.chapter}">{escape(chapter_title)}</a></p></section>'
    )


def _render_cell(cell: SourceCell, roles: LineRoles, is_full: bool) -> str:
    lines = cell.text.rstrip("\n").split("\n")
    shown: Iterable[int] = range(1, len(lines) + 1)
    if not is_full:
        offsets = range(-CONTEXT_LINE_COUNT, CONTEXT_LINE_COUNT + 1)
        near = {line + step for number, line in roles if number == cell.number for step in offsets}
        shown = sorted(line for line in near if 1 <= line <= len(lines))
    parts, previous = [], 0
    for line in shown:
        if line > previous + 1:
            parts.append('<div class="source-gap">⋯</div>')
        parts.append(_render_line(line, lines[line - 1], roles.get((cell.number, line), set())))
        previous = line
    if parts and cell.number is not None:
        parts.insert(0, f'<div class="source-cell">cell {cell.number}</div>')
    return "".join(parts)


def _render_line(line: int, text: str, roles: set[TraceRole]) -> str:
    names = [role for role in _ROLE_ORDER if role in roles]
    tags = "".join(f'<span class="source-tag role-{role}">{role}</span>' for role in names)
    shortened = text if len(text) <= MAX_LINE_LENGTH else text[:MAX_LINE_LENGTH] + "…"
    return (
        f'<div class="source-line{f" role-{names[0]}" if names else ""}">'
        f'<span class="source-number">{line}</span><code>{escape(shortened)}</code>{tags}</div>'
    )
