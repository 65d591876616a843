"""What the verdicts say about suspected leaks."""

from collections.abc import Mapping

from workbench.core.errors import WorkbenchError, listing
from workbench.report.text import interval, number
from workbench.workflows.evaluation import Evaluation
from workbench.workflows.leak_messages import LEAK_REMEDY, describe_suspects


def describe_leaks(result: Evaluation, model: str | None = None) -> list[str]:
    """Return the sentences that open a verdict with the suspected leaks; none if `result` has no suspect."""
    if not result.leaks:
        return []
    return [describe_suspects(result.leaks), _describe_rerun(result, model), describe_withheld_recommendation()]


def describe_study_leaks(results: Mapping[str, Evaluation]) -> list[str]:
    """Return the same for the data sets of a study, by name."""
    sentences = [
        f"On {name}: {describe_suspects(result.leaks)} {_describe_rerun(result, None)}"
        for name, result in results.items()
        if result.leaks
    ]
    return [*sentences, describe_withheld_recommendation()] if sentences else []


def describe_withheld_recommendation() -> str:
    """Return the sentence that takes the place of a recommendation."""
    return f"No model is recommended, and the figures below include every suspect. {LEAK_REMEDY}"


def _describe_rerun(result: Evaluation, model: str | None) -> str:
    name = model or result.leading_learner
    suspects = listing(result.leaks) if len(result.leaks) == 1 else "them"
    try:
        rerun = result.evaluate_without_leaks(name)
    except WorkbenchError as error:
        return f"{name} cannot be measured without {suspects}. {error}"
    estimate = rerun.development.estimate(name, result.metric)
    original = result.development.estimate(name, result.metric)
    bounds = f" (95% interval {interval(estimate)})" if interval(estimate) else ""
    return (
        f"Without {suspects}, {name} has {result.metric.in_text} {number(estimate.estimate)}{bounds} on the same "
        f"splits, instead of {number(original.estimate)}."
    )
