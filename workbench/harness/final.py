"""The model that is handed over once a comparison is done."""

from workbench.core.errors import unknown
from workbench.core.seeds import stream
from workbench.core.task import Task
from workbench.harness.learner import Learner
from workbench.harness.model import Model
from workbench.harness.running.folds import split_seed, training_sample
from workbench.models.fitted import Average
from workbench.resampling import Splits
from workbench.stats.threads import thread_map

FINAL_MODELS = {
    "refit": "refitted on all development rows",
    "ensemble": "the average of the folds' models",
    "fold": "one fold's model, chosen at random",
}


def check_final(final: str) -> None:
    if final not in FINAL_MODELS:
        raise unknown("final model", final, FINAL_MODELS)


def final_model(learner: Learner, task: Task, final: str, splits: Splits | None, seed: int) -> Model:
    """`splits` are needed unless `final` is "refit"."""
    check_final(final)
    if final == "refit" or splits is None:
        model = learner.fit(task, task.development, seed)
    else:

        def fit(position: int) -> Model:
            split = splits[position]
            return learner.fit(task, training_sample(task, splits, split), split_seed(seed, position), split)

        if final == "fold":
            model = fit(int(stream(seed, "final fold").integers(len(splits))))
        else:
            members = [member.predicts for member in thread_map(fit, range(len(splits)))]
            model = Model(learner.name, Average(members), task, task.development, {}, [])
    model.remember(task.development)
    return model
