"""Models of the methods and attributes of tables, arrays and tensors."""

from collections.abc import Hashable
from contextlib import nullcontext

from threesplits.code_check import libraries
from threesplits.code_check.analysis import formulas, indexing, splitting
from threesplits.code_check.analysis.containers import convert_to_list
from threesplits.code_check.analysis.context import Context
from threesplits.code_check.analysis.estimators import call_estimator_method
from threesplits.code_check.analysis.facts import OPAQUE, ModelUse
from threesplits.code_check.analysis.files import write_file
from threesplits.code_check.analysis.rows import (
    ColumnTest,
    RowPath,
    contains_rows,
    extend_rows,
    is_generated,
    is_grid,
)
from threesplits.code_check.analysis.scoring import (
    compare_with_labels,
    promote_residuals,
    train_networks,
)
from threesplits.code_check.analysis.values import (
    UNKNOWN,
    BoundMethod,
    Call,
    Constant,
    Data,
    Entries,
    Function,
    Items,
    LibraryObject,
    Partial,
    ResetIndex,
    Symbol,
    Value,
    collect_data,
    combine_data,
    find_data,
    get_learnings,
    get_strings,
    tag_marks,
)

_MODEL_ACTIONS = ("fit", "partial_fit", "fit_transform", "predict", "score", "resample")
MEMBERSHIP = "membership"  # Names a mask such as `isna()`, whose count is no statistic of values.


def read_data_attribute(context: Context, data: Data, name: str) -> Value:
    """Return the attribute `name` of `data`, which is a column unless a table lists it."""
    if name in libraries.METADATA_ATTRIBUTES or name == "size" or (name == "name" and data.column):
        return data.derive(()) if name == "columns" and not data.rows else UNKNOWN
    if name == "index":
        if is_generated(data.rows) and (not data.rows or get_learnings(data)):
            return data.derive(())  # The labels of a summary may be sorted or filtered by it.
        marks = frozenset(pair for pair in data.marks if type(pair[1]) is ResetIndex)
        return Data(data.rows, marks, is_index=True)
    if name == "dataset" and data.owner:  # Of a `DataLoader` or a `Subset`.
        return data.owner
    if name in libraries.INDEXERS:
        return data
    if name == "T":
        return formulas.transpose_table(data)
    if name in libraries.VIEW_ATTRIBUTES:
        view = data.derive()
        view.mask = data.mask
        view.is_accessor = name == "str"
        return view
    return indexing.select_named_columns(context, data, [name], is_single=True)


def call_data_method(context: Context, data: Data, call: Call) -> Value:
    """Return the result of a method of `data`, and apply `inplace=True`."""
    action = libraries.ESTIMATOR_METHODS.get(call.name)
    first = call.get_argument(0)
    is_transformer = action == "transform" and isinstance(first, Data) and first.rows
    if action in _MODEL_ACTIONS or is_transformer or (action and data.model):
        # An unknown value, such as a parameter or a loaded pickle, turns out to be a model.
        data.model = data.model or LibraryObject("The model", context.create_id())
        return call_estimator_method(context, data.model, call)
    result = _call_method(context, data, call)
    if call.get_constant(None, "inplace") is True and isinstance(result, Data):
        data.rows, data.marks = result.rows, result.marks | context.condition_marks
        indexing.update_owner(data)
    return result


def aggregate_rows(context: Context, data: Data, call: Call, axis_index: int) -> Data:
    """Return a statistic of `data`. One that is taken along each row learns nothing."""
    promote_residuals(data)
    has_positional_axis = call.name in ("mean", "sum", "std", "var", "min", "max", "median")
    is_along_rows = splitting.is_column_wise(call, axis_index if has_positional_axis else None)
    if context.is_one_row(data) or is_along_rows:
        return data.derive()
    if (data.mask and data.mask.name == MEMBERSHIP and not data.is_grouped) or (
        data.column is None and _is_prediction(data)
    ):
        return Data((), data.marks)  # A count of missing cells, a score or an ensemble.
    learned = context.mark_learning(libraries.AGGREGATIONS[call.name], f"{call.name}()", data)
    # One row per group is a table of its own, which may be split in turn.
    rows = context.create_rows("synthetic") if data.is_grouped else ()
    return Data(rows, data.marks | learned)


def create_mask(context: Context, data: Data, key: Hashable, name: str = "") -> Data:
    """Return a boolean array on the rows of `data`. Equal values of `key` select equal rows."""
    is_constant = isinstance(key, (str, ColumnTest))
    mask = data.derive()
    source = data.rows[0][0] if data.rows and is_generated(data.rows) else None
    if source and source.name:  # Masks from one draw are apart, and those from two overlap.
        mask.mask = context.get_step("random", source, context.create_id())
        mask.mask.loops = context.loops
    else:
        mask.mask = context.get_step(
            "filter", key if is_constant else context.create_id(), name=name
        )
    mask.is_index = False
    return mask


def _is_prediction(data: Data) -> bool:
    return any(column is None and isinstance(mark, ModelUse) for column, mark in data.marks)


def _call_method(context: Context, data: Data, call: Call) -> Value:
    first = call.get_argument(0)
    if call.name in libraries.AGGREGATIONS and not data.is_accessor:
        if call.name == "size" and not data.is_grouped:
            return UNKNOWN
        if context.is_one_row(data):
            return combine_data([data, *call.get_values()]) or data
        return aggregate_rows(context, _select_aggregated(context, data, call), call, 0)
    if rule := libraries.FITTED_FUNCTIONS.get(call.name):
        return data.derive(marks=context.mark_learning(rule, f"{call.name}()", data))
    match libraries.DATA_METHODS.get(call.name):
        case "scalar":
            return UNKNOWN
        case "drop":
            return _drop_labels(context, data, call)
        case "pop" if names := get_strings(first):
            column = indexing.select_named_columns(context, data, names, is_single=True)
            data.marks = indexing.drop_column_marks(data.marks, names)
            return column
        case "group":
            grouped = data.derive()
            grouped.is_grouped = True
            return grouped
        case "apply":
            return _apply_function(context, data, call)
        case "sample":
            return splitting.sample_rows(context, data, call)
        case "append":
            pair = Call("append", [data, *call.arguments[:1]])
            joined = splitting.concatenate_rows(context, pair)
            if data.is_list and isinstance(joined, Data):
                data.rows, data.marks = joined.rows, joined.marks | context.condition_marks
            return joined
        case "list":
            return convert_to_list(data)
        case "explode" if not isinstance(first, Items):
            return splitting.copy_rows(context, data, "explode()")
        case "reset_index":
            return data.derive(marks=frozenset([(None, ResetIndex(data.rows))]))
        case "shuffle" if call.get_argument(0, "buffer_size"):
            shuffled = data.derive()
            shuffled.is_reshuffled = call.get_constant(2, "reshuffle_each_iteration") is not False
            return shuffled
        case "take" | "skip" as side if data.is_reshuffled:
            step = context.get_step("random", context.create_id(), int(side == "skip"))
            return data.derive(extend_rows(data.rows, step))
        case "head" | "tail" as end:
            count = call.get_constant(0, "n") or 5
            if end == "head":
                return indexing.slice_rows(
                    context, data, None, count if type(count) is int else "n"
                )
            return indexing.slice_rows(context, data, -count if type(count) is int else "-n", None)
        case "take" if isinstance(first, (Data, Items)):
            return indexing.read_subscript(context, data, first)
        case "take" | "skip" as side:  # The methods of `tf.data.Dataset`.
            count = call.get_constant(0, "count")
            bound = count if type(count) is int else "count"
            start, stop = (None, bound) if side == "take" else (bound, None)
            return indexing.slice_rows(context, data, start, stop)
        case "update":
            data.marks = (combine_data([data, *call.get_values()]) or data).marks
            indexing.update_owner(data)
            return data
        case "save":
            write_file(context, call.get_argument(0, "path", "path_or_buf"), data)
            return UNKNOWN
        case "query":
            mask = create_mask(context, data, call.get_constant(0, "expr")).mask
            return data.derive(extend_rows(data.rows, mask)) if mask else data
        case "repeat" if data.is_index:
            return splitting.copy_rows(context, data, "repeat")
        case "deduplicate":
            return data.derive(tuple(map(_remove_exact_copies, data.rows)))
        case "assign":
            result = data.derive()
            for name, value in call.keywords.items():
                if isinstance(value, Function):
                    value = context.call_value(value, Call(name, [result]))
                indexing.write_subscript(context, result, Constant(name), value)
            return result
        case "insert" if inserted := call.get_argument(2, "value"):
            key = call.get_argument(1, "column") or UNKNOWN
            indexing.write_subscript(context, data, key, inserted)
            return UNKNOWN
        case "rename":
            return _rename_columns(data, call.get_argument(0, "columns"))
        case "mask":
            return _test_values(context, data, call)
        case "iterate":
            element = data.derive()
            is_column = call.name.endswith("items") and not (data.column or data.is_bundle)
            element.is_element = bool(data.rows) and not is_column
            item = element if call.name == "itertuples" else Items([UNKNOWN, element])
            return Items([item], False)
        case "opaque":
            return data.derive(marks=context.mark_learning(OPAQUE, f"{call.name}()", data))
        case "align":
            return Items([data.derive(), first or UNKNOWN])
        case "window":
            window = data.derive()
            window.is_accessor = True
            return window
        case "transpose" if first is None:
            return formulas.transpose_table(data)
        case "dot" if product := formulas.multiply_matrices(context, data, first or UNKNOWN):
            return product
        case "shift":
            return data.derive()
        case "backward":
            train_networks(context, data)
            return UNKNOWN
        case "compare":
            compare_with_labels(context, find_data([data, first]))
    result = combine_data([data, *call.get_values()]) or data
    result.mask = data.mask
    return result


def _remove_exact_copies(path: RowPath) -> RowPath:
    """Remove the copy steps of `path`, except those that interpolate new rows."""
    return tuple(
        step for step in path if step.kind != "copy" or step.name.endswith(("SMOTE", "ADASYN"))
    )


def _select_aggregated(context: Context, data: Data, call: Call) -> Data:
    """Narrow `data` to the columns that `agg` or `pivot_table` names."""
    if call.name == "pivot_table" and (names := get_strings(call.get_argument(0, "values"))):
        selected = indexing.select_named_columns(context, data, names, False)
        selected.is_grouped = True
        return selected
    first = call.get_argument(0)
    names = [key for key in first.values if isinstance(key, str)] if type(first) is Entries else []
    for value in call.keywords.values():
        names += (get_strings(value) or [])[:1] if isinstance(value, Items) else []
    return indexing.select_named_columns(context, data, names, False) if names else data


def _drop_labels(context: Context, data: Data, call: Call) -> Data:
    labels = call.get_argument(0, "labels", "columns", "index")
    data = data.derive(marks=context.condition_marks)
    if names := get_strings(labels):
        return Data(data.rows, indexing.drop_column_marks(data.marks, names))
    removed = collect_data(labels)
    if removed and removed.is_index and not splitting.is_column_wise(call, 1):
        return indexing.exclude_rows(context, data, removed)
    return data.derive(marks=tag_marks(removed.marks, None)) if removed else data.derive()


def _rename_columns(data: Data, mapping: Value | None) -> Data:
    def rename(column: str | None) -> str | None:
        if not isinstance(mapping, Entries):
            return None
        names = get_strings(mapping.values.get(column, Constant(column)))
        return names[0] if names else None

    return Data(data.rows, frozenset((rename(column), mark) for column, mark in data.marks))


def _test_values(context: Context, data: Data, call: Call) -> Data:
    mask = create_mask(context, data, None, MEMBERSHIP)
    other = collect_data(call.get_argument(0))
    is_key = other and other.column and other.column == data.column and other.rows != data.rows
    is_key = is_key and other and contains_rows(data.rows, other.rows)
    if other and (other.is_index or is_key) and len(other.rows) == 1 and len(other.rows[0]) > 1:
        mask.mask = other.rows[0][-1]  # `index.isin(train.index)` selects that side of the split.
    elif other:
        mask.marks |= tag_marks(other.marks, None)
    return mask


def _apply_function(context: Context, data: Data, call: Call) -> Value:
    function = call.get_argument(0, "func", "arg")
    if isinstance(function, (Function, Symbol, BoundMethod, Partial)):
        argument = data.derive()
        argument.is_grouped = data.is_grouped
        is_search = is_grid(data.rows)
        is_per_cell = call.name in ("map", "applymap") or bool(data.column) or is_search
        if not data.is_grouped and call.name != "pipe":
            argument.is_element |= is_per_cell or splitting.is_column_wise(call, 1)
        extra = call.arguments[1:] if call.name == "pipe" else []
        keywords = {name: value for name, value in call.keywords.items() if name != "axis"}
        with context.enter_row_function(is_search) if argument.is_element else nullcontext():
            returned = context.call_value(function, Call(call.name, [argument, *extra], keywords))
        if call.name == "pipe":
            return returned
        result = collect_data(returned)
        if result and not result.rows and not argument.is_element and call.name == "apply":
            return result
        if result is None:
            return data.derive()
        is_sampled = data.is_grouped and result.rows and contains_rows(data.rows, result.rows)
        return data.derive(result.rows if is_sampled else None, result.marks)
    if data.is_grouped:
        name = f"groupby().{call.name}()"
        return data.derive(marks=context.mark_learning("statistic", name, data))
    if (names := get_strings(function)) and names[0] in libraries.AGGREGATIONS:
        return aggregate_rows(context, data, Call(names[0], call.arguments[1:], call.keywords), 0)
    other = combine_data(call.get_values())
    return data.derive(marks=tag_marks(other.marks, None)) if other else data.derive()
