"""Steps between a table and a model: targets, filters, supervised bins and z-scored designs."""

from typing import TYPE_CHECKING, Any

from workbench.preprocessing import targets
from workbench.preprocessing.bin_choices import BinChoice
from workbench.preprocessing.binner import Binner
from workbench.preprocessing.bins import Bins
from workbench.preprocessing.design_encoder import DesignEncoder
from workbench.preprocessing.filters import chi_square, cramers_v, f_statistic, gain, information_value, vif
from workbench.preprocessing.woe_encoder import WoeEncoder

if TYPE_CHECKING:
    from workbench.preprocessing.selection import VariableSelector

__all__ = [
    "BinChoice",
    "Binner",
    "Bins",
    "DesignEncoder",
    "VariableSelector",
    "WoeEncoder",
    "chi_square",
    "cramers_v",
    "f_statistic",
    "gain",
    "information_value",
    "targets",
    "vif",
]


def __getattr__(name: str) -> Any:
    """The selector's scikit-learn base would add almost half a second to the start of every command."""
    if name == "VariableSelector":
        from workbench.preprocessing.selection import VariableSelector

        return VariableSelector
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
