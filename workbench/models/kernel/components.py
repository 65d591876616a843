"""Regression on the leading principal components of a kernel, and the search over kernels and ρ."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from itertools import batched, product
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from workbench.core.arrays import Array
from workbench.core.declaration import as_tuple
from workbench.core.errors import OptionError
from workbench.core.schema import Features
from workbench.core.state import require, require_shape
from workbench.models.base import Predictor
from workbench.models.checks import check_range, within_max_rows
from workbench.models.kernel.space import BLOCK_ROWS, MAX_AXIS_ROWS, KernelSpace
from workbench.models.losses import TOO_FEW_TO_TUNE
from workbench.preprocessing.training import Training
from workbench.stats.glm import Glm
from workbench.stats.kernel_pca import KernelAxes
from workbench.stats.kernels import Kernel
from workbench.stats.links import LOGIT, Link
from workbench.stats.newton import maximize
from workbench.stats.threads import free_threads, map_blocks, thread_map

# With many components the logit separates. R's glm gives up after this many steps, and so do we.
MAX_NEWTON_STEPS = 25
# A candidate or an approximation needs fewer digits: its last step is at most a sixth of a standard error.
ROUGH_TOLERANCE = 0.03
MAX_EXACT_ROWS = 2000
# The default landmarks, up to `MAX_AXIS_ROWS` rows and above, where memory counts for more.
LANDMARKS, FEWER_LANDMARKS = 1500, 500
# Past this many rows an exact kernel matrix and its eigenvectors take over 10 GB.
MOST_LANDMARKS = 20_000
# A search that only tunes leaves a kernel once it has this many components more than twice those of its best fit.
PATIENCE = 40


@dataclass(frozen=True, eq=False)
class Candidate:
    kernel: Kernel
    variance: float
    axes: KernelAxes
    coefficients: Array
    converged: bool

    @property
    def components(self) -> int:
        return len(self.coefficients) - 1

    def row(self) -> dict[str, Any]:
        kernel = {"kernel": self.kernel.name, "gamma": self.kernel.gamma, "degree": self.kernel.degree}
        return kernel | {"variance": self.variance, "components": self.components, "converged": self.converged}


type Trial = tuple[Candidate, dict[str, float]]


@dataclass(eq=False, repr=False)
class KernelRegression(Predictor):
    """
    Parameters
    ----------
    kernel : "anova" or "rbf", with bandwidth `gamma`. The ANOVA kernel is raised to `degree`.
    variance : the share ρ of the kernel's trace that the components must reach.
    components : their number, which overrides `variance`.
    max_exact_rows : above this many rows, `landmarks` random rows span the components (Nyström).
    max_rows : above this many rows, an even sample of them is fitted, in which a rare class keeps all of its own.
    refit : False keeps the chosen candidate as it was fitted, without the validation rows.

    Given several values of `kernel`, `gamma`, `degree` or `variance`, the fit tries them all on validation
    rows, with one decomposition per kernel. `candidates_` lists them.
    """

    self_tuned = ("kernel", "gamma", "degree", "variance")
    link: ClassVar[Link]
    loss: ClassVar[str]

    kernel: str | Sequence[str] = "anova"
    gamma: float | Sequence[float] = 0.1
    degree: int | Sequence[int] | None = 2
    variance: float | Sequence[float] = 0.8
    components: int | None = None
    _: KW_ONLY
    max_exact_rows: int = MAX_EXACT_ROWS
    landmarks: int | None = None
    max_rows: int = 200_000
    refit: bool = True
    random_state: int | None = 0

    def _glm(self, design: Array, training: Training) -> Glm:
        return Glm(design, training.y.astype(float), training.weight, self.link, rough=self.link is LOGIT)

    def _shift(self) -> float:
        """What the fit's own weights added to the predictor."""
        return 0.0

    def _measures(self, validation: Training, values: Array) -> dict[str, float]:
        raise NotImplementedError

    def _judged(self, candidates: pd.DataFrame) -> pd.DataFrame:
        return candidates.assign(selected=candidates.index == candidates[self.loss].idxmin())

    @property
    def _needs_whole_path(self) -> bool:
        return not self.refit

    def _fit(self, training: Training) -> None:
        self._fit_variants([self], training)

    def _fit_variants(self, variants: Sequence[KernelRegression], training: Training) -> None:
        """Fit copies of this model that differ only in their cost weights. Their searches share each decomposition."""
        kernels, shares, training = self._kernels(), self._shares(), within_max_rows(self, training)
        parts = None
        if len(kernels) * len(shares) > 1 or not self.refit:
            split = training.tuning_split if self.refit else training.split
            if not (parts := split(self.random_state)):
                self.notes_.append(TOO_FEW_TO_TUNE)
        if parts is None:
            for variant in variants:
                variant._fit_kernel(training, kernels[0], shares[len(shares) // 2])
            return
        space = self._space(parts[0])
        for variant, tried in zip(variants, self._search(variants, space, kernels, shares, *parts), strict=True):
            best = variant._select(tried)
            if self.refit:
                variant._fit_kernel(training, best.kernel, best.variance)
            else:
                variant._keep(space, best)

    def _fit_kernel(self, training: Training, kernel: Kernel, share: float) -> None:
        space = self._space(training)
        base = space.base(kernel)
        axes = space.axes(kernel, base)
        if len(base) < len(training):  # It is of no further use, and makes room for the design.
            base = np.empty(0)
        glm = self._glm(self._compute_scores(space, training, kernel, base, axes, self._count(axes, share)), training)
        self._keep(space, Candidate(kernel, share, axes, *_solve(glm, glm.warm_start(), space.is_exact)))

    def _compute_scores(
        self, space: KernelSpace, training: Training, kernel: Kernel, base: Array, axes: KernelAxes, count: int
    ) -> Array:
        # Rounding the scores to single precision halves the memory, and is far finer than the approximation.
        dtype = np.float32 if self.link is LOGIT and not space.is_exact else np.float64
        return space.scores(training.features, kernel, base, axes, count, dtype)

    def _kernels(self) -> list[Kernel]:
        grid = product(as_tuple(self.kernel), as_tuple(self.gamma), as_tuple(self.degree) or [1])
        kernels = [Kernel(name, gamma, degree if name == "anova" else 1) for name, gamma, degree in grid]
        if not kernels or not as_tuple(self.variance):
            raise OptionError("kernel, gamma and variance each need at least one value.")
        return list(dict.fromkeys(kernels))

    def _shares(self) -> list[float]:
        check_range(self, "variance", high=1, above=True)
        check_range(self, "components", low=1, whole=True)
        return sorted(set(as_tuple(self.variance)))[: 1 if self.components else None]

    def _space(self, training: Training) -> KernelSpace:
        check_range(self, "landmarks", low=2, whole=True)
        check_range(self, "max_exact_rows")
        usual = LANDMARKS if len(training) <= MAX_AXIS_ROWS else FEWER_LANDMARKS
        landmarks = int(self.landmarks or usual) if len(training) > self.max_exact_rows else None
        if min(landmarks or len(training), len(training)) > MOST_LANDMARKS:
            raise OptionError(f"A kernel spans at most {MOST_LANDMARKS:,} rows; lower max_exact_rows or landmarks.")
        return KernelSpace.of(training.features, training.weight, landmarks, self.random_state)

    def _count(self, axes: KernelAxes, variance: float) -> int:
        return min(int(self.components or axes.count_for(variance)), len(axes.eigenvalues))

    def _search(
        self,
        variants: Sequence[KernelRegression],
        space: KernelSpace,
        kernels: list[Kernel],
        shares: list[float],
        train: Training,
        validation: Training,
    ) -> list[list[Trial]]:
        """Return each variant's candidates, with their metrics on the validation rows."""
        kept = space.design.matrix(validation.features.part(slice(None if len(validation) <= MAX_AXIS_ROWS else 0)))
        trials: list[dict[Kernel, list[Trial]]] = [{} for _ in variants]

        def along_path(kernel: Kernel) -> None:
            base, unseen_base = bases[kernel.name, kernel.gamma]
            axes = space.axes(kernel, base)
            counts = [self._count(axes, share) for share in shares]
            design = self._compute_scores(space, train, kernel, base, axes, counts[-1])
            scores = space.scores(validation.features, kernel, unseen_base, axes, counts[-1], np.float64)
            for variant, by_kernel in zip(variants, trials, strict=True):
                fits = _path(variant._glm(design, train), counts)
                candidates = (Candidate(kernel, share, axes, *fit) for share, fit in zip(shares, fits, strict=True))
                by_kernel[kernel] = list(variant._evaluate_path(candidates, scores, validation))

        # At most two bandwidths at a time bound the memory. A narrow one has the longest path, so it starts first.
        widths = sorted({(kernel.name, kernel.gamma) for kernel in kernels}, reverse=True)
        bases: dict[tuple[str, float], tuple[Array, Array]] = {}

        def prepare(width: tuple[str, float]) -> None:
            bases[width] = space.base(Kernel(*width)), Kernel(*width).base(kept, space.landmarks)

        for some in batched(widths, min(free_threads(), 2), strict=False):
            bases.clear()
            thread_map(prepare, some)
            thread_map(along_path, [k for width in some for k in kernels[::-1] if (k.name, k.gamma) == width])
        return [[trial for kernel in kernels for trial in by_kernel[kernel]] for by_kernel in trials]

    def _evaluate_path(self, candidates: Iterator[Candidate], scores: Array, validation: Training) -> Iterator[Trial]:
        best = (np.inf, 0)
        for candidate in candidates:
            predictor = scores[:, : candidate.components + 1] @ candidate.coefficients - self._shift()
            measures = self._measures(validation, self.link.mean(predictor))
            yield candidate, measures
            best = min(best, (measures[self.loss], candidate.components))
            if candidate.components > 2 * best[1] + PATIENCE and not self._needs_whole_path:
                break

    def _select(self, tried: list[Trial]) -> Candidate:
        self.candidates_ = self._judged(pd.DataFrame([candidate.row() | measures for candidate, measures in tried]))
        best = tried[self.candidates_["selected"].argmax()][0]
        self.tuned_ = {name: best.row()[name] for name in self.self_tuned if len(as_tuple(getattr(self, name))) > 1}
        return best

    def _keep(self, space: KernelSpace, chosen: Candidate) -> None:
        axes, self.kernel_, self.variance_ = chosen.axes, chosen.kernel, chosen.variance
        self.n_components_, self.converged_ = chosen.components, chosen.converged
        self.design_, self.landmarks_, self.eigenvalues_ = space.design, space.landmarks, axes.eigenvalues
        self.dual_coef_ = axes.projection[:, : chosen.components] @ chosen.coefficients[1:]
        self.centre_, self.intercept_ = axes.centre, float(chosen.coefficients[0] - self._shift())
        self.notes_ += space.design.notes
        if not space.is_exact:
            self.notes_.append(
                f"Above {self.max_exact_rows:,} rows the kernel is approximated from {len(space.landmarks):,} "
                "landmark rows (Nyström)."
            )
        if not self.converged_:
            self.notes_.append(f"The components separate the classes, so the fit stopped by {MAX_NEWTON_STEPS} steps.")

    def _predict(self, features: Features) -> Array:
        def predictor(rows: slice) -> Array:
            inputs = self.design_.matrix(features.part(rows))
            return (self.kernel_(inputs, self.landmarks_) - self.centre_) @ self.dual_coef_

        return self.link.mean(np.concatenate([[], *map_blocks(predictor, len(features), BLOCK_ROWS)]) + self.intercept_)

    @property
    def stored_row_count(self) -> int:
        return len(self.landmarks_)

    def validate_state(self) -> None:
        super().validate_state()
        self.design_.validate_state(self.schema_)
        replace(self.kernel_)  # The constructor checks the kernel's parameters.
        require(self.stored_row_count, "a kernel model must have landmarks")
        require_shape("the landmarks", self.landmarks_, self.stored_row_count, len(self.design_))
        require_shape("the kernel's means", self.centre_, self.stored_row_count)
        require_shape("the dual coefficients", self.dual_coef_, self.stored_row_count)


def _solve(glm: Glm, start: Array, precise: bool) -> tuple[Array, bool]:
    """The coefficients, and whether they converged."""
    if glm.is_linear:
        return glm.least_squares().coefficients, True
    tolerance = glm.tolerance if precise else ROUGH_TOLERANCE * glm.weight.mean()
    optimum = maximize(glm, start, max_steps=MAX_NEWTON_STEPS, tolerance=tolerance)
    if optimum.converged and not glm.diverging(optimum).any():
        return optimum.coefficients, True
    # Short of complete separation, only more digits tell a slow optimum from none.
    if not precise and optimum.converged and np.any((glm.roughly(optimum.coefficients) > 0) != glm.y):
        return _solve(glm, optimum.coefficients, precise=True)
    return optimum.coefficients, False


def _path(glm: Glm, counts: Sequence[int]) -> Iterator[tuple[Array, bool]]:
    """Fits on ever more components, each starting from the last."""
    start, fits = glm.null_start(), {}
    for count in counts:
        if count not in fits:
            part = replace(glm, design=glm.design[:, : count + 1])
            fits[count] = _solve(part, start[: count + 1], precise=False)
            coefficients = fits[count][0]
            # Newton's method thrashes from a fit that is all but certain of many rows, so start short of that.
            start[: count + 1] = coefficients * min(2 / (np.std(part.roughly(coefficients)) or 1), 1)
        yield fits[count]
