"""What a model, an ensemble or a saved file asks of a fitted prediction function."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

from workbench.core.arrays import Array
from workbench.core.schema import Features, Schema
from workbench.preprocessing.bins import Bins


class Predicts(ABC):
    """A fitted prediction function. The defaults suit one that only combines its members."""

    @abstractmethod
    def __call__(self, features: Features) -> Array:
        """Numbers, the event's probability, or a column of probabilities for each class."""

    def get_members(self) -> Sequence[Predicts]:
        """Return the prediction functions that this one calls."""
        return ()

    def get_used_columns(self) -> set[str]:
        """Return the names of the columns on which the predictions depend."""
        return collect_used_columns(self.get_members())

    def get_bins(self) -> Sequence[Bins]:
        """Return the bins of each variable, if the predictions depend on nothing but a row's bins."""
        return ()

    def get_drop_reasons(self) -> dict[str, str]:
        """Return, by column, why the fit left it out. The default gives no reasons."""
        return {}

    def get_special_codes(self) -> dict[str, set[float]]:
        """Return, by column, the special codes that hyperparameters add to those of the schema."""
        return collect_special_codes(self.get_members())

    @property
    def selects_columns(self) -> bool:
        """Whether new rows may omit the columns that are not used."""
        return all(member.selects_columns for member in self.get_members())

    @property
    def stored_row_count(self) -> int:
        """The number of training rows that are part of the fitted state."""
        return sum(member.stored_row_count for member in self.get_members())

    def validate_state(self, schema: Schema, class_count: int) -> None:
        """Raise StateError unless this predicts `class_count` classes (0 for a number) from features in `schema`."""
        for member in self.get_members():
            member.validate_state(schema, class_count)


def collect_used_columns(members: Iterable[Predicts]) -> set[str]:
    """Return the names of the columns that any of `members` uses."""
    return {name for member in members for name in member.get_used_columns()}


def collect_special_codes(members: Iterable[Predicts]) -> dict[str, set[float]]:
    """Return, by column, the special codes of any of `members`."""
    codes_by_column: dict[str, set[float]] = {}
    for member in members:
        for name, codes in member.get_special_codes().items():
            codes_by_column.setdefault(name, set()).update(codes)
    return codes_by_column


def count_outputs(class_count: int) -> int:
    """Return the number of values predicted per row: one for a number or two classes, and else one per class."""
    return class_count if class_count > 2 else 1
