"""Measures, their intervals and their curves, as functions of `(y, score, *, sample_weight=None)`.

>>> auc([1, 0, 1, 0, 0], [0.72, 0.56, 0.44, 0.18, 0.36]) == 5 / 6
True
"""

# Importing a module registers its measures, and tables list them in this order.
from workbench.metrics import ranking, probability, confusion, calibration, many_classes, numeric  # isort: skip
from workbench.metrics import curves, functions
from workbench.metrics.estimates import Estimate
from workbench.metrics.functions import lift, measure, of_arrays
from workbench.metrics.intervals import bootstrap_interval, delong, mcnemar
from workbench.metrics.registry import METRICS, Metric, register
from workbench.metrics.scored import Scored
from workbench.metrics.stability import stability_index

auc = measure("auc")
accuracy_ratio = measure("accuracy_ratio")
ks = measure("ks")
average_precision = measure("average_precision")
mahalanobis = measure("mahalanobis")
divergence = measure("divergence")
brier = measure("brier")
log_loss = measure("log_loss")
calibration_slope = measure("calibration_slope")
calibration_intercept = measure("calibration_intercept")

cost = measure("cost")
accuracy = measure("accuracy")
error = measure("error")
flagged = measure("flagged")
sensitivity = measure("sensitivity")
specificity = measure("specificity")
precision = measure("precision")
false_negative_rate = measure("false_negative_rate")
false_positive_rate = measure("false_positive_rate")
false_discovery_rate = measure("false_discovery_rate")
false_omission_rate = measure("false_omission_rate")
fn_fp_ratio = measure("fn_fp_ratio")

auc_one_vs_all = measure("auc_one_vs_all")
auc_pairwise = measure("auc_pairwise")
within_one_notch = measure("within_one_notch")
mean_notch_difference = measure("mean_notch_difference")

rmse = measure("rmse")
mse = measure("mse")
mad = measure("mad")
r2 = measure("r2")
correlation = measure("correlation")

confusion_matrix = of_arrays(functions.confusion_matrix, ("binary", "ordinal"))
notch_shares = of_arrays(many_classes.notch_shares, ("ordinal",))
ks_score = of_arrays(functions.ks_score)
roc_curve = of_arrays(curves.roc_curve)
cap_curve = of_arrays(curves.cap_curve)
precision_recall_curve = of_arrays(curves.precision_recall_curve)
calibration_curve = of_arrays(curves.calibration_curve)
gains_table = of_arrays(curves.gains_table)
cutoff_table = of_arrays(curves.cutoff_table)
