"""The rules for preprocessing and overlap, applied to the recorded facts."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from threesplits.code_check.analysis.facts import (
    OPAQUE,
    THRESHOLD,
    TUNING,
    UNRESOLVED,
    UNTRACED_SCORE_MESSAGE,
    Facts,
    Learning,
    ModelFit,
    ModelUse,
)
from threesplits.code_check.analysis.reuse import find_reuse, is_untouched_after
from threesplits.code_check.analysis.rows import (
    UndefinedName,
    contains_rows,
    find_shared_copy,
    find_split_step,
    has_step,
    is_loaded,
    share_rows,
)
from threesplits.code_check.analysis.traces import Leak, trace_leak


@dataclass(slots=True)
class Detection:
    """The leaks, each score's line with whether it is held out, and the lines not followed."""

    leaks: list[Leak] = field(default_factory=list)
    scores: list[tuple[int, bool]] = field(default_factory=list)
    gaps: dict[int, str] = field(default_factory=dict)


def detect_leaks(facts: Facts) -> Detection:
    """Apply every rule to `facts`. Leaks with one rule and line are reported once."""
    detection = Detection(gaps=dict(facts.gaps))
    uses = []
    for use in facts.uses:
        if use.rows and not _has_unresolved_rows(use):
            uses.append(use)
        elif use.rows and use.scorings:
            detection.gaps[use.line] = "The indices that select these rows could not be traced."
    held_out = [
        use
        for use in uses
        if use.fits and not any(share_rows(fit.rows, use.rows) for fit in use.fits)
    ]
    held_out_set = set(held_out)
    examined: set[tuple[object, ...]] = set()
    leaks: list[Leak] = []
    for use in sorted(held_out, key=lambda use: not use.scorings):
        is_internal = use.kind == "search" or (use.kind == "monitor" and has_step(use.rows, "fold"))
        if is_internal and is_untouched_after(use, held_out):
            # These scores only steer the fit, and the final score is unaffected by their leaks.
            leaks += _find_copies(use)
            continue
        is_predicted = use.kind == "prediction" and (
            is_loaded(use.rows) or has_step(use.rows, "random")
        )
        if use.scorings or is_predicted:
            key = (use.rows, use.learnings, bool(use.scorings), *(f.learnings for f in use.fits))
            if key not in examined:
                examined.add(key)
                leaks += _find_preprocessing(use, held_out, detection.gaps)
            leaks += _find_copies(use)
    overlapping = [use for use in uses if use not in held_out_set]
    # A test set that was trained on may be preprocessed wrongly and reused as well.
    trained_on = [use for use in overlapping if use.scorings and use.fits and _is_trained_on(use)]
    for use in trained_on:
        leaks += _find_preprocessing(use, held_out, detection.gaps)
    leaks += find_reuse(sorted(held_out + trained_on, key=lambda use: use.order), detection.gaps)
    overlaps = _find_overlap(overlapping, held_out)
    fit_lines = {leak.line for leak in overlaps if leak.rule == "fit-on-test"}
    consequences = ("transformer", "repeated-evaluation", "monitored-training")
    leaks = [it for it in leaks if not (it.line in fit_lines and it.rule in consequences)]
    leaks += overlaps
    unique = {(leak.line, leak.rule): leak for leak in reversed(leaks)}
    detection.leaks = [unique[key] for key in sorted(unique)]
    detection.scores = sorted(
        {(s.line, use in held_out_set) for use in uses if use.fits for s in use.scorings}
    )
    for use in uses:
        if use.scorings and (message := _describe_gap(use)):
            detection.gaps.setdefault(use.line, message)
    for line in facts.untraced_scores:
        if not detection.scores:
            detection.gaps.setdefault(line, UNTRACED_SCORE_MESSAGE)
    return detection


def _has_unresolved_rows(use: ModelUse) -> bool:
    """Return whether `use` differs from its training rows only by subscripts that were lost."""
    if not use.fits or use.fits[-1].rows != use.rows:
        return False
    return any(learning.rule == UNRESOLVED for learning in use.learnings ^ use.fits[-1].learnings)


def _describe_gap(use: ModelUse) -> str | None:
    """Return why the rows of `use` are not known to be apart from its training rows, if so."""
    if not use.fits:
        return "The model scored here has no fit in this file."
    fit = use.fits[-1]
    step, source = find_split_step(fit.rows, use.rows), use.rows[0][0]
    if step and step.kind == "bundle" and source.name:
        return f"These rows were split inside {source.name}(), whose code is not here."
    for key in (source.key, fit.rows[0][0].key) if step is source else ():
        if isinstance(key, UndefinedName):
            return f"{key.name} is not defined in this file, so its rows are not known."
    if has_step(use.rows + fit.rows, "untraced"):
        return "The rows scored here, or the training rows, could not be traced to their source."
    return None


def _find_preprocessing(
    use: ModelUse, held_out: list[ModelUse], gaps: dict[int, str]
) -> list[Leak]:
    leaks = []
    for fit in use.fits:
        for learning in sorted(fit.learnings | use.learnings, key=lambda it: (it.line, it.name)):
            if learning.rule == THRESHOLD or not _reaches_model(learning, fit, use):
                continue
            if learning.rule == OPAQUE:
                message = f"{learning.name} is given evaluation rows, and its code is not here."
                gaps.setdefault(learning.line, message)
                continue
            if learning.rule == TUNING:
                if use.scorings and not is_untouched_after(use, held_out):
                    leaks.append(
                        trace_leak("repeated-evaluation", fit.name, learning.line, fit, use)
                    )
                continue
            is_label = learning.column is not None and learning.column == fit.label_column
            rule = "target-encoding" if is_label else learning.rule
            is_refit = learning not in fit.learnings and not share_rows(learning.rows, fit.rows)
            if rule != "target-encoding" and is_refit:
                rule = "refit-on-test"
            leaks.append(trace_leak(rule, learning.name, learning.line, fit, use))
    return leaks


def _reaches_model(learning: Learning, fit: ModelFit, use: ModelUse) -> bool:
    """Return whether `learning` saw the rows of `use`, and can affect their score."""
    if not share_rows(learning.rows, use.rows):
        return False
    if learning.applied_filter:  # On one side only, the filter is the split itself.
        return learning in fit.learnings and learning in use.learnings
    if learning in fit.learnings:
        return True
    return bool(use.scorings) and learning.rule != OPAQUE


def _find_copies(use: ModelUse) -> list[Leak]:
    return [
        trace_leak("copies-before-split", copy.name, copy.line, fit, use)
        for fit in use.fits
        if (copy := find_shared_copy(fit.rows, use.rows))
    ]


def _find_overlap(overlapping: list[ModelUse], held_out: list[ModelUse]) -> list[Leak]:
    scored = [use for use in held_out if use.scorings]
    validated = _get_model_keys(scored)
    reported: set[ModelFit] = set()
    leaks = []
    for use in overlapping:
        is_residual = all(scoring.is_residual for scoring in use.scorings)
        for fit in use.fits:
            if fit.is_baseline or not use.scorings or not share_rows(fit.rows, use.rows):
                continue
            is_validated = fit.candidate in validated or fit.estimator_id in validated
            is_validated = is_validated or _is_refit(use, fit, scored)
            if _is_test_part(use, fit) and not (is_validated and contains_rows(use.rows, fit.rows)):
                leaks.append(trace_leak("fit-on-test", fit.name, fit.line, fit, use))
            elif not (is_validated or is_residual or fit in reported):
                reported.add(fit)
                line = use.scorings[0].line
                leaks.append(trace_leak("training-score-only", fit.name, line, fit, use))
    fitted_on_test = {leak.fit for leak in leaks if leak.rule == "fit-on-test"}
    return [leak for leak in leaks if leak.rule == "fit-on-test" or leak.fit not in fitted_on_test]


def _get_model_keys(uses: Iterable[ModelUse]) -> set[Hashable]:
    """Return the candidate of each use, or its estimator if it is refitted on each fold."""
    return {
        fit.estimator_id if use.kind in ("cross-validation", "search") else fit.candidate
        for use in uses
        for fit in use.fits
    }


def _is_trained_on(use: ModelUse) -> bool:
    fit = use.fits[-1]
    return _is_test_part(use, fit) and not contains_rows(use.rows, fit.rows)


def _is_refit(use: ModelUse, fit: ModelFit, scored: list[ModelUse]) -> bool:
    """Return whether `fit` repeats, on more rows, a model with a held-out score before `use`."""
    return any(
        earlier.order < use.order
        and other.candidate.settings == fit.candidate.settings
        and contains_rows(fit.rows, earlier.rows + other.rows)
        for earlier in scored
        for other in earlier.fits
    )


def _is_test_part(use: ModelUse, fit: ModelFit) -> bool:
    """Return whether the rows of `use` were set apart from others, by a split or in a file."""
    is_proper_subset = not contains_rows(use.rows, fit.rows)
    if is_proper_subset and not contains_rows(fit.rows, use.rows):
        return True  # Two subsets that overlap.
    last_steps = [path[-1] for path in use.rows]
    return any(
        (step.kind in ("random", "fold", "part") and step.part > 0)
        or (is_proper_subset and (step.kind in ("source", "bundle") or step.bounds[0] is not None))
        for step in last_steps
    )
