"""A fitted model of one or two numeric inputs, in the one form that a plot can sample."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from workbench.core.arrays import Array
from workbench.core.cells import as_frame
from workbench.core.errors import DataError, OptionError, counted, listing
from workbench.core.labels import label_text
from workbench.harness.model import Model
from workbench.plots import style


@dataclass(frozen=True)
class Surface:
    """A `Model` or a scikit-learn estimator, as a function of an array of points."""

    model: Any
    names: list[Any]
    points: Array
    """The user's rows, in the model's order of columns."""
    y: pd.Series | None

    @classmethod
    def of(cls, model: Any, X: Any, y: ArrayLike | None, inputs: int) -> Surface:
        if isinstance(model, Model):
            table, names = as_frame(X), model.schema.names
            others = [column.name for column in model.schema if column.type != "number"]
            y = table.get(model.target.name) if y is None else y
        elif hasattr(model, "predict"):
            table, others = pd.DataFrame(X), []
            names = list(getattr(model, "feature_names_in_", table.columns))
        else:
            raise OptionError(f"This plot needs a fitted model or estimator, not a {type(model).__name__}.")
        if len(names) != inputs:
            raise OptionError(
                f"This plot needs a model of {counted(inputs, 'input')}, not {len(names)}; fit one with only=[...]."
            )
        if isinstance(model, Model):
            table = pd.DataFrame(model.schema.encode(table).values, columns=names)
        if absent := [name for name in names if name not in table]:
            raise DataError(f"The table lacks columns that the model needs: {listing(absent)}.")
        if others := others or [name for name in names if table[name].dtype.kind not in "biuf"]:
            raise DataError(f"This plot needs numbers on its axes, which rules out {listing(others)}.")
        points = table[names].to_numpy(float, na_value=np.nan)
        if y is not None and np.shape(y) != (len(points),):
            raise DataError(f"y needs one value for each of the {counted(len(points), 'row')}.")
        if not (whole := np.isfinite(points).all(axis=1)).any():
            raise DataError(f"No row has a value for {listing(names)}, so there is nothing to draw.")
        return cls(model, names, points[whole], None if y is None else pd.Series(y)[whole])

    @property
    def classes(self) -> list[str]:
        """Empty for a numeric target. Of two, the event is the second."""
        classes = self.model.target.classes if isinstance(self.model, Model) else getattr(self.model, "classes_", ())
        return [label_text(label) for label in (classes[::-1] if self.is_event_first else classes)]

    @property
    def is_event_first(self) -> bool:
        """Whether the event is the first of the estimator's `classes_`."""
        return getattr(self.model, "is_event_first_", False)

    @property
    def target(self) -> str:
        return self.model.target.name if isinstance(self.model, Model) else str(getattr(self.y, "name", None) or "y")

    def class_name(self, code: int) -> str:
        return f"{style.plain(self.target)} = {style.plain(self.classes[code])}"

    def axis_name(self, position: int) -> str:
        name = self.names[position]
        return style.plain(name) if isinstance(name, str) else f"Input {position + 1}"

    def codes(self, labels: Any) -> Array:
        """Each label's place among the classes, or −1."""
        codes, distinct = pd.factorize(pd.Series(labels))
        return np.append(pd.Index(self.classes).get_indexer([label_text(label) for label in distinct]), -1)[codes]

    @property
    def has_probability(self) -> bool:
        return len(self.classes) == 2 and (isinstance(self.model, Model) or hasattr(self.model, "predict_proba"))

    def _rows(self, points: Array) -> Any:
        named = isinstance(self.model, Model) or hasattr(self.model, "feature_names_in_")
        return pd.DataFrame(points, columns=self.names) if named else points

    def forecast(self, points: Array) -> Array:
        """Class codes, or values."""
        found = self.model.predict(self._rows(points))
        found = found["predicted"] if isinstance(self.model, Model) else np.ravel(found)
        return self.codes(found) if self.classes else np.asarray(found, float)

    def probability(self, points: Array) -> Array:
        if isinstance(self.model, Model):
            return self.model.predict(self._rows(points))["probability"].to_numpy()
        return self.model.predict_proba(self._rows(points))[:, 0 if self.is_event_first else 1]

    def margin(self, points: Array) -> Array:
        estimator = self.model.estimator if isinstance(self.model, Model) else self.model
        method = getattr(estimator, "margin", None) or getattr(estimator, "decision_function", None)
        if method is None or len(self.classes) != 2:
            raise OptionError("Only a model such as an SVM or the linear programme, on two classes, has margins.")
        return method(self._rows(points))
