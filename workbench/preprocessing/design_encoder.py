"""The design matrix as a scikit-learn transformer."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OneToOneFeatureMixin, TransformerMixin

from workbench.core.arrays import Array, checked_weights, or_ones
from workbench.preprocessing.design import Design
from workbench.preprocessing.estimator import TableEstimator


class DesignEncoder(TransformerMixin, TableEstimator):
    """Imputes, one-hot encodes and z-scores a table, for estimators that need a numeric matrix.

    >>> import pandas as pd
    >>> table = pd.DataFrame({"age": [20, None, 40], "home": ["rent", "own", "own"]})
    >>> DesignEncoder(drop_first=True).fit(table).get_feature_names_out().tolist()
    ['age', 'age[missing]', 'home[rent]']
    """

    def __init__(self, drop_first: bool = False) -> None:
        self.drop_first = drop_first

    def fit(self, X: Any, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        features = self._learn_features(X)
        weight = or_ones(checked_weights(sample_weight, len(features)), len(features))
        if not weight.all():
            features, weight = features.take(np.flatnonzero(weight)), weight[weight > 0]
        self.design_ = Design.of(features, weight, drop_first=self.drop_first)
        self.notes_ = self.design_.notes
        return self

    def transform(self, X: Any) -> Array:
        features = self._features(X)
        return self.design_.matrix(features)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Return the terms' names, with the columns renamed to `input_features` if the fit had no names."""
        column_names = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        names = [
            column_names[index] + term.removeprefix(self.schema_.columns[index].name)
            for term, index in zip(self.design_.names, self.design_.column_of_term, strict=True)
        ]
        return np.array(names, dtype=object)
