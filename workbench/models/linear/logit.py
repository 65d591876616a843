"""Logistic regression and its sister links, by maximum likelihood."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from workbench.core.arrays import Array
from workbench.core.errors import unknown
from workbench.core.schema import Features
from workbench.core.state import require
from workbench.models.base import BinaryClassifier
from workbench.models.linear.inference import Inference
from workbench.preprocessing.event import with_event_heading
from workbench.preprocessing.training import Training
from workbench.stats.firth import maximize_firth, refit_intercept
from workbench.stats.glm import Glm
from workbench.stats.links import BINARY_LINKS
from workbench.stats.newton import Optimum, maximize


@dataclass(eq=False, repr=False)
class Logit(Inference, BinaryClassifier):
    """Unpenalised binary regression with a `logit`, `probit` or `cloglog` link.

    Standard errors use the expected information, as R's `glm` does. Where the classes are separated,
    Firth's penalty keeps the estimates finite, and `separated_` names the variables. The intercept is then
    refitted, so that the forecasts sum to the events.

    >>> model = Logit().fit([[0], [0], [1], [1]], [0, 1, 0, 1], sample_weight=[30, 10, 10, 30])
    >>> model.summary()[["coefficient", "std_error", "odds_ratio"]].round(4)
    event = 1    coefficient  std_error  odds_ratio
    term
    (Intercept)      -1.0986     0.3651      0.3333
    x0                2.1972     0.5164      9.0000
    """

    link: str = "logit"

    def _fit(self, training: Training) -> None:
        self._estimate(self._create_likelihood(training), training)

    def _create_likelihood(self, training: Training, only: Sequence[int] | None = None) -> Glm:
        if self.link not in BINARY_LINKS:
            raise unknown("link", self.link, BINARY_LINKS)
        matrix, magnitude = self._fit_design(training, only)
        link = BINARY_LINKS[self.link]
        return Glm(matrix, training.y.astype(float), training.weight, link, outlier_magnitude=magnitude)

    def _estimate(self, glm: Glm, training: Training) -> None:
        glm = self._without_collinear(glm)
        separated = self._levels_lacking_a_class(training)
        if not separated:
            start = replace(glm, observed=True).warm_start()
            optimum = maximize(replace(glm, observed=True), start, tolerance=glm.tolerance)
            separated = self._columns_of(glm.diverging(optimum))
        if separated:
            optimum = self._maximize_penalized(glm)
        elif glm.link.density_slope:
            plain = glm(optimum.coefficients)
            optimum = replace(optimum, value=plain.value, information=plain.information)
        covariance = glm.covariance(optimum, training.counts)
        if separated:
            optimum = refit_intercept(glm, optimum)
        self._note_separation(separated, "Firth's penalty keeps the estimates finite, and the intercept is refitted")
        self._store_optimum(optimum, covariance)

    def _maximize_penalized(self, likelihood: Glm, basis: Array | None = None) -> Optimum:
        # From afar a rare level makes the steps overshoot, and a prior's are far cheaper than Firth's. This start also
        # avoids the local maximum at a slope of 0 that an outlier gives Firth's penalty.
        approximate = replace(likelihood, observed=True, rough=not likelihood.outlier_magnitude)
        start = self._maximize_posterior(approximate, basis, likelihood.limit_tolerance(1)).coefficients
        return maximize_firth(likelihood, start if basis is None else basis @ start, basis)

    def _predict(self, features: Features) -> Array:
        return BINARY_LINKS[self.link].mean(self._predictors(features)[0])

    @with_event_heading
    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """A row per term. A logit adds the odds ratio, and the change that doubles the odds."""
        table = super().summary(level)
        return self._with_odds(table) if self.link == "logit" else table

    def validate_state(self) -> None:
        super().validate_state()
        require(self.link in BINARY_LINKS, "a regression's link is unknown")
