"""How much each input adds to a tree, or to many."""

import pandas as pd

from workbench.core.arrays import Array
from workbench.core.schema import Schema
from workbench.core.state import require_shape


class GainImportance:
    schema_: Schema
    gains_: Array

    @property
    def feature_importances_(self) -> Array:
        return self.gains_ / (self.gains_.sum() or 1)

    def importances(self) -> pd.Series:
        """Each input's share of the fall in impurity on the training rows. It favours inputs with many values."""
        shares = pd.Series(self.feature_importances_, pd.Index(self.schema_.names, name="variable"), name="importance")
        return shares.sort_values(ascending=False, kind="stable")

    def _validate_gains(self) -> None:
        if hasattr(self, "gains_"):  # An ensemble has none unless its members do.
            require_shape("the gains", self.gains_, len(self.schema_))
