"""The unpenalised regression for each kind of target."""

from workbench.models.linear.inference import Inference
from workbench.models.linear.least_squares import Linear
from workbench.models.linear.logit import Logit
from workbench.models.linear.multinomial import MultinomialLogit


def plain_regression(classes: int) -> Inference:
    return Linear() if classes == 0 else Logit() if classes == 2 else MultinomialLogit()
