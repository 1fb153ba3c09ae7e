"""Evaluation of expressions and assignment to targets."""

import ast
import builtins
import re
from abc import abstractmethod
from types import NoneType

from threesplits.code_check import libraries
from threesplits.code_check.analysis import (
    containers,
    functions,
    indexing,
    operators,
    paths,
    splitting,
)
from threesplits.code_check.analysis.calls import CallInterpreter
from threesplits.code_check.analysis.rows import (
    Bound,
    DateLabel,
    UndefinedName,
    is_generated,
)
from threesplits.code_check.analysis.values import (
    MAX_ITEM_COUNT,
    UNKNOWN,
    Call,
    Constant,
    Data,
    Entries,
    Function,
    Instance,
    Items,
    LibraryObject,
    LoopColumn,
    Scope,
    Symbol,
    Value,
    add_marks,
    combine_data,
    count_contents,
    get_condition_marks,
    join_values,
    tag_marks,
)

type Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp

_ISO_DATE = re.compile(r"\d{4}(-\d\d){0,2}([ T][\d:]+)?")


class ExpressionInterpreter(CallInterpreter):
    """Evaluates expressions in the current scope."""

    def __init__(self) -> None:
        super().__init__()
        self.scope = self.module_scope = Scope({})
        self.yielded: list[Value] = []
        self.star_packages: list[str] = []
        self.loop_variables: dict[str, int] = {}  # The latest loop that bound each name.
        self.row_indices: set[str] = set()  # Variables of enclosing `range(len(rows))` loops.
        self.undefined: dict[str, Value] = {}

    def evaluate_expression(self, node: ast.expr) -> Value:
        """Return the abstract value of `node`, and apply its effects."""
        self.step_count += 1
        if type(node) is ast.Name:  # For the commonest nodes, this is faster than `match`.
            return self._read_variable(node.id)
        if type(node) is ast.Constant:
            return Constant(node.value)
        self.count_steps(0)
        if type(node) is ast.Call:
            return self._evaluate_call(node)
        if type(node) is ast.Subscript:
            return self._evaluate_subscript(node)
        match node:
            case ast.Attribute():
                return self.read_attribute(self.evaluate_expression(node.value), node.attr)
            case ast.List() | ast.Tuple() | ast.Set():
                return self._evaluate_items(node.elts)
            case ast.BinOp():
                left = self.evaluate_expression(node.left)
                right = self.evaluate_expression(node.right)
                return operators.apply_binary(self, node.op, left, right)
            case ast.Compare():
                values = [self.evaluate_expression(item) for item in (node.left, *node.comparators)]
                return operators.apply_comparison(self, node, values)
            case ast.UnaryOp():
                return operators.apply_unary(self, node.op, self.evaluate_expression(node.operand))
            case ast.Dict():
                return self._evaluate_dictionary(node)
            case ast.Lambda():
                return self.create_function(node)
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                return self.evaluate_comprehension(node)
            case ast.BoolOp():
                return join_values([self.evaluate_expression(item) for item in node.values])
            case ast.IfExp():
                test = self.evaluate_expression(node.test)
                branches = [node.body, node.orelse]
                if isinstance(test, Constant) and self.is_decided(test):
                    branches = [node.body if test.value else node.orelse]
                result = join_values([self.evaluate_expression(item) for item in branches])
                if result is UNKNOWN:
                    return combine_data([test]) or result
                return add_marks(result, get_condition_marks(test))
            case ast.JoinedStr() | ast.TemplateStr():
                parts = [self.evaluate_expression(item) for item in node.values]
                texts = [part.value for part in parts if isinstance(part, Constant)]
                if len(texts) == len(parts) and all(isinstance(text, str) for text in texts):
                    return Constant("".join(map(str, texts))[: operators.MAX_STRING_LENGTH])
                if listed := paths.join_listed_name(self, parts):
                    return listed
                if (row := combine_data(parts)) and row.is_element:
                    return row  # Such as the path of a row's file.
            case ast.FormattedValue() | ast.Interpolation() | ast.Await() | ast.Starred():
                return self.evaluate_expression(node.value)
            case ast.NamedExpr():
                value = self.evaluate_expression(node.value)
                self.assign_target(node.target, value)
                return value
            case ast.Yield(value=ast.expr() as yielded):
                self.yielded.append(self.evaluate_expression(yielded))
            case ast.YieldFrom():
                self.yielded.append(containers.get_element(self.evaluate_expression(node.value)))
            case ast.Slice():
                start, stop = self._evaluate_bound(node.lower), self._evaluate_bound(node.upper)
                if node.step and (stride := self._evaluate_bound(node.step)) not in (1, -1):
                    start = stop = f"{start}:{stop}:{stride}"
                return indexing.SliceValue(start, stop)
        return UNKNOWN

    def assign_target(self, target: ast.expr, value: Value) -> None:
        """Apply `target = value`."""
        match target:
            case ast.Name():
                self.write_variable(target.id, value)
            case ast.Starred():
                self.assign_target(target.value, Items([value], False))
            case ast.Tuple() | ast.List():
                parts = containers.unpack_value(self, value, len(target.elts))
                for element, part in zip(target.elts, parts, strict=True):
                    self.assign_target(element, part)
            case ast.Subscript():
                owner, key = self.evaluate_expression(target.value), self._evaluate_key(target)
                if isinstance(owner, Data):
                    indexing.write_subscript(self, owner, key, value)
                elif isinstance(owner, Entries):
                    containers.write_entry(owner, key, value)
                elif isinstance(owner, Items):
                    containers.extend_items(self, owner, Items([value], False))
            case ast.Attribute():
                owner = self.evaluate_expression(target.value)
                if isinstance(owner, Instance):
                    owner.attributes[target.attr] = value
                elif isinstance(owner, LibraryObject):
                    owner.version += 1
                elif isinstance(owner, Data) and target.attr == "columns":
                    owner.marks = tag_marks(owner.marks, None)
                elif isinstance(owner, Data) and target.attr != "index":
                    indexing.write_subscript(self, owner, Constant(target.attr), value)

    def write_variable(self, name: str, value: Value) -> None:
        """Bind `name` in the scope that owns it."""
        scope = self.scope
        if name in scope.outer_names:
            while scope.parent and (scope is self.scope or name not in scope.variables):
                scope = scope.parent
        scope.variables[name] = value

    def create_function(
        self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    ) -> Function:
        """Return the function `node`, closed over the current scope."""
        parameters = node.args
        positional = reversed(parameters.posonlyargs + parameters.args)
        pairs = [
            *zip(positional, reversed(parameters.defaults), strict=False),
            *zip(parameters.kwonlyargs, parameters.kw_defaults, strict=True),
        ]
        defaults = {
            name.arg: fix_constant(self.evaluate_expression(value))
            for name, value in pairs
            if value
        }
        return Function(node, self.scope, defaults)

    def _read_variable(self, name: str) -> Value:
        scope: Scope | None = self.scope
        while scope and name not in scope.variables:
            scope = scope.parent
        if scope is None and name not in self.undefined:
            self.undefined[name] = self._resolve_undefined(name)
        value = (scope.variables if scope else self.undefined)[name]
        # Operations on a value take time in proportion to its size.
        if type(value) is Data:
            self.step_count += (len(value.marks) + sum(map(len, value.rows))) // 8
        elif type(value) in (Items, Entries, Instance):
            self.step_count += count_contents(value) // 4
        return value

    def _resolve_undefined(self, name: str) -> Value:
        """Return a built-in, a conventional module alias, or else data defined elsewhere."""
        if name.startswith("__"):
            return UNKNOWN
        if hasattr(builtins, name) or name in ("display", "get_ipython"):
            return Symbol(f"builtins.{name}")
        if name in libraries.KNOWN_PACKAGES or name in libraries.DISPLAY_PACKAGES:
            return Symbol(name)
        return Data(self.create_rows(key=UndefinedName(name)))

    def _evaluate_call(self, node: ast.Call) -> Value:
        function = node.func
        receiver = function.value if isinstance(function, ast.Attribute) else None
        callee = self.evaluate_expression(receiver or function)
        name = getattr(function, "attr" if receiver else "id", "the function")
        call = Call(name, self._evaluate_items(node.args).values if node.args else [])
        for keyword in node.keywords:
            value = self.evaluate_expression(keyword.value)
            if keyword.arg:
                call.keywords[keyword.arg] = value
            elif isinstance(value, Entries):
                call.keywords |= {str(key): item for key, item in value.values.items()}
        if type(callee) in (Function, Instance):
            _fix_literals(node, call)
        self.line = function.end_lineno or node.lineno
        if not receiver:
            if callee is self.undefined.get(name) and not isinstance(callee, Symbol):
                callee = Symbol(f"{self._guess_package(name)}.{name}")
            return self.call_value(callee, call)
        if name == "optimize" and not isinstance(callee, Instance):
            return functions.run_objective(self, call)
        if name == "eval" and isinstance(expression := call.get_constant(0, "expr"), str):
            call.arguments += map(self._read_variable, re.findall(r"@(\w+)", expression))
        if name in ("run_cell_magic", "run_line_magic", "magic"):
            return self.run_magic(call)
        return self.call_method(callee, call)

    @abstractmethod
    def evaluate_comprehension(self, node: Comprehension) -> Value:
        """Return the list or dictionary that `node` builds."""

    @abstractmethod
    def run_magic(self, call: Call) -> Value:
        """Model a magic in a notebook that was exported as a script."""

    def _guess_package(self, name: str) -> str:
        """Return the package of a function that is called but never defined or imported."""
        if name in libraries.FUNCTIONS or name.endswith(libraries.METRIC_SUFFIXES):
            return "sklearn"
        return self.star_packages[-1] if self.star_packages else "unknown"

    def _evaluate_items(self, nodes: list[ast.expr]) -> Items:
        items = Items([])
        for node in nodes:
            value = self.evaluate_expression(node)
            if type(node) is not ast.Starred:
                items.values.append(value)
            elif isinstance(value, Items):
                items.values += value.values
                items.is_exact &= value.is_exact
            else:
                items.values.append(value)
                items.is_exact = False
        if len(items.values) > MAX_ITEM_COUNT:
            return Items([join_values(items.values)], False)
        return items

    def _evaluate_dictionary(self, node: ast.Dict) -> Entries:
        entries = Entries({})
        for key, item in zip(node.keys, node.values, strict=True):
            value = self.evaluate_expression(item)
            if key:
                containers.write_entry(entries, self.evaluate_expression(key), value)
            elif isinstance(value, Entries):
                entries.values |= value.values
        return entries

    def _evaluate_subscript(self, node: ast.Subscript) -> Value:
        owner = self.evaluate_expression(node.value)
        if isinstance(owner, Symbol) and owner.path.endswith((".r_", ".c_")):
            path = "numpy.vstack" if owner.path.endswith("r_") else "numpy.hstack"
            return self.call_value(Symbol(path), Call(path, [self.evaluate_expression(node.slice)]))
        key = self._evaluate_key(node)
        self.line = node.lineno
        if isinstance(owner, splitting.Folds) and type(key) not in (Constant, indexing.SliceValue):
            return splitting.select_fold(self, owner, ast.unparse(node.slice))
        rows = key.rows if isinstance(key, indexing.AxisKeys) else key
        is_inclusive = getattr(node.value, "attr", None) == "loc"
        if is_inclusive and isinstance(rows, indexing.SliceValue) and isinstance(rows.stop, int):
            rows.stop += 1
        item = containers.read_item(self, owner, key)
        if isinstance(node.slice, ast.BinOp) and isinstance(item, Data) and item.is_element:
            item = item.derive(marks=indexing.create_unresolved_marks(ast.unparse(node.slice)))
        if isinstance(owner, Data) and isinstance(item, Data):
            axes = getattr(node.slice, "elts", None) or [node.slice]
            if isinstance(first := axes[0], ast.Name):
                indexing.mark_unresolved(owner, item, self._read_variable(first.id), first.id)
                is_cell = item.column and axes[1:] and first.id in self.loop_variables
                is_computed = is_cell and is_generated(owner.rows)
                item.is_element |= bool(item.rows and (is_computed or first.id in self.row_indices))
            if isinstance(last := axes[-1], ast.Name) and last.id in self.loop_variables:
                item.marks |= {(None, LoopColumn(self.loop_variables[last.id]))}
        return item

    def _evaluate_key(self, node: ast.Subscript) -> Value:
        key = self.evaluate_expression(node.slice)
        if isinstance(node.slice, ast.Tuple) and isinstance(key, Items) and key.values:
            return indexing.AxisKeys(key.values[0], key.values[1] if key.values[1:] else UNKNOWN)
        return key

    def _evaluate_bound(self, node: ast.expr | None) -> Bound:
        if node is None:
            return None
        value = self.evaluate_expression(node)
        if isinstance(value, Constant) and (value.value is None or isinstance(value.value, int)):
            return value.value
        if isinstance(value, Constant) and _ISO_DATE.fullmatch(str(value.value)):
            return DateLabel(str(value.value))
        text = ast.unparse(node)
        self.count_steps(len(text) // 2)
        return text


def fix_constant(value: Value) -> Value:
    """Return a flag or mode, such as `train=True`, with `is_fixed` set. Others are unchanged."""
    if isinstance(value, Constant) and isinstance(value.value, (bool, str, NoneType)):
        return Constant(value.value, True)
    return value


def _fix_literals(node: ast.Call, call: Call) -> None:
    """Apply `fix_constant` to the arguments of `call` that are literals in `node`."""
    for index, argument in enumerate(node.args[: len(call.arguments)]):
        if isinstance(argument, ast.Constant):
            call.arguments[index] = fix_constant(call.arguments[index])
    for keyword in node.keywords:
        if keyword.arg and isinstance(keyword.value, ast.Constant):
            call.keywords[keyword.arg] = fix_constant(call.keywords[keyword.arg])
