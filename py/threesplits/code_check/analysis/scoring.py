"""Recording where a model is fitted, applied and scored."""

from dataclasses import replace
from itertools import takewhile

from threesplits.code_check import libraries
from threesplits.code_check.analysis.context import AnalysisLimitError, Context
from threesplits.code_check.analysis.facts import (
    HORIZON,
    OPAQUE,
    THRESHOLD,
    UNRESOLVED,
    EvaluationKind,
    Learning,
    ModelFit,
    ModelInputs,
    ModelUse,
    Scoring,
)
from threesplits.code_check.analysis.rows import contains_rows, extend_rows, has_step, share_rows
from threesplits.code_check.analysis.values import (
    MAX_FIT_COUNT,
    Constant,
    Data,
    DecisionThreshold,
    ForwardPass,
    LibraryObject,
    LoopColumn,
    Value,
    collect_data,
    combine_data,
    get_learnings,
    get_marks,
    iter_leaves,
)
from threesplits.code_check.limits import MAX_MODEL_USES


def create_fit(
    context: Context,
    model: LibraryObject,
    features: Data,
    labels: Value | None,
    is_incremental: bool = False,
) -> ModelFit:
    """Return the fit of `model` on the current line, and update the uses that it affects."""
    label_data = collect_data(labels)
    _discard_residual_uses([features, label_data])
    if context.loops and model.fits:
        _repeat_scorings(context, model.fits[-1])
    # A statistic in the labels, such as "above the median", defines the task.
    excluded = (UNRESOLVED, "statistic")
    from_labels = [item for item in get_marks(label_data, Learning) if item.rule not in excluded]
    # A statistic among a model's settings, such as a class weight, does not reach its features.
    settings = get_marks(combine_data(model.parts), Learning)
    from_settings = [item for item in settings if item.rule not in (*excluded, OPAQUE, THRESHOLD)]
    rows = features.rows
    if is_incremental and _outlives_folds(context, model):
        # The model keeps what it learned from the earlier folds.
        rows = tuple(tuple(step for step in path if not step.is_rotating) for path in rows)
    is_as_constructed = model.signature and not model.version
    configuration = model.signature if is_as_constructed else (model.identity, model.version)
    return ModelFit(
        name="The pipeline" if model.name in libraries.PIPELINES else model.name,
        line=context.line,
        order=context.create_id(),
        rows=rows,
        learnings=get_learnings(features).union(from_labels, from_settings),
        label_column=label_data.column if label_data else None,
        loops=context.loops,
        candidate=ModelInputs(configuration, features, labels),
        estimator_id=model.identity,
        is_baseline=model.name in libraries.BASELINES,
        is_incremental=is_incremental,
        label_loops=frozenset(column.loop for column in get_marks(label_data, LoopColumn)),
    )


def record_use(
    context: Context, kind: EvaluationKind, fits: tuple[ModelFit, ...], data: Data
) -> ModelUse:
    """Record that the model with `fits` is applied to `data`."""
    if len(context.facts.uses) >= MAX_MODEL_USES:
        raise AnalysisLimitError
    # The rules compare each use with the others, path by path.
    path_count = len(data.rows) * max(1, sum(len(fit.rows) for fit in fits))
    context.count_steps(len(context.facts.uses) * path_count // 8 + path_count)
    learnings = get_learnings(data)
    use = ModelUse(kind, context.line, context.create_id(), fits, data.rows, learnings)
    context.facts.uses.append(use)
    return use


def record_scoring(
    context: Context, use: ModelUse, predictions: Data | None = None, is_residual: bool = False
) -> None:
    """Record that `use` is scored on the current line."""
    context.count_steps(2 + len(predictions.marks) // 8 if predictions else 2)
    cutoffs = get_marks(predictions, DecisionThreshold)
    cutoff_loops = {loop for cutoff in cutoffs for loop in cutoff.loops}
    constants = frozenset(cutoff.constant for cutoff in cutoffs) - {None}
    fit_loops = {loop for fit in use.fits for loop in fit.loops}
    # A loop may store a model on each iteration for a later loop to score, unless it trains one.
    is_stored = any(
        fit.loops and (not fit.is_incremental or fit.estimator_id > fit.loops[0])
        for fit in use.fits
    )
    loops = tuple(
        loop
        for loop in context.loops
        if (is_stored or loop in fit_loops or loop in cutoff_loops)
        and not any(loop in fit.label_loops for fit in use.fits)
    )
    is_tuned = any(
        learning.rule == THRESHOLD and learning.rows == use.rows
        for learning in get_marks(predictions, Learning)
    )
    blend = predictions if predictions and not context.loops else context.create_id()
    use.scorings.append(Scoring(context.line, blend, loops, is_tuned, constants, is_residual))


def apply_threshold(context: Context, predictions: Data, cutoff: Value | None) -> Data:
    """Return `predictions` as compared with `cutoff`."""
    mark = (
        DecisionThreshold((), cutoff.value)
        if isinstance(cutoff, Constant)
        else DecisionThreshold(context.loops)
    )
    return predictions.derive(marks=frozenset([(None, mark)]))


def promote_residuals(residuals: Data) -> None:
    """Record that `residuals` are squared or summed, which makes them a score."""
    for use in get_marks(residuals, ModelUse):
        use.scorings = [
            replace(it, is_residual=False) if it.is_residual else it for it in use.scorings
        ]


def record_choice(context: Context, scores: Data, is_after_loop: bool = False) -> None:
    """Record that the best of `scores` is kept, if a loop computed them."""
    for use in get_marks(scores, ModelUse) if not scores.rows else ():
        if use.scorings and any(
            is_after_loop or it in context.loops for it in use.scorings[-1].loops
        ):
            use.scorings[-1] = replace(use.scorings[-1], is_tuned=True)


def record_holdout(
    context: Context, kind: EvaluationKind, fit: ModelFit, data: Data, is_grouped: bool = False
) -> ModelUse:
    """Record a score on rows that a library call holds out of `data` by itself."""
    key, name = ("internal", is_grouped), "groups" if is_grouped else ""
    training, held_out = (
        extend_rows(data.rows, context.get_step("fold", key, part, name)) for part in (0, 1)
    )
    use = record_use(context, kind, (replace(fit, rows=training),), data.derive(held_out))
    record_scoring(context, use)
    return use


def record_search(context: Context, fit: ModelFit, data: Data, is_grouped: bool) -> None:
    """Record that a library call scores several settings on folds of `data`."""
    search = record_holdout(context, "search", fit, data, is_grouped)
    search.scorings[0] = replace(search.scorings[0], is_tuned=True)


def compare_with_labels(
    context: Context, operands: list[Data], needs_labels: bool = True, is_residual: bool = False
) -> bool:
    """Score the predictions among `operands`, if another operand can be their labels."""
    predictions = [data for data in operands if any(use.rows for use in get_marks(data, ModelUse))]
    labels = next((data for data in operands if data.rows and data not in predictions), None)
    if not predictions or (needs_labels and not labels):
        return False
    for data in predictions:
        for use in sorted(get_marks(data, ModelUse), key=lambda use: use.order):
            if labels and _is_forecast(use, labels):
                rows = labels.rows
                if context.is_one_row(labels):  # Each step of a walk forward scores another row.
                    step = context.get_step("filter", context.create_id())
                    step.loops = context.loops[-1:]
                    rows = extend_rows(rows, step)
                use = record_use(context, use.kind, use.fits, Data(rows, labels.marks))
            elif _is_subset_of_predictions(data, use):
                use = record_use(context, use.kind, use.fits, data)
            record_scoring(context, use, data, is_residual)
    return True


def score_held_out(context: Context, model: LibraryObject, tables: list[Data]) -> None:
    """Record that a function of another file scores `model` on held-out features and labels."""
    last_steps = [data.rows[0][-1] for data in tables if data.rows]
    paired = [data for data in tables if data.rows and last_steps.count(data.rows[0][-1]) > 1]
    for data in {data.rows: data for data in reversed(paired)}.values():
        is_same_source = any(fit.rows[0][0] is data.rows[0][0] for fit in model.fits)
        if is_same_source and not any(share_rows(fit.rows, data.rows) for fit in model.fits):
            record_scoring(context, record_use(context, "prediction", model.fits, data))


def train_networks(context: Context, loss: Data) -> None:
    """Model `loss.backward()`: the forward passes behind `loss` were training, not evaluation."""
    for forward in get_marks(loss, ForwardPass):
        network = forward.network
        forward.use.scorings.clear()
        forward.use.rows = ()
        fit = create_fit(context, network, forward.inputs, None, is_incremental=True)
        fit.line = forward.use.line
        network.fits = (*network.fits, fit)[-MAX_FIT_COUNT:]


def _discard_residual_uses(inputs: list[Value | None]) -> None:
    """Discard the predictions that were only subtracted to make the `inputs` of another fit."""
    for use in get_marks(combine_data(inputs), ModelUse):
        if use.scorings and all(scoring.is_residual for scoring in use.scorings):
            use.scorings, use.rows = [], ()


def _outlives_folds(context: Context, model: LibraryObject) -> bool:
    """Return whether `model`, or an unfrozen base network in it, predates the loop over folds."""
    return model.identity < context.fold_loop_id or any(
        part.identity < context.fold_loop_id
        for part in iter_leaves(model.parts)
        if isinstance(part, LibraryObject) and part.name == "Module" and not part.version
    )


def _repeat_scorings(context: Context, replaced: ModelFit) -> None:
    """Record that what the innermost loop scored before it refitted a model, it scores again."""
    loop = context.loops[-1]
    for use in takewhile(lambda use: use.order > loop, reversed(context.facts.uses)):
        if replaced in use.fits and replaced.order < loop:
            use.scorings = [replace(it, loops=(*it.loops, loop)) for it in use.scorings]


def _is_forecast(use: ModelUse, labels: Data) -> bool:
    """Return whether `use` predicts the rows of `labels` from a horizon, or from earlier rows."""
    if not use.rows or not use.fits:
        return False
    if use.rows[0][0].name == HORIZON:
        return True
    fitted = use.fits[-1].rows
    is_later = labels.rows[0][0] is fitted[0][0] and labels.rows[0][-1].kind == "slice"
    is_window = use.rows != fitted and contains_rows(fitted, use.rows)
    return is_later and is_window and not share_rows(fitted, labels.rows)


def _is_subset_of_predictions(data: Data, use: ModelUse) -> bool:
    """Return whether all rows were predicted, and `data` is one side of a split of them."""
    if not data.rows or data.rows == use.rows or not contains_rows(use.rows, data.rows):
        return False
    steps = tuple(path[len(use.rows[0]) :] for path in data.rows)
    return has_step(steps, "random", "part", "fold") or any(
        share_rows(fit.rows, use.rows) and not share_rows(fit.rows, data.rows) for fit in use.fits
    )
