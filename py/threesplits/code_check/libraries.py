"""What the checker knows of other libraries, as tables keyed by the last part of a name.

They cover pandas, numpy, scipy, scikit-learn, imbalanced-learn, category_encoders, statsmodels,
XGBoost, LightGBM, CatBoost, Keras and PyTorch.
"""


def _parse_names(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _index_names(groups: dict[str, str]) -> dict[str, str]:
    return {name: key for key, text in groups.items() for name in text.split()}


# A function of these packages that no table lists acts on each row alone. A function of any other
# package may learn from its arguments, which is reported as a gap.
KNOWN_PACKAGES = _parse_names("""
    builtins numpy np pandas pd scipy sklearn imblearn category_encoders statsmodels xgboost
    lightgbm catboost keras tensorflow tf torch torchvision math re string os sys copy itertools
    functools collections operator datetime time json pickle joblib pathlib random tqdm nltk cv2
    PIL skimage gc glob statistics warnings logging bs4 patsy types argparse""")
DISPLAY_PACKAGES = _parse_names("matplotlib pylab plt seaborn sns plotly IPython missingno")

# Transformer class -> the rule that fitting it on evaluation rows breaks. A class that is not
# listed and has `transform` breaks "transformer".
TRANSFORMER_RULES = _index_names({
    "scaling": """StandardScaler MinMaxScaler MaxAbsScaler RobustScaler QuantileTransformer
        PowerTransformer KBinsDiscretizer Normalization ImageDataGenerator""",
    "imputation": "SimpleImputer Imputer KNNImputer IterativeImputer",
    "transformer": "PCA KernelPCA TruncatedSVD NMF FastICA TSNE UMAP",
    "vocabulary": """CountVectorizer TfidfVectorizer TfidfTransformer Tokenizer
        TextVectorization Word2Vec FastText Doc2Vec""",
    "selection": """SelectKBest SelectPercentile SelectFpr SelectFdr SelectFwe SelectFromModel RFE
        RFECV GenericUnivariateSelect SequentialFeatureSelector BorutaPy""",
    "target-encoding": """TargetEncoder CatBoostEncoder LeaveOneOutEncoder WOEEncoder
        JamesSteinEncoder MEstimateEncoder GLMMEncoder""",
})  # fmt: skip
# These learn nothing, or only the list of categories.
ROW_WISE_TRANSFORMERS = _parse_names("""
    LabelEncoder OneHotEncoder OrdinalEncoder LabelBinarizer MultiLabelBinarizer DictVectorizer
    Binarizer Normalizer PolynomialFeatures FunctionTransformer HashingVectorizer FeatureHasher
    BinaryEncoder MissingIndicator""")
# These are fitted by their constructor, if it is given rows.
CONSTRUCTOR_FITTED = _parse_names("Word2Vec FastText Doc2Vec auto_arima")
# `ImageDataGenerator` learns only if one of these options is set.
FEATUREWISE_OPTIONS = ("featurewise_center", "featurewise_std_normalization", "zca_whitening")
PIPELINES = _parse_names("Pipeline make_pipeline")
COMPOSITES = PIPELINES | _parse_names("""
    ColumnTransformer make_column_transformer FeatureUnion make_union DataFrameMapper""")
SEARCHES = _parse_names("""
    GridSearchCV RandomizedSearchCV HalvingGridSearchCV HalvingRandomSearchCV BayesSearchCV
    OptunaSearchCV""")
# With `warm_start`, these keep the members that earlier fits trained.
ENSEMBLE_PREFIXES = ("RandomForest", "ExtraTrees", "Bagging", "GradientBoosting", "HistGradient")
BASELINES = _parse_names("DummyClassifier DummyRegressor")
UNSUPERVISED_MODELS = _parse_names("""
    KMeans MiniBatchKMeans DBSCAN HDBSCAN AgglomerativeClustering SpectralClustering MeanShift Birch
    AffinityPropagation GaussianMixture BayesianGaussianMixture GMM IsolationForest OneClassSVM
    LocalOutlierFactor EllipticEnvelope NearestNeighbors KernelDensity""")
UNDERSAMPLERS = _parse_names("""
    RandomUnderSampler NearMiss TomekLinks EditedNearestNeighbours ClusterCentroids
    CondensedNearestNeighbour OneSidedSelection NeighbourhoodCleaningRule AllKNN
    RepeatedEditedNearestNeighbours InstanceHardnessThreshold""")
SPLITTERS = _parse_names("""
    KFold StratifiedKFold GroupKFold StratifiedGroupKFold RepeatedKFold RepeatedStratifiedKFold
    ShuffleSplit StratifiedShuffleSplit GroupShuffleSplit TimeSeriesSplit LeaveOneOut LeavePOut
    LeaveOneGroupOut LeavePGroupsOut PredefinedSplit MultilabelStratifiedKFold""")
GROUP_SPLITTERS = frozenset(name for name in SPLITTERS if "Group" in name)
FORECASTERS = _parse_names("""
    ARIMA ARMA AR AutoReg SARIMAX VAR VARMAX ExponentialSmoothing SimpleExpSmoothing Holt ETSModel
    auto_arima""")
# statsmodels takes (labels, features) in the constructor, and nothing in `fit`.
DATA_FIRST_MODELS = FORECASTERS | _parse_names(
    "OLS WLS GLS GLM RLM Logit Probit MNLogit Poisson QuantReg ols logit glm"
)
NETWORK_BASES = _parse_names("Module LightningModule Model Sequential Linear")
NETWORK_FACTORIES = (
    "torchvision.models.",
    "keras.applications.",
    "tensorflow.keras.applications.",
    "timm.create_model",
)
PRETRAINED_ENCODER_SUFFIXES = ("Tokenizer", "TokenizerFast", "Processor", "FeatureExtractor")
METRIC_CLASS_SUFFIXES = ("Loss", "Error", "Crossentropy", "Accuracy")

ESTIMATOR_METHODS = _index_names({
    "fit": "fit fit_generator fit_on_texts adapt",
    "partial_fit": "partial_fit train_on_batch",
    "transform": "transform texts_to_sequences texts_to_matrix",
    "fit_transform": "fit_transform",
    "fit_predict": "fit_predict",
    "resample": "fit_resample fit_sample",
    "predict": """predict predict_proba predict_log_proba decision_function predict_classes
        predict_generator predict_on_batch""",
    "forecast": "forecast get_forecast get_prediction",
    "dates": "make_future_dataframe",
    "predict_stages": "staged_predict staged_predict_proba staged_decision_function",
    "score": "score evaluate evaluate_generator test_on_batch",
    "split": "split",
    "configure": "set_params",
    "self": "to cuda cpu train eval float double set_output",
    "selection": "get_support",
    "load": "flow_from_directory",
    "forward": "forward",
    "seed": "manual_seed",
    "parameters": "parameters named_parameters",
    "save": "save save_model",
    "reset": "set_weights load_weights load_state_dict reset_parameters apply",
    "add_layer": "add",
    "compare": "update_state",
    "backward": "gradient backward",
    "invert": "inverse_transform",
})  # fmt: skip
FEATURE_PARAMETERS = ("X", "x", "X_train", "data", "train_set", "dtrain", "generator")
MONITOR_PARAMETERS = ("validation_data", "eval_set", "evals", "valid_sets", "X_val", "eval_X")
CONTINUATION_PARAMETERS = ("xgb_model", "init_model")
# Any other argument of `predict` is a setting of the model, such as its number of trees.
PREDICTION_OPTIONS = _parse_names("batch_size verbose steps return_std exog")
LEARNED_OPTIONS = ("vocabulary", "fill_value")  # A transformer applies these as they are given.
STEP_ATTRIBUTES = _parse_names("named_steps named_transformers_")
SELECTION_ATTRIBUTES = _parse_names("feature_importances_ support_ ranking_ scores_ pvalues_ coef_")
TUNED_ATTRIBUTES = _parse_names("alpha_ C_ l1_ratio_")
OUT_OF_BAG_ATTRIBUTES = _parse_names("oob_score_ oob_prediction_ oob_decision_function_")
# Any other attribute of a fitted object holds what the object learned.
UNLEARNED_ATTRIBUTES = _parse_names("classes_ n_features_in_ feature_names_in_ history")

# Function -> the name of its model in `analysis/functions.py`.
FUNCTIONS = _index_names({
    "split": "train_test_split",
    "partition": "split array_split vsplit random_split",
    "subset": "Subset take",
    "resample": "resample",
    "choice": "choice choices sample",
    "repeat": "repeat tile",
    "shuffle": "shuffle",
    "concatenate": "concat concatenate vstack append row_stack cat r_ ConcatDataset union1d",
    "cross_validate": """cross_val_score cross_validate cross_val_predict learning_curve
        validation_curve permutation_test_score""",
    "boost": "train",
    "boost_cross_validate": "cv",
    "score_estimator": "scorer from_estimator plot_confusion_matrix plot_roc_curve",
    "create_scorer": "get_scorer make_scorer",
    "curve": "roc_curve precision_recall_curve det_curve",
    "clone": "clone deepcopy copy",
    "indices": "arange permutation randperm",
    "where": "where nonzero flatnonzero",
    "complement": "setdiff1d",
    "delete": "delete",
    "allocate": "zeros ones empty full zeros_like ones_like empty_like",
    "generate": "linspace meshgrid",
    "draw": """rand randn randint random normal uniform random_sample standard_normal integers
        multivariate_normal binomial""",
    "dot": "dot matmul mm",
    "transpose": "transpose pinv",
    "least_squares": "lstsq polyfit",
    "polynomial": "polyval",
    "container": """DataFrame Series array asarray matrix tensor Tensor FloatTensor LongTensor
        from_numpy as_tensor Variable TensorDataset DMatrix Dataset Pool csr_matrix
        from_tensor_slices column_stack hstack stack merge get_dummies pad_sequences""",
    "loader": "DataLoader",
    "identity": "tqdm tqdm_notebook list tuple sorted reversed iter set delayed",
    "scalar": "type isinstance display hasattr shape unique",
    "seed": "seed manual_seed",
    "threshold": "binarize",
    "choose": "argmax argmin",
    "open": "open",
    "list_directory": """listdir scandir walk glob iglob image_dataset_from_directory
        text_dataset_from_directory audio_dataset_from_directory""",
    "read_example": "imread load_img read_image",
    "windows": "timeseries_dataset_from_array",
    "save": "dump save savetxt",
    "dictionary": "defaultdict OrderedDict Counter",
    "namespace": "SimpleNamespace Namespace Bunch",
    "record_class": "namedtuple",
    "partial": "partial",
    "reduce": "reduce",
    "apply_along_axis": "apply_along_axis",
    "random_generator": "default_rng RandomState",
    "path": "Path join",
    "optimize": "fmin minimize gp_minimize minimize_scalar BayesianOptimization",
    "dynamic": "exec",
})  # fmt: skip
BOOSTING_PACKAGES = _parse_names("xgboost lightgbm catboost")
LOADER_PREFIXES = ("read_", "load", "fetch_", "make_", "genfromtxt", "from_csv", "DataReader")
# These change the form of the loaded rows, and not which rows they are.
FORMAT_PARAMETERS = _parse_names("return_X_y as_frame num_words")
# An unknown function with such a name gives no training score, and does not run a model.
OUTPUT_PREFIXES = ("view", "show", "save", "write", "plot_decision")
METRIC_SUFFIXES = ("_score", "_error", "_loss", "_report", "confusion_matrix", "_support")
CLUSTERING_METRIC_PREFIXES = (
    "silhouette_", "calinski_", "davies_bouldin_", "adjusted_rand_", "homogeneity_",
    "completeness_", "v_measure_", "adjusted_mutual_info_",
)  # fmt: skip
METRICS = _parse_names("""
    crosstab matthews_corrcoef from_predictions cross_entropy equal eq corrcoef pearsonr
    spearmanr""")

# Function or method -> rule, for those that reduce many rows to a statistic.
AGGREGATIONS = _index_names({
    "statistic": """mean median mode std var min max sum quantile percentile average nanmean
        nanmedian nanstd nanvar nanmin nanmax nanpercentile nanquantile amin amax ptp mad describe
        value_counts count size nunique agg aggregate cov pivot_table Counter stdev skew kurt
        boxcox_normmax nansum norm iqr gmean hmean trim_mean median_abs_deviation sem pstdev
        variance kurtosis histogram bincount crosstab FreqDist svd svds""",
    "selection": """corr corrwith corrcoef chi2 f_classif f_regression mutual_info_classif
        mutual_info_regression pearsonr spearmanr kendalltau pointbiserialr r_regression ttest_ind
        f_oneway mannwhitneyu ranksums kruskal ks_2samp chi2_contingency permutation_importance
        variance_inflation_factor""",
})  # fmt: skip
# Function or method -> rule, for those that keep each row but use statistics of all of them.
FITTED_FUNCTIONS = _index_names({
    "scaling": """scale minmax_scale maxabs_scale robust_scale quantile_transform power_transform
        zscore""",
    "statistic": "qcut rank rankdata winsorize seasonal_decompose hpfilter",
})  # fmt: skip

# Method of a table, array or tensor -> the name of its model in `analysis/frames.py`.
DATA_METHODS = _index_names({
    "drop": "drop",
    "pop": "pop",
    "group": "groupby",
    "apply": "apply map transform applymap pipe progress_apply",
    "sample": "sample",
    "append": "append _append extend",
    "list": "tolist to_list",
    "explode": "explode",
    "reset_index": "reset_index",
    "shuffle": "shuffle",
    "head": "head",
    "tail": "tail",
    "take": "take",
    "skip": "skip",
    "update": "update remove add_ sub_ mul_ div_ clamp_",
    "save": "to_csv to_pickle to_parquet to_feather to_excel to_json",
    "query": "query",
    "repeat": "repeat",
    "assign": "assign",
    "insert": "insert",
    "rename": "rename",
    "mask": "isin isnull isna notnull notna between contains startswith duplicated",
    "iterate": "iterrows itertuples items iteritems",
    "window": "rolling expanding ewm resample",
    "shift": "shift",
    "transpose": "transpose",
    "dot": "dot matmul mm",
    "opaque": "with_columns withColumn",
    "align": "align",
    "deduplicate": "drop_duplicates",
    "backward": "backward",
    "compare": "eq",
    "scalar": "unique keys info plot hist",
})  # fmt: skip
METADATA_ATTRIBUTES = _parse_names("shape columns dtypes dtype ndim feature_names")
INDEXERS = _parse_names("loc iloc ix at iat")
VIEW_ATTRIBUTES = _parse_names("values str dt cat data A array")
