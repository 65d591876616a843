"""The base of the estimators whose fitted state is a weighted set of members."""

from collections.abc import Sequence

from workbench.models.base import Predictor
from workbench.models.ensembles.committee import Committee
from workbench.models.predict_function import Predicts
from workbench.models.trees.importance import GainImportance


class EnsembleEstimator(GainImportance, Predictor):
    committee_: Committee

    def get_members(self) -> Sequence[Predicts]:
        return self.committee_.get_members()

    def get_used_columns(self) -> set[str]:
        return self.committee_.get_used_columns()

    def validate_state(self) -> None:
        super().validate_state()
        self.committee_.validate_state(self.schema_, len(self.labels_))
        self._validate_gains()
