"""What the user says about a table, and the checks that need no look at its cells."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

from workbench.core.cells.frames import name_in
from workbench.core.cells.options import ParseOptions
from workbench.core.costs import Costs, Cutoff
from workbench.core.errors import OptionError, listing, unknown
from workbench.core.special_codes import validate_special_codes
from workbench.core.target import Kind

type Names = str | Sequence[str]

_SINGLE_ROLES = ("target", "weight", "count", "group", "time")
_NAME_LISTS = (
    "exclude",
    "only",
    "keep",
    "confirm_predictor",
    "protected",
    "categorical",
    "score",
    "higher_is_safer",
    "invalid_as_missing",
)


def as_tuple(given: Any) -> tuple[Any, ...]:
    if given is None:
        return ()
    return tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)


def column_named(table: Any, name: str, option: str) -> str:
    if (found := name_in(table.columns, name)) is None:
        raise unknown("column", name, table.columns, "--" + option.replace("_", "-"))
    return found


@dataclass(eq=False, repr=False)
class Declaration:
    """The arguments of `Task`."""

    table: Any
    target: str
    _: KW_ONLY
    event: Any = None
    kind: str | None = None
    order: Sequence[Any] = ()
    ignore_label: Any = ()
    blank_label: Any = None
    exclude: Names = ()
    only: Names = ()
    keep: Names = ()
    confirm_predictor: Names = ()
    protected: Names = ()
    categorical: Names = ()
    special: Any = ()
    score: Names = ()
    higher_is_safer: Names = ()
    score_cutoff: float | str | Mapping[str, float | str] | None = None
    score_order: Sequence[Any] | Mapping[str, Sequence[Any]] = ()
    weight: str | None = None
    count: str | None = None
    population_rate: float | None = None
    group: str | None = None
    infer_group: bool = True
    time: str | None = None
    test_from: Any = None
    test: Any = None
    costs: Costs | None = None
    cutoff: Cutoff | float | str | None = None
    decimal: str | None = None
    date_order: str | None = None
    date_format: str | None = None
    na_values: Any = ()
    invalid_as_missing: Names = ()

    @property
    def parse_options(self) -> ParseOptions:
        """The options on how the table's text cells are written."""
        return ParseOptions(self.decimal, self.date_order, self.date_format, self.na_values, self.invalid_as_missing)

    @cached_property
    def decision(self) -> Cutoff:
        """The cut-off that was given, or else the one that the costs imply."""
        return Cutoff((self.costs or Costs()).cutoff) if self.cutoff is None else Cutoff.parse(self.cutoff)

    def _check_options(self) -> None:
        for option in (*_SINGLE_ROLES, *_NAME_LISTS):
            names = tuple(self.column_named(str(name).strip(), option) for name in as_tuple(getattr(self, option)))
            if option in _SINGLE_ROLES and len(names) > 1:
                raise OptionError(f"--{option} takes one column, not {listing(names)}.")
            setattr(self, option, names if option in _NAME_LISTS else next(iter(names), None))
        if self.target is None:
            raise OptionError(f"Name the column to predict with --target: {listing(self.table.columns)}.")
        if self.target in (self.weight, self.count, self.group, self.time, *self.score):
            raise OptionError(f"Column {self.target!r} is the target, so it cannot have another role too.")
        if stray := set(self.higher_is_safer) - set(self.score):
            raise OptionError(f"--higher-is-safer names {listing(sorted(stray))}, which --score does not.")
        if self.score_cutoff is not None and not self.score:
            raise OptionError("--score-cutoff needs --score, the column that holds the score.")
        if as_tuple(self.score_order) and not self.score:
            raise OptionError("--score-order needs --score, the column that holds the levels.")
        if isinstance(self.score_cutoff, Mapping):
            self.score_cutoff = {name_in(self.table.columns, k) or k: v for k, v in self.score_cutoff.items()}
            if stray := set(self.score_cutoff) - set(self.score):
                raise OptionError(f"--score-cutoff names {listing(sorted(stray))}, which --score does not.")
        if self.test_from is not None and self.test is not None:
            raise OptionError("Set the test sample aside with --test-from or with --test, not both.")
        if self.test_from is not None and self.time is None:
            raise OptionError("--test-from needs --time, the column that holds each row's date.")
        self.special = as_tuple(self.special)
        validate_special_codes(self.special)
        if not isinstance(self.costs, Costs | None):
            raise OptionError("Give costs as Costs(false_negative=..., false_positive=...).")
        self.decision  # noqa: B018  (a bad cut-off fails here, not in the middle of a run)

    def column_named(self, name: str, option: str) -> str:
        return column_named(self.table, name, option)

    def _check_suits(self, kind: Kind) -> None:
        given: dict[str, Any] = {
            "Costs": self.costs,
            "--cutoff": self.cutoff,
            "--population-rate": self.population_rate,
        }
        given |= {"--higher-is-safer": self.higher_is_safer or None, "--score-cutoff": self.score_cutoff}
        given["--score-order"] = as_tuple(self.score_order) or None
        for option, value in given.items():
            if value is not None and kind != "binary":
                raise OptionError(f"{option} can serve only a binary task, and this one is {kind}.")
        if self.score and kind in ("multiclass", "ordinal"):
            raise OptionError(f"--score serves binary and regression tasks, and this one is {kind}.")

    def _declared_non_inputs(self) -> dict[str, str]:
        reasons = {name: "it is not among the chosen columns" for name in self.table if self.only}
        reasons = {name: why for name, why in reasons.items() if name not in (*self.only, *self.keep)}
        reasons |= dict.fromkeys(self.exclude, "it was excluded")
        reasons |= dict.fromkeys(self.protected, "it is protected")
        reasons |= dict.fromkeys(self.score, "it is a rival's score")
        for role in _SINGLE_ROLES:
            name = getattr(self, role)
            if name is not None and not (role == "time" and name in self.keep):
                reasons[name] = f"it is the {role}"
        for name in self.keep:
            if name in reasons:
                raise OptionError(f"--keep cannot make {name!r} an input, because {reasons[name]}.")
        return reasons
