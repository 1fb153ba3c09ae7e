"""What the interpreter records, and the rules read."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from threesplits.code_check.analysis.rows import RowSet, RowStep

type EvaluationKind = Literal["prediction", "cross-validation", "search", "monitor"]

# Values of `Learning.rule` that are not rules.
OPAQUE = "opaque"  # Code that is not in the file saw the rows.
TUNING = "tuning"  # A setting that cross-validation on the rows chose.
THRESHOLD = "threshold"  # A curve of scores on the rows.
UNRESOLVED = "unresolved"  # A subscript with the text `name`, which may select rows or columns.

# The name of the rows of a forecast, which are known only from the labels that score it.
HORIZON = "horizon"
UNTRACED_SCORE_MESSAGE = "The predictions scored here were not traced to a fit."


@dataclass(frozen=True, slots=True)
class Learning:
    """An operation that learned from `rows`. `column` is the column that it summarised.

    `applied_filter` is set if the result was only used to choose rows. `applied_rows` is set if
    it reached only that part of a concatenation.
    """

    rule: str
    name: str
    line: int
    rows: RowSet
    column: str | None = None
    applied_filter: RowStep | None = None
    applied_rows: RowSet = ()


class ModelInputs(NamedTuple):
    """A model's inputs. `settings` is an integer if its constructor's arguments are all known."""

    settings: Hashable
    features: object
    labels: object


@dataclass(eq=False, slots=True)
class ModelFit:
    """A call that trained a model. Fits with equal `candidate` give the same model."""

    name: str
    line: int
    order: int
    rows: RowSet
    learnings: frozenset[Learning]
    label_column: str | None
    loops: tuple[int, ...]
    candidate: ModelInputs
    estimator_id: int
    is_baseline: bool
    is_incremental: bool  # The model keeps what it learned in earlier fits.
    label_loops: frozenset[int]  # Loops that fit another label on each iteration.


@dataclass(frozen=True, slots=True)
class Scoring:
    """A comparison of predictions with labels. `loops` are those that try other settings."""

    line: int
    blend: Hashable  # Equal for the members of an ensemble that is scored as one model.
    loops: tuple[int, ...]
    is_tuned: bool = False
    cutoffs: frozenset[object] = frozenset()  # Constant thresholds applied to the predictions.
    is_residual: bool = False  # The predictions were only subtracted or shown.


@dataclass(eq=False, slots=True)
class ModelUse:
    """A model applied to `rows`. It has several `fits` after a branch or incremental training."""

    kind: EvaluationKind
    line: int
    order: int
    fits: tuple[ModelFit, ...]
    rows: RowSet
    learnings: frozenset[Learning]
    scorings: list[Scoring] = field(default_factory=list)


@dataclass(slots=True)
class Facts:
    """The model uses of a program in execution order, and the lines that were not followed."""

    uses: list[ModelUse] = field(default_factory=list)
    gaps: dict[int, str] = field(default_factory=dict)
    untraced_scores: list[int] = field(default_factory=list)  # Metrics of no known model.
