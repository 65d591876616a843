"""The format table: every class and attribute that a model file can hold.

The tags and the keys are the format. To rename a class or an attribute, change only the class or `attribute=` here.
A new field takes one line here, and its value for older files goes in `migration.py`.
"""

from numpy import ndarray
from pandas import DataFrame

from workbench import models
from workbench.core.cells.formats import CellFormat
from workbench.core.costs import Costs
from workbench.core.points import PointScale
from workbench.core.schema import Column, Schema
from workbench.core.target import Target
from workbench.deploy.model_file.fields import (
    BoolVector,
    ByteVector,
    Field,
    FloatMatrix,
    FloatScalar,
    FloatVector,
    IntVector,
    NodeVector,
    StoredClass,
)
from workbench.harness.flags import InputRanges
from workbench.harness.model import Model
from workbench.harness.record import Record
from workbench.harness.row_sketch import RowSketch
from workbench.metrics.grades import PointCounts
from workbench.metrics.stability import Distribution
from workbench.models.base import Predictor
from workbench.models.calibration import Calibration
from workbench.models.ensembles.committee import Committee
from workbench.models.ensembles.members import Constant, Vote
from workbench.models.ensembles.rotation import RotatedTree, Rotation
from workbench.models.fitted import Average, Fitted
from workbench.models.meta.segmented import SegmentModels
from workbench.models.meta.segments import ClusterSegments, ColumnSegments, TreeSegments
from workbench.models.svm.machine import Machine, SvmKernel
from workbench.models.trees.conditions import Condition
from workbench.models.trees.hand_split import HandSplit
from workbench.models.trees.reading import DecisionTree
from workbench.preprocessing import BinChoice, Bins
from workbench.preprocessing.coding import Coder
from workbench.preprocessing.design import Design, Indicators
from workbench.preprocessing.scores import Scores
from workbench.stats.bin_counts import Tally
from workbench.stats.kernels import Kernel
from workbench.stats.network import Network
from workbench.stats.trees.tree import Tree

Labels = tuple[str | float, ...]

# Fields that several estimators have. A name that ends in _STATE lists fitted attributes, not hyperparameters.
_ESTIMATOR_STATE = (
    Field("schema_", Schema),
    Field("feature_count_", int, attribute="n_features_in_"),
    Field("feature_names_", ndarray, attribute="feature_names_in_", is_optional=True),
    Field("notes_", list[str]),
    Field("tuned_params_", dict[str, object], attribute="tuned_"),
)
_EVENT = Field("event", str | float | None)
_CLASSIFIER_STATE = (*_ESTIMATOR_STATE, Field("classes_", ndarray), Field("labels_", Labels))
_BEST_VARIABLE = (Field("max_bins"), Field("min_bin_fraction", attribute="min_bin_share"))
_BEST_VARIABLE_STATE = (
    Field("column_index_", int, attribute="position_"),
    Field("bins_", Bins),
    Field("variable_", str),
    Field("values_", FloatVector | FloatMatrix),
)
_REGRESSION_STATE = (
    Field("design_", Design),
    Field("terms_", list[str]),
    Field("estimated_mask_", BoolVector, attribute="estimated_"),
    Field("standardized_coef_", FloatMatrix, attribute="standardized_"),
    Field("estimates_", FloatMatrix),
    Field("std_errors_", FloatMatrix),
    Field("parameter_count_", float, attribute="parameters_"),
    Field("log_likelihood_", float),
)
_LOGIT_STATE = (*_REGRESSION_STATE, Field("separated_", list[str]))
_SELECTION_STATE = (Field("selected_", list[str]), Field("dropped_", dict[str, str]))
_SHRINKAGE = (Field("penalty"), Field("random_state"))
_SHRINKAGE_STATE = (*_REGRESSION_STATE, Field("penalty_", float), Field("path_", DataFrame, is_optional=True))
_MARS = (Field("degree"), Field("max_terms"), Field("penalty"))
_MARS_STATE = (
    Field("design_", Design),
    Field("hinges_", list[tuple[tuple[int, float, int], ...]]),
    Field("basis_", Schema),
    Field("regression_", models.Linear | models.Logit | models.MultinomialLogit),
)
_TREE = (
    Field("algorithm"),
    Field("criterion"),
    Field("branching"),
    Field("pruning"),
    Field("stopping_metric", attribute="stop_by"),
    Field("tolerance"),
    Field("max_depth"),
    Field("max_leaf_nodes"),
    Field("min_samples_leaf"),
    Field("max_features"),
    Field("read_once"),
    Field("ccp_alpha"),
    Field("confidence"),
    Field("significance"),
    Field("smoothing"),
    Field("max_bins"),
    Field("manual_splits", dict[object, HandSplit | None] | None, attribute="splits"),
    Field("finish"),
    Field("random_state"),
)
_TREE_STATE = (
    Field("tree_", DecisionTree),
    Field("gains_", FloatVector),
    Field("leaf_count_", int, attribute="n_leaves_"),
    Field("curve_", DataFrame, is_optional=True),
)
_ENSEMBLE_STATE = (
    Field("ensemble_", Committee, attribute="committee_"),
    Field("gains_", FloatVector, is_optional=True),
    Field("curve_", DataFrame, is_optional=True),
)
_ADABOOST = (
    Field("estimator"),
    Field("n_estimators"),
    Field("learning_rate"),
    Field("early_stopping"),
    Field("random_state"),
)
_ADABOOST_STATE = (*_ENSEMBLE_STATE, Field("rounds_", DataFrame))
_BAGGING = (Field("n_estimators"), Field("early_stopping"), Field("max_samples"), Field("random_state"))
_BAGGING_STATE = (*_ENSEMBLE_STATE, Field("oob_score_", float, is_optional=True))
_FOREST = (*_BAGGING, Field("min_samples_leaf"), Field("smoothing"), Field("n_jobs", float | None))
_FOREST_STATE = (*_BAGGING_STATE, Field("calibration_", Calibration | None))
_BOOSTING = (
    Field("n_estimators"),
    Field("learning_rate"),
    Field("subsample"),
    Field("max_features"),
    Field("max_leaf_nodes"),
    Field("max_depth"),
    Field("min_samples_leaf"),
    Field("l2_regularization"),
    Field("increasing"),
    Field("decreasing"),
    Field("early_stopping"),
    Field("max_bins"),
    Field("random_state"),
)
_BOOSTING_STATE = (
    Field("ensemble_", Committee, attribute="committee_"),
    Field("gains_", FloatVector),
    Field("curve_", DataFrame, is_optional=True),
    Field("intercepts_", FloatVector, attribute="start_"),
)
_KERNEL = (
    Field("kernel"),
    Field("gamma"),
    Field("degree"),
    Field("variance"),
    Field("components"),
    Field("max_exact_rows"),
    Field("landmarks"),
    Field("max_rows"),
    Field("refit"),
    Field("random_state"),
)
_KERNEL_STATE = (
    Field("candidates_", DataFrame, is_optional=True),
    Field("kernel_", Kernel),
    Field("variance_", float),
    Field("component_count_", int, attribute="n_components_"),
    Field("converged_", bool),
    Field("design_", Design),
    Field("landmarks_", FloatMatrix),
    Field("eigenvalues_", FloatVector),
    Field("dual_coef_", FloatVector),
    Field("kernel_mean_", FloatVector, attribute="centre_"),
    Field("intercept_", float),
)
_SCALE_STATE = (Field("target_mean_", float, attribute="centre_"), Field("target_scale_", float, attribute="spread_"))
_SVM = (
    Field("kernel"),
    Field("sigma"),
    Field("degree"),
    Field("C"),
    Field("tuning_metric", attribute="tune_by"),
    Field("max_exact_rows"),
    Field("landmarks"),
    Field("max_rows"),
    Field("asinh_transform", attribute="tame"),
    Field("random_state"),
)
_SVM_STATE = (
    Field("standardizer_", Scores, attribute="scores_"),
    Field("grid_", DataFrame, is_optional=True),
    Field("kernel_", SvmKernel),
    Field("C_", float),
    Field("epsilon_", float),
    Field("solution_", Machine, attribute="machine_"),
    Field("training_rows_", FloatMatrix),
    Field("support_y_", FloatVector | IntVector),
)
_MLP = (
    Field("hidden_units", attribute="hidden"),
    Field("layer_count", attribute="layers"),
    Field("activation"),
    Field("optimizer", attribute="optimiser"),
    Field("weight_decay", attribute="decay"),
    Field("learning_rate"),
    Field("start_count", attribute="starts"),
    Field("max_steps"),
    Field("early_stopping"),
    Field("asinh_transform", attribute="tame"),
    Field("random_state"),
)
_MLP_STATE = (
    *_SCALE_STATE,
    Field("standardizer_", Scores, attribute="scores_"),
    Field("curve_", DataFrame),
    Field("candidates_", DataFrame, is_optional=True),
    Field("network_", Network),
    Field("weights_", FloatVector),
)
_META = (Field("estimator"), Field("random_state"))
_SEGMENTED = (
    *_META,
    Field("by"),
    Field("method"),
    Field("segment_count", attribute="segments"),
    Field("edges"),
    Field("min_rows"),
    Field("min_events"),
)
_SEGMENTED_STATE = (
    Field("sizes_", FloatVector),
    Field("means_", FloatVector),
    Field("models_", SegmentModels),
    Field("losses_", FloatMatrix),
)
_STACK = (Field("estimators"), Field("alpha", attribute="pull"), Field("random_state"))
_STACK_STATE = (
    *_SCALE_STATE,
    Field("weights_", FloatVector),
    Field("intercepts_", FloatVector),
    Field("table_", DataFrame),
    Field("members_", dict[object, Fitted]),
)
_TWO_STAGE = (*_META, Field("first_estimator"), Field("step"))
_TWO_STAGE_STATE = (
    Field("step_", float),
    Field("losses_", FloatVector),
    Field("metric_", str, attribute="measure_"),
    Field("first_stage_", Fitted, attribute="first_"),
    Field("second_stage_", Fitted | None, attribute="second_"),
)

STORED_CLASSES: dict[str, StoredClass] = {
    # The model
    "model": StoredClass(
        Model,
        Field("name", str),
        Field("predictor", Fitted | Average | models.RuleSet, attribute="predicts"),
        Field("target", Target),
        Field("schema", Schema),
        Field("costs", Costs | None),
        Field("params", dict[str, object], attribute="settings"),
        Field("notes", list[str]),
        Field("role_formats", dict[str, CellFormat]),
        Field("ranges", InputRanges),
        Field("required_columns", tuple[str, ...]),
        Field("cutoff_by_fraction", FloatVector | None, attribute="_cutoff_by_share"),
        Field("cutoff", float | None, attribute="_cutoff"),
        Field("metadata", Record, attribute="_record"),
        transient=("training_paths", "file_path"),
    ),
    "model_metadata": StoredClass(
        Record,
        Field("variables", list[Distribution]),
        Field("score", Distribution),
        Field("grades", Distribution | None),
        Field("performance", DataFrame),
        Field("evaluation_method", str, attribute="tested_on"),
        Field("provenance", dict[str, object]),
        Field("row_sketches", dict[str, RowSketch]),
    ),
    "row_sketch": StoredClass(
        RowSketch,
        Field("row_count", int),
        Field("distinct_count", int),
        Field("predictor_checksum", str),
        Field("labelled_checksum", str),
        Field("duplicate_fraction", float),
        Field("filter_bits", BoolVector),
        Field("filter_stride", int),
    ),
    "distribution": StoredClass(
        Distribution,
        Field("column", Column),
        Field("keys", FloatVector | IntVector),
        Field("proportions", FloatVector, attribute="shares"),
        Field("case_count", float, attribute="cases"),
    ),
    "input_ranges": StoredClass(
        InputRanges,
        Field("low", FloatVector),
        Field("high", FloatVector),
        Field("seen_codes", dict[str, tuple[float, ...]]),
        Field("unseen_codes", dict[str, tuple[float, ...]]),
    ),
    "costs": StoredClass(Costs, Field("false_negative", float), Field("false_positive", float), is_shared=True),
    # Columns
    "target": StoredClass(
        Target,
        Field("name", str),
        Field("kind", str),
        Field("classes", Labels),
        Field("codes", dict[str, int]),
        Field("ignored_labels", tuple[str, ...], attribute="left_out"),
        Field("blank_label", str | None),
        Field("cell_format", CellFormat),
    ),
    "schema": StoredClass(Schema, Field("columns", tuple[Column, ...]), is_shared=True),
    "column": StoredClass(
        Column,
        Field("name", str),
        Field("type", str),
        Field("levels", tuple[str, ...]),
        Field("spellings", dict[str, str]),
        Field("cell_format", CellFormat),
        Field("special_codes", tuple[float, ...]),
        is_shared=True,
    ),
    "cell_format": StoredClass(
        CellFormat,
        Field("decimal", str | None),
        Field("unit", str | None),
        Field("max_fraction", float),
        Field("accepts_percent", bool),
        Field("is_formatted", bool),
        Field("is_decimal_assumed", bool),
        Field("date_order", str | None),
        Field("date_format", str | None),
        Field("time_zone", str),
        Field("na_values", tuple[str, ...]),
        Field("invalid_as_missing", bool),
        Field("raw_spellings", tuple[str, ...]),
        is_shared=True,
    ),
    # Bins and points
    "bins": StoredClass(
        Bins,
        Field("column", Column),
        Field("edges", FloatVector),
        Field("special_codes", tuple[float, ...], attribute="special"),
        Field("bin_by_slot", IntVector, attribute="bin_of_slot"),
        Field("bin_statistics", Tally, attribute="tally"),
        Field("manual_bins", BinChoice, attribute="choice"),
        Field("target_mean", float, attribute="centre"),
        Field("is_integer", bool),
        Field("shrunk_statistics", Tally | None, attribute="shrunk_tally"),
    ),
    "manual_bins": StoredClass(
        BinChoice,
        Field("edges", tuple[float, ...] | None),
        Field("groups", tuple[tuple[str, ...], ...] | None),
        Field("special_codes", Labels, attribute="special"),
        Field("trend", str | None),
        Field("missing", str),
        Field("missing_with", str | float | None),
        Field("reason", str),
        Field("selected", bool | None),
        Field("preferred_edges", tuple[float, ...]),
        is_shared=True,
    ),
    "bin_statistics": StoredClass(
        Tally,
        Field("sums", FloatMatrix),
        Field("case_counts", FloatMatrix, attribute="cases"),
        Field("squared_weights", FloatMatrix, attribute="squares"),
    ),
    "point_scale": StoredClass(
        PointScale, Field("base_points", float), Field("base_odds", float), Field("pdo", float), is_shared=True
    ),
    "point_counts": StoredClass(
        PointCounts,
        Field("points", IntVector),
        Field("bin_statistics", Tally, attribute="tally"),
        Field("scale", PointScale),
    ),
    # Design matrices
    "design": StoredClass(
        Design,
        Field("term_names", list[str], attribute="names"),
        Field("column_by_term", IntVector, attribute="column_of_term"),
        Field("numeric_columns", IntVector, attribute="numbers"),
        Field("fill_values", FloatVector, attribute="stand_in"),
        Field("indicators", list[Indicators]),
        Field("mean", FloatVector),
        Field("scale", FloatVector),
        Field("notes", list[str]),
        is_shared=True,
    ),
    "indicators": StoredClass(
        Indicators,
        Field("column_index", int, attribute="column"),
        Field("term_by_slot", IntVector, attribute="term_of_slot"),
        Field("proportions", FloatVector, attribute="shares"),
    ),
    "standardizer": StoredClass(
        Scores,
        Field("design", Design),
        Field("asinh_terms", IntVector, attribute="tails"),
        Field("asinh_center", FloatVector, attribute="middle"),
        Field("asinh_scale", FloatVector, attribute="width"),
        Field("shift", FloatVector),
        Field("factor", FloatVector),
    ),
    # Trees and rules
    "bin_mapper": StoredClass(
        Coder,
        Field("schema", Schema),
        Field("keys", list[FloatVector | IntVector]),
        Field("has_missing", BoolVector),
        Field("special_codes_by_index", dict[int, tuple[float, ...]]),
    ),
    "tree": StoredClass(
        Tree,
        Field("nodes", NodeVector),
        Field("routes", ByteVector),
        Field("sums", FloatMatrix),
        Field("values", FloatMatrix),
    ),
    "decision_tree": StoredClass(
        DecisionTree,
        Field("bin_mapper", Coder, attribute="coder"),
        Field("tree", Tree),
        Field("statistics", DataFrame, attribute="facts"),
        Field("labels", Labels),
    ),
    "manual_split": StoredClass(
        HandSplit,
        Field("variable", str),
        Field("edges", tuple[float, ...]),
        Field("groups", tuple[Labels, ...]),
        Field("missing_branch", int | None, attribute="missing"),
        Field("special_branches", tuple[tuple[float, int], ...]),
        is_shared=True,
    ),
    "condition": StoredClass(
        Condition,
        Field("column", Column),
        Field("low", float),
        Field("high", float),
        Field("levels", tuple[int, ...]),
        Field("matches_missing", bool, attribute="missing"),
        Field("matches_unseen", bool, attribute="unseen"),
        Field("had_missing", bool),
        Field("matched_codes", tuple[float, ...]),
        Field("seen_codes", tuple[float, ...]),
        is_shared=True,
    ),
    "rule_set": StoredClass(
        models.RuleSet,
        Field("schema", Schema),
        Field("rules", list[tuple[Condition, ...]]),
        Field("values", FloatMatrix),
        Field("statistics", DataFrame, attribute="facts"),
        Field("labels", Labels),
        Field("cutoff", float),
    ),
    "tree_params": StoredClass(models.TreeSettings, *_TREE),
    # Predictors and their ensembles
    "estimator_predictor": StoredClass(
        Fitted, Field("estimator", Predictor), Field("probability_count", int, attribute="columns")
    ),
    "average_predictor": StoredClass(Average, Field("members", list[Fitted])),
    "constant_predictor": StoredClass(Constant, Field("values", FloatVector)),
    "voting_predictor": StoredClass(Vote, Field("member", Fitted | Constant)),
    "ensemble": StoredClass(
        Committee,
        Field("members", list[Tree] | list[Fitted | Constant | Vote | RotatedTree]),
        Field("weights", FloatVector),
        Field("output_count", int, attribute="width"),
        Field("bin_mapper", Coder | None, attribute="coder"),
    ),
    "rotation": StoredClass(Rotation, Field("design", Design), Field("axes", FloatMatrix), Field("schema", Schema)),
    "rotated_tree": StoredClass(RotatedTree, Field("rotation", Rotation), Field("tree", Committee)),
    "calibration": StoredClass(Calibration, Field("slope", float), Field("intercepts", FloatVector)),
    "segment_models": StoredClass(
        SegmentModels,
        Field("segments", ColumnSegments | TreeSegments | ClusterSegments),
        Field("pooled_model", Fitted, attribute="pooled"),
        Field("segment_models", dict[int, Fitted], attribute="own"),
    ),
    "column_segments": StoredClass(ColumnSegments, Field("bins", Bins)),
    "tree_segments": StoredClass(TreeSegments, Field("rules", models.RuleSet)),
    "cluster_segments": StoredClass(
        ClusterSegments, Field("design", Design), Field("centers", FloatMatrix, attribute="centres")
    ),
    # Kernels and networks
    "kernel": StoredClass(Kernel, Field("name", str), Field("gamma", float), Field("degree", float), is_shared=True),
    "svm_kernel": StoredClass(
        SvmKernel, Field("name", str), Field("sigma", float), Field("degree", float), is_shared=True
    ),
    "svm_solution": StoredClass(
        Machine,
        Field("support", IntVector),
        Field("coefficients", FloatMatrix),
        Field("intercepts", FloatVector),
        Field("coding_matrix", FloatMatrix | None, attribute="ballot"),
    ),
    "network": StoredClass(
        Network,
        Field("layer_sizes", tuple[int, ...], attribute="sizes"),
        Field("activation", str),
        Field("output", str),
    ),
    # Estimators
    "baseline_classifier": StoredClass(
        models.BaselineClassifier, _EVENT, fitted=(*_CLASSIFIER_STATE, Field("constant_", FloatVector))
    ),
    "baseline_regressor": StoredClass(
        models.BaselineRegressor, fitted=(*_ESTIMATOR_STATE, Field("constant_", FloatScalar))
    ),
    "best_variable_classifier": StoredClass(
        models.BestVariableClassifier, *_BEST_VARIABLE, _EVENT, fitted=(*_CLASSIFIER_STATE, *_BEST_VARIABLE_STATE)
    ),
    "best_variable_regressor": StoredClass(
        models.BestVariableRegressor, *_BEST_VARIABLE, fitted=(*_ESTIMATOR_STATE, *_BEST_VARIABLE_STATE)
    ),
    "burgess": StoredClass(
        models.Burgess,
        Field("min_iv"),
        Field("min_bin_fraction", attribute="min_bin_share"),
        Field("keep"),
        _EVENT,
        Field("false_discovery_rate"),
        fitted=(
            *_CLASSIFIER_STATE,
            Field("dropped_", dict[str, str], is_optional=True),
            Field("bins_", list[Bins]),
            Field("risk_factor_masks_", list[BoolVector], attribute="present_"),
            Field("logit_", models.Logit),
        ),
    ),
    "scorecard": StoredClass(
        models.Scorecard,
        Field("max_bins"),
        Field("min_bin_fraction", attribute="min_bin_share"),
        Field("trend"),
        Field("special_codes", attribute="special"),
        Field("min_events"),
        Field("max_p_value"),
        Field("method"),
        Field("manual_bins", dict[object, object] | str | None, attribute="bins"),
        Field("min_iv"),
        Field("keep"),
        Field("shrinkage"),
        Field("base_points"),
        Field("base_odds"),
        Field("pdo"),
        Field("max_grades", attribute="grades"),
        Field("grade_floors"),
        Field("unseen", str),
        _EVENT,
        Field("false_discovery_rate"),
        Field("use_screen"),
        fitted=(
            *_CLASSIFIER_STATE,
            Field("scale_", PointScale),
            Field("dropped_", dict[str, str]),
            Field("bins_", list[Bins]),
            Field("intercept_", float, attribute="woe_intercept_"),
            Field("coef_", FloatVector, attribute="woe_coef_"),
            Field("points_", list[IntVector]),
            Field("constant_points_", int),
            Field("point_counts_", PointCounts, attribute="counts_"),
            Field("grade_floors_", list[float]),
            Field("reasons_follow_cutoff_", bool),
        ),
    ),
    "linear_regression": StoredClass(
        models.Linear,
        fitted=(
            *_ESTIMATOR_STATE,
            *_REGRESSION_STATE,
            Field("degrees_of_freedom_", float, attribute="_degrees_of_freedom"),
        ),
    ),
    "logit": StoredClass(models.Logit, Field("link"), _EVENT, fitted=(*_CLASSIFIER_STATE, *_LOGIT_STATE)),
    "stepwise_logit": StoredClass(
        models.StepwiseLogit,
        Field("link"),
        Field("direction"),
        Field("criterion"),
        Field("keep"),
        Field("split_sample"),
        Field("random_state"),
        _EVENT,
        fitted=(*_CLASSIFIER_STATE, *_LOGIT_STATE, *_SELECTION_STATE, Field("trace_", DataFrame)),
    ),
    "multinomial_logit": StoredClass(models.MultinomialLogit, _EVENT, fitted=(*_CLASSIFIER_STATE, *_LOGIT_STATE)),
    "ordinal_logit": StoredClass(
        models.OrdinalLogit,
        Field("order"),
        _EVENT,
        fitted=(
            *_CLASSIFIER_STATE,
            *_LOGIT_STATE,
            Field("ranks_", IntVector),
            Field("threshold_offsets_", FloatVector, attribute="gaps_"),
        ),
    ),
    "ridge_classifier": StoredClass(
        models.RidgeClassifier, *_SHRINKAGE, _EVENT, fitted=(*_CLASSIFIER_STATE, *_SHRINKAGE_STATE)
    ),
    "ridge_regressor": StoredClass(models.RidgeRegressor, *_SHRINKAGE, fitted=(*_ESTIMATOR_STATE, *_SHRINKAGE_STATE)),
    "lasso_classifier": StoredClass(
        models.LassoClassifier, *_SHRINKAGE, _EVENT, fitted=(*_CLASSIFIER_STATE, *_SHRINKAGE_STATE, *_SELECTION_STATE)
    ),
    "lasso_regressor": StoredClass(
        models.LassoRegressor, *_SHRINKAGE, fitted=(*_ESTIMATOR_STATE, *_SHRINKAGE_STATE, *_SELECTION_STATE)
    ),
    "mars_classifier": StoredClass(models.MarsClassifier, *_MARS, _EVENT, fitted=(*_CLASSIFIER_STATE, *_MARS_STATE)),
    "mars_regressor": StoredClass(models.MarsRegressor, *_MARS, fitted=(*_ESTIMATOR_STATE, *_MARS_STATE)),
    "lp_classifier": StoredClass(
        models.LPClassifier,
        Field("constraints"),
        Field("balanced"),
        Field("max_rows"),
        Field("random_state"),
        _EVENT,
        fitted=(
            *_CLASSIFIER_STATE,
            Field("design_", Design),
            Field("standardized_coef_", FloatVector, attribute="standardized_"),
            Field("coef_", FloatVector, attribute="weights_"),
            Field("intercept_", float, attribute="constant_"),
            Field("calibration_", Calibration),
        ),
    ),
    "tree_classifier": StoredClass(models.TreeClassifier, *_TREE, _EVENT, fitted=(*_CLASSIFIER_STATE, *_TREE_STATE)),
    "tree_regressor": StoredClass(
        models.TreeRegressor,
        *_TREE,
        Field("leaf_statistic", attribute="leaf"),
        fitted=(*_ESTIMATOR_STATE, *_TREE_STATE),
    ),
    "adaboost_classifier": StoredClass(
        models.AdaBoostClassifier,
        *_ADABOOST,
        Field("variant"),
        Field("calibrate"),
        _EVENT,
        fitted=(*_CLASSIFIER_STATE, *_ADABOOST_STATE, Field("calibration_", Calibration)),
    ),
    "adaboost_regressor": StoredClass(
        models.AdaBoostRegressor, *_ADABOOST, fitted=(*_ESTIMATOR_STATE, *_ADABOOST_STATE)
    ),
    "bagging_classifier": StoredClass(
        models.BaggingClassifier,
        *_BAGGING,
        Field("estimator"),
        Field("combine"),
        _EVENT,
        fitted=(*_CLASSIFIER_STATE, *_BAGGING_STATE),
    ),
    "bagging_regressor": StoredClass(
        models.BaggingRegressor, *_BAGGING, Field("estimator"), fitted=(*_ESTIMATOR_STATE, *_BAGGING_STATE)
    ),
    "random_forest_classifier": StoredClass(
        models.RandomForestClassifier,
        *_FOREST,
        Field("max_features"),
        Field("max_depth"),
        _EVENT,
        fitted=(*_CLASSIFIER_STATE, *_FOREST_STATE),
    ),
    "random_forest_regressor": StoredClass(
        models.RandomForestRegressor,
        *_FOREST,
        Field("max_features"),
        Field("max_depth"),
        fitted=(*_ESTIMATOR_STATE, *_FOREST_STATE),
    ),
    "rotation_forest_classifier": StoredClass(
        models.RotationForestClassifier,
        *_FOREST,
        Field("group_size"),
        _EVENT,
        fitted=(*_CLASSIFIER_STATE, *_FOREST_STATE),
    ),
    "rotation_forest_regressor": StoredClass(
        models.RotationForestRegressor, *_FOREST, Field("group_size"), fitted=(*_ESTIMATOR_STATE, *_FOREST_STATE)
    ),
    "gradient_boosting_classifier": StoredClass(
        models.GradientBoostingClassifier, *_BOOSTING, _EVENT, fitted=(*_CLASSIFIER_STATE, *_BOOSTING_STATE)
    ),
    "gradient_boosting_regressor": StoredClass(
        models.GradientBoostingRegressor, *_BOOSTING, fitted=(*_ESTIMATOR_STATE, *_BOOSTING_STATE)
    ),
    "kpclr": StoredClass(
        models.KPCLR,
        *_KERNEL,
        Field("class_weight"),
        Field("selection"),
        _EVENT,
        fitted=(*_CLASSIFIER_STATE, *_KERNEL_STATE, Field("costs_", Costs)),
    ),
    "kpcr": StoredClass(models.KPCR, *_KERNEL, fitted=(*_ESTIMATOR_STATE, *_KERNEL_STATE)),
    "svm_classifier": StoredClass(
        models.SVMClassifier,
        *_SVM,
        Field("balanced"),
        _EVENT,
        fitted=(*_CLASSIFIER_STATE, *_SVM_STATE, Field("calibration_", Calibration)),
    ),
    "svm_regressor": StoredClass(
        models.SVMRegressor, *_SVM, Field("epsilon"), fitted=(*_ESTIMATOR_STATE, *_SVM_STATE, *_SCALE_STATE)
    ),
    "mlp_classifier": StoredClass(
        models.MLPClassifier, *_MLP, Field("output"), _EVENT, fitted=(*_CLASSIFIER_STATE, *_MLP_STATE)
    ),
    "mlp_regressor": StoredClass(models.MLPRegressor, *_MLP, fitted=(*_ESTIMATOR_STATE, *_MLP_STATE)),
    "one_vs_all": StoredClass(
        models.OneVersusAll, *_META, _EVENT, fitted=(*_CLASSIFIER_STATE, Field("members_", dict[str, Fitted]))
    ),
    "one_vs_one": StoredClass(
        models.OneVersusOne,
        *_META,
        Field("vote"),
        _EVENT,
        fitted=(*_CLASSIFIER_STATE, Field("members_", dict[str, Fitted])),
    ),
    "segmented_classifier": StoredClass(
        models.SegmentedClassifier, *_SEGMENTED, _EVENT, fitted=(*_CLASSIFIER_STATE, *_SEGMENTED_STATE)
    ),
    "segmented_regressor": StoredClass(
        models.SegmentedRegressor, *_SEGMENTED, fitted=(*_ESTIMATOR_STATE, *_SEGMENTED_STATE)
    ),
    "stack_classifier": StoredClass(
        models.StackClassifier, *_STACK, _EVENT, fitted=(*_CLASSIFIER_STATE, *_STACK_STATE)
    ),
    "stack_regressor": StoredClass(models.StackRegressor, *_STACK, fitted=(*_ESTIMATOR_STATE, *_STACK_STATE)),
    "two_stage_classifier": StoredClass(
        models.TwoStageClassifier, *_TWO_STAGE, Field("scale"), _EVENT, fitted=(*_CLASSIFIER_STATE, *_TWO_STAGE_STATE)
    ),
    "two_stage_regressor": StoredClass(
        models.TwoStageRegressor, *_TWO_STAGE, fitted=(*_ESTIMATOR_STATE, *_TWO_STAGE_STATE)
    ),
}

TAG_BY_CLASS = {stored_class.python_class: tag for tag, stored_class in STORED_CLASSES.items()}
