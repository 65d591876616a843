"""From a table to an honest model comparison. Names load on first use, so start-up stays quick."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from workbench.core.version import __version__ as __version__

_HOMES = {
    "Costs": "core.costs",
    "Evaluation": "workflows.evaluation",
    "Learner": "harness.learner",
    "Model": "harness.model",
    "Task": "core.task",
    "TreeBuilder": "workflows.tree_builder",
    "WorkbenchError": "core.errors",
    "benchmark": "workflows.benchmark",
    "evaluate": "workflows.evaluate",
    "extract_rules": "workflows.extraction",
    "export": "deploy.exporting",
    "score": "workflows.scoring",
    "validate": "workflows.validation.workflow",
    "Validation": "workflows.validation.result",
    "fit": "workflows.fit",
    "fta": "workflows.fta.protocol",
    "FtaResult": "workflows.fta.result",
    "load": "deploy.saving",
    "save": "deploy.saving",
    "screen": "workflows.screening",
    "Screening": "workflows.screening",
    "read_table": "io.read",
    "study": "workflows.study.workflow",
    "Study": "workflows.study.result",
}
_PACKAGES = ("datasets", "harness", "metrics", "models", "plots", "preprocessing", "resampling")
__all__ = [*_HOMES, *_PACKAGES]

if TYPE_CHECKING:
    from workbench.core.costs import Costs as Costs
    from workbench.core.errors import WorkbenchError as WorkbenchError
    from workbench.core.task import Task as Task
    from workbench.deploy.exporting import export as export
    from workbench.deploy.saving import load as load
    from workbench.deploy.saving import save as save
    from workbench.harness.learner import Learner as Learner
    from workbench.harness.model import Model as Model
    from workbench.io.read import read_table as read_table
    from workbench.workflows.benchmark import benchmark as benchmark
    from workbench.workflows.evaluate import evaluate as evaluate
    from workbench.workflows.evaluation import Evaluation as Evaluation
    from workbench.workflows.extraction import extract_rules as extract_rules
    from workbench.workflows.fit import fit as fit
    from workbench.workflows.fta.protocol import fta as fta
    from workbench.workflows.fta.result import FtaResult as FtaResult
    from workbench.workflows.scoring import score as score
    from workbench.workflows.screening import Screening as Screening
    from workbench.workflows.screening import screen as screen
    from workbench.workflows.study.result import Study as Study
    from workbench.workflows.study.workflow import study as study
    from workbench.workflows.tree_builder import TreeBuilder as TreeBuilder
    from workbench.workflows.validation.result import Validation as Validation
    from workbench.workflows.validation.workflow import validate as validate


def __getattr__(name: str) -> Any:
    if name in _PACKAGES:
        return import_module(f"{__name__}.{name}")
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
