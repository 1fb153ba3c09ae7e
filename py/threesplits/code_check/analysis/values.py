"""Abstract values, and the operations that merge them."""

import ast
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field

from threesplits.code_check.analysis.facts import UNRESOLVED, Learning, ModelFit, ModelUse
from threesplits.code_check.analysis.rows import (
    RowSet,
    RowStep,
    is_loaded,
    may_be_scalar,
    share_rows,
    unite_rows,
)

type Mark = (
    Learning
    | ModelFit
    | ModelUse
    | DecisionThreshold
    | LoopColumn
    | ForwardPass
    | KeyedRows
    | IndexRange
    | ResetIndex
)
# Each mark is paired with the column that carries it, or `None` for every column.
type Marks = frozenset[tuple[str | None, Mark]]

MAX_ITEM_COUNT = 200
MAX_FIT_COUNT = 8


class Value:
    """Any abstract value. An instance of this class itself holds no rows and is not known."""

    __slots__ = ()


UNKNOWN = Value()


@dataclass(frozen=True, slots=True)
class DecisionThreshold:
    """Marks predictions that were compared with `constant`, or a value that varies in `loops`."""

    loops: tuple[int, ...]
    constant: object = None


@dataclass(frozen=True, slots=True)
class LoopColumn:
    """Marks a column that the variable of `loop` selected."""

    loop: int


@dataclass(frozen=True, slots=True)
class KeyedRows:
    """Marks a concatenation in which `key` labels `rows`."""

    key: str
    rows: RowSet


@dataclass(frozen=True, slots=True)
class IndexRange:
    """Marks `range(start, stop)`. A bound is `None` unless it is a constant."""

    start: int | None
    stop: int | None


@dataclass(frozen=True, slots=True)
class ResetIndex:
    """Marks a table whose index was renumbered when it held `rows`."""

    rows: RowSet


@dataclass(eq=False, slots=True)
class Constant(Value):
    """A number, string, boolean or `None`. If `is_fixed`, no iteration of a loop changes it."""

    value: object
    is_fixed: bool = False


@dataclass(eq=False, slots=True)
class Symbol(Value):
    """An imported or built-in name, as a dotted path."""

    path: str


@dataclass(eq=False, slots=True)
class Data(Value):
    """A table, array or tensor. With no `rows`, a statistic or an empty container."""

    rows: RowSet = ()
    marks: Marks = frozenset()
    column: str | None = None
    mask: RowStep | None = None  # The step that indexing with this value applies.
    owner: Data | None = None  # The table of a column or view, for updates in place.
    model: LibraryObject | None = None  # Set once an unknown value is used as a model.
    is_element: bool = False  # One row or cell, so that aggregating it learns nothing.
    is_accessor: bool = False  # `.str` or `.rolling()`, whose next method acts on each row.
    is_grouped: bool = False
    is_transposed: bool = False
    is_index: bool = False
    is_list: bool = False  # A list or dataset, which `+` concatenates and `append` changes.
    is_reshuffled: bool = False  # A `tf.data.Dataset` whose order changes on each pass.
    is_optional: bool = False  # `None` on some branch.
    is_bundle: bool = False  # An unknown result: unpacking it gives separate sets of rows.

    def derive(self, rows: RowSet | None = None, marks: Marks = frozenset()) -> Data:
        """Return a new value computed from this one, on `rows` and with `marks` added."""
        return Data(
            self.rows if rows is None else rows,
            self.marks | marks if marks else self.marks,
            self.column,
            is_element=self.is_element,
            is_index=self.is_index,
        )


@dataclass(eq=False, slots=True)
class Items(Value):
    """A list, tuple or set. Unless `is_exact`, each of `values` stands for any number of items."""

    values: list[Value]
    is_exact: bool = True


@dataclass(eq=False, slots=True)
class Entries(Value):
    """A dictionary. The key `UNKNOWN` stands for any number of unknown keys."""

    values: dict[Hashable, Value]
    factory: Value | None = None  # The `default_factory` of a `defaultdict`.


@dataclass(eq=False, slots=True)
class LibraryObject(Value):
    """An instance of a library class: a model, transformer, sampler or splitter."""

    name: str
    identity: int
    parts: tuple[Value, ...] = ()  # The constructor's arguments.
    options: dict[str, Value] = field(default_factory=dict)
    fits: tuple[ModelFit, ...] = ()
    version: int = 0  # Counts changes to its parameters.
    signature: Hashable = None  # Equal for equal constructor calls, if their arguments are known.
    is_optional: bool = False  # `None` on some branch.


@dataclass(eq=False, slots=True)
class BoundMethod(Value):
    """A method of a library object that is passed on, not called."""

    owner: LibraryObject
    name: str


@dataclass(eq=False, slots=True)
class Partial(Value):
    """The result of `functools.partial(callee, ...)`."""

    callee: Value
    call: Call


@dataclass(frozen=True, slots=True)
class ForwardPass:
    """Marks a network's output, so that `backward` can turn `use` into training."""

    network: LibraryObject
    use: ModelUse
    inputs: Data


@dataclass(eq=False, slots=True)
class Scope:
    """Variables, with the enclosing scope."""

    variables: dict[str, Value]
    parent: Scope | None = None
    outer_names: frozenset[str] = frozenset()  # Declared `global` or `nonlocal`.


@dataclass(eq=False, slots=True)
class Function(Value):
    """A function of the checked program. `receiver` is the bound `self`."""

    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    scope: Scope
    defaults: dict[str, Value]
    receiver: Value | None = None


@dataclass(eq=False, slots=True)
class UserClass(Value):
    """A class of the checked program, with its inherited members."""

    name: str
    members: dict[str, Value]
    library_bases: frozenset[str]


@dataclass(eq=False, slots=True)
class Instance(Value):
    """An instance of a `UserClass`. `model` holds its fits if the class is a model."""

    user_class: UserClass
    attributes: dict[str, Value]
    model: LibraryObject | None = None


@dataclass(slots=True)
class Call:
    """The evaluated arguments of a call to the function or method `name`."""

    name: str
    arguments: list[Value]
    keywords: dict[str, Value] = field(default_factory=dict)

    def get_argument(self, index: int | None, *names: str) -> Value | None:
        """Return the argument passed at `index` or under one of `names`."""
        if index is not None and index < len(self.arguments):
            return self.arguments[index]
        if not self.keywords:
            return None
        return next((self.keywords[name] for name in names if name in self.keywords), None)

    def get_constant(self, index: int | None, *names: str) -> object:
        """Return a constant argument's value, `None` if it is absent, or else `UNKNOWN`."""
        value = self.get_argument(index, *names)
        return value.value if isinstance(value, Constant) else value and UNKNOWN

    def get_values(self) -> list[Value]:
        """Return the positional and keyword arguments."""
        return [*self.arguments, *self.keywords.values()]


def iter_leaves(values: Iterable[Value | None]) -> Iterator[Value]:
    """Yield `values` in order, with containers and instances replaced by their contents."""
    stack = list(values)[::-1]
    visited: set[Value] = set()
    while stack:
        value = stack.pop()
        if isinstance(value, (Items, Entries, Instance)):
            if value not in visited:
                visited.add(value)
                stack += reversed(get_contents(value))
        elif value is not None:
            yield value


def count_contents(container: Value) -> int:
    """Return the number of items in `container`, at any depth."""
    stack, visited, count = [container], {container}, 0
    while stack:
        if isinstance(value := stack.pop(), (Items, Entries, Instance)):
            contents = get_contents(value)
            count += len(contents)
            stack += set(contents) - visited
            visited.update(contents)
    return count


def get_contents(value: Items | Entries | Instance) -> list[Value]:
    """Return the items, dictionary values or attributes of `value`."""
    if isinstance(value, Items):
        return value.values
    return list((value.values if isinstance(value, Entries) else value.attributes).values())


def find_data(values: Iterable[Value | None]) -> list[Data]:
    """Return each `Data` in `values`, at any depth."""
    found = []
    for value in values:
        if type(value) is Data:
            found.append(value)
        elif isinstance(value, (Items, Entries, Instance)):
            found += [leaf for leaf in iter_leaves([value]) if type(leaf) is Data]
    return found


def combine_data(values: Iterable[Value | None]) -> Data | None:
    """Return the result of a row-wise operation on `values`, or `None` if none holds data."""
    operands = find_data(values)
    if not operands:
        return None
    if len(operands) == 1:
        return operands[0].derive()
    main = operands[0]
    if not is_loaded(main.rows) or may_be_scalar(main.rows):
        main = max(
            operands, key=lambda it: (is_loaded(it.rows), not may_be_scalar(it.rows), bool(it.rows))
        )
    return main.derive(marks=frozenset().union(*[it.marks for it in operands if it is not main]))


def tag_marks(marks: Marks, column: str | None) -> Marks:
    """Return `marks` as carried by `column`."""
    return frozenset([(column, mark) for _, mark in marks]) if marks else marks


def get_marks[T](data: Data | None, mark_type: type[T]) -> list[T]:
    """Return the distinct marks of `data` that have `mark_type`."""
    if data is None or not data.marks:
        return []
    return list({mark for _, mark in data.marks if type(mark) is mark_type})


def get_learnings(data: Data) -> frozenset[Learning]:
    """Return the learnings that were applied to the rows of `data`."""
    return frozenset(
        mark
        for _, mark in data.marks
        if type(mark) is Learning
        and (not mark.applied_rows or share_rows(mark.applied_rows, data.rows))
    )


def get_condition_marks(test: Value) -> Marks:
    """Return what a condition learned, if it tests each row or chooses columns."""
    if not isinstance(test, Data):
        return frozenset()
    return frozenset(
        (None, mark)
        for _, mark in test.marks
        if isinstance(mark, Learning)
        and (mark.rule != UNRESOLVED if test.rows else mark.rule == "selection")
    )


def add_marks(value: Value, marks: Marks) -> Value:
    """Return `value` with `marks` added, if it is data, a constant or unknown."""
    if marks and isinstance(value, Data):
        return value.derive(marks=marks)
    return Data(marks=marks) if marks and type(value) in (Value, Constant) else value


def get_strings(value: Value | None) -> list[str] | None:
    """Return a constant string or list of strings as a list, or else `None`."""
    if type(value) is Constant:
        return [value.value] if isinstance(value.value, str) else None
    if not (isinstance(value, Items) and value.is_exact):
        return None
    values = value.values
    strings = [
        item.value for item in values if isinstance(item, Constant) and isinstance(item.value, str)
    ]
    return strings if len(strings) == len(values) else None


def join_values(values: Iterable[Value], depth: int = 0) -> Value:
    """Return one value that stands for any of `values`."""
    options = list(dict.fromkeys(values))
    if len(options) == 1:
        return options[0]
    is_optional = any(
        option.is_optional
        if isinstance(option, (Data, LibraryObject))
        else option is UNKNOWN or type(option) is Constant
        for option in options
    )
    if models := [value for value in options if isinstance(value, LibraryObject)]:
        fits = tuple(dict.fromkeys(fit for model in models for fit in model.fits))
        last = models[-1]
        return LibraryObject(
            last.name,
            last.identity,
            last.parts,
            last.options,
            fits[-MAX_FIT_COUNT:],
            is_optional=is_optional,
        )
    if tables := [value for value in options if isinstance(value, Data)]:
        # A branch that narrows the rows is taken, so that alternatives do not look concatenated.
        main = max(tables, key=lambda it: (is_loaded(it.rows), max(map(len, it.rows), default=0)))
        joined = main.derive(marks=frozenset().union(*(data.marks for data in tables)))
        joined.is_optional = is_optional
        return joined
    if depth < 4 and (lists := [value for value in options if isinstance(value, Items)]):
        if all(items.is_exact and len(items.values) == len(lists[0].values) for items in lists):
            columns = zip(*(items.values for items in lists), strict=True)
            return Items([join_values(column, depth + 1) for column in columns])
        return Items([item for items in lists for item in items.values][:MAX_ITEM_COUNT], False)
    known = [value for value in options if value is not UNKNOWN and type(value) is not Constant]
    return known[-1] if known else UNKNOWN


def collect_data(value: Value | None) -> Data | None:
    """Return `value` as one table: a list's items are stacked, a tuple's or dictionary's joined."""
    if isinstance(value, Data):
        return value
    combined = combine_data([value])
    if combined and isinstance(value, Items) and not value.is_exact:
        parts = [data.rows for data in find_data([value]) if is_loaded(data.rows)]
        combined.rows = unite_rows(*parts) or combined.rows
    if combined:
        combined.is_element = False
    return combined
