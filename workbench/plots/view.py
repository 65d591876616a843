"""What a plot of a comparison can draw on, and the list of such plots."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from workbench.core.errors import UndefinedMeasureError
from workbench.core.target import Kind, Target
from workbench.harness.finding import Finding
from workbench.harness.predictions import Predictions
from workbench.metrics import Scored
from workbench.plots import style


@dataclass(frozen=True)
class View:
    """The predictions and the finding that a plot draws."""

    predictions: Predictions
    finding: Finding
    models: list[str]
    focus: str
    """The model for plots that show only one."""
    importance: Callable[[], pd.DataFrame]
    can_rank: bool

    @property
    def target(self) -> Target:
        return self.predictions.task.outcome

    @property
    def class_labels(self) -> list[str]:
        """A bare 0 or 1 says little, so it gets the target's name."""
        target = self.target
        return [style.plain(c if isinstance(c, str) else f"{target.name} = {c}") for c in target.classes]

    def score_label(self, name: str) -> str:
        if self.predictions.is_probability(name):
            return f"Probability of {self.class_labels[1]}"
        return "Score, negated so that higher is riskier" if name in self.predictions.task.higher_is_safer else "Score"

    def lines(self, *, probabilities: bool = False) -> Iterator[tuple[str, dict[str, Any]]]:
        """Each model with its line style, which is the same in every plot."""
        names = [name for name in self.models if not probabilities or self.predictions.is_probability(name)]
        if not names:
            raise UndefinedMeasureError("No score is a probability.")
        for name in names:
            yield name, style.line(self.finding.ranking.index(name)) | style.named(style.plain(name))

    def ranked_parts(self, name: str) -> list[Scored]:
        """The splits with both classes. Curves are averaged over them, since pooling would mix their scales."""
        parts = [part for part in self.predictions.scored(name) if part.varies]
        if not (parts and self.can_rank):
            raise UndefinedMeasureError("No split tests both classes under one model, so there is no curve.")
        return parts


@dataclass(frozen=True)
class Plot:
    """A registered plot of a comparison."""

    title: str
    kinds: tuple[Kind, ...]
    draw: Callable[[View, Axes], None]

    @property
    def how_to_read(self) -> str:
        return self.draw.__doc__ or ""


PLOTS: dict[str, Plot] = {}


def register(
    title: str, kinds: tuple[Kind, ...]
) -> Callable[[Callable[[View, Axes], None]], Callable[[View, Axes], None]]:
    """Add a plot under its function's name. Its docstring says how to read it; `{}` in the title is its model."""

    def add(draw: Callable[[View, Axes], None]) -> Callable[[View, Axes], None]:
        PLOTS[draw.__name__] = Plot(title, kinds, draw)
        return draw

    return add
