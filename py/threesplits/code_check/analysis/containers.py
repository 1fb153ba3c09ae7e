"""Models of lists, dictionaries, iteration and the built-in functions on them."""

from collections.abc import Hashable

from threesplits.code_check.analysis.context import Context
from threesplits.code_check.analysis.indexing import SliceValue, read_subscript
from threesplits.code_check.analysis.rows import extend_rows, has_step, is_generated, is_loaded
from threesplits.code_check.analysis.splitting import copy_rows
from threesplits.code_check.analysis.values import (
    MAX_ITEM_COUNT,
    UNKNOWN,
    Call,
    Constant,
    Data,
    Entries,
    IndexRange,
    Instance,
    Items,
    LibraryObject,
    LoopColumn,
    Marks,
    Value,
    add_marks,
    collect_data,
    combine_data,
    find_data,
    get_condition_marks,
    get_contents,
    get_marks,
    iter_leaves,
    join_values,
)

MAX_UNROLLED_COUNT = 20


def get_iteration(value: Value) -> tuple[list[Value], bool]:
    """Return the items to run a loop's body on, and whether they are exactly its items."""
    if isinstance(value, Entries):
        keys = [key if isinstance(key, Value) else Constant(key) for key in value.values]
        value = Items(keys, UNKNOWN not in value.values)
    if isinstance(value, Items):
        is_numeric = value.values[1:] and all(
            isinstance(item, Constant) and not isinstance(item.value, str) for item in value.values
        )
        if value.is_exact and len(value.values) <= MAX_UNROLLED_COUNT and not is_numeric:
            return list(value.values), True
        return [UNKNOWN if is_numeric else join_values(value.values)], False
    data = collect_data(value) if isinstance(value, (Data, Instance)) else None
    if data is None or (data.is_index and data.rows and len(data.rows[0]) == 1):
        return [UNKNOWN], False
    element = data.derive()
    if data.is_grouped:
        element.is_grouped = True
        return [Items([UNKNOWN, element])], False
    element.is_element = bool(data.rows) and not data.is_transposed
    return [element], False


def get_element(value: Value) -> Value:
    """Return a value that stands for any item of `value`."""
    return join_values(get_iteration(value)[0])


def is_search_loop(context: Context, element: Value) -> bool:
    """Return whether a loop with `element` may try settings, not visit folds, groups or batches."""
    return not any(
        (data.is_index and has_step(data.rows, "fold"))
        or data.is_grouped
        or any(set(path[-1].loops) - set(context.loops) for path in data.rows if path[1:])
        or (data.is_element and not data.column and not is_generated(data.rows))
        for data in find_data([element])
    )


def unpack_value(context: Context, value: Value, count: int) -> list[Value]:
    """Return the `count` values of `a, b = value`."""
    if isinstance(value, Items) and value.is_exact and len(value.values) == count:
        return value.values
    if isinstance(value, Instance) and "NamedTuple" in value.user_class.library_bases:
        return unpack_value(context, Items(get_contents(value)), count)
    if isinstance(value, Data):
        if not value.is_bundle:
            return [value.derive() for _ in range(count)]
        is_fixed = all(len(path) == 1 for path in value.rows) and not value.marks
        key = ("loaded", count) if is_fixed else context.create_id()
        steps = [context.get_step("bundle", key, part) for part in range(count)]
        return [value.derive(extend_rows(value.rows, step)) for step in steps]
    return [get_element(value)] * count


def read_item(context: Context, container: Value, key: Value) -> Value:
    """Return `container[key]`."""
    if isinstance(container, Data):
        return read_subscript(context, container, key)
    if isinstance(container, Entries):
        if container.factory and get_key(key) not in container.values:
            container.values[get_key(key)] = context.call_value(container.factory, Call("", []))
        return container.values.get(get_key(key)) or join_values(container.values.values())
    if isinstance(container, Items):
        values = container.values
        if isinstance(key, SliceValue):
            if not container.is_exact and (data := collect_data(container)) and data.rows:
                return read_subscript(context, data, key)
            start, stop = key.start, key.stop
            if (
                container.is_exact
                and isinstance(start, int | None)
                and isinstance(stop, int | None)
            ):
                return Items(values[start:stop])
            return Items(list(values), False)
        index = key.value if isinstance(key, Constant) else None
        if container.is_exact and isinstance(index, int) and -len(values) <= index < len(values):
            return values[index]
        item = join_values(values)
        return item if item is not UNKNOWN else combine_data([key]) or UNKNOWN
    if isinstance(container, LibraryObject):
        return container
    return key.derive() if isinstance(key, Data) else UNKNOWN


def get_key(value: Value) -> Hashable:
    """Return the key under which `Entries` stores `value`."""
    return value.value if isinstance(value, Constant) else UNKNOWN


def write_entry(entries: Entries, key: Value, value: Value) -> None:
    """Apply `entries[key] = value`."""
    stored = get_key(key)
    if isinstance(key, Data) and not key.rows:  # Which keys there are may have been learned.
        value = add_marks(value, key.marks)
    if stored is UNKNOWN and UNKNOWN in entries.values:
        value = join_values([entries.values[UNKNOWN], value])
    entries.values[stored] = value


def extend_items(context: Context, items: Items, added: Items) -> None:
    """Apply `items.extend(added)`."""
    values = items.values + added.values
    if context.condition_marks:
        values.append(Data(marks=context.condition_marks))
    items.is_exact &= added.is_exact and not context.summary_depth and len(values) < MAX_ITEM_COUNT
    items.values = values[-MAX_ITEM_COUNT:]


def call_container_method(context: Context, container: Items | Entries, call: Call) -> Value:
    """Return the result of a method of a list, set or dictionary."""
    first = call.get_argument(0) or UNKNOWN
    match container, call.name:
        case Items(), "append" | "add" | "insert" if call.arguments:
            item = _select_appended(context, container, call.arguments[-1])
            extend_items(context, container, Items([item]))
        case Items(), "extend" | "update":
            extend_items(context, container, Items(*get_iteration(first)))
        case Items(), "remove":
            removed = get_key(first)
            if marks := get_condition_marks(first) | context.condition_marks:
                extend_items(context, container, Items([Data(marks=marks)], False))
            container.values = [
                item for item in container.values if removed is UNKNOWN or get_key(item) != removed
            ]
        case Items(), "pop":
            container.is_exact = False
            return join_values(container.values)
        case Items(), "copy":
            return Items(list(container.values), container.is_exact)
        case Entries(), "copy":
            return Entries(dict(container.values))
        case Entries(), "keys":
            return container
        case Entries(), "values":
            return Items(get_contents(container), UNKNOWN not in container.values)
        case Entries(), "items":
            pairs: list[Value] = [
                Items([UNKNOWN if key is UNKNOWN else Constant(key), value])
                for key, value in container.values.items()
            ]
            return Items(pairs, UNKNOWN not in container.values)
        case Entries(), "get" | "pop" | "setdefault":
            if call.name == "setdefault" and call.arguments[1:]:
                container.values.setdefault(get_key(first), call.arguments[1])
            return read_item(context, container, first)
        case Entries(), "update" if isinstance(first, Entries):
            container.values |= first.values
        case Entries(), "update" if data := collect_data(first):  # A `Counter` counts the items.
            is_shared = not context.row_loop or container in context.row_loop.variables.values()
            counts = context.mark_learning(
                "statistic", "update()", Data(data.rows) if is_shared else data
            )
            write_entry(container, UNKNOWN, Data(marks=data.marks | counts))
        case Entries(), "most_common":
            return join_values(container.values.values())
    return UNKNOWN


def _select_appended(context: Context, items: Items, item: Value) -> Value:
    """Return `item` with the rows that `items.append(item)` adds: a branch's part, or copies."""
    if context.branch_step and (data := combine_data([item])) and is_loaded(data.rows):
        return data.derive(extend_rows(data.rows, context.branch_step))
    loop = context.row_loop
    if loop and isinstance(item, Data) and item.is_element and items in loop.variables.values():
        indexed = {column.loop for column in get_marks(item, LoopColumn)}
        is_repeated = loop.repetitions & set(context.loops) - indexed
        is_whole = not any(path[-1].kind == "slice" and path[-1].loops for path in item.rows)
        if loop.appended.get(items) == item.rows or (is_repeated and is_whole):
            return copy_rows(context, item, "append")
        if context.branch_depth == loop.branch_depth:
            loop.appended[items] = item.rows
    return item


def _get_order_marks(pairs: Items) -> Marks:
    """Return the marks of the importances by which `pairs` of names and importances are sorted."""
    leaves = list(iter_leaves([pairs]))
    if any(getattr(leaf, "rows", None) or isinstance(leaf, LibraryObject) for leaf in leaves):
        return frozenset()
    return frozenset().union(*map(get_condition_marks, leaves))


def convert_to_list(data: Data) -> Data:
    """Return `list(data)`."""
    converted = data.derive()
    converted.is_list, converted.is_grouped = True, data.is_grouped
    return converted


def _convert_pairs(pairs: Value) -> Entries | None:
    """Return `dict(pairs)`, if each pair is known and has a constant key."""
    if not (isinstance(pairs, Items) and pairs.is_exact):
        return None
    entries = Entries({})
    for pair in pairs.values:
        if (
            not isinstance(pair, Items)
            or len(pair.values) != 2
            or type(pair.values[0]) is not Constant
        ):
            return None
        write_entry(entries, *pair.values)
    return entries


def call_builtin(context: Context, call: Call) -> Value | None:
    """Return the result of a built-in function on containers, or `None` for any other."""
    first = call.get_argument(0)
    match call.name:
        case "print" | "len":  # The commonest calls, so they are matched first.
            return UNKNOWN
        case "range":
            bounds = (
                (call.get_constant(0), call.get_constant(1))
                if call.arguments[1:]
                else (0, call.get_constant(0))
            )
            start, stop = (bound if type(bound) is int else None for bound in bounds)
            return context.create_indices().derive(
                marks=frozenset([(None, IndexRange(start, stop))])
            )
        case "dict":
            if first is None:
                return Entries(dict(call.keywords.items()))
            if entries := _convert_pairs(first):
                return entries
            return first if isinstance(first, Entries) else combine_data([first]) or Entries({})
        case "getattr" if first and isinstance(name := call.get_constant(1), str):
            return context.read_attribute(first, name)
        case "list" | "set" | "tuple" if first is None:
            return Items([])
        case "list" if isinstance(first, Items):
            return Items(list(first.values), first.is_exact)
        case "list" if first is UNKNOWN or (isinstance(first, Data) and not first.mask):
            return convert_to_list(first if isinstance(first, Data) else Data())
        case "enumerate" if first:
            values, is_exact = get_iteration(first)
            return Items([Items([UNKNOWN, value]) for value in values], is_exact)
        case "zip":
            iterations = [get_iteration(value) for value in call.arguments]
            if any(is_exact for _, is_exact in iterations):
                count = min(len(values) for values, is_exact in iterations if is_exact)
                columns = [values if exact else values * count for values, exact in iterations]
                return Items([Items(list(row)) for row in zip(*columns, strict=False)])
            return Items([Items([values[0] for values, _ in iterations])], False)
        case "next" if first:
            return get_element(first)
        case "map" if first:
            with context.enter_loop():
                arguments = [get_element(value) for value in call.arguments[1:]]
                return Items([context.call_value(first, Call("map", arguments))], False)
        case "sorted" if isinstance(first, Items) and (marks := _get_order_marks(first)):
            return Items([Data(marks=marks)], False)
        case "max" | "min" | "sorted" if first and "key" in call.keywords:
            candidates = first if len(call.arguments) == 1 else Items(call.arguments)
            values, is_exact = get_iteration(candidates)
            with context.enter_loop(not is_exact):
                for value in values:
                    context.call_value(call.keywords["key"], Call("key", [value]))
            return first if call.name == "sorted" else join_values(values)
        case "max" | "min" if first and LibraryObject in map(type, iter_leaves([first])):
            return get_element(first)
    return None
