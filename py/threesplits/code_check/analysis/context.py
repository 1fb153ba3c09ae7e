"""The interpreter's state, shared with the models of library calls."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from threesplits.code_check.analysis.facts import Facts, Learning
from threesplits.code_check.analysis.rows import Bound, RowSet, RowStep, StepKind
from threesplits.code_check.analysis.values import (
    Call,
    Constant,
    Data,
    Items,
    LibraryObject,
    Marks,
    Value,
    collect_data,
    combine_data,
    iter_leaves,
)
from threesplits.code_check.limits import MAX_ANALYSIS_STEPS


class AnalysisLimitError(Exception):
    """The analysis exceeded its limit on steps or on model uses."""


@dataclass(slots=True)
class RowLoop:
    """A loop over the rows of a table.

    `variables` and `branch_depth` are those before the loop. `appended` holds the rows that its
    body has unconditionally appended to each list.
    """

    variables: dict[str, Value]
    branch_depth: int
    appended: dict[Items, RowSet] = field(default_factory=dict)
    repetitions: set[int] = field(default_factory=set)  # Inner loops of a constant length.


class Context(ABC):
    """The current line and loops, the interned row steps, and the recorded facts."""

    def __init__(self) -> None:
        self.facts = Facts()
        self.line = 1
        self.step_count = 0  # The work done so far, in units of one evaluated expression.
        self.loops: tuple[int, ...] = ()  # Enclosing loops that may try other settings.
        self.branch_depth = 0
        self.summary_depth = 0  # Enclosing loops whose body runs once, for all iterations.
        self.condition_marks: Marks = frozenset()  # What the enclosing `if` tests learned.
        self.branch_step: RowStep | None = None  # Set in an `if` that sorts rows into two lists.
        self.row_loop: RowLoop | None = None
        self.fold_loop_id = 0  # Objects with a lower identity outlive the enclosing loop's folds.
        self.seed: tuple[object, tuple[int, ...]] | None = None  # With its loops, until it is used.
        self.files: dict[Hashable, Value] = {}
        self.prefix_stops: dict[RowSet, Bound] = {}  # Of each concatenation's latest `[:stop]`.
        self._last_id = 0
        self._steps: dict[tuple[StepKind, Hashable, int], RowStep] = {}

    @abstractmethod
    def call_value(self, callee: Value, call: Call) -> Value:
        """Return the result of calling `callee`."""

    @abstractmethod
    def read_attribute(self, owner: Value, name: str) -> Value:
        """Return `owner.name`."""

    def count_steps(self, count: int = 1) -> None:
        """Add `count` steps. Raises `AnalysisLimitError` past `MAX_ANALYSIS_STEPS`."""
        self.step_count += count
        if self.step_count > MAX_ANALYSIS_STEPS:
            raise AnalysisLimitError

    def is_decided(self, value: Value) -> bool:
        """Return whether `value` is the same constant on each iteration of the enclosing loops."""
        return isinstance(value, Constant) and (value.is_fixed or not self.summary_depth)

    def is_one_row(self, data: Data) -> bool:
        """Return whether `data` is one row. After a loop, its rows stand for all that it saw."""
        return data.is_element and self.summary_depth > 0

    def create_id(self) -> int:
        """Return an integer greater than any returned before."""
        self._last_id += 1
        return self._last_id

    def get_step(self, kind: StepKind, key: Hashable, part: int = 0, name: str = "") -> RowStep:
        """Return the interned step. An integer `key` is from `create_id`, and varies in loops."""
        step = self._steps.get((kind, key, part))
        if step is None:
            loops = self.loops if isinstance(key, int) and kind not in ("fold", "copy") else ()
            step = self._steps[kind, key, part] = RowStep(kind, key, part, self.line, loops, name)
        return step

    def create_rows(
        self, kind: StepKind = "source", key: Hashable = None, name: str = ""
    ) -> RowSet:
        """Return the rows of the source `key`, or of a new source."""
        return ((self.get_step(kind, self.create_id() if key is None else key, 0, name),),)

    def create_indices(self) -> Data:
        """Return the positions of all rows of whichever table they later index."""
        return Data(self.create_rows("indices", "all"), is_index=True)

    def require_rows(self, value: Value | None) -> Data:
        """Return `value` as a table, with new rows if it has none."""
        # A generator or dataset object holds the rows that it was constructed with.
        held = combine_data(value.parts) if isinstance(value, LibraryObject) else None
        data = held or collect_data(value) or Data()
        if not data.rows:
            leaves = list(iter_leaves([value]))
            is_literal = leaves and all(isinstance(leaf, Constant) for leaf in leaves)
            data.rows = self.create_rows("synthetic" if is_literal else "untraced")
        return data

    def mark_learning(self, rule: str, name: str, data: Data) -> Marks:
        """Return the mark for learning from `data` on the current line, if it has many rows."""
        if self.is_one_row(data) or not data.rows:
            return frozenset()
        last = data.rows[0][-1]
        if last.loops and self.loops and all(isinstance(bound, str) for bound in last.bounds):
            return frozenset()  # A sliding window or a segment is one example.
        is_per_group = data.is_grouped or last.kind == "filter"
        column = data.column if is_per_group else None
        return frozenset([(None, Learning(rule, name, self.line, data.rows, column))])

    def record_gap(self, message: str) -> None:
        """Record that the current line could not be followed."""
        self.facts.gaps.setdefault(self.line, message)

    @contextmanager
    def enter_row_function(self, is_search: bool) -> Iterator[None]:
        """Run a function that a library calls on each row, or with `is_search` on each setting."""
        outer = self.row_loop
        self.row_loop = outer or RowLoop({}, self.branch_depth)
        try:
            with self.enter_loop(is_search):
                yield
        finally:
            self.row_loop = outer

    @contextmanager
    def enter_loop(self, is_search: bool = True) -> Iterator[None]:
        """Run a loop's body. Without `is_search`, the loop is over folds or batches."""
        outer = self.loops
        self.summary_depth += 1
        if is_search:
            self.loops = (*outer, self.create_id())
        try:
            yield
        finally:
            self.loops = outer
            self.summary_depth -= 1
