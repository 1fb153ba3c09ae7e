"""Models of library and built-in functions."""

from threesplits.code_check import libraries
from threesplits.code_check.analysis import (
    estimators,
    files,
    formulas,
    indexing,
    loading,
    scoring,
    splitting,
)
from threesplits.code_check.analysis.containers import call_builtin, get_iteration, get_key
from threesplits.code_check.analysis.context import Context
from threesplits.code_check.analysis.facts import (
    OPAQUE,
    THRESHOLD,
    UNTRACED_SCORE_MESSAGE,
    Learning,
    ModelUse,
)
from threesplits.code_check.analysis.frames import aggregate_rows, call_data_method
from threesplits.code_check.analysis.paths import join_listed_name
from threesplits.code_check.analysis.rows import extend_rows
from threesplits.code_check.analysis.values import (
    UNKNOWN,
    Call,
    Constant,
    Data,
    Entries,
    Function,
    Instance,
    Items,
    LibraryObject,
    Partial,
    Symbol,
    UserClass,
    Value,
    collect_data,
    combine_data,
    find_data,
    get_marks,
    get_strings,
    iter_leaves,
)


def call_symbol(context: Context, symbol: Symbol, call: Call) -> Value:
    """Return the result of calling the imported or built-in `symbol`."""
    package, name = symbol.path.partition(".")[0], symbol.path.rpartition(".")[2]
    if package in libraries.DISPLAY_PACKAGES and name != "load_dataset":
        return UNKNOWN
    if name != call.name:
        call = Call(name, call.arguments, call.keywords)
    if package == "builtins" and (result := call_builtin(context, call)):
        return result
    if name in libraries.FUNCTIONS and (result := _call_listed(context, package, call)):
        return result
    if name == "from_pretrained" or symbol.path.startswith(libraries.NETWORK_FACTORIES):
        owner = symbol.path.rpartition(".")[0]
        is_encoder = owner.endswith(libraries.PRETRAINED_ENCODER_SUFFIXES)
        if not find_data(call.arguments):
            return LibraryObject("Encoder" if is_encoder else "Module", context.create_id())
    if name in libraries.CONSTRUCTOR_FITTED:
        return estimators.fit_estimator(context, estimators.create_object(context, call), call)
    if name in libraries.COMPOSITES or name in libraries.DATA_FIRST_MODELS:
        return estimators.create_object(context, call)
    if name in libraries.SPLITTERS and (call.arguments[1:] or "n_folds" in call.keywords):
        splitter = estimators.create_object(context, call)
        # Before scikit-learn 0.18, a splitter took the rows and was itself iterable.
        is_iterable = ".cross_validation." in symbol.path
        return splitting.split_folds(context, splitter) if is_iterable else splitter
    tables = find_data(call.get_values())
    if name.startswith(libraries.CLUSTERING_METRIC_PREFIXES):
        return UNKNOWN
    is_metric = name.endswith(libraries.METRIC_SUFFIXES) or ".metrics." in symbol.path
    if (is_metric or name in libraries.METRICS) and tables:
        if scoring.compare_with_labels(context, tables, needs_labels=not is_metric):
            return Data(marks=frozenset().union(*(data.marks for data in tables)))
        if is_metric and name.endswith(libraries.METRIC_SUFFIXES) and name[0].islower():
            sources = {data.rows[0][0] for data in tables if data.rows}
            context.facts.untraced_scores.append(context.line)
            if len(sources) > 1 and all(source.kind == "source" for source in sources):
                context.record_gap(UNTRACED_SCORE_MESSAGE)  # Such as predictions read from a file.
    combined = combine_data(tables)
    if combined and name in libraries.AGGREGATIONS:
        is_pairwise = package == "builtins" and len(call.arguments) > 1
        if name == "crosstab":
            combined.is_grouped, combined.column = True, tables[-1].column
        if is_pairwise and name in ("max", "min"):
            scoring.record_choice(context, combined)
        return combined if is_pairwise else aggregate_rows(context, combined, call, 1)
    if combined and (rule := _get_fitted_rule(call)):
        return combined.derive(marks=context.mark_learning(rule, f"{name}()", combined))
    if name[:1].isupper() and not name.startswith(libraries.LOADER_PREFIXES):
        if package == "torchvision" and ".datasets." in symbol.path:
            return loading.load_dataset(context, call)
        return estimators.create_object(context, call)
    if name.startswith(libraries.LOADER_PREFIXES):
        # A file per row, parsed cells and another module's function of a table keep their rows.
        is_known = package in libraries.KNOWN_PACKAGES and name != "loads"
        if combined is None or (is_known and not (combined.is_element and combined.column)):
            return loading.load_rows(context, symbol, call)
    if package in libraries.KNOWN_PACKAGES:
        return combined or UNKNOWN
    return call_unknown(context, call)


def call_unknown(context: Context, call: Call) -> Value:
    """Model a function whose code is not available: it may learn, split, fit or score."""
    combined = combine_data(call.get_values())
    if combined is None or not combined.rows:
        return Data(context.create_rows(name=call.name), is_bundle=True)
    tables = find_data(call.get_values())
    is_output = call.name.startswith(libraries.OUTPUT_PREFIXES)
    scoring.compare_with_labels(context, tables, is_residual=is_output)
    if not is_output:
        for model in map(estimators.get_model, call.get_values()) if tables[1:] else ():
            if model and model.fits and model.fits[-1].candidate.labels:
                scoring.score_held_out(context, model, tables)
    marks = context.mark_learning(OPAQUE, f"{call.name}()", combined)
    for table in tables:
        if table.rows == combined.rows:
            table.marks |= marks  # It may change its arguments in place.
    result = combined.derive(marks=marks)
    result.is_bundle = True
    return result


def _get_fitted_rule(call: Call) -> str | None:
    """Return the rule for a function that keeps each row but uses statistics of all of them."""
    if call.name == "cut":
        return "statistic" if isinstance(call.get_argument(1, "bins"), Constant) else None
    if call.name == "normalize":
        return "scaling" if call.get_constant(None, "axis") == 0 else None
    if call.name in ("boxcox", "yeojohnson"):
        return "scaling" if call.get_argument(1, "lmbda") is None else None
    return libraries.FITTED_FUNCTIONS.get(call.name)


def _call_listed(context: Context, package: str, call: Call) -> Value | None:
    """Return the result of a function in `libraries.FUNCTIONS`, or `None` if it is another."""
    first = call.get_argument(0, "data", "dataset", "estimator")
    action = libraries.FUNCTIONS[call.name]
    if action == "optimize":
        return run_objective(context, call)
    if package not in libraries.KNOWN_PACKAGES and action not in ("split", "cross_validate"):
        return None
    match action:
        case "split":
            return splitting.split_train_test(context, call)
        case "partition" if package not in ("re", "os"):
            return splitting.partition_rows(context, call)
        case "resample" if package == "sklearn":
            return splitting.resample_rows(context, call)
        case "choice":
            return splitting.choose_rows(context, call)
        case "concatenate":
            return splitting.concatenate_rows(context, call)
        case "repeat" if isinstance(first, Data) and first.rows:
            counts = call.get_argument(1, "reps")
            is_tiled = call.name == "tile" and isinstance(counts, Items) and not first.is_element
            is_tiled = is_tiled and get_key(next(iter_leaves([counts]), UNKNOWN)) != 1
            if first.is_index or is_tiled or call.get_constant(2, "axis") == 0:
                return splitting.copy_rows(context, first, call.name)
        case "shuffle":
            return Items(call.arguments) if len(call.arguments) > 1 else first
        case "subset" if isinstance(first, Data):
            return indexing.read_subscript(context, first, call.get_argument(1, "indices") or first)
        case "complement" | "delete" if (data := collect_data(first)) and call.arguments[1:]:
            removed = collect_data(call.arguments[1])
            is_index = removed and (removed.is_index or indexing.is_bootstrap(removed))
            if removed and is_index and not splitting.is_column_wise(call, 2):
                return indexing.exclude_rows(context, data, removed)
        case "cross_validate":
            return _cross_validate(context, call)
        case "boost" | "boost_cross_validate" if package in libraries.BOOSTING_PACKAGES:
            return _train_booster(context, package, call)
        case "score_estimator" if (model := estimators.get_model(first)) and call.arguments[1:]:
            return estimators.call_estimator_method(
                context, model, Call("score", call.arguments[1:])
            )
        case "create_scorer":
            return Symbol("sklearn.scorer")
        case "curve":
            tables = find_data(call.get_values())
            scoring.compare_with_labels(context, tables, needs_labels=False)
            uses = [use for data in tables for use in get_marks(data, ModelUse)]
            learned = [Learning(THRESHOLD, call.name, context.line, use.rows) for use in uses]
            return Data(marks=frozenset((None, learning) for learning in learned))
        case "clone" if isinstance(first, LibraryObject):
            fits = () if call.name == "clone" else first.fits
            return LibraryObject(first.name, context.create_id(), first.parts, first.options, fits)
        case "clone":
            return first.derive() if isinstance(first, Data) else first
        case "indices":
            return first.derive() if isinstance(first, Data) else context.create_indices()
        case "where" if len(call.arguments) == 1 and isinstance(first, Data) and first.mask:
            if not first.rows:
                return first.derive()  # The indices of columns, chosen by a statistic.
            indices = context.create_indices()
            return indices.derive(extend_rows(indices.rows, first.mask))
        case "allocate":
            return Data()
        case "generate":
            return Data(context.create_rows("synthetic"))
        case "draw":
            is_from_zero = call.get_constant(0, "low") == 0 or not call.get_argument(1, "high")
            is_integer = call.name in ("randint", "integers")
            name = indexing.BOOTSTRAP if is_integer and is_from_zero else "draw"
            return Data(context.create_rows("synthetic", name=name))
        case "dot" if first and call.arguments[1:]:
            return formulas.multiply_matrices(context, first, call.arguments[1])
        case "transpose" if isinstance(first, Data) and first.rows and not call.arguments[1:]:
            return formulas.transpose_table(first)
        case "least_squares" if len(tables := find_data(call.arguments)) > 1 and tables[0].rows:
            return formulas.fit_weights(context, *tables[:2])
        case "polynomial":
            return formulas.apply_weights(context, first, call.get_argument(1, "x"))
        case "container":
            return _build_container(context, call)
        case "loader" if data := collect_data(first):
            sampler = call.keywords.get("sampler")
            indices_used = combine_data(sampler.parts) if type(sampler) is LibraryObject else None
            return indexing.read_subscript(context, data, indices_used or UNKNOWN)
        case "identity":
            return first
        case "seed":
            context.seed = (first.value, context.loops) if isinstance(first, Constant) else None
            return UNKNOWN
        case "threshold" if isinstance(first, Data):
            return scoring.apply_threshold(context, first, call.get_argument(1, "threshold"))
        case "choose" if isinstance(first, Items) and (scores := combine_data([first])):
            scoring.record_choice(context, scores, is_after_loop=True)
        case "scalar":
            return UNKNOWN
        case "open":
            path = call.get_constant(0, "file")
            if package == "PIL" or (package != "builtins" and find_data(call.arguments)):
                return loading.read_example(context, call)
            return files.OpenFile(path if isinstance(path, str) else None)
        case "list_directory":
            return loading.list_directory(context, call)
        case "read_example":
            return loading.read_example(context, call)
        case "windows":
            return loading.select_windows(context, call)
        case "save":
            if call.arguments[1:]:
                value, target = call.arguments[:2][:: -1 if package in ("numpy", "np") else 1]
                files.write_file(context, target, value)
            return UNKNOWN
        case "dictionary" if call.name != "Counter" or first is None:
            if call.name == "defaultdict":
                return Entries({}, first)
            return call_builtin(context, Call("dict", call.arguments, call.keywords))
        case "namespace":
            return Instance(UserClass(call.name, {}, frozenset()), dict(call.keywords))
        case "record_class":
            fields = " ".join(get_strings(call.get_argument(1, "field_names")) or [])
            members = dict.fromkeys(fields.replace(",", " ").split(), UNKNOWN)
            return UserClass(call.name, members, frozenset(["NamedTuple"]))
        case "partial" if first:
            return Partial(first, Call(call.name, call.arguments[1:], call.keywords))
        case "reduce" if package == "functools" and call.arguments[1:]:
            result, *items = call.arguments[2:3] + get_iteration(call.arguments[1])[0] or [UNKNOWN]
            for item in items:
                result = context.call_value(call.arguments[0], Call(call.name, [result, item]))
            return result
        case "apply_along_axis" if first and (data := collect_data(call.get_argument(2, "arr"))):
            keywords = {"axis": call.get_argument(1, "axis") or UNKNOWN}
            return call_data_method(context, data, Call("apply", [first], keywords))
        case "random_generator":
            return Symbol("numpy.random")
        case "path":
            if listed := join_listed_name(context, call.arguments, "/"):
                return listed
            names = get_strings(Items(call.arguments))
            return Constant("/".join(names)) if names else combine_data(call.arguments) or UNKNOWN
        case "dynamic":
            context.record_gap("exec() runs code that is built at run time.")
            return UNKNOWN
    return None


def run_objective(context: Context, call: Call) -> Value:
    """Model an optimiser, which calls the functions among its arguments repeatedly."""
    for function in iter_leaves(call.get_values()):
        if isinstance(function, (Function, Partial)):
            with context.enter_loop():
                context.call_value(function, Call(call.name, [UNKNOWN]))
    return UNKNOWN


def _build_container(context: Context, call: Call) -> Data:
    content = call.get_argument(0, "data", "left")
    others = [value for name, value in call.keywords.items() if name not in ("index", "columns")]
    data = combine_data([collect_data(content), *call.arguments[1:], *others])
    if data is None:
        return context.require_rows(content) if content else Data()
    if isinstance(content, Data):
        data.mask = content.mask
    return data


def _cross_validate(context: Context, call: Call) -> Value:
    features = call.get_argument(1, "X")
    if features is None:
        return UNKNOWN
    model = estimators.get_model(call.get_argument(0, "estimator"))
    model = model or LibraryObject("The model", context.create_id())
    data = context.require_rows(features)
    fit = scoring.create_fit(context, model, data, call.get_argument(2, "y"))
    is_grouped = estimators.uses_groups(call.keywords.get("cv"))
    if call.name == "validation_curve" or call.get_constant(None, "early_stopping_rounds"):
        scoring.record_search(context, fit, data, is_grouped)
        return UNKNOWN
    use = scoring.record_holdout(context, "cross-validation", fit, data, is_grouped)
    if call.name == "cross_val_predict":
        use.scorings.clear()
        return Data(data.rows, frozenset([(None, use)]))
    return UNKNOWN


def _train_booster(context: Context, package: str, call: Call) -> Value:
    """Model `train` and `cv` of XGBoost and LightGBM."""
    booster = LibraryObject(f"{package}.{call.name}", context.create_id())
    features = call.get_argument(1, *libraries.FEATURE_PARAMETERS) or UNKNOWN
    if call.name == "cv":
        return _cross_validate(context, Call(call.name, [booster, features], call.keywords))
    keywords = dict(call.keywords)
    if monitored := call.get_argument(3):
        keywords["valid_sets"] = monitored
    return estimators.fit_estimator(context, booster, Call("fit", [features], keywords))
