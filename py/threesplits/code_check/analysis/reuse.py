"""The rules for test reuse."""

from collections.abc import Collection

from threesplits.code_check.analysis.facts import ModelFit, ModelUse, Scoring
from threesplits.code_check.analysis.rows import (
    RowSet,
    RowStep,
    has_step,
    is_grid,
    is_loaded,
    share_rows,
)
from threesplits.code_check.analysis.traces import Leak, trace_leak
from threesplits.code_check.libraries import SEARCHES

UNSCORED_MESSAGE = (
    "These rows steer a choice, so their best score is optimistic. Untouched rows are predicted "
    "later, but their score is not in this file."
)


def find_reuse(held_out: list[ModelUse], gaps: dict[int, str]) -> list[Leak]:
    """Return a leak for each set of rows that steered a choice with no untouched set after it.

    Where the untouched rows are predicted but not scored, add to `gaps` instead.
    """
    groups: dict[RowSet, list[ModelUse]] = {}
    nested = {
        use.fits[-1].estimator_id
        for use in held_out
        if use.kind == "cross-validation" and use.fits[-1].name in SEARCHES
    }
    for use in held_out:
        fit = use.fits[-1]
        is_nested = use.kind == "search" and fit.estimator_id in nested
        if use.scorings and not (fit.is_baseline or is_nested or is_grid(use.rows)):
            groups.setdefault(use.rows, []).append(use)
    reused = {rows: found for rows, uses in groups.items() if (found := _find_repetition(uses))}
    reused |= _find_resplit_rivals(groups, reused.keys())
    finals = [use for use in held_out if use.rows not in reused]
    scored_finals = [use for use in finals if use.scorings]
    leaks = []
    for rows, (use, scoring) in reused.items():
        if is_untouched_after(use, scored_finals):
            continue
        if is_untouched_after(use, finals):
            gaps.setdefault(scoring.line, UNSCORED_MESSAGE)
            continue
        # Validation rows may be reused. The cause is the later reuse of the rows that follow them.
        if is_untouched_after(groups[rows][-1], [groups[other][-1] for other in reused]):
            continue
        first = groups[rows][0]
        rule = "monitored-training" if use.kind == "monitor" else "repeated-evaluation"
        fit = use.fits[-1]
        earlier = None if first is use else first
        leaks.append(trace_leak(rule, fit.name, scoring.line, fit, use, earlier))
    return leaks


def is_untouched_after(use: ModelUse, candidates: list[ModelUse]) -> bool:
    """Return whether a later use evaluates rows that `use` neither trained on nor scored.

    Predictions for loaded rows count, since a competition or a customer scores those elsewhere.
    """
    touched = [use.rows, *(fit.rows for fit in use.fits)]
    return any(
        (other.order > use.order or use.kind == "search")
        and (other.scorings or _is_submitted(other))
        and not other.fits[-1].is_baseline
        and _get_sources(other) & _get_sources(use)
        and not any(_is_touched(other, rows) for rows in touched)
        for other in candidates
    )


def _is_touched(later: ModelUse, rows: RowSet) -> bool:
    """Return whether `later` uses any of `rows`, unless it only predicts a file appended to them.

    A competition's two files are often concatenated, and then separated by a filter.
    """
    if not later.scorings:
        rows = tuple(path for path in rows if path[0] is rows[0][0])
    return share_rows(later.rows, rows)


def _get_sources(use: ModelUse) -> set[RowStep]:
    """Return the sources of the training rows, which tell separate problems apart."""
    return {path[0] for fit in use.fits for path in fit.rows}


def _is_submitted(prediction: ModelUse) -> bool:
    """Return whether `prediction` is for loaded rows that no random split produced."""
    return is_loaded(prediction.rows) and not any(
        step.kind == "random" for path in prediction.rows for step in path
    )


def _find_resplit_rivals(
    groups: dict[RowSet, list[ModelUse]], reused: Collection[RowSet]
) -> dict[RowSet, tuple[ModelUse, Scoring]]:
    """Return the first scoring of another model on another split of rows that were scored."""
    found: dict[RowSet, tuple[ModelUse, Scoring]] = {}
    first_uses: dict[RowStep, ModelUse] = {}
    for rows, (use, *_) in groups.items():
        if rows in reused or not has_step(rows, "random", "fold"):
            continue
        first = first_uses.setdefault(rows[0][0], use)
        fit, other = use.fits[-1], first.fits[-1]
        settings = fit.candidate.settings, other.candidate.settings
        is_known = all(isinstance(setting, int) for setting in settings)
        is_rival = settings[0] != settings[1] and (is_known or fit.name != other.name)
        if (
            is_rival
            and _has_same_label(fit, other)
            and share_rows(rows, first.rows)
            and not any(share_rows(rows, known) for known in (*found, *reused))
        ):
            found[rows] = use, use.scorings[0]
    return found


def _has_same_label(first: ModelFit, second: ModelFit) -> bool:
    """Return whether the labels may be one column. Names and positions cannot be compared."""
    one, other = first.label_column, second.label_column
    return one is None or other is None or one == other or one.isdigit() != other.isdigit()


def _find_repetition(uses: list[ModelUse]) -> tuple[ModelUse, Scoring] | None:
    """Return the first scoring that repeats or optimises over the rows that `uses` share."""
    varying = {loop for path in uses[0].rows for step in path for loop in step.loops}
    first = uses[0].fits[-1]
    first_blends = {scoring.blend for scoring in uses[0].scorings}
    tried_cutoffs: set[frozenset[object]] = set()
    for use in uses:
        fit = use.fits[-1]
        is_blended = {scoring.blend for scoring in use.scorings} == first_blends
        is_rival = (
            fit.candidate != first.candidate and _has_same_label(fit, first) and not is_blended
        )
        if use.kind == "monitor" or is_rival:
            return use, use.scorings[0]
        for scoring in use.scorings:
            if scoring.cutoffs:
                tried_cutoffs.add(scoring.cutoffs)
            if scoring.is_tuned or len(tried_cutoffs) > 1 or not varying.issuperset(scoring.loops):
                return use, scoring
    return None
