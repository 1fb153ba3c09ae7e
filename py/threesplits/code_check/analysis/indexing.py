"""Reading and writing rows and columns of a table by subscript."""

import re
from dataclasses import dataclass, replace
from itertools import accumulate

from threesplits.code_check.analysis.context import Context
from threesplits.code_check.analysis.facts import UNRESOLVED, Learning, ModelUse
from threesplits.code_check.analysis.rows import (
    Bound,
    RowSet,
    RowStep,
    contains_rows,
    extend_rows,
    has_step,
    is_loaded,
    share_interval,
    unite_rows,
)
from threesplits.code_check.analysis.values import (
    Constant,
    Data,
    IndexRange,
    Items,
    KeyedRows,
    Marks,
    ResetIndex,
    Value,
    collect_data,
    combine_data,
    get_marks,
    get_strings,
    tag_marks,
)

# The only use of names: `archive["x_test"]` and `mnist.test` are parts of a loaded bundle,
# and `table.loc["test"]` is part of a concatenation with keys.
_SUBSET_NAME = re.compile(
    r"(?:^|_)(train|test|val|dev|cv)(?:ing|id|idation)?(?:_|$)", re.IGNORECASE
)
BOOTSTRAP = "randint"  # Names integers that are drawn with replacement from all positions.


@dataclass(eq=False, slots=True)
class SliceValue(Value):
    """A slice. Each bound is an integer, a date, the text of an expression, or `None`."""

    start: Bound
    stop: Bound


@dataclass(eq=False, slots=True)
class AxisKeys(Value):
    """The subscript `[rows, columns]`."""

    rows: Value
    columns: Value


def read_subscript(context: Context, data: Data, key: Value) -> Data:
    """Return `data[key]`."""
    if isinstance(key, AxisKeys):
        selected = _select_rows(context, data, key.rows) or data
        selected = _select_columns(context, selected, key.columns)
        if isinstance(key.columns, Constant) and type(key.columns.value) is int:
            selected.column = str(key.columns.value)
        return selected
    return _select_rows(context, data, key) or _select_columns(context, data, key)


def write_subscript(context: Context, data: Data, key: Value, value: Value) -> None:
    """Apply `data[key] = value`."""
    columns = get_strings(key.columns if isinstance(key, AxisKeys) else key)
    operands = [value, key.rows, key.columns] if isinstance(key, AxisKeys) else [value, key]
    assigned = (combine_data(operands) or Data()).derive(marks=context.condition_marks)
    if not is_loaded(data.rows) and (is_loaded(assigned.rows) or not data.rows):
        # An empty array that is filled row by row holds the rows that fill it.
        data.rows = () if assigned.is_index else assigned.rows
        if columns and isinstance(key, AxisKeys) and not assigned.rows:
            data.rows = context.create_rows("synthetic")  # One row per computed summary.
    if columns and not isinstance(key, AxisKeys) and not context.branch_depth:
        data.marks = drop_column_marks(data.marks, columns)
    tags: list[str | None] = [*columns] if columns else [None]
    for column in tags:
        data.marks |= tag_marks(assigned.marks, column)
    update_owner(data)


def mark_unresolved(table: Data, selected: Data, key: Value, variable: str) -> None:
    """Mark `selected` if the subscript `variable` may have chosen rows that were not traced."""
    is_range = isinstance(key, Data) and key.is_list and get_marks(key, IndexRange)
    if (
        (is_range or selected.rows == table.rows)
        and get_strings(key) is None
        and type(key) is not Constant
    ):
        selected.marks |= create_unresolved_marks(variable)


def create_unresolved_marks(subscript: str) -> Marks:
    """Return the marks of rows that the expression `subscript` selected."""
    return frozenset([(None, Learning(UNRESOLVED, subscript, 0, ()))])


def update_owner(data: Data) -> None:
    """Pass a column's marks to its table after a change in place, and its rows if it has none."""
    if data.owner:
        data.owner.marks |= tag_marks(data.marks, data.column)
        if is_loaded(data.rows) and not is_loaded(data.owner.rows):
            data.owner.rows = data.rows


def drop_column_marks(marks: Marks, columns: list[str]) -> Marks:
    """Return `marks` without those that `columns` carry."""
    return frozenset(pair for pair in marks if pair[0] not in columns) if marks else marks


def select_named_columns(context: Context, data: Data, names: list[str], is_single: bool) -> Data:
    """Return the columns `names`, which include the dummy columns made from a marked one."""
    if is_single and len(data.rows) > 1:
        for keyed in get_marks(data, KeyedRows):
            if keyed.key == names[0] and contains_rows(data.rows, keyed.rows):
                return data.derive(keyed.rows)
    is_keyed = data.is_bundle or (len(data.rows) > 1 and names[0] in ("train", "test"))
    if is_single and is_keyed and (match := _SUBSET_NAME.search(names[0])):
        return data.derive(extend_rows(data.rows, context.get_step("filter", match[1].lower())))
    marks = data.marks
    if marks:
        sources = {it for name in names for it in accumulate(name.split("_"), "{}_{}".format)}
        marks = frozenset(
            (None if is_single else column, mark)
            for column, mark in marks
            if column is None or column in sources
        )
    selected = Data(data.rows, marks, is_element=data.is_element, is_grouped=data.is_grouped)
    selected.is_accessor = data.is_accessor
    if len(names) == 1:
        selected.column = names[0]
    if is_single:
        selected.owner = data
    return selected


def slice_rows(context: Context, data: Data, start: Bound, stop: Bound) -> Data:
    """Return `data[start:stop]`."""
    start = start or None
    rows = data.rows
    if start is None and stop is None:
        return data.derive()
    is_concatenated = len({path[-1] for path in rows}) > 1 and not has_step(rows, "copy")
    if is_concatenated:
        # Slicing a concatenation recovers the tables that it was made from, unless slices overlap.
        if start is None:
            context.prefix_stops[rows] = stop
        elif (prefix_stop := context.prefix_stops.get(rows)) and share_interval(
            (None, prefix_stop), (start, stop)
        ):
            return data.derive()
        if start is None or (stop is None and len(rows) == 2):
            return data.derive(rows[:-1] if start is None else rows[-1:])
        rows = rows[-1:]
    step = context.get_step("slice", (start, stop))
    step.bounds = (start, stop)
    if isinstance(start, str) or isinstance(stop, str):
        step.loops = step.loops or context.loops
    return data.derive(extend_rows(rows, step))


def invert_step(context: Context, step: RowStep) -> RowStep:
    """Return the step that selects the rows that `step` leaves."""
    inverse = context.get_step(step.kind, step.key, 1 if step.part == 0 else 0)
    if step.kind == "slice":
        inverse.bounds = (step.bounds[1], None) if step.bounds[1] else (None, step.bounds[0])
    return inverse


def is_bootstrap(index: Data) -> bool:
    """Return whether `index` holds positions that were drawn with replacement."""
    return [step.name for path in index.rows for step in path] == [BOOTSTRAP]


def exclude_rows(context: Context, data: Data, removed: Data) -> Data:
    """Return `data` without the rows that the index `removed` selects."""
    is_resampled = is_bootstrap(removed) or any(path[-1].kind == "copy" for path in removed.rows)
    if is_resampled and not has_step(data.rows, "copy"):
        return data.derive(context.create_rows("untraced"))  # The rows that a bootstrap missed.
    selected = _index_rows(data.rows, removed.rows)
    if not selected or selected[0] in data.rows or not contains_rows(data.rows, selected):
        return data.derive()
    if selected[0][-1].kind == "random" and ResetIndex(selected) in get_marks(removed, ResetIndex):
        return slice_rows(context, data, "the sample's length", None)
    rows = tuple((*path[:-1], invert_step(context, path[-1])) for path in selected)
    return data.derive(rows)


def _select_rows(context: Context, data: Data, key: Value) -> Data | None:
    if isinstance(key, SliceValue):
        return slice_rows(context, data, key.start, key.stop)
    index = collect_data(key) if isinstance(key, (Data, Items)) else None
    if index is None and isinstance(key, Items) and key.is_exact and key.values:
        positions = tuple(item.value for item in key.values if isinstance(item, Constant))
        if positions and all(type(position) is int for position in positions):
            return data.derive(extend_rows(data.rows, context.get_step("filter", positions)))
    if index is None or not index.rows or not data.rows:
        return None
    if index.mask:
        if not is_loaded(data.rows) and any(isinstance(mark, ModelUse) for _, mark in index.marks):
            return data.derive()
        learned = frozenset(
            (None, replace(learning, applied_filter=index.mask))
            for learning in get_marks(index, Learning)
            if learning.rows and not learning.applied_filter and (None, learning) not in data.marks
        )
        return data.derive(extend_rows(data.rows, index.mask), learned)
    if is_bootstrap(index):
        step = context.get_step("copy", index.rows[0][0], name=BOOTSTRAP)
        return data.derive(extend_rows(data.rows, step))
    if index.is_index and not index.rows[0][1:] and index.rows[0][0].kind == "indices":
        for span in get_marks(index, IndexRange):
            return (
                slice_rows(context, data, span.start, span.stop) if span.start is not None else None
            )
    if index.is_index:
        selected = data.derive(_index_rows(data.rows, index.rows))
        selected.is_element = data.is_element or index.is_element
        return selected
    return None


def _index_rows(rows: RowSet, index: RowSet) -> RowSet:
    """Apply positional steps to `rows`. An index of labels already names its rows."""
    selected = (
        tuple((*path, *steps[1:]) for path in rows) if steps[0].kind == "indices" else (steps,)
        for steps in index
    )
    return unite_rows(*selected) or rows


def _select_columns(context: Context, data: Data, key: Value) -> Data:
    if names := get_strings(key):
        return select_named_columns(context, data, names, not isinstance(key, Items))
    selected = combine_data([data, key]) or data
    selected.is_grouped, selected.owner = data.is_grouped, data
    selected.mask = data.mask
    return selected
