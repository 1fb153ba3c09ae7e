"""Models of arithmetic, comparison and inversion."""

import ast
import operator
from collections.abc import Callable
from typing import Any

from threesplits.code_check.analysis.containers import convert_to_list
from threesplits.code_check.analysis.context import Context
from threesplits.code_check.analysis.facts import ModelUse
from threesplits.code_check.analysis.formulas import multiply_matrices
from threesplits.code_check.analysis.frames import MEMBERSHIP, create_mask
from threesplits.code_check.analysis.indexing import exclude_rows, invert_step
from threesplits.code_check.analysis.paths import join_listed_name
from threesplits.code_check.analysis.rows import ColumnTest, is_loaded, share_rows
from threesplits.code_check.analysis.scoring import (
    apply_threshold,
    compare_with_labels,
    promote_residuals,
    record_choice,
)
from threesplits.code_check.analysis.splitting import concatenate_rows, copy_rows
from threesplits.code_check.analysis.values import (
    MAX_ITEM_COUNT,
    UNKNOWN,
    Call,
    Constant,
    Data,
    Items,
    LibraryObject,
    Value,
    collect_data,
    combine_data,
    find_data,
    get_marks,
    get_strings,
)

MAX_STRING_LENGTH = 500
_EQUALITY_TESTS: dict[type[ast.cmpop], Callable[[Any, Any], bool]] = {
    ast.Eq: operator.eq,
    ast.Is: operator.eq,
    ast.NotEq: operator.ne,
    ast.IsNot: operator.ne,
}


def apply_binary(context: Context, operation: ast.operator, left: Value, right: Value) -> Value:
    """Return the result of an arithmetic or bitwise operator."""
    if isinstance(left, Constant) and isinstance(right, Constant):
        strings = get_strings(Items([left, right]))
        if strings and isinstance(operation, (ast.Add, ast.Div)):
            text = ("/" if isinstance(operation, ast.Div) else "").join(strings)
            return Constant(text) if len(text) < MAX_STRING_LENGTH else UNKNOWN
        return UNKNOWN
    is_joined = isinstance(operation, (ast.Add, ast.Div)) and (
        get_strings(left) or get_strings(right) or (isinstance(right, Data) and right.is_element)
    )
    if is_joined and (listed := join_listed_name(context, [left, right])):
        return listed
    has_list = any(isinstance(it, Data) and it.is_list and it.rows for it in (left, right))
    if has_list and (joined := _join_lists(context, operation, left, right)):
        return joined
    if isinstance(left, Items):
        if isinstance(operation, ast.Add) and isinstance(right, Items):
            values = left.values + right.values
            is_exact = left.is_exact and right.is_exact and len(values) < MAX_ITEM_COUNT
            return Items(values[:MAX_ITEM_COUNT], is_exact)
        if isinstance(operation, ast.Mult) and not (isinstance(right, Data) and right.rows):
            return Items((left.values * 2)[:MAX_ITEM_COUNT], False)
    if isinstance(operation, ast.MatMult) and (product := multiply_matrices(context, left, right)):
        return product
    operands = find_data([left, right])
    result = combine_data(operands)
    if result is None:
        return UNKNOWN
    result.is_transposed = len(operands) == 1 and operands[0].is_transposed
    if not isinstance(operation, (ast.Sub, ast.MatMult)):
        promote_residuals(result)
    if isinstance(operation, ast.Add) and _are_separate(operands):
        return concatenate_rows(context, Call("concatenate", [Items([left, right])]))
    slices = {data.rows for data in operands if data.rows and data.rows[0][-1].kind == "slice"}
    if len(slices) > 1 and not is_loaded(result.rows):
        result.rows = context.create_rows("synthetic")  # Points between those of a grid.
    if isinstance(operation, ast.Sub):
        if len(operands) == 2 and all(data.is_index for data in operands):
            return exclude_rows(context, *operands)  # A difference of sets.
        compare_with_labels(context, operands, is_residual=True)
    if isinstance(operation, (ast.BitAnd, ast.BitOr)) and any(data.mask for data in operands):
        labels = {fit.label_column for use in get_marks(result, ModelUse) for fit in use.fits}
        if any(data.column in labels and not get_marks(data, ModelUse) for data in operands):
            compare_with_labels(context, operands)  # A cell of the confusion matrix.
        return create_mask(context, result, None)
    return result


def _join_lists(
    context: Context, operation: ast.operator, left: Value, right: Value
) -> Data | None:
    """Return the result of `+` or `*` on a list of rows, or `None` if it is arithmetic."""
    if isinstance(operation, ast.Mult) and isinstance(left, Data) and not find_data([right]):
        return (
            None
            if left.is_element
            else convert_to_list(copy_rows(context, left, "A repeated list"))
        )
    lists = [
        convert_to_list(data)
        for value in (left, right)
        if (data := collect_data(value)) and (isinstance(value, Items) or data.is_list)
    ]
    if not isinstance(operation, ast.Add) or len(lists) < 2 or any(it.is_element for it in lists):
        return None
    joined = collect_data(concatenate_rows(context, Call("The + operator", [Items([*lists])])))
    return joined and convert_to_list(joined)


def _is_never_none(value: Value) -> bool:
    """Return whether `value` is a library object or a statistic on every branch."""
    if isinstance(value, Data):
        return bool(value.marks) and not (value.rows or value.is_optional)
    return isinstance(value, LibraryObject) and not value.is_optional


def _are_separate(operands: list[Data]) -> bool:
    """Return whether `operands` are two whole lists of different rows, so that `+` joins them."""
    if len(operands) != 2 or any(it.is_element or not is_loaded(it.rows) for it in operands):
        return False
    first, second = operands
    return not (share_rows(first.rows, second.rows) or get_marks(combine_data(operands), ModelUse))


def apply_comparison(context: Context, node: ast.Compare, values: list[Value]) -> Value:
    """Return the result of a comparison: a constant, a mask or an unknown value."""
    operation, (left, right) = node.ops[0], values[:2]
    test = _EQUALITY_TESTS.get(type(operation))
    if test and len(values) == 2 and isinstance(right, Constant):
        if isinstance(left, Constant) and context.is_decided(left):
            return Constant(test(left.value, right.value), left.is_fixed)
        if isinstance(operation, (ast.Is, ast.IsNot)):
            is_object = _is_never_none(left)
            return Constant(isinstance(operation, ast.IsNot), True) if is_object else UNKNOWN
    operands = find_data(values)
    result = combine_data(operands)
    if result is None:
        return UNKNOWN
    if test:
        compare_with_labels(context, operands)
    elif get_marks(result, ModelUse):
        record_choice(context, result)
        result = apply_threshold(context, result, right)
    key = None
    if isinstance(right, Constant) and result.column:
        key = ColumnTest(result.column, type(operation).__name__, right.value)
    return create_mask(context, result, key, MEMBERSHIP if test and not result.column else "")


def apply_unary(context: Context, operation: ast.unaryop, operand: Value) -> Value:
    """Return the result of `not`, `-`, `+` or `~`."""
    if isinstance(operand, Constant):
        if isinstance(operation, ast.Not):
            is_decided = context.is_decided(operand)
            return Constant(not operand.value, operand.is_fixed) if is_decided else UNKNOWN
        if isinstance(operation, ast.USub) and isinstance(operand.value, (int, float)):
            return Constant(-operand.value)
    if not isinstance(operand, Data):
        return UNKNOWN
    result = operand.derive()
    result.mask = operand.mask and invert_step(context, operand.mask)
    return result
