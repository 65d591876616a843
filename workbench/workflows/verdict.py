"""A comparison's finding and its warnings, in plain words."""

import math
from collections.abc import Sequence

import numpy as np

from workbench.core.errors import UndefinedMeasureError, counted, listing
from workbench.harness.diagnostics import faults_of_test_sample
from workbench.harness.finding import Finding
from workbench.metrics import Estimate
from workbench.metrics.registry import get_metric
from workbench.report.text import interval, number, p_is, percent
from workbench.workflows.evaluation import Evaluation
from workbench.workflows.leak_messages import format_leak_warnings
from workbench.workflows.leak_verdict import describe_leaks
from workbench.workflows.manual_section import describe_manual_choices

VERDICT_PHRASES = {
    "better": "significantly better than",
    "no clear difference": "not significantly different from",
    "worse": "significantly worse than",
    "not tested": "not tested against",
}


def _names(names: Sequence[str]) -> str:
    return listing(names, quote=False)


def _value(estimate: Estimate) -> str:
    detail = f"95% interval {interval(estimate)}" if interval(estimate) else estimate.reason.rstrip(".")
    return f"{number(estimate.estimate)} ({detail})"


def finding_sentences(result: Evaluation) -> list[str]:
    return [*describe_leaks(result), *_describe_ranking(result)]


def _describe_ranking(result: Evaluation) -> list[str]:
    finding, label = result.finding, result.metric.in_text
    leader, best = finding.leader, finding.estimates[finding.leader]
    if math.isnan(best.estimate):
        return [f"The models cannot be ranked by {label}. {best.reason}"]
    sentences = [f"{leader} {'leads, with' if len(finding.ranking) > 1 else 'has'} {label} {_value(best)}."]
    if tests := _describe_tests(finding):
        sentences.append(tests if result.test is None else f"On the development sample, {tests}")

    untested = [name for name in finding.ranking if finding.verdict(name) == "not tested"]
    rank = {learner.name: learner.complexity for learner in result.learners}
    has_simpler = any(rank.get(name, math.inf) < rank.get(leader, math.inf) for name in finding.ranking)
    if result.is_at_chance and result.learners:
        sentences.append("No model ranks cases significantly better than chance, so none is recommended.")
    elif result.recommended not in (None, leader):
        value = number(finding.estimates[finding.recommended].estimate)
        sentences.append(
            f"{finding.recommended} is simpler and as good ({label} {value}, within one standard error of the "
            "leader), so it is the one to use."
        )
    elif result.recommended and has_simpler and not untested:
        sentences.append(f"No simpler model comes within one standard error of it, so {leader} is the one to use.")
    if result.test is not None:
        chosen = result.recommended or leader
        later = result.test.estimate(chosen, result.metric)
        outcome = (
            f"cannot be measured. {later.reason}" if math.isnan(later.estimate) else f"has {label} {_value(later)}."
        )
        sentences.append(f"On the test sample, which played no part in this choice, {chosen} {outcome}")
        if tests := _describe_tests(finding.measured_on(result.test)):
            sentences.append(f"On the test sample, {tests}")
    return sentences


def _describe_tests(finding: Finding) -> str:
    """Describe the paired tests against the leader, in one sentence per verdict."""
    sentences = []
    for verdict, phrase in VERDICT_PHRASES.items():
        names = [name for name in finding.against_leader if finding.verdict(name) == verdict]
        if not names:
            continue
        verb = "is" if len(names) == 1 else "are"
        sentence = f"{_names(names)} {verb} {phrase} {finding.leader}"
        difference, p_value = finding.against_leader[names[0]]
        if math.isnan(p_value):
            sentences.append(f"{sentence}. {difference.reason}".strip())
        elif len(names) == 1:
            sentences.append(f"{sentence} ({p_is(p_value)}).")
        else:
            sentences.append(f"{sentence}.")
    return " ".join(sentences)


def performance_sentences(result: Evaluation, name: str) -> list[str]:
    label = result.metric.in_text
    sentences = [f"On held-out rows it has {label} {_value(result.development.estimate(name, result.metric))}."]
    if result.test is not None:
        sentences.append(f"On the test sample it has {label} {_value(result.test.estimate(name, result.metric))}.")
    return [*describe_leaks(result, name), *sentences]


def alerts(result: Evaluation) -> list[str]:
    """What a reader must know before trusting the finding."""
    return run_alerts(result) + (_cutoff_alerts(result) if result.task.outcome.kind == "binary" else [])


def run_alerts(result: Evaluation) -> list[str]:
    found = format_leak_warnings(result.leaks)
    if manual := describe_manual_choices(result.manual_bins.choices):
        honest = (
            "The test sample is a fair guide only if its outcomes were not consulted."
            if result.test
            else "Set rows aside with --test-from or --test."
        )
        found.append(" ".join([*manual, honest]))
    found += [f"{name} failed and is not ranked. {reason}" for name, reason in result.failures.items()]
    if result.learners and result.task.held_out is not None:
        found += faults_of_test_sample(result.task.development, result.task.held_out)
    if result.task.outcome.kind == "binary":
        found += _ranking_alerts(result)
    return found


def _ranking_alerts(result: Evaluation) -> list[str]:
    aucs = {name: result.development.estimate(name, get_metric("auc")) for name in result.finding.ranking}
    found = [
        f"Score {name!r} ranks cases the wrong way round (AUC {number(aucs[name].estimate)}). "
        "Check its direction, which --higher-is-safer declares."
        for name in result.task.score
        if aucs[name].high < 0.5
    ]
    if not found and result.is_at_chance:
        found.append("Nothing here ranks cases clearly better than guessing: every AUC interval reaches 0.5.")
    return found


def _cutoff_alerts(result: Evaluation) -> list[str]:
    name, task = result.finding.recommended, result.task
    try:
        scored = result.development.predictions.pooled(name)
        flagged, event_rate = scored.mean(scored.forecast), scored.mean(scored.y)
    except UndefinedMeasureError:
        return []
    if flagged < event_rate / 20:
        who = "nobody" if flagged == 0 else f"almost nobody ({percent(flagged)} of cases)"
    elif 1 - flagged < (1 - event_rate) / 20:
        who = "everybody" if flagged == 1 else f"almost everybody ({percent(flagged)} of cases)"
    else:
        return []
    return [
        f"At this cut-off {name} flags {who}, while {percent(event_rate)} of cases are {task.outcome.event!r}. "
        "The report's cut-off table shows other choices; set one with --cost-fn and --cost-fp, or --cutoff."
    ]


def reuse_note(fits: int) -> str:
    return f"{counted(fits, 'fit')} came from an earlier run with the same data and settings."


def run_notes(result: Evaluation) -> list[str]:
    """What was assumed, skipped or reinterpreted along the way."""
    notes = [*result.task.notes, *result.manual_bins.notes, *(result.splits.notes if result.splits else ())]
    if result.reused:
        notes.append(reuse_note(result.reused))
    if result.splits and result.splits.design == "pooled":
        notes.append(
            "Leave-one-out cannot measure AUC or draw curves, since no two rows share a model. "
            "It also tilts each forecast against the row left out, so a weak model's accuracy runs low."
        )
    for which, sample in {"": result.task.development, "test ": result.task.held_out}.items():
        if sample is not None and (unscored := np.sum(~sample.outcomes.fully_scored)):
            notes.append(f"Not measured: {counted(unscored, which + 'row')} that some score lacks.")
    return notes
