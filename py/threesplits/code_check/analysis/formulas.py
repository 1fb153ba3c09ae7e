"""Models of hand-written linear models: matrix products, `lstsq` and `polyfit`.

A product that sums over rows, such as `X.T @ y`, is a fit. Rows times its result are predictions.
"""

from threesplits.code_check.analysis.context import Context
from threesplits.code_check.analysis.estimators import predict_rows
from threesplits.code_check.analysis.facts import Learning, ModelFit, ModelUse
from threesplits.code_check.analysis.rows import is_loaded, share_rows
from threesplits.code_check.analysis.scoring import create_fit, promote_residuals
from threesplits.code_check.analysis.values import (
    MAX_FIT_COUNT,
    Data,
    LibraryObject,
    Value,
    collect_data,
    get_marks,
)

MODEL_NAME = "The linear model"
TREND_NAME = "The trend"


def transpose_table(data: Data) -> Data:
    """Return `data.T`."""
    view = data.derive()
    view.mask, view.owner, view.is_transposed = data.mask, data, True
    return view


def fit_weights(context: Context, features: Data, labels: Data) -> Data:
    """Return coefficients that are fitted on `features`."""
    model = LibraryObject(MODEL_NAME, context.create_id())
    fit = create_fit(context, model, features, labels, is_incremental=True)
    # A trend is fitted on positions, and what it learns from is the series.
    learned = (
        frozenset()
        if is_loaded(features.rows)
        else context.mark_learning("statistic", TREND_NAME, labels)
    )
    return Data(marks=learned | {(None, fit)})


def apply_weights(context: Context, weights: Value | None, features: Value | None) -> Data | None:
    """Return the predictions for `features`, or `None` unless `weights` were fitted."""
    data = collect_data(features)
    coefficients = collect_data(weights)
    fits = sorted(get_marks(coefficients, ModelFit), key=lambda fit: fit.order)
    if not (fits and data and data.rows):
        return None
    if data.rows == fits[-1].rows and set(context.loops) & set(fits[-1].loops):
        return None  # The training loss of gradient descent.
    model = LibraryObject(MODEL_NAME, fits[-1].estimator_id, fits=tuple(fits[-MAX_FIT_COUNT:]))
    trends = [it for it in get_marks(coefficients, Learning) if it.name == TREND_NAME]
    return predict_rows(context, model, data).derive(marks=frozenset((None, it) for it in trends))


def multiply_matrices(context: Context, left: Value, right: Value) -> Data | None:
    """Return `left @ right`, or `None` if it acts on each row alone."""
    if not (isinstance(left, Data) and isinstance(right, Data)):
        return None
    if get_marks(left, ModelUse):
        promote_residuals(right)  # A sum of squares.
    if right.is_transposed and not left.rows and not get_marks(left, ModelFit):
        return right  # As in `inv(X.T @ X) @ X.T`.
    if not left.is_transposed:
        return apply_weights(context, right, left)
    is_paired = share_rows(left.rows, right.rows) or (
        is_loaded(left.rows) and is_loaded(right.rows)
    )
    if left.is_element or not is_paired:
        return None
    if left.owner is not right:
        return fit_weights(context, left, right)
    learned = Learning("transformer", "The matrix product", context.line, left.rows)
    return Data(marks=left.marks | {(None, learned)})
