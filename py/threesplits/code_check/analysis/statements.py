"""Execution of statements, and of a whole program."""

import ast

from threesplits.code_check import libraries
from threesplits.code_check.analysis import containers, indexing, operators
from threesplits.code_check.analysis.context import AnalysisLimitError
from threesplits.code_check.analysis.facts import Facts, ModelUse
from threesplits.code_check.analysis.loops import LoopInterpreter
from threesplits.code_check.analysis.values import (
    UNKNOWN,
    Call,
    Constant,
    Data,
    Entries,
    Function,
    Instance,
    Items,
    Scope,
    Symbol,
    UserClass,
    Value,
    add_marks,
    combine_data,
    get_condition_marks,
    get_marks,
    get_strings,
    join_values,
)
from threesplits.code_check.limits import check_nesting
from threesplits.code_check.source import parse_code
from threesplits.core.errors import InputError

INTERNAL_ERROR_MESSAGE = "The analysis stopped here, at a fault in the checker:"


def interpret_program(statements: list[ast.stmt]) -> Facts:
    """Interpret `statements`, then each function that they define and never call."""
    interpreter = Interpreter()
    try:
        for statement in statements:
            try:
                interpreter.execute_block([statement])
            except RecursionError:
                interpreter.line = statement.lineno
                interpreter.record_gap("This statement is nested too deeply to follow.")
        interpreter.run_uncalled_functions()
    except AnalysisLimitError, RecursionError:
        interpreter.record_gap("The analysis stopped here, at its limit on steps or scores.")
    except Exception as error:  # A fault in one file must not stop the others, nor read as clean.
        interpreter.record_gap(f"{INTERNAL_ERROR_MESSAGE} {error!r}")
    return interpreter.facts


class Interpreter(LoopInterpreter):
    """Executes statements. Both sides of a branch run, and their variables are joined."""

    def __init__(self) -> None:
        super().__init__()
        self.returned: list[Value] = []
        self.defined: dict[ast.AST, tuple[Function, UserClass | None]] = {}

    def execute_block(self, statements: list[ast.stmt]) -> bool:
        """Execute `statements`, and return whether control reaches their end."""
        for statement in statements:
            self.line = statement.lineno
            if not self._execute_statement(statement):
                return False
        return True

    def run_function_body(self, function: Function, scope: Scope) -> Value:
        """Return the result of the body of `function`, with its parameters bound in `scope`."""
        outer = self.scope, self.returned, self.yielded, self.condition_marks
        self.scope, self.returned, self.yielded, self.condition_marks = scope, [], [], frozenset()
        try:
            if isinstance(function.node, ast.Lambda):
                return self.evaluate_expression(function.node.body)
            self.execute_block(function.node.body)
            return Items(self.yielded, False) if self.yielded else join_values(self.returned)
        finally:
            self.scope, self.returned, self.yielded, self.condition_marks = outer

    def run_uncalled_functions(self) -> None:
        """Run each entry point that the program never calls, on unrelated tables."""
        pending = [pair for node, pair in self.defined.items() if node not in self.called]
        referenced = {
            getattr(node.func, "id", None) or getattr(node.func, "attr", None)
            for function, _ in pending
            for node in ast.walk(function.node)
            if isinstance(node, ast.Call)
        }
        pending.sort(key=lambda pair: getattr(pair[0].node, "name", "") in referenced)
        first_order = self.create_id()
        for function, user_class in pending:
            if function.node in self.called:
                continue
            names = [parameter.arg for parameter in function.node.args.args]
            keywords: dict[str, Value] = {
                name: Data(self.create_rows()) for name in names if name not in function.defaults
            }
            if user_class and names:
                keywords[names[0]] = Instance(user_class, {})
            # What such a function cannot trace is its caller's to supply, so it is no gap.
            gaps, untraced = dict(self.facts.gaps), list(self.facts.untraced_scores)
            first_index = len(self.facts.uses)
            self.call_value(function, Call("", [], keywords))
            self.facts.gaps, self.facts.untraced_scores = gaps, untraced
            # Nor does it score the program's own models, since the program never calls it.
            self.facts.uses[first_index:] = [
                use
                for use in self.facts.uses[first_index:]
                if use.fits and use.fits[0].order > first_order
            ]

    def run_magic(self, call: Call) -> Value:
        """Execute the code in an exported `%time` or `%%time`, as if it were all on this line."""
        texts = get_strings(Items(call.arguments)) or [""]
        code = f"%%{texts[0]}\n{texts[-1]}" if len(texts) == 3 else "%" + " ".join(texts).strip()
        line, gaps = self.line, dict[int, str]()
        self.count_steps(len(code) // 4)
        try:
            check_nesting(code)
            statements = parse_code(code, 0, gaps)
        except SyntaxError, InputError:
            statements, gaps = [], {line: "The code in this magic could not be parsed."}
        for message in gaps.values():
            self.record_gap(message)
        for statement in statements:
            for node in ast.walk(statement):
                vars(node).update(lineno=line, end_lineno=line)
        self.execute_block(statements)
        return UNKNOWN

    def _execute_statement(self, node: ast.stmt) -> bool:
        self.count_steps()
        match node:
            case ast.Expr():
                self.evaluate_expression(node.value)
            case ast.Assign():
                value = self.evaluate_expression(node.value)
                if isinstance(value, Constant) and type(value.value) in (int, float):
                    value = add_marks(value, self.condition_marks)
                if self.row_loop and _is_accumulation(node):
                    value = self._mark_total(node.targets[0], value)
                for target in node.targets:
                    self.assign_target(target, value)
            case ast.AnnAssign():
                value = self.evaluate_expression(node.value) if node.value else UNKNOWN
                self.assign_target(node.target, value)
            case ast.AugAssign():
                self._execute_augmented(node)
            case ast.Import() | ast.ImportFrom():
                self._execute_import(node)
            case ast.For() | ast.AsyncFor():
                self.run_loop(node.target, node.iter, lambda: self.execute_block(node.body))
                self.execute_block(node.orelse)
            case ast.While():
                with self.enter_loop():
                    self.evaluate_expression(node.test)
                    self.execute_block(node.body)
                    self.evaluate_expression(node.test)
                self.execute_block(node.orelse)
            case ast.If():
                return self._execute_if(node)
            case ast.Match():
                self.evaluate_expression(node.subject)
                return self._execute_branches([*(case.body for case in node.cases), []])
            case ast.With() | ast.AsyncWith():
                for item in node.items:
                    value = self.evaluate_expression(item.context_expr)
                    if item.optional_vars:
                        self.assign_target(item.optional_vars, value)
                return self.execute_block(node.body)
            case ast.Try() | ast.TryStar():
                handlers = [handler.body for handler in node.handlers]
                is_reached = self._execute_branches([*handlers, node.body + node.orelse])
                return self.execute_block(node.finalbody) and is_reached
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                function = self.create_function(node)
                self.write_variable(node.name, function)
                if self.scope is self.module_scope:
                    self.defined[node] = (function, None)
            case ast.ClassDef():
                self._define_class(node)
            case ast.Return():
                value = self.evaluate_expression(node.value) if node.value else UNKNOWN
                self.returned.append(add_marks(value, self.condition_marks))
                return False
            case ast.Raise():
                return False
            case ast.Assert():
                self.evaluate_expression(node.test)
            case ast.Global() | ast.Nonlocal():
                self.scope.outer_names |= frozenset(node.names)
            case ast.Delete():
                for target in node.targets:
                    if isinstance(target, ast.Subscript):
                        self._delete_column(target)
        return True

    def _execute_if(self, node: ast.If) -> bool:
        test = self.evaluate_expression(node.test)
        if isinstance(test, Constant) and self.is_decided(test):
            return self.execute_block(node.body if test.value else node.orelse)
        outer_marks = self.condition_marks
        self.condition_marks |= get_condition_marks(test)
        partition = self.create_id() if self.summary_depth and _fills_two_lists(node) else None
        is_reached = self._execute_branches([node.body, node.orelse], partition)
        self.condition_marks = outer_marks
        return is_reached

    def _execute_branches(
        self, branches: list[list[ast.stmt]], partition: int | None = None
    ) -> bool:
        """Run each branch. With `partition`, each one appends its own part of the rows."""
        scope, before, outer_step = self.scope, self.scope.variables, self.branch_step
        self.count_steps(len(before) // 50)
        outcomes = []
        self.branch_depth += 1
        try:
            for part, branch in enumerate(branches):
                if partition:
                    self.branch_step = self.get_step("part", ("branch", partition), part)
                scope.variables = dict(before) if branch else before
                if self.execute_block(branch):
                    outcomes.append(scope.variables)
        finally:
            self.branch_depth -= 1
            self.branch_step = outer_step
        changed = {
            name
            for variables in outcomes
            if variables is not before
            for name, value in variables.items()
            if before.get(name) is not value
        }
        scope.variables = before | {
            name: join_values([variables[name] for variables in outcomes if name in variables])
            for name in sorted(changed)
        }
        return bool(outcomes)

    def _execute_augmented(self, node: ast.AugAssign) -> None:
        current, value = self.evaluate_expression(node.target), self.evaluate_expression(node.value)
        if isinstance(current, Items) and isinstance(node.op, ast.Add):
            containers.extend_items(self, current, Items(*containers.get_iteration(value)))
            return
        result = operators.apply_binary(self, node.op, current, value)
        if isinstance(current, Data) and isinstance(result, Data) and current.rows:
            current.marks = result.marks  # Arrays are updated in place.
        self.assign_target(node.target, self._mark_total(node.target, result))

    def _mark_total(self, target: ast.expr, total: Value) -> Value:
        """Mark `total` as a statistic, if `target` accumulates it over a loop's rows."""
        kind: type[Value]
        summed: Value
        match target:
            case ast.Name(name) if isinstance(total, Data) and total.column:
                kind, summed = Constant, total
            case ast.Subscript(ast.Name(name), ast.Name() | ast.Tuple() as key) if self.row_loop:
                kind, summed = Entries, combine_data([self.evaluate_expression(key)]) or UNKNOWN
            case _:
                return total
        initial = self.row_loop.variables.get(name) if self.row_loop else None
        if type(initial) is not kind or initial is not self.scope.variables.get(name):
            return total
        if not isinstance(summed, Data) or get_marks(summed, ModelUse):
            return total
        return Data(marks=summed.marks | self.mark_learning("statistic", name, Data(summed.rows)))

    def _execute_import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            if isinstance(node, ast.Import):
                path = alias.name if alias.asname else alias.name.partition(".")[0]
                self.write_variable(alias.asname or path, Symbol(path))
                continue
            module = "." * node.level + (node.module or "")
            if alias.name != "*":
                self.write_variable(alias.asname or alias.name, Symbol(f"{module}.{alias.name}"))
            elif all(
                name.partition(".")[0] in libraries.KNOWN_PACKAGES for name in self.star_packages
            ):
                self.star_packages.append(module)

    def _define_class(self, node: ast.ClassDef) -> None:
        members: dict[str, Value] = {}
        library_bases: set[str] = set()
        for base in map(self.evaluate_expression, reversed(node.bases)):
            if isinstance(base, UserClass):
                members |= base.members
                library_bases |= base.library_bases
            elif isinstance(base, Symbol):
                library_bases.add(base.path.rpartition(".")[2])
        inherited = UserClass(node.name, dict(members), frozenset(library_bases))
        outer, self.scope = self.scope, Scope(members, self.scope)
        try:
            self.execute_block(node.body)
            user_class = UserClass(node.name, self.scope.variables, frozenset(library_bases))
        finally:
            self.scope = outer
        for member in user_class.members.values():
            if isinstance(member, Function) and member.scope.parent is outer:
                member.scope = outer
                self.base_classes[member.node] = inherited
                self.defined[member.node] = (member, user_class)
        self.write_variable(node.name, user_class)

    def _delete_column(self, target: ast.Subscript) -> None:
        owner = self.evaluate_expression(target.value)
        if isinstance(owner, Data):
            names = get_strings(self.evaluate_expression(target.slice)) or []
            owner.marks = indexing.drop_column_marks(owner.marks, names) | self.condition_marks


def _is_accumulation(node: ast.Assign) -> bool:
    """Return whether `node` is like `total = total + x` or `counts[x] = counts.get(x, 0) + 1`."""
    match node:
        case ast.Assign(
            [ast.Name(name) | ast.Subscript(ast.Name(name))],
            ast.BinOp(
                ast.Name(read)
                | ast.Subscript(ast.Name(read))
                | ast.Call(ast.Attribute(ast.Name(read))),
                ast.Add(),
            ),
        ):
            return name == read
    return False


def _fills_two_lists(node: ast.If) -> bool:
    """Return whether both branches of `node` append to lists, and never to the same one."""
    first, second = _find_appended(node.body), _find_appended(node.orelse)
    return bool(first and second) and first.isdisjoint(second)


def _find_appended(statements: list[ast.stmt]) -> set[str]:
    names = set()
    for statement in statements:
        match statement:
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append"))):
                names.add(name)
    return names
