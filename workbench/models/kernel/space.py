"""The training rows of a kernel model: z-scored, with the landmarks that span its components."""

from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Array
from workbench.core.schema import Features
from workbench.core.seeds import stream
from workbench.preprocessing.design import Design
from workbench.preprocessing.outliers import rescale_outlier_columns
from workbench.stats.kernel_pca import KernelAxes
from workbench.stats.kernels import Kernel
from workbench.stats.threads import map_blocks

# The axes are estimated on at most this many rows. The regression on them uses every row.
MAX_AXIS_ROWS = 20_000
BLOCK_ROWS = 1024


@dataclass(frozen=True, eq=False)
class KernelSpace:
    design: Design
    rows: Array
    """Those on which the axes are estimated."""
    weight: Array
    landmarks: Array
    is_exact: bool
    """Whether every row is a landmark."""

    @classmethod
    def of(cls, features: Features, weight: Array, landmarks: int | None, seed: int | None) -> KernelSpace:
        design, _ = rescale_outlier_columns(Design.of(features, weight), features, weight)
        if landmarks is None or landmarks >= len(weight):
            rows = design.matrix(features)
            return cls(design, rows, weight, rows, is_exact=True)
        random = stream(seed, "landmarks")
        chosen = features.take(random.choice(len(weight), landmarks, replace=False, p=weight / weight.sum()))
        if len(weight) > MAX_AXIS_ROWS:
            some = np.sort(random.choice(len(weight), MAX_AXIS_ROWS, replace=False))
            features, weight = features.take(some), weight[some]
        return cls(design, design.matrix(features), weight, design.matrix(chosen), is_exact=False)

    def base(self, kernel: Kernel) -> Array:
        """The kernel before its power, of `rows` against the landmarks."""
        return kernel.base(self.rows, self.landmarks)

    def axes(self, kernel: Kernel, base: Array) -> KernelAxes:
        if self.is_exact:
            return KernelAxes.exact(kernel.raised(base), self.weight)
        among = kernel(self.landmarks, self.landmarks)
        return KernelAxes.nystrom(lambda rows: kernel.raised(base[rows]), among, self.weight)

    def scores(
        self, features: Features, kernel: Kernel, base: Array, axes: KernelAxes, components: int, dtype: type
    ) -> Array:
        """The regression's design for these rows. The kernel is streamed unless `base` has it all."""
        design: Array = np.empty((len(features), components + 1), dtype, order="F")

        def fill(rows: slice) -> None:
            if len(base) == len(features):
                part = base[rows]
            else:
                part = kernel.base(self.design.matrix(features.part(rows)), self.landmarks)
            design[rows] = axes.design(kernel.raised(part), components)

        map_blocks(fill, len(features), BLOCK_ROWS)
        return design
