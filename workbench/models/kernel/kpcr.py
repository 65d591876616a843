"""Kernel principal components regression."""

from workbench.core.arrays import Array
from workbench.models.base import Regressor
from workbench.models.kernel.components import KernelRegression
from workbench.models.losses import validation_loss
from workbench.preprocessing.training import Training
from workbench.stats.links import IDENTITY


class KPCR(KernelRegression, Regressor):
    """Least squares on the leading principal components of a kernel matrix. `KernelRegression` lists the parameters."""

    link, loss = IDENTITY, "rmse"

    def _measures(self, validation: Training, values: Array) -> dict[str, float]:
        return {"rmse": validation_loss(validation, values)}
