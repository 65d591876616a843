"""From account histories and cash flows to the targets that models predict."""

from workbench.preprocessing.targets.arrears import default_flags, roll_rates
from workbench.preprocessing.targets.customers import churn_flags, response_rates
from workbench.preprocessing.targets.values import lifetime_value, loss_given_default

__all__ = ["churn_flags", "default_flags", "lifetime_value", "loss_given_default", "response_rates", "roll_rates"]
