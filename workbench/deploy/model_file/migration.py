"""Upgrades of the JSON content of older model files. They work on stored names only, and import no class."""

from typing import Any

from workbench.core.state import require

type Document = dict[str, Any]

FORMAT_VERSION = 2

# Format 1 stored the Python names of release 0.1.0. The strings below are file content: a rename must not change them.
_TAG_BY_FORMAT_1_CLASS = {
    "Model": "model",
    "Record": "model_metadata",
    "Distribution": "distribution",
    "InputRanges": "input_ranges",
    "Costs": "costs",
    "Target": "target",
    "Schema": "schema",
    "Column": "column",
    "CellFormat": "cell_format",
    "Bins": "bins",
    "BinChoice": "manual_bins",
    "Tally": "bin_statistics",
    "PointScale": "point_scale",
    "PointCounts": "point_counts",
    "Design": "design",
    "Indicators": "indicators",
    "Scores": "standardizer",
    "Coder": "bin_mapper",
    "Tree": "tree",
    "DecisionTree": "decision_tree",
    "HandSplit": "manual_split",
    "Condition": "condition",
    "RuleSet": "rule_set",
    "TreeSettings": "tree_params",
    "Fitted": "estimator_predictor",
    "Average": "average_predictor",
    "Constant": "constant_predictor",
    "Vote": "voting_predictor",
    "Committee": "ensemble",
    "Rotation": "rotation",
    "RotatedTree": "rotated_tree",
    "Calibration": "calibration",
    "SegmentModels": "segment_models",
    "ColumnSegments": "column_segments",
    "TreeSegments": "tree_segments",
    "ClusterSegments": "cluster_segments",
    "Kernel": "kernel",
    "SvmKernel": "svm_kernel",
    "Machine": "svm_solution",
    "Network": "network",
    "BaselineClassifier": "baseline_classifier",
    "BaselineRegressor": "baseline_regressor",
    "BestVariableClassifier": "best_variable_classifier",
    "BestVariableRegressor": "best_variable_regressor",
    "Burgess": "burgess",
    "Scorecard": "scorecard",
    "Linear": "linear_regression",
    "Logit": "logit",
    "StepwiseLogit": "stepwise_logit",
    "MultinomialLogit": "multinomial_logit",
    "OrdinalLogit": "ordinal_logit",
    "RidgeClassifier": "ridge_classifier",
    "RidgeRegressor": "ridge_regressor",
    "LassoClassifier": "lasso_classifier",
    "LassoRegressor": "lasso_regressor",
    "MarsClassifier": "mars_classifier",
    "MarsRegressor": "mars_regressor",
    "LPClassifier": "lp_classifier",
    "TreeClassifier": "tree_classifier",
    "TreeRegressor": "tree_regressor",
    "AdaBoostClassifier": "adaboost_classifier",
    "AdaBoostRegressor": "adaboost_regressor",
    "BaggingClassifier": "bagging_classifier",
    "BaggingRegressor": "bagging_regressor",
    "RandomForestClassifier": "random_forest_classifier",
    "RandomForestRegressor": "random_forest_regressor",
    "RotationForestClassifier": "rotation_forest_classifier",
    "RotationForestRegressor": "rotation_forest_regressor",
    "GradientBoostingClassifier": "gradient_boosting_classifier",
    "GradientBoostingRegressor": "gradient_boosting_regressor",
    "KPCLR": "kpclr",
    "KPCR": "kpcr",
    "SVMClassifier": "svm_classifier",
    "SVMRegressor": "svm_regressor",
    "MLPClassifier": "mlp_classifier",
    "MLPRegressor": "mlp_regressor",
    "OneVersusAll": "one_vs_all",
    "OneVersusOne": "one_vs_one",
    "SegmentedClassifier": "segmented_classifier",
    "SegmentedRegressor": "segmented_regressor",
    "StackClassifier": "stack_classifier",
    "StackRegressor": "stack_regressor",
    "TwoStageClassifier": "two_stage_classifier",
    "TwoStageRegressor": "two_stage_regressor",
}
_RENAMED_KEYS = {
    "_cutoff": "cutoff",
    "_cutoff_by_share": "cutoff_by_fraction",
    "_degrees_of_freedom": "degrees_of_freedom_",
    "_record": "metadata",
    "ballot": "coding_matrix",
    "bin_of_slot": "bin_by_slot",
    "centre": "target_mean",
    "centres": "centers",
    "choice": "manual_bins",
    "coder": "bin_mapper",
    "column_of_term": "column_by_term",
    "committee_": "ensemble_",
    "counts_": "point_counts_",
    "decay": "weight_decay",
    "estimated_": "estimated_mask_",
    "facts": "statistics",
    "feature_names_in_": "feature_names_",
    "first_": "first_stage_",
    "gaps_": "threshold_offsets_",
    "hidden": "hidden_units",
    "layers": "layer_count",
    "leaf": "leaf_statistic",
    "left_out": "ignored_labels",
    "machine_": "solution_",
    "measure_": "metric_",
    "middle": "asinh_center",
    "min_bin_share": "min_bin_fraction",
    "n_components_": "component_count_",
    "n_features_in_": "feature_count_",
    "n_leaves_": "leaf_count_",
    "names": "term_names",
    "numbers": "numeric_columns",
    "optimiser": "optimizer",
    "own": "segment_models",
    "parameters_": "parameter_count_",
    "pooled": "pooled_model",
    "position_": "column_index_",
    "predicts": "predictor",
    "present_": "risk_factor_masks_",
    "pull": "alpha",
    "scores_": "standardizer_",
    "second_": "second_stage_",
    "settings": "params",
    "shares": "proportions",
    "sizes": "layer_sizes",
    "special": "special_codes",
    "splits": "manual_splits",
    "spread_": "target_scale_",
    "squares": "squared_weights",
    "stand_in": "fill_values",
    "standardized_": "standardized_coef_",
    "start_": "intercepts_",
    "starts": "start_count",
    "stop_by": "stopping_metric",
    "tails": "asinh_terms",
    "tally": "bin_statistics",
    "tame": "asinh_transform",
    "term_of_slot": "term_by_slot",
    "tested_on": "evaluation_method",
    "tune_by": "tuning_metric",
    "tuned_": "tuned_params_",
    "unseen": "matches_unseen",
}
_RENAMED_KEYS_BY_TAG = {
    "distribution": {"cases": "case_count"},
    "bin_statistics": {"cases": "case_counts"},
    "indicators": {"column": "column_index"},
    "standardizer": {"width": "asinh_scale"},
    "manual_split": {"missing": "missing_branch"},
    "condition": {"missing": "matches_missing"},
    "estimator_predictor": {"columns": "probability_count"},
    "ensemble": {"width": "output_count"},
    "scorecard": {"bins": "manual_bins", "grades": "max_grades"},
    "kpclr": {"centre_": "kernel_mean_"},
    "kpcr": {"centre_": "kernel_mean_"},
    "svm_regressor": {"centre_": "target_mean_"},
    "mlp_classifier": {"centre_": "target_mean_"},
    "mlp_regressor": {"centre_": "target_mean_"},
    "segmented_classifier": {"segments": "segment_count"},
    "segmented_regressor": {"segments": "segment_count"},
    "stack_classifier": {"centre_": "target_mean_"},
    "stack_regressor": {"centre_": "target_mean_"},
}
_OTHER_FORMAT_1_CLASSIFIER_TAGS = {
    "burgess",
    "scorecard",
    "logit",
    "stepwise_logit",
    "multinomial_logit",
    "ordinal_logit",
    "kpclr",
    "one_vs_all",
    "one_vs_one",
}
# The encoded fields of the one cell format that every column of a format 1 file gets.
_FORMAT_1_CELL_FORMAT: dict[str, Any] = {
    "decimal": None,
    "unit": None,
    "max_fraction": {"float": "inf"},
    "accepts_percent": True,
    "is_formatted": False,
    "is_decimal_assumed": False,
    "date_order": None,
    "date_format": None,
    "time_zone": "UTC",
    "na_values": {"tuple": []},
    "invalid_as_missing": False,
    "raw_spellings": {"tuple": []},
}


def migrate_document(document: Document) -> Document:
    """Return the content of `model.json` in the current format, given that of any released format."""
    if document["format"] == 1:
        return _migrate_format_1(document)
    return document


def _migrate_format_1(document: Document) -> Document:
    object_count = len(document["objects"])
    # The encoded values of the fields that format 1 lacks, by tag.
    added_fields: dict[str, dict[str, Any]] = {
        "column": {"special_codes": {"tuple": []}, "cell_format": {"object": object_count}},
        "input_ranges": {"seen_codes": {"dict": []}, "unseen_codes": {"dict": []}},
        "bins": {"is_integer": False, "shrunk_statistics": None},
        "manual_bins": {"selected": None, "preferred_edges": {"tuple": []}},
        "burgess": {"false_discovery_rate": None},
        "scorecard": {"false_discovery_rate": None, "use_screen": False},
        "bin_mapper": {"special_codes_by_index": {"dict": []}},
        "condition": {"matched_codes": {"tuple": []}, "seen_codes": {"tuple": []}},
        "manual_split": {"special_branches": {"tuple": []}},
        "target": {"blank_label": None, "cell_format": {"object": object_count}},
        "model_metadata": {"row_sketches": {"dict": []}},
        "model": {"required_columns": {"tuple": []}, "role_formats": {"dict": []}},
    }
    objects = []
    for entry in document["objects"]:
        require(entry.keys() == {"class", "state"}, "an object must have the keys 'class' and 'state'")
        require(entry["class"] in _TAG_BY_FORMAT_1_CLASS, f"the class {entry['class']!r} is unknown")
        tag = _TAG_BY_FORMAT_1_CLASS[entry["class"]]
        renamed_keys = _RENAMED_KEYS_BY_TAG.get(tag, {})
        fields = dict(added_fields.get(tag, {}))
        if tag.endswith("_classifier") or tag in _OTHER_FORMAT_1_CLASSIFIER_TAGS:
            fields["event"] = None
        if tag == "scorecard":
            fields["unseen"] = "neutral"
            if "points_" in entry["state"]:  # A scorecard that is a hyperparameter is not fitted.
                fields["reasons_follow_cutoff_"] = False
        for old_key, value in entry["state"].items():
            key = renamed_keys.get(old_key) or _RENAMED_KEYS.get(old_key, old_key)
            require(key not in fields, f"{tag} has the unknown key {old_key!r}")
            fields[key] = value
        objects.append({"tag": tag, "fields": fields})
    objects.append({"tag": "cell_format", "fields": _FORMAT_1_CELL_FORMAT})
    return document | {"format": 2, "root": object_count - 1, "objects": objects}
