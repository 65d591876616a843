"""The protocol's finding and its warnings, in plain words."""

from workbench.core.errors import counted, listing
from workbench.harness.comparison import Comparison
from workbench.metrics.estimates import LEVEL
from workbench.metrics.registry import Metric, get_metric
from workbench.report.text import interval, number, percent
from workbench.workflows.fta.result import KERNEL, STEPWISE, FtaResult
from workbench.workflows.leak_verdict import describe_leaks
from workbench.workflows.verdict import run_alerts

SELECTIVE_LABELS = (
    "Outcomes are known only for people who were released. Those who were detained had no chance to fail, so these "
    "figures may not hold for them, and they do not show what detaining or reminding anyone would change."
)


def finding_sentences(result: FtaResult) -> list[str]:
    comparison, rule, savings = result.repeated.development, result.trivial_rule, result.savings()
    cost = {name: comparison.estimate(name, get_metric("cost")).estimate for name in result.names}
    best = min(result.methods, key=cost.__getitem__)
    clear = savings.index[(savings["saving"] > 0) & (savings["p_value"] < 1 - LEVEL)].tolist()
    figures = f"{best} costs {number(cost[best])} per case, against {number(cost[rule])} for that rule."
    if clear:
        verb = "beats" if len(clear) == 1 else "beat"
        sentences = [f"{listing(clear, quote=False)} clearly {verb} the rule “{rule}” at these costs.", figures]
    else:
        how = "clearly " * bool(savings["saving"].max() > 0)
        sentences = [f"No model {how}beats the trivial rule “{rule}” at these costs.", f"At best, {figures}"]
    sentences += [_duel(result, metric) for metric in ("cost", "auc")]
    if result.first.test is not None:
        tests = [_describe_difference(result.first.test, get_metric(name)) for name in ("cost", "auc")]
        sentences.append(f"The first split's models were also tested on the rows set aside. {' '.join(tests)}")
    if "passes_ratio" in result.candidates and savings.loc[KERNEL, "saving_high"] < 0:
        sentences.append(
            "The paper's first cut asks for balanced errors, which on a weak signal only overfitted models give. "
            "--selection loss chooses by validation log loss instead."
        )
    leader = min((name for name in result.methods if name not in result.task.score), key=cost.__getitem__)
    return [*describe_leaks(result.repeated, leader), *sentences]


def _describe_difference(comparison: Comparison, metric: Metric) -> str:
    gap = comparison.difference(KERNEL, STEPWISE, metric)
    opening = f"In {metric.in_text}, {KERNEL} minus {STEPWISE} is {number(gap.estimate)}"
    if not interval(gap):
        return f"{opening}. {gap.reason}"
    better = KERNEL if metric.loss(gap.estimate) < 0 else STEPWISE
    verdict = f"{better} is clearly better" if gap.p_value < 1 - LEVEL else "no clear difference"
    return f"{opening} (95% interval {interval(gap)}): {verdict}."


def _duel(result: FtaResult, name: str) -> str:
    sentence = _describe_difference(result.repeated.development, get_metric(name))
    if result.repeats == 1:
        return sentence
    wins = result.wins(name, [KERNEL, STEPWISE]).loc[KERNEL]
    return (
        f"{sentence} {KERNEL} wins {percent(wins['wins'])} of {counted(result.repeats, 'split')} "
        f"({percent(wins['wins_low'])} to {percent(wins['wins_high'])})."
    )


def alerts(result: FtaResult) -> list[str]:
    found = run_alerts(result.repeated)
    if result.task.source.startswith("simulated"):
        found.insert(0, "These cases are simulated. No row is a real person, and no figure describes a real court.")
    if "passes_ratio" in result.candidates and not result.candidates["passes_ratio"].any():
        found.append("On the first split no kernel model came near the target FN/FP, so the nearest was taken.")
    return [*found, SELECTIVE_LABELS]
