"""Execution of `for` loops and comprehensions."""

import ast
from collections.abc import Callable

from threesplits.code_check.analysis import containers, files, indexing
from threesplits.code_check.analysis.context import RowLoop
from threesplits.code_check.analysis.expressions import (
    Comprehension,
    ExpressionInterpreter,
    fix_constant,
)
from threesplits.code_check.analysis.rows import extend_rows, has_step, is_loaded
from threesplits.code_check.analysis.values import (
    UNKNOWN,
    Constant,
    Data,
    Entries,
    IndexRange,
    Items,
    Scope,
    Value,
    collect_data,
    combine_data,
    find_data,
    get_condition_marks,
    get_marks,
    iter_leaves,
)


class LoopInterpreter(ExpressionInterpreter):
    """Runs a loop's body on each known item, or once on a value that stands for all of them."""

    def run_loop(
        self, target: ast.expr, iterable: ast.expr, run_body: Callable[[], object]
    ) -> None:
        """Run `for target in iterable`."""
        source = self.evaluate_expression(iterable)
        if isinstance(source, files.OpenFile):
            source = files.read_lines(self, source)
        values, is_exact = containers.get_iteration(source)
        if is_exact:
            for value in values:
                self.assign_target(target, fix_constant(value))
                run_body()
            return
        outer_count = len(self.loops)
        outer_row_loop = self.row_loop
        outer = outer_row_loop, self.fold_loop_id, self.row_indices
        elements = find_data(values)
        if isinstance(target, ast.Name) and _is_row_range(iterable):
            self.row_indices = self.row_indices | {target.id}
        if not self.row_loop and (
            self.row_indices or any(data.is_element and is_loaded(data.rows) for data in elements)
        ):
            self.count_steps(len(self.scope.variables) // 50)
            self.row_loop = RowLoop(dict(self.scope.variables), self.branch_depth)
        if any(data.is_index and has_step(data.rows, "fold") for data in elements):
            self.fold_loop_id = self.create_id()
        try:
            with self.enter_loop(containers.is_search_loop(self, values[0])):
                self.assign_target(target, values[0])
                if len(self.loops) > outer_count and isinstance(target, ast.Name):
                    self.loop_variables[target.id] = self.loops[-1]
                    if outer_row_loop and _has_constant_length(source):
                        outer_row_loop.repetitions.add(self.loops[-1])
                run_body()
        finally:
            self.row_loop, self.fold_loop_id, self.row_indices = outer

    def evaluate_comprehension(self, node: Comprehension) -> Value:
        """Return the list or dictionary that `node` builds."""
        if complement := self._evaluate_complement(node):
            return complement
        items, entries = Items([]), Entries({})
        outer_depth, is_in_row = self.summary_depth, bool(self.row_loop)

        def run_generators(index: int) -> None:
            if index < len(node.generators):
                generator = node.generators[index]

                def run_body() -> None:
                    for condition in generator.ifs:
                        if marks := get_condition_marks(self.evaluate_expression(condition)):
                            items.values.append(Data(marks=marks))
                        items.is_exact = False
                    run_generators(index + 1)

                self.run_loop(generator.target, generator.iter, run_body)
            elif isinstance(node, ast.DictComp):
                key = self.evaluate_expression(node.key)
                containers.write_entry(
                    entries, key, self.evaluate_expression(node.value or node.key)
                )
            else:
                item = self._evaluate_item(node.elt)
                is_filtered = node.generators[0].ifs and not is_in_row
                if is_filtered and isinstance(item, Data) and item.is_element:
                    step = self.get_step("filter", _get_filter_key(node) or self.create_id())
                    item = item.derive(extend_rows(item.rows, step))
                items.values.append(item)
                items.is_exact &= self.summary_depth == outer_depth

        outer, self.scope = self.scope, Scope({}, self.scope)
        try:
            run_generators(0)
        finally:
            self.scope = outer
        return entries if isinstance(node, ast.DictComp) else items

    def _evaluate_item(self, node: ast.expr) -> Value:
        """Return a comprehension's item. One that is computed from a row stands for that row."""
        item = self.evaluate_expression(node)
        if not any(leaf is UNKNOWN or type(leaf) is Data for leaf in iter_leaves([item])):
            return item
        row = combine_data(self.scope.variables.values())
        if not (row and row.is_element) or any(data.rows for data in find_data([item])):
            return item
        return combine_data([row, item]) or item

    def _evaluate_complement(self, node: Comprehension) -> Data | None:
        """Return `[i for i in indices if i not in removed]`, if `removed` is a sample of rows."""
        match node:
            case ast.ListComp(
                ast.Name(),
                [
                    ast.comprehension(
                        ifs=[ast.Compare(ast.Name(), [ast.NotIn()], [ast.Name() as name])]
                    )
                ],
            ):
                removed = collect_data(self.evaluate_expression(name))
                if removed and (removed.is_index or has_step(removed.rows, "random")):
                    indices = collect_data(self.evaluate_expression(node.generators[0].iter))
                    return indices and indexing.exclude_rows(self, indices, removed)
        return None


def _get_filter_key(node: Comprehension) -> str | None:
    """Return the conditions of the first generator as text, if they read only its own variable."""
    generator = node.generators[0]
    names = {it.id for test in generator.ifs for it in ast.walk(test) if isinstance(it, ast.Name)}
    if names - {getattr(generator.target, "id", None), "len", "str", "isinstance"}:
        return None
    return " and ".join(map(ast.unparse, generator.ifs))


def _has_constant_length(source: Value) -> bool:
    """Return whether `source` is a list of constants, or a range with a constant stop."""
    if isinstance(source, Items):
        return all(isinstance(item, Constant) for item in source.values)
    return any(span.stop for span in get_marks(collect_data(source), IndexRange))


def _is_row_range(node: ast.expr) -> bool:
    """Return whether `node` is `range(len(name))` or `range(name.shape[0])`, from any start."""
    match node:
        case ast.Call(func=ast.Name(id="range"), args=[stop] | [_, stop]):
            match stop:
                case (
                    ast.Call(func=ast.Name(id="len"), args=[ast.Name()])
                    | ast.Subscript(value=ast.Attribute(attr="shape"), slice=ast.Constant(value=0))
                ):
                    return True
    return False
