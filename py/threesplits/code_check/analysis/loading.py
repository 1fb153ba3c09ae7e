"""Models of the calls that load rows."""

from threesplits.code_check import libraries
from threesplits.code_check.analysis import files, indexing
from threesplits.code_check.analysis.context import Context
from threesplits.code_check.analysis.paths import create_directory_rows
from threesplits.code_check.analysis.rows import Bound, extend_rows, is_loaded
from threesplits.code_check.analysis.values import (
    UNKNOWN,
    Call,
    Constant,
    Data,
    Items,
    LibraryObject,
    LoopColumn,
    Marks,
    Symbol,
    Value,
    collect_data,
    combine_data,
    iter_leaves,
)


def load_rows(context: Context, symbol: Symbol, call: Call) -> Value:
    """Model a loader. Calls with equal constant arguments return equal rows."""
    if saved := files.read_file(context, next(iter(call.get_values()), None)):
        return saved
    options = {k: v for k, v in call.keywords.items() if k not in libraries.FORMAT_PARAMETERS}
    arguments = [*call.arguments, *options.values()]
    if call.name.startswith("read_"):
        parts = [options[key] for key in ("sheet_name", "skiprows") if key in options]
        arguments = arguments[:1] + parts + call.arguments[1:]
    is_constant = all(isinstance(value, Constant) for value in arguments)
    is_random = call.name.startswith("make_") and "random_state" not in call.keywords
    constants = tuple(value.value for value in arguments if isinstance(value, Constant))
    loader = tuple(symbol.path.split(".")[-2:])  # `keras.datasets` is `tensorflow.keras.datasets`.
    key = (loader, constants) if is_constant and not is_random else None
    is_known = symbol.path.partition(".")[0] in libraries.KNOWN_PACKAGES
    data = Data(context.create_rows(key=key, name="" if is_known else call.name))
    is_table = call.name.startswith("read_") or symbol.path.startswith(("sklearn.", "seaborn."))
    data.is_bundle = not is_table
    return data


def load_dataset(context: Context, call: Call) -> Data:
    """Model a dataset class of torchvision, with the statistics that its transform was given."""
    subset = call.get_constant(1, "train", "split")
    key = (call.name, call.get_constant(0, "root"), True if subset is None else subset)
    rows = context.create_rows(key=None if UNKNOWN in key else key)
    return Data(rows, _get_argument_marks(call.keywords.get("transform")), is_list=True)


def _get_argument_marks(value: Value | None, depth: int = 3) -> Marks:
    """Return the marks of the statistics in `value`, or in its constructors' arguments."""
    marks: Marks = frozenset()
    for leaf in iter_leaves([value]):
        if isinstance(leaf, Data):
            marks |= leaf.marks
        elif isinstance(leaf, LibraryObject) and depth:
            marks |= _get_argument_marks(Items(list(leaf.parts[:9])), depth - 1)
    return marks


def list_directory(context: Context, call: Call) -> Value:
    """Return the files of a directory as rows, or the `subset` of them that Keras sets apart."""
    directory = call.get_argument(0, "directory", "path")
    if isinstance(directory, Data) and directory.is_element and is_loaded(directory.rows):
        return Data(directory.rows)  # A subdirectory's files stand for those of its parent.
    if isinstance(directory, Constant):
        rows = create_directory_rows(context, str(directory.value))
    else:
        rows = context.create_rows(key=directory if isinstance(directory, Data) else None)
    subset = call.get_constant(None, "subset")
    seed = call.name != "flow_from_directory" and call.get_constant(None, "seed")
    parts: list[Value] = [
        Data(extend_rows(rows, context.get_step("random", ("subset", seed), part)))
        for part in (0, 1)
    ]
    if subset == "both":
        return Items(parts)
    if subset in ("training", "validation"):
        return parts[subset == "validation"]
    if call.name == "walk":
        return Items([Items([UNKNOWN, UNKNOWN, Data(rows)])], False)
    return Data(rows)


def read_example(context: Context, call: Call) -> Data:
    """Model reading one image. Outside a loop, it is an example and not a set of rows."""
    path = combine_data(call.get_values()[:1])
    if path and path.rows:
        return path.derive(marks=frozenset((None, LoopColumn(loop)) for loop in context.loops))
    example = Data(context.create_rows("source" if context.summary_depth else "synthetic"))
    example.is_element = True
    return example


def select_windows(context: Context, call: Call) -> Value:
    """Model `timeseries_dataset_from_array`, which may use only a range of the rows."""
    data = collect_data(call.get_argument(0, "data"))
    if data is None:
        return UNKNOWN
    start, stop = (_get_bound(call, it) for it in ("start_index", "end_index"))
    return indexing.slice_rows(context, data, start, stop)


def _get_bound(call: Call, name: str) -> Bound:
    """Return the argument `name` as a slice's bound, which is `name` if its value is unknown."""
    value = call.get_constant(None, name)
    return value if value is None or type(value) is int else name
