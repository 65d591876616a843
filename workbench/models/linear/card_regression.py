"""The logistic regression of a scorecard, and the variables that it drops."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from workbench.core.arrays import Array
from workbench.core.errors import OptionError
from workbench.models.linear.signs import find_opposing_slope, find_wrong_signs
from workbench.preprocessing.binner import looked_up
from workbench.preprocessing.binning import compute_leave_one_out_offsets
from workbench.preprocessing.bins import Bins
from workbench.preprocessing.training import Training
from workbench.stats.bin_search import BinRules
from workbench.stats.glm import Glm
from workbench.stats.newton import invert, maximize, with_ridge

# The rest of the shrinkage is towards zero, which keeps slopes finite where a variable separates the classes.
POOLED_FRACTION = 0.98


@dataclass(frozen=True)
class CardRegression:
    """A logit on WOE in which every variable has the right sign and earns points.

    Attributes
    ----------
    rules : BinRules
        The rules under which the bins were found.
    keep : collection of str
        The variables that must not leave for their sign or their points.
    shrinkage : float
        The penalty on the slopes' deviations from their mean.
    points_per_log_odds : float
    """

    rules: BinRules
    keep: Collection[str]
    shrinkage: float
    points_per_log_odds: float

    def fit(self, variables: list[Bins], training: Training) -> tuple[list[Bins], Array, dict[str, str]]:
        """Fit the logit, dropping redundant variables, those with the wrong sign, and those with no points.

        Returns
        -------
        variables : list of Bins
            Those that remain.
        coefficients : ndarray of shape (len(variables) + 1,)
            The intercept, then the slopes.
        drop_reasons : dict

        Raises
        ------
        OptionError
            If a stronger or kept variable gives a variable in `keep` the wrong sign.
        """
        glm = Glm(self._build_design(variables, training), training.y.astype(float), training.weight)
        is_active = glm.independent_columns()
        drop_reasons = {
            variables[index].name: "it adds nothing to the stronger variables"
            for index in np.flatnonzero(~is_active[1:])
        }
        coefficients = glm.warm_start()
        alpha = max(self.shrinkage, 1e-4) * training.weight.sum() / training.cases
        while True:
            active_glm = glm if is_active.all() else replace(glm, design=glm.design[:, is_active])
            slopes = active_glm.slopes()
            penalty_matrix = np.diag(slopes) - POOLED_FRACTION * np.outer(slopes, slopes) / max(slopes.sum(), 1)
            optimum = maximize(with_ridge(active_glm, alpha * penalty_matrix), coefficients[is_active], tolerance=1e-8)
            coefficients[is_active] = optimum.coefficients
            active_variables = [variables[index] for index in np.flatnonzero(is_active[1:])]
            reasons = self._check_signs(active_variables, optimum.coefficients, invert(optimum.information))
            reasons = reasons or self._check_points(active_variables, optimum.coefficients[1:])
            if not reasons:
                return active_variables, optimum.coefficients, drop_reasons
            drop_reasons |= reasons
            is_active[1:] = [bins.name not in drop_reasons for bins in variables]

    def _build_design(self, variables: list[Bins], training: Training) -> Array:
        design = np.ones((len(training), len(variables) + 1), order="F")
        looked_up([(bins, bins.woe) for bins in variables], training.features, out=design[:, 1:])
        for index, bins in enumerate(variables, 1):
            # With each row's own outcome in its WOE, the slope would undo the shrinkage.
            if bins.shrunk_tally is not None:
                design[:, index] += compute_leave_one_out_offsets(bins, training, self.rules)
        return design

    def _check_signs(self, variables: list[Bins], coefficients: Array, covariance: Array) -> dict[str, str]:
        is_kept = np.array([False, *(bins.name in self.keep for bins in variables)])
        if indices := find_wrong_signs(coefficients, covariance, is_kept):
            return {
                variables[index - 1].name: "its coefficient had the wrong sign beside the others" for index in indices
            }
        wrong_indices = np.flatnonzero(is_kept & (coefficients > 0))
        if not len(wrong_indices):
            return {}
        kept = variables[wrong_indices[0] - 1]
        if len(variables) == 1:
            return {kept.name: "its coefficient had the wrong sign"}
        opposing = variables[find_opposing_slope(coefficients, covariance, int(wrong_indices[0])) - 1]
        if opposing.name in self.keep or opposing.iv > kept.iv:
            raise OptionError(
                f"--keep names {kept.name!r} (IV {kept.iv:.3f}), whose coefficient has the wrong sign beside "
                f"{opposing.name!r} (IV {opposing.iv:.3f}): its riskier bins would get more points. "
                f"Remove {kept.name!r} from --keep, or leave out {opposing.name!r} with --exclude."
            )
        return {opposing.name: f"it gave {kept.name!r}, which was to be kept, the wrong sign"}

    def _check_points(self, variables: list[Bins], slopes: Array) -> dict[str, str]:
        names = [
            bins.name
            for bins, slope in zip(variables, slopes, strict=True)
            if bins.name not in self.keep and not np.rint(self.points_per_log_odds * slope * bins.woe).any()
        ]
        if len(names) == len(variables):  # The others' removal may give the first one points.
            names = names[1:]
        return dict.fromkeys(names, "its points round to 0 in every bin")
