"""Models of the calls that split, sample and concatenate rows."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace

from threesplits.code_check import libraries
from threesplits.code_check.analysis.context import Context
from threesplits.code_check.analysis.facts import UNRESOLVED, Learning, ModelUse
from threesplits.code_check.analysis.rows import (
    RowSet,
    contains_rows,
    extend_rows,
    has_step,
    is_loaded,
    unite_rows,
)
from threesplits.code_check.analysis.values import (
    UNKNOWN,
    Call,
    Constant,
    Data,
    Items,
    KeyedRows,
    LibraryObject,
    Mark,
    Marks,
    Value,
    collect_data,
    combine_data,
    find_data,
    get_marks,
    get_strings,
    iter_leaves,
)


@dataclass(eq=False, slots=True, kw_only=True)
class Folds(Items):
    """The parts of `whole`. `parts` numbers each expression that has selected one of them."""

    whole: Data
    key: int
    parts: dict[str, int] = field(default_factory=dict)


def split_train_test(context: Context, call: Call) -> Value:
    """Model `train_test_split`. Calls with equal constant options give equal parts."""
    key = _get_split_key(context, call, "random_state")
    if call.get_constant(None, "shuffle") is False:
        key = ("unshuffled", call.get_constant(None, "test_size", "train_size"))
    steps = [context.get_step("random", key, part) for part in (0, 1)]
    parts: list[Value] = []
    for argument in call.arguments:
        is_range = isinstance(argument, Items) and not find_data([argument])
        data = context.create_indices() if is_range else context.require_rows(argument)
        parts += [data.derive(extend_rows(data.rows, step)) for step in steps]
    return Items(parts)


def partition_rows(context: Context, call: Call) -> Value:
    """Model `numpy.split` and PyTorch's `random_split`."""
    data, sections = collect_data(call.get_argument(0, "dataset")), call.get_argument(1, "lengths")
    if data is None or (call.name != "random_split" and is_column_wise(call, 2)):
        return data or UNKNOWN
    count = 2
    if isinstance(sections, Items) and sections.is_exact:
        count = len(sections.values) + (call.name != "random_split")
    elif isinstance(sections, Constant) and isinstance(sections.value, int):
        count = min(sections.value, 10)
    key = context.create_id()
    if call.name == "random_split":
        seed = call.get_constant(2, "generator")
        draw = (_take_seed(context) or key) if seed is None else ("generator", seed)
        rows = (
            extend_rows(data.rows, context.get_step("random", draw, part)) for part in range(count)
        )
        return Items([Data(part, data.marks, owner=data, is_list=True) for part in rows])
    steps = [context.get_step("part", key, part) for part in range(count)]
    return Folds([data.derive(extend_rows(data.rows, step)) for step in steps], whole=data, key=key)


def select_fold(context: Context, folds: Folds, index: str) -> Data:
    """Return `folds[index]`, which is taken to be apart from those that other subscripts select."""
    part = folds.parts.setdefault(index, len(folds.values) + len(folds.parts))
    step = context.get_step("part", folds.key, part)
    step.loops = context.loops[-1:]
    return folds.whole.derive(extend_rows(folds.whole.rows, step))


def split_folds(context: Context, splitter: LibraryObject) -> Value:
    """Model a splitter's `split`, which yields pairs of index arrays."""
    indices = context.create_indices()
    name = "groups" if splitter.name in libraries.GROUP_SPLITTERS else ""
    steps = [context.get_step("fold", splitter.identity, part, name) for part in (0, 1)]
    steps[0].is_rotating = splitter.name.endswith("KFold")
    return Items([Items([indices.derive(extend_rows(indices.rows, s)) for s in steps])], False)


def copy_rows(context: Context, data: Data, name: str) -> Data:
    """Return `data` with some rows duplicated or interpolated by the operation `name`."""
    step = context.get_step("copy", context.create_id(), name=name)
    return data.derive(extend_rows(data.rows, step))


def resample_rows(context: Context, call: Call) -> Value:
    """Model `sklearn.utils.resample`, which draws with replacement by default."""
    tables = [context.require_rows(argument) for argument in call.arguments]
    if call.get_constant(None, "replace") is not False:
        tables = [copy_rows(context, data, "resample") for data in tables]
    return tables[0] if len(tables) == 1 else Items([*tables])


def sample_rows(context: Context, data: Data, call: Call) -> Data:
    """Model `DataFrame.sample`."""
    if call.get_constant(None, "replace"):
        return copy_rows(context, data, "sample(replace=True)")
    if call.get_constant(None, "frac") == 1:
        return data.derive()
    step = context.get_step("random", _get_split_key(context, call, "random_state"))
    return data.derive(extend_rows(data.rows, step))


def choose_rows(context: Context, call: Call) -> Value:
    """Model `numpy.random.choice` and `random.sample`, on an array of indices or a row count."""
    population = call.get_argument(0, "a")
    is_table = any(data.is_element and is_loaded(data.rows) for data in find_data([population]))
    if call.get_argument(1, "size", "k") is None or (
        isinstance(population, Items) and not is_table
    ):
        return combine_data([population]) or UNKNOWN
    data = collect_data(population) or context.create_indices()
    if call.name == "sample" or call.get_constant(2, "replace") is False:
        return data.derive(extend_rows(data.rows, context.get_step("random", context.create_id())))
    copied = copy_rows(context, data, call.name)
    copied.is_index = data.is_index or data.mask is not None
    copied.is_list = call.name == "choices"
    return copied


def concatenate_rows(context: Context, call: Call) -> Value:
    """Model `concat`, `vstack` and `append`. Stacking a table on part of itself copies rows."""
    is_pair = call.name in ("append", "_append")
    operands = call.arguments[:2] if is_pair else [call.get_argument(0, "objs") or UNKNOWN]
    if operands and isinstance(operands[0], Folds) and operands[0].is_exact:
        return operands[0].whole.derive()
    result = combine_data(operands)
    if result is None:
        return Data()
    result.is_element = False
    if is_column_wise(call, 2 if is_pair else 1):
        result.column = None
        return result
    tables = [data for data in find_data(operands) if data.rows]
    tables = [data for data in tables if is_loaded(data.rows)] or tables
    result.rows = unite_rows(*(data.rows for data in tables))
    if not has_step(result.rows, "copy") and _repeats_rows(tables, operands):
        return copy_rows(context, result, call.name)
    result.rows = _merge_partitions(result.rows)
    if len(result.rows) > 1:
        keys = get_strings(call.keywords.get("keys")) or []
        pairs = zip(keys, tables, strict=False)
        result.marks = _restrict_marks(result.marks, tables)
        result.marks |= {(None, KeyedRows(key, data.rows)) for key, data in pairs}
    return result


def is_column_wise(call: Call, axis_index: int | None) -> bool:
    """Return whether each `axis` of `call` is known, and is not the rows'."""
    axes = list(iter_leaves([call.get_argument(axis_index, "axis", "dim")]))
    return bool(axes) and all(
        isinstance(axis, Constant) and axis.value not in (None, 0, "index", "rows") for axis in axes
    )


def _restrict_marks(marks: Marks, tables: list[Data]) -> Marks:
    """Set `applied_rows` on each learning that only one of the concatenated `tables` carries."""
    owners: dict[Learning, list[Data]] = {}
    for data in tables:
        for learning in get_marks(data, Learning):
            owners.setdefault(learning, []).append(data)
    restricted: dict[Mark, Mark] = {
        learning: replace(learning, applied_rows=found[0].rows)
        for learning, found in owners.items()
        if len(found) == 1 and learning.rows and not learning.applied_rows
    }
    return frozenset((column, restricted.get(mark, mark)) for column, mark in marks)


def _repeats_rows(tables: list[Data], operands: list[Value]) -> bool:
    """Return whether one of `tables` holds all the rows of another."""
    direct = [
        it
        for value in operands
        for it in (value.values if type(value) is Items and value.is_exact else [value])
    ]
    whole = [
        data
        for data in tables[:20]
        if (not data.is_element or data in direct)
        and not get_marks(data, ModelUse)
        and all(learning.rule != UNRESOLVED for learning in get_marks(data, Learning))
    ]
    return any(
        not one.is_element
        and one.column == other.column
        and contains_rows(one.rows, other.rows)
        and (one.is_list or not one.column)
        for index, first in enumerate(whole)
        for second in whole[:index]
        for one, other in ((first, second), (second, first))
    )


def _merge_partitions(rows: RowSet) -> RowSet:
    """Drop the paths that another path contains, unless they are copies."""
    return tuple(
        path
        for path in rows
        if has_step((path,), "copy")
        or not any(len(other) < len(path) and path[: len(other)] == other for other in rows)
    )


def _take_seed(context: Context) -> Hashable:
    """Return the global seed, if it was set since the last split and in the same iteration."""
    seed, context.seed = context.seed, None
    return seed if seed and seed[1] == context.loops else None


def _get_split_key(context: Context, call: Call, seed_name: str) -> Hashable:
    seed = call.get_constant(None, seed_name)
    if seed is None:
        seed = _take_seed(context)
    if seed is None or (seed is UNKNOWN and context.loops):
        return context.create_id()
    training_share = call.get_constant(None, "train_size", "frac")
    share = call.get_constant(None, "test_size") or 0.25
    if isinstance(training_share, float):
        share = round(1 - training_share, 6)
    return (seed, share, "stratify" in call.keywords)
