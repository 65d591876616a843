"""When KPCLR beats the stepwise logit, and what Nyström costs: `python benchmarks/kernel_study.py [dane_fta.csv]`."""

import sys

import numpy as np

import workbench as wb
from workbench.metrics import METRICS
from workbench.models import KPCLR


def duel(name: str, task: wb.Task) -> None:
    result = wb.fta(task, selection="loss", repeats=20)
    both, aucs = ["kpclr", "stepwise_logit"], result.splits("auc").mean()
    gap = result.repeated.development.difference(*both, METRICS["auc"])
    wins = result.wins("auc", both)["wins"].iloc[0]
    cells = [*(f"{auc:.3f}" for auc in aucs[both]), f"{gap.estimate:+.3f} ({gap.low:+.3f} to {gap.high:+.3f})"]
    print(f"| {name} | {' | '.join(cells)} | {wins:.0%} |", flush=True)


def approximation() -> None:
    cases = wb.datasets.simulate_fta(25_000)
    x, y = cases.drop(columns="fta"), cases["fta"]
    for settings in (("anova", 0.1, 2, 0.9), ("anova", 3, 2, 0.6), ("anova", 3, 3, 0.5), ("rbf", 0.01, 1, 0.8)):
        fits = (KPCLR(*settings, max_exact_rows=rows).fit(x[:5000], y[:5000]) for rows in (5000, 2000))
        aucs = [wb.metrics.auc(y[5000:], fit.predict_proba(x[5000:])[:, 1]) for fit in fits]
        print(f"{settings}: exact {aucs[0]:.4f}, Nyström {np.diff(aucs)[0]:+.4f}", flush=True)


if __name__ == "__main__":
    print("| Cases | KPCLR | Stepwise | Difference | KPCLR wins |\n" + "| --- " * 5 + "|")
    for rows in (1500, 4500):
        for truth, bend in {"non-linear": 1, "linear": 0}.items():
            table = wb.datasets.simulate_fta(rows, nonlinearity=bend)
            duel(f"{rows:,} simulated, {truth} truth", wb.Task(table, "fta", costs=wb.Costs(1, 2)))
    for path in sys.argv[1:]:
        roles = {"exclude": "FTAScore", "protected": ["Sex", "White"], "costs": wb.Costs(1, 2)}
        duel("Dane County", wb.Task(wb.read_table(path), "FTA", **roles))
    approximation()
