"""Models of the methods and attributes of estimators, transformers and samplers."""

from dataclasses import replace

from threesplits.code_check import libraries
from threesplits.code_check.analysis.context import Context
from threesplits.code_check.analysis.facts import (
    HORIZON,
    THRESHOLD,
    TUNING,
    Learning,
    ModelFit,
    ModelUse,
)
from threesplits.code_check.analysis.files import write_file
from threesplits.code_check.analysis.loading import list_directory
from threesplits.code_check.analysis.rows import extend_rows, has_step
from threesplits.code_check.analysis.scoring import (
    compare_with_labels,
    create_fit,
    record_holdout,
    record_scoring,
    record_search,
    record_use,
    train_networks,
)
from threesplits.code_check.analysis.splitting import copy_rows, split_folds
from threesplits.code_check.analysis.values import (
    MAX_FIT_COUNT,
    UNKNOWN,
    BoundMethod,
    Call,
    Constant,
    Data,
    DecisionThreshold,
    ForwardPass,
    Instance,
    Items,
    LibraryObject,
    Marks,
    Value,
    collect_data,
    combine_data,
    find_data,
    get_contents,
    get_strings,
    iter_leaves,
)
from threesplits.code_check.rules import RULES


def create_object(context: Context, call: Call) -> LibraryObject:
    """Model the constructor `call`."""
    created = LibraryObject(call.name, context.create_id(), tuple(call.get_values()), call.keywords)
    arguments = tuple(
        (value.value,) if isinstance(value, Constant) else getattr(value, "signature", None)
        for value in created.parts
    )
    if None not in arguments and call.name not in libraries.NETWORK_BASES:
        created.signature = hash((call.name, tuple(call.keywords), arguments))
    return created


def call_estimator_method(context: Context, model: LibraryObject, call: Call) -> Value:
    """Return the result of a method of `model`."""
    features = call.get_argument(0, *libraries.FEATURE_PARAMETERS)
    match libraries.ESTIMATOR_METHODS.get(call.name):
        case "fit" | "partial_fit":
            return fit_estimator(context, model, call)
        case "fit_transform" | "fit_predict":
            fit_estimator(context, model, call)
            return _transform_rows(context, model, features)
        case "transform":
            return _transform_rows(context, model, features)
        case "predict" if model.name in libraries.UNSUPERVISED_MODELS:
            return _transform_rows(context, model, features)
        case "predict" | "forecast" if model.name in libraries.FORECASTERS:
            return predict_rows(context, model, Data(context.create_rows("untraced", name=HORIZON)))
        case "dates":
            return Data(context.create_rows("untraced", name=HORIZON))
        case "predict_stages" if features:
            predictions = predict_rows(context, model, features)
            stages = Learning(THRESHOLD, call.name, context.line, predictions.rows)
            return predictions.derive(marks=frozenset([(None, stages)]))
        case "predict" if features:
            return predict_rows(context, model, features).derive(
                marks=_get_settings(context, model, call)
            )
        case "score" if features and model.name not in libraries.UNSUPERVISED_MODELS:
            use = record_use(context, "prediction", model.fits, context.require_rows(features))
            record_scoring(context, use)
            return Data(marks=frozenset([(None, use)]))
        case "resample":
            tables = [context.require_rows(value) for value in call.get_values()[:2]]
            if model.name not in libraries.UNDERSAMPLERS:
                tables = [copy_rows(context, data, model.name) for data in tables]
            return Items([*tables])
        case "split" if call.get_values():
            return split_folds(context, model)
        case "configure":
            model.version += 1
            return model
        case "self":
            return model
        case "selection":
            return Data(marks=_get_learned_marks(model, "selection"))
        case "load":
            return list_directory(context, call)
        case "forward":
            return call_object(context, model, call)
        case "seed":  # A `torch.Generator` stands for its seed.
            return call.get_argument(0) or UNKNOWN
        case "parameters":
            if model.name not in libraries.NETWORK_BASES:
                model.name, model.signature = "Module", None  # A network of any other package.
            return UNKNOWN
        case "save":
            write_file(context, call.get_argument(0, "filepath"), model)
            return UNKNOWN
        case "reset" if model.name in libraries.NETWORK_BASES:
            model.identity = context.create_id() if context.fold_loop_id else model.identity
            return model
        case "add_layer" if isinstance(layer := call.get_argument(0), LibraryObject):
            model.parts += (Data(marks=_get_learned_marks(layer)),) if layer.fits else ()
            return UNKNOWN
        case "compare":
            compare_with_labels(context, find_data(call.get_values()))
            return UNKNOWN
        case "backward" if isinstance(loss := call.get_argument(0), Data):
            train_networks(context, loss)
            return UNKNOWN
        case "invert":
            return combine_data(call.get_values()) or UNKNOWN
    combined = combine_data(call.get_values())
    if combined is None:
        return _read_learned_state(model)
    if subset := call.get_constant(None, "subset"):
        combined.rows = extend_rows(combined.rows, context.get_step("filter", (subset,)))
    return combined.derive(marks=_get_learned_marks(model)) if model.fits else combined


def read_estimator_attribute(context: Context, model: LibraryObject, name: str) -> Value:
    """Return the attribute `name` of `model`."""
    if name in libraries.SELECTION_ATTRIBUTES:
        return Data(marks=_get_learned_marks(model, "selection"))
    if name in libraries.TUNED_ATTRIBUTES and model.name.endswith("CV"):
        return Data(marks=_get_learned_marks(model, TUNING))
    if name in libraries.OUT_OF_BAG_ATTRIBUTES and model.fits:
        fit = model.fits[-1]
        data = Data(fit.rows, frozenset((None, learning) for learning in fit.learnings))
        use = record_holdout(context, "cross-validation", fit, data)
        return Data(fit.rows, frozenset([(None, use)]))
    if name in libraries.STEP_ATTRIBUTES:
        return model
    if name == "layers":
        model.version += 1  # They may be frozen.
    if name == "estimators_":
        return Items([model], False)
    if name in libraries.ESTIMATOR_METHODS:
        return BoundMethod(model, name)
    if name == "best_estimator_":
        return replace(model, name=_get_searched_name(model))
    if name == "labels_" and model.fits:
        return Data(model.fits[-1].rows, _get_learned_marks(model))
    return UNKNOWN if name in libraries.UNLEARNED_ATTRIBUTES else _read_learned_state(model)


def fit_estimator(context: Context, model: LibraryObject, call: Call) -> LibraryObject:
    """Model `fit`, with its monitored rows and any cross-validation inside it."""
    features = call.get_argument(0, *libraries.FEATURE_PARAMETERS)
    labels = call.get_argument(1, "y", "label")
    if model.name in libraries.DATA_FIRST_MODELS:
        features = _find_constructor_rows(model)
    features = features or next(iter(find_data(call.get_values())), None)
    if features is None:
        return model
    data = context.require_rows(features)
    is_network = model.name in libraries.NETWORK_BASES
    parts = [part for part in iter_leaves(model.parts) if isinstance(part, LibraryObject)]
    if is_network:
        adapted = [_get_learned_marks(it) for it in parts if it.fits and it.name != "Input"]
        data = data.derive(marks=frozenset().union(*adapted)) if adapted else data
    is_incremental = (
        is_network
        or libraries.ESTIMATOR_METHODS.get(call.name) == "partial_fit"
        or (
            Call(model.name, [], model.options).get_constant(None, "warm_start") is True
            and model.name.startswith(libraries.ENSEMBLE_PREFIXES)
        )
    )
    fit = create_fit(context, model, data, labels, is_incremental)
    kept = model.fits if is_incremental else _get_frozen_fits(model, parts)
    if continued := get_model(call.get_argument(None, *libraries.CONTINUATION_PARAMETERS)):
        kept = continued.fits
    model.fits = (*kept, fit)[-MAX_FIT_COUNT:]
    for part in parts:  # A pipeline fits its steps in place, and Keras models may share layers.
        if model.name in libraries.PIPELINES or part.name == "Input":
            part.fits = model.fits
    for callback in iter_leaves([call.keywords.get("callbacks")]):
        if isinstance(callback, LibraryObject) and callback.name == "ModelCheckpoint":
            write_file(context, next(iter(callback.parts), None), model)
    if model.name in libraries.SEARCHES:
        record_search(context, fit, data, uses_groups(model.options.get("cv")))
    if call.get_constant(None, "validation_split"):
        record_holdout(context, "monitor", fit, data)
    for monitored in _find_monitored(call):
        # Boosters often log the training rows too, but Keras calls its figure a validation score.
        if monitored.rows != data.rows or (is_network and monitored is features):
            record_scoring(context, record_use(context, "monitor", model.fits, monitored))
        elif is_network:
            context.record_gap("The validation rows could not be told from the training rows.")
    return model


def predict_rows(context: Context, model: LibraryObject, features: Value) -> Data:
    """Return the predictions of `model`, marked with their use."""
    data = context.require_rows(features)
    if not model.fits and isinstance(inputs := next(iter(model.parts), None), LibraryObject):
        model.fits = inputs.fits if inputs.name == "Input" else ()
    use = record_use(context, "prediction", model.fits, data)
    marks = frozenset(pair for pair in data.marks if not isinstance(pair[1], ModelUse))
    # Predictions that become a feature carry what the model learned, unless they are out of fold.
    fits = [fit for fit in model.fits if not has_step(fit.rows, "fold")]
    marks |= {(None, Learning("transformer", fit.name, fit.line, fit.rows)) for fit in fits}
    return Data(data.rows, marks | {(None, use)}, is_element=data.is_element)


def call_object(context: Context, model: LibraryObject, call: Call) -> Value:
    """Model calling a network, a layer or a loss."""
    inputs = combine_data(call.get_values())
    if inputs is None:
        return _read_learned_state(model)  # A layer that is applied to a symbolic input.
    if model.name not in libraries.NETWORK_BASES:
        return _transform_rows(context, model, inputs) if model.fits else inputs
    outputs = predict_rows(context, model, inputs)
    outputs.marks |= {(None, ForwardPass(model, context.facts.uses[-1], inputs))}
    return outputs


def get_model(value: Value | None) -> LibraryObject | None:
    """Return the object that holds the fits of `value`, if it is a model."""
    if isinstance(value, (Data, Instance)):
        return value.model
    return value if isinstance(value, LibraryObject) else None


def uses_groups(splitter: Value | None) -> bool:
    """Return whether `splitter` keeps groups whole."""
    return isinstance(splitter, LibraryObject) and splitter.name in libraries.GROUP_SPLITTERS


def _find_constructor_rows(model: LibraryObject) -> Value | None:
    """Return the `data`, or else `exog` and `endog`, that statsmodels' constructor was given."""
    positional = list(model.parts[: len(model.parts) - len(model.options)])
    call = Call(model.name, positional, model.options)
    endog, exog = call.get_argument(0, "endog"), call.get_argument(1, "exog")
    tables = [endog, exog] if model.name in libraries.FORECASTERS else [exog, endog]
    return model.options.get("data") or combine_data(tables)


def _get_settings(context: Context, model: LibraryObject, call: Call) -> Marks:
    """Return a mark if `predict` is given a setting, such as `k`, that a loop may vary."""
    named = [item for key, item in call.keywords.items() if key not in libraries.PREDICTION_OPTIONS]
    settings = [] if model.name in libraries.NETWORK_BASES else (call.arguments + named)[1:]
    is_varied = UNKNOWN in iter_leaves(settings)
    return frozenset([(None, DecisionThreshold(context.loops))] if is_varied else [])


def _find_monitored(call: Call) -> list[Data]:
    tables: list[Data] = []
    for keyword, value in call.keywords.items():
        name = keyword.rpartition("__")[2]  # A pipeline routes `step__parameter`.
        if name not in libraries.MONITOR_PARAMETERS:
            continue
        if isinstance(value, Items):
            is_pair_list = any(isinstance(item, Items) for item in value.values)
            sets = value.values if is_pair_list or name in ("valid_sets", "eval_X") else [value]
            tables += [data for item in sets for data in find_data([item])[:1]]
        elif data := combine_data(value.parts if isinstance(value, LibraryObject) else [value]):
            tables.append(data)
    return tables


def _get_searched_name(search: LibraryObject) -> str:
    estimator = get_model(search.options.get("estimator") or next(iter(search.parts), None))
    return estimator.name if estimator else "The model"


def _get_frozen_fits(model: LibraryObject, parts: list[LibraryObject]) -> tuple[ModelFit, ...]:
    """Return the fits of the estimators among `parts` that `model` does not fit again."""
    is_prefit = get_strings(model.options.get("cv")) == ["prefit"]
    wrapped = (it for part in parts if part.name == "FrozenEstimator" for it in part.parts)
    frozen = filter(None, map(get_model, parts if is_prefit else wrapped))
    return tuple(fit for estimator in frozen for fit in estimator.fits)


def _transform_rows(context: Context, model: LibraryObject, features: Value | None) -> Value:
    data = collect_data(features)
    if data is None:
        return UNKNOWN
    if model.name == "FunctionTransformer" and model.parts:
        return context.call_value(model.parts[0], Call("func", [data.derive()]))
    given = combine_data(model.options.get(name) for name in libraries.LEARNED_OPTIONS)
    marks = _get_learned_marks(model) | (given.marks if given else frozenset())
    if Call(model.name, [], model.options).get_constant(None, "copy") is False:
        data.marks |= marks
    return data.derive(marks=marks)


def _read_learned_state(model: LibraryObject) -> Value:
    """Return an attribute or method result that no table lists, with what `model` learned."""
    if not model.fits or model.name in libraries.SEARCHES or model.name in libraries.NETWORK_BASES:
        return UNKNOWN
    is_supervised = model.fits[-1].candidate.labels or model.name in libraries.DATA_FIRST_MODELS
    is_listed = model.name in libraries.TRANSFORMER_RULES or model.name in libraries.COMPOSITES
    marks = _get_learned_marks(model, "selection" if is_supervised and not is_listed else None)
    return Data(marks=marks) if marks else UNKNOWN


def _get_learned_marks(model: LibraryObject, rule: str | None = None) -> Marks:
    """Return what `model` learned in its fits, with what its training data had learned."""
    name = model.name
    if rule is None:
        steps = _find_learning_steps(model)
        if not steps:
            return frozenset()
        severities = ("low", "medium", "high")
        listed = [step for step in steps if step[1] in libraries.TRANSFORMER_RULES]
        rule, name = max(
            listed or steps, key=lambda step: severities.index(RULES[step[0]].severity)
        )
    own = [Learning(rule, name, fit.line, fit.rows) for fit in model.fits]
    inherited = [learning for fit in model.fits for learning in fit.learnings]
    return frozenset((None, learning) for learning in own + inherited)


def _find_learning_steps(model: LibraryObject) -> list[tuple[str, str]]:
    """Return the rule and class name of each step of `model` that learns from its rows."""
    steps: list[tuple[str, str]] = []
    pending: list[Value] = [model]
    visited: set[Value] = set()
    while pending:
        step = pending.pop()
        if step in visited:
            continue
        visited.add(step)
        if isinstance(step, Items):
            pending += get_contents(step)
        elif isinstance(step, Instance):
            steps.append(("transformer", step.user_class.name))
        elif isinstance(step, LibraryObject):
            if step.name in libraries.COMPOSITES:
                pending += step.parts
            elif not _is_row_wise(step):
                steps.append((libraries.TRANSFORMER_RULES.get(step.name, "transformer"), step.name))
    return steps


def _is_row_wise(step: LibraryObject) -> bool:
    options = Call(step.name, [], step.options)
    if step.name == "ImageDataGenerator":
        return not any(options.get_constant(None, name) for name in libraries.FEATUREWISE_OPTIONS)
    is_constant = options.get_constant(None, "strategy") == "constant"
    return is_constant or step.name in libraries.ROW_WISE_TRANSFORMERS
