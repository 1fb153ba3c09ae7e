"""Calls and attributes: dispatch by the kind of value, and the program's own functions."""

import ast
from abc import abstractmethod
from dataclasses import replace

from threesplits.code_check import libraries
from threesplits.code_check.analysis import estimators, files, formulas, frames, functions
from threesplits.code_check.analysis.containers import call_container_method
from threesplits.code_check.analysis.context import Context
from threesplits.code_check.analysis.scoring import compare_with_labels
from threesplits.code_check.analysis.values import (
    UNKNOWN,
    BoundMethod,
    Call,
    Constant,
    Data,
    Entries,
    Function,
    Instance,
    Items,
    LibraryObject,
    Partial,
    Scope,
    Symbol,
    UserClass,
    Value,
    combine_data,
    find_data,
)

MAX_CALL_DEPTH = 12


class CallInterpreter(Context):
    """Resolves attributes and calls."""

    def __init__(self) -> None:
        super().__init__()
        self.called: set[ast.AST] = set()
        self.call_stack: list[Function] = []
        self.base_classes: dict[ast.AST, UserClass] = {}  # What each method's class inherits.

    @abstractmethod
    def run_function_body(self, function: Function, scope: Scope) -> Value:
        """Return the result of the body of `function`, with its parameters bound in `scope`."""

    def read_attribute(self, owner: Value, name: str) -> Value:
        """Return `owner.name`."""
        match owner:
            case Symbol():
                return Symbol(f"{owner.path}.{name}")
            case Data():
                return frames.read_data_attribute(self, owner, name)
            case LibraryObject():
                return estimators.read_estimator_attribute(self, owner, name)
            case UserClass():
                return owner.members.get(name, UNKNOWN)
            case Instance():
                member = owner.user_class.members.get(name, UNKNOWN)
                if name in owner.attributes or not isinstance(member, Function):
                    return owner.attributes.get(name, member)
                decorators = _get_decorator_names(member)
                bound = member if "staticmethod" in decorators else replace(member, receiver=owner)
                if decorators & {"property", "cached_property"}:
                    return self.call_value(bound, Call(name, []))
                return bound
        return UNKNOWN

    def call_method(self, owner: Value, call: Call) -> Value:
        """Return the result of the method `call.name` of `owner`."""
        match owner:
            case Symbol():
                return functions.call_symbol(self, Symbol(f"{owner.path}.{call.name}"), call)
            case Data():
                return frames.call_data_method(self, owner, call)
            case LibraryObject() if call.name not in ("optimize", "maximize"):
                return estimators.call_estimator_method(self, owner, call)
            case Items() | Entries():
                return call_container_method(self, owner, call)
            case Instance():
                return self._call_instance_method(owner, call)
            case UserClass():
                return self.call_value(self.read_attribute(owner, call.name), call)
            case files.OpenFile() if call.name in ("read", "readlines"):
                return files.read_lines(self, owner)
            case Constant():
                return combine_data(call.get_values()) or UNKNOWN
        action = libraries.ESTIMATOR_METHODS.get(call.name)
        if action in ("fit", "fit_transform", "transform", "predict", "score", "resample"):
            if action != "fit_transform" and find_data(call.get_values()):
                self.record_gap(f"The object whose {call.name}() is called here was not traced.")
            model = LibraryObject("This step", self.create_id())
            return estimators.call_estimator_method(self, model, call)
        return combine_data(call.get_values()) or UNKNOWN

    def call_value(self, callee: Value, call: Call) -> Value:
        """Return the result of calling `callee`."""
        match callee:
            case Symbol(path="builtins.super") if self.call_stack:
                method = self.call_stack[-1]
                base = self.base_classes.get(method.node)
                if base and isinstance(method.receiver, Instance):
                    return replace(method.receiver, user_class=base)
                return UNKNOWN
            case Symbol():
                return functions.call_symbol(self, callee, call)
            case BoundMethod():
                return self.call_method(callee.owner, replace(call, name=callee.name))
            case Partial(callee=function, call=bound):
                arguments = bound.arguments + call.arguments
                keywords = bound.keywords | call.keywords
                return self.call_value(function, Call(call.name, arguments, keywords))
            case Function():
                return self._call_function(callee, call)
            case UserClass():
                return self._create_instance(callee, call)
            case Instance() if callee.model and callee.model.name in libraries.NETWORK_BASES:
                return estimators.call_object(self, callee.model, call)
            case Instance():
                return self.call_value(self.read_attribute(callee, "__call__"), call)
            case LibraryObject():
                if callee.name.endswith(libraries.METRIC_CLASS_SUFFIXES):
                    compare_with_labels(self, find_data(call.arguments))
                return estimators.call_object(self, callee, call)
            case Data() if predictions := formulas.apply_weights(
                self, callee, call.get_argument(0)
            ):
                return predictions  # A `poly1d`.
        if call.name[:1].isupper():
            return estimators.create_object(self, call)
        return functions.call_unknown(self, call)

    def _call_instance_method(self, instance: Instance, call: Call) -> Value:
        is_defined = call.name in instance.user_class.members or call.name in instance.attributes
        if instance.model and call.name == "train" and find_data(call.arguments[1:2]):
            call = replace(call, name="fit")
        action = libraries.ESTIMATOR_METHODS.get(call.name)
        if instance.model and (not is_defined or action in ("fit", "predict", "score", "forward")):
            result = estimators.call_estimator_method(self, instance.model, call)
            return instance if result is instance.model else result
        if call.name == "fit_transform" and not is_defined:
            self._call_instance_method(instance, replace(call, name="fit"))
            return self._call_instance_method(instance, Call("transform", call.arguments[:1]))
        return self.call_value(self.read_attribute(instance, call.name), call)

    def _create_instance(self, user_class: UserClass, call: Call) -> Instance:
        instance = Instance(user_class, {})
        members = user_class.members
        fit = members.get("fit") or _get_own_training(members.get("train"))
        takes_rows = isinstance(fit, Function) and len(fit.node.args.args) > 2
        if user_class.library_bases & libraries.NETWORK_BASES:
            instance.model = LibraryObject("Module", self.create_id())
        elif takes_rows and "predict" in members:
            instance.model = LibraryObject(user_class.name, self.create_id())
        if instance.model:
            # A model is opaque: its methods only learn from the rows that `fit` is given.
            self.called.update(item.node for item in members.values() if type(item) is Function)
        if "__init__" in members:
            self.call_value(self.read_attribute(instance, "__init__"), call)
        else:  # A dataclass or named tuple takes its fields in order.
            fields = [name for name, member in members.items() if not isinstance(member, Function)]
            instance.attributes = dict(zip(fields, call.arguments, strict=False)) | call.keywords
        return instance

    def _call_function(self, function: Function, call: Call) -> Value:
        depth = sum(active.node is function.node for active in self.call_stack)
        if depth or len(self.call_stack) >= MAX_CALL_DEPTH:
            if not depth:
                self.record_gap(f"Calls are nested more than {MAX_CALL_DEPTH} deep.")
            return combine_data(call.get_values()) or UNKNOWN
        self.called.add(function.node)
        line = self.line
        self.call_stack.append(function)
        try:
            scope = Scope(_bind_arguments(function, call), function.scope)
            return self.run_function_body(function, scope)
        finally:
            self.call_stack.pop()
            self.line = line


def _bind_arguments(function: Function, call: Call) -> dict[str, Value]:
    parameters = function.node.args
    positional = [parameter.arg for parameter in parameters.posonlyargs + parameters.args]
    names = positional + [parameter.arg for parameter in parameters.kwonlyargs]
    arguments = [function.receiver, *call.arguments] if function.receiver else call.arguments
    variables = dict.fromkeys(names, UNKNOWN) | function.defaults
    variables.update(zip(positional, arguments, strict=False))
    variables.update(item for item in call.keywords.items() if item[0] in names)
    for name, value in variables.items():
        if isinstance(value, Constant) and value.value is None and _is_assigned(function, name):
            variables[name] = Constant(None)  # Not fixed, since a loop may replace it.
    if parameters.vararg:
        variables[parameters.vararg.arg] = Items(arguments[len(positional) :])
    if parameters.kwarg:
        extra = (item for item in call.keywords.items() if item[0] not in names)
        variables[parameters.kwarg.arg] = Entries(dict(extra))
    return variables


def _is_assigned(function: Function, name: str) -> bool:
    """Return whether the body of `function` assigns the variable `name`."""
    return any(
        isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Store)
        for node in ast.walk(function.node)
    )


def _get_own_training(method: Value | None) -> Function | None:
    """Return the method `train`, unless it delegates to a library, whose calls can be followed."""
    if not isinstance(method, Function):
        return None
    attributes = {node.attr for node in ast.walk(method.node) if isinstance(node, ast.Attribute)}
    return None if attributes & {"fit", "train", "backward"} else method


def _get_decorator_names(function: Function) -> set[str]:
    decorators = [] if isinstance(function.node, ast.Lambda) else function.node.decorator_list
    return {getattr(node, "id", None) or getattr(node, "attr", "") for node in decorators}
