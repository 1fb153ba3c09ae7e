"""Symbolic sets of rows.

A path starts at a source and lists the steps that narrowed or copied it. A row set is a tuple of
paths, in the order of concatenation. Steps are interned, so equal steps are identical.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

type StepKind = Literal[
    "source",  # Loaded rows. `name` is the function that returned them, if its code is unknown.
    "synthetic",  # Computed rows. `name` is set if they are random.
    "untraced",  # Rows whose origin the analysis lost.
    "indices",  # Positions in a table that is not yet known.
    "random",
    "fold",  # `name` is set if groups stay whole.
    "part",
    "bundle",  # One of the values that a function of another file returned.
    "slice",
    "filter",
    "copy",  # `name` is the operation.
]
type Bound = int | DateLabel | str | None
type RowPath = tuple[RowStep, ...]
type RowSet = tuple[RowPath, ...]

MAX_PATH_COUNT = 24
MAX_PATH_LENGTH = 40


class DateLabel(NamedTuple):
    """A slice's bound in ISO 8601. As a stop, it includes the whole period that it names."""

    text: str


class UndefinedName(NamedTuple):
    """The key of a source that is a variable which the program never assigns."""

    name: str


class ColumnTest(NamedTuple):
    """The key of a filter that compares `column` with a constant. `operator` is an `ast` name."""

    column: str
    operator: str
    value: Any


@dataclass(eq=False, slots=True)
class RowStep:
    """One step of a path. Steps with equal `kind` and `key` are parts of one partition.

    `loops` holds the loops in which the step selects other rows on each iteration.
    """

    kind: StepKind
    key: Hashable
    part: int
    line: int
    loops: tuple[int, ...] = ()
    name: str = ""
    bounds: tuple[Bound, Bound] = (None, None)
    is_rotating: bool = False  # Each row is in the training part of some other fold.


def extend_rows(rows: RowSet, step: RowStep) -> RowSet:
    """Return `rows` with `step` applied to each path."""
    return tuple((*path, step) if len(path) < MAX_PATH_LENGTH else path for path in rows)


def unite_rows(*row_sets: RowSet) -> RowSet:
    """Return the union of `row_sets`, in order."""
    return tuple(dict.fromkeys(path for rows in row_sets for path in rows))[:MAX_PATH_COUNT]


def has_step(rows: RowSet, *kinds: StepKind) -> bool:
    """Return whether any path has a step of one of `kinds`."""
    return any(step.kind in kinds for path in rows for step in path)


def is_loaded(rows: RowSet) -> bool:
    """Return whether `rows` come from a file or parameter, not from a computation."""
    return "source" in [path[0].kind for path in rows]


def may_be_scalar(rows: RowSet) -> bool:
    """Return whether `rows` stand for a whole value that code outside the file made."""
    match rows:
        case ((RowStep(kind="source") as source,),):
            return bool(source.name) or isinstance(source.key, UndefinedName)
    return False


def is_generated(rows: RowSet) -> bool:
    """Return whether `rows` are computed points that no split produced."""
    return all(len(path) == 1 and path[0].kind == "synthetic" for path in rows)


def is_grid(rows: RowSet) -> bool:
    """Return whether `rows` are typed or evenly spaced points, with nothing random in them."""
    return bool(rows) and is_generated(rows) and not rows[0][0].name


def share_rows(first: RowSet, second: RowSet) -> bool:
    """Return whether the sets are known to have rows in common."""
    return any(_share_path(one, other) for one in first for other in second)


def contains_rows(outer: RowSet, inner: RowSet) -> bool:
    """Return whether each path of `inner` extends a path of `outer`, copies aside."""
    prefixes = [_strip_copies(path) for path in outer]
    return all(
        any(path[: len(prefix)] == prefix for prefix in prefixes)
        for path in map(_strip_copies, inner)
    )


def find_shared_copy(first: RowSet, second: RowSet) -> RowStep | None:
    """Return a step that copied rows before a split put them in both sets."""
    for one in first:
        for other in second:
            copy = None
            for left, right in zip(one, other, strict=False):
                if left is not right:
                    if copy and left.kind != "filter" and not left.name:
                        return copy
                    break
                if left.kind == "copy":
                    copy = left
    return None


def find_split_step(training: RowSet, evaluated: RowSet) -> RowStep | None:
    """Return the step at which `evaluated` leaves `training`, or `None` if it does not."""
    for path in evaluated:
        for index, step in enumerate(path):
            if step.kind != "copy" and all(
                other[: index + 1] != path[: index + 1] for other in training
            ):
                return step
    return None


def _strip_copies(path: RowPath) -> RowPath:
    return tuple(step for step in path if step.kind != "copy")


def _share_path(one: RowPath, other: RowPath) -> bool:
    if one[0] is not other[0]:
        return False
    one, other = _strip_copies(one), _strip_copies(other)
    for index, (left, right) in enumerate(zip(one, other, strict=False)):
        if left is right:
            continue
        first, second = _index_parts(one[index:]), _index_parts(other[index:])
        if any(second.get(partition, part) != part for partition, part in first.items()):
            return False
        if left.kind == right.kind == "slice":
            return share_interval(_get_bounds(one[index:]), _get_bounds(other[index:]))
        if isinstance(left.key, ColumnTest) and isinstance(right.key, ColumnTest):
            return left.key.column == right.key.column and all(
                not (step.part or rival.part) and _share_range(step.key, rival.key)
                for step in one[index:]
                for rival in other[index:]
                if isinstance(step.key, ColumnTest)
                and isinstance(rival.key, ColumnTest)
                and step.key.column == rival.key.column
            )
        # A random part overlaps any other subset. Other subsets are assumed to be apart.
        return not {left.kind, right.kind}.isdisjoint(("random", "fold"))
    return True


def _get_bounds(steps: RowPath) -> tuple[Bound, Bound]:
    """Return the bounds of the slice that starts `steps`, narrowed by a slice of it."""
    start, stop = steps[0].bounds
    if not steps[1:] or steps[1].kind != "slice":
        return start, stop
    inner_start, inner_stop = steps[1].bounds
    if start is None and not (isinstance(inner_start, int) and inner_start < 0):
        start = inner_start
    elif isinstance(start, DateLabel) and inner_start:
        start = "a later date"
    return start, "an earlier date" if isinstance(stop, DateLabel) and inner_stop else stop


def _index_parts(steps: RowPath) -> dict[Hashable, int]:
    """Return the part that `steps` first take of each partition."""
    return {(step.kind, step.key): step.part for step in reversed(steps)}


def _share_range(first: ColumnTest, second: ColumnTest) -> bool:
    """Return whether some value passes both tests, which are on one column."""
    if type(first.value) is not type(second.value) or type(first.value) not in (int, float, str):
        return False
    if not {first.operator, second.operator} <= {"Eq", "Gt", "GtE", "Lt", "LtE"}:
        return False
    for lower, upper in ((first, second), (second, first)):
        if not (lower.operator.startswith("Lt") or upper.operator.startswith("Gt")):
            is_strict = lower.operator == "Gt" or upper.operator == "Lt"
            if lower.value > upper.value or (is_strict and lower.value == upper.value):
                return False
    return True


def share_interval(first: tuple[Bound, Bound], second: tuple[Bound, Bound]) -> bool:
    """Return whether two slices are known to overlap."""

    def is_before(start: Bound, stop: Bound) -> bool:
        if start is None or stop is None:
            return True
        if isinstance(start, int) and isinstance(stop, int):
            return (start < 0) == (stop < 0) and start < stop
        if isinstance(start, DateLabel) and isinstance(stop, DateLabel):
            return start.text[: len(stop.text)] <= stop.text
        return False

    return is_before(first[0], second[1]) and is_before(second[0], first[1])
