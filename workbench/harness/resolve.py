"""From what a user names to learners."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sklearn.base import is_classifier

from workbench.core.errors import OptionError, listing, unknown
from workbench.core.target import Kind
from workbench.harness.learner import Learner
from workbench.harness.registry import LEARNERS, default_learners


def resolve_learners(given: Any, kind: Kind, settings: Mapping[str, Any] | None = None) -> list[Learner]:
    """Learners from names, "alias=name", estimators, `Learner`s, (name, any of those), or a dict of them.

    `settings` maps "model.parameter" to a value.
    """
    if given is None:
        given = default_learners(kind)
    named = named_models(given)
    by_model: dict[str, dict[str, Any]] = {name: {} for name in named}
    for key, value in (settings or {}).items():
        model = max((name for name in named if key.startswith(f"{name}.")), key=len, default=key.rpartition(".")[0])
        parameter = key[len(model) + 1 :].replace(".", "__")
        if not model:
            raise OptionError(f"The setting {key!r} needs its model's name, as in kpclr.gamma=3.")
        if model not in named:
            raise OptionError(f"--set names {model!r}, but the models in this run are {listing(named)}.")
        by_model[model][parameter] = value
    return [_learner(name, source, kind, by_model[name]) for name, source in named.items()]


def named_models(given: Any) -> dict[str, Any]:
    if isinstance(given, Mapping):
        given = list(given.items())
    elif not isinstance(given, list | tuple):
        given = given.split(",") if isinstance(given, str) else [given]
    named: dict[str, Any] = {}
    uses = Counter[str]()
    for item in given:
        if isinstance(item, str):
            alias, _, source = (part.strip() for part in item.rpartition("="))
            item = (alias or source, source)
        elif isinstance(item, Learner):
            item = (item.name, item)
        elif not isinstance(item, tuple):
            name = type(item.steps[-1][1] if hasattr(item, "steps") else item).__name__
            uses[name] += 1
            item = (name if uses[name] == 1 else f"{name}_{uses[name]}", item)
        if item[0] in named:
            raise OptionError(f"Two models are named {item[0]!r}; give one another name, as in other={item[0]}.")
        named[item[0]] = item[1]
    if not named:
        raise OptionError("Name at least one model with --models.")
    return named


def _learner(name: str, source: Any, kind: Kind, settings: Mapping[str, Any]) -> Learner:
    if isinstance(source, str):
        serving = [known for known, entry in LEARNERS.items() if kind in entry.serves]
        if source not in LEARNERS:
            raise unknown("model", source, serving)
        if source not in serving:
            raise OptionError(f"The model {source!r} does not serve a {kind} task; these do: {listing(serving)}.")
        entry = LEARNERS[source]
        inner = {
            key: _inner(value, entry.kind_for(key, kind))
            for key, value in settings.items()
            if key.endswith("estimator")
        }
        if entry.members is not None:
            members = named_models(settings.get("estimators", entry.members(kind)))
            inner["estimators"] = {member: _inner(value, kind) for member, value in members.items()}
        return entry.learner(name, kind, {**settings, **inner})
    learner = replace(source, name=name) if isinstance(source, Learner) else Learner(name, source)
    estimator = learner.estimator
    if isinstance(estimator, type) or not (hasattr(estimator, "fit") and hasattr(estimator, "get_params")):
        raise OptionError(f"{estimator!r} is neither a model's name nor an instance of a scikit-learn estimator.")
    if kind == "regression" and hasattr(estimator, "__sklearn_tags__") and is_classifier(estimator):
        raise OptionError(f"{name} is a classifier, but the target is a number; use --kind to say otherwise.")
    return learner.with_settings(settings)


def _inner(given: Any, kind: Kind) -> Any:
    """Models that wrap another take an estimator, and settings may name one."""
    if isinstance(given, list):
        return [_inner(one, kind) for one in given]
    return _learner(given, given, kind, {}).prepared() if isinstance(given, str) else given
