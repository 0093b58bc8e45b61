"""The object that `result.sensitivity()` returns. The mathematics is in `inference/sensitivity.py`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import cast

from causal.inference.sensitivity import Bounds, compute_benchmark, compute_strength
from causal.inputs.tables import is_pandas
from causal.language import InputError, translate
from causal.results.formats import PlainText
from causal.results.tables import format_interval
from causal.utils.types import Array, Axes, Series


@dataclass(frozen=True, repr=False)
class Sensitivity:
    """Bounds on one effect (`theta_lower`, `theta_upper`), and their one-sided limits (`ci_lower`, `ci_upper`)."""

    cf_y: float
    cf_d: float
    rho: float
    level: float
    bounds: Bounds
    context: Callable[[list[str]], tuple[Bounds, Bounds]] | None = None  # refits for a benchmark; pickles omit it

    def __post_init__(self) -> None:
        if not (0 <= self.cf_y <= 1 and 0 <= self.cf_d < 1 and abs(self.rho) <= 1):
            raise InputError(t"cf_y and cf_d are shares (0.03 is 3%), with cf_d below 1, and rho lies in [-1, 1].")

    def _compute_bound(self, side: float) -> tuple[float, float]:
        return self.bounds.compute_bound(side, compute_strength(self.cf_y, self.cf_d, self.rho))

    @property
    def theta(self) -> float:
        return self.bounds.theta

    @property
    def theta_lower(self) -> float:
        return self._compute_bound(-1)[0]

    @property
    def theta_upper(self) -> float:
        return self._compute_bound(1)[0]

    @property
    def ci_lower(self) -> float:
        return self._compute_bound(-1)[1]

    @property
    def ci_upper(self) -> float:
        return self._compute_bound(1)[1]

    @cached_property
    def robustness_value(self) -> float:
        """The smallest cf_y = cf_d that could bring the estimate to zero."""
        return self.bounds.compute_robustness_value(self.rho, of_limit=False)

    @cached_property
    def robustness_value_ci(self) -> float:
        """The smallest cf_y = cf_d that could bring the confidence limit to zero."""
        return self.bounds.compute_robustness_value(self.rho, of_limit=True)

    def benchmark(self, controls: str | Iterable[str]) -> Series:
        """Measure how strong a confounder the named controls are, by refitting without them on the same folds.

        Parameters
        ----------
        controls : str or list of str
            Columns of X, or single levels such as "region=north".

        Returns
        -------
        Series
            Their cf_y, cf_d and rho, and delta_theta, the change in the estimate when they are omitted.

        Examples
        --------
        >>> from causal import dml_plr, simulate
        >>> fit = dml_plr(*simulate.roles(simulate.policy_multiplier()), "lasso")
        >>> bool(fit.sensitivity().benchmark("x0").cf_d > 0.2)
        True
        """
        import pandas as pd

        if self.context is None:
            raise InputError(
                t"A result that was pickled, or made from another, carries no data. Benchmark a fresh fit."
            )
        names = [controls] if isinstance(controls, str) else list(map(str, controls))
        values = compute_benchmark(*self.context(names))
        return pd.Series(values, ["cf_y", "cf_d", "rho", "delta_theta"], name=" + ".join(names))

    def plot(self, ax: Axes | None = None, *, benchmarks: Series | Iterable[Series] = ()) -> Axes:
        """Draw contours of the bound nearer zero, with this scenario marked.

        Parameters
        ----------
        ax : Axes, optional
            The axes to draw on. The default is a new figure.
        benchmarks : Series or list of Series
            Results of `benchmark`, to mark.

        Returns
        -------
        Axes

        Examples
        --------
        >>> from causal import dml_plr, simulate
        >>> dml_plr(*simulate.roles(simulate.policy_multiplier()), "lasso").sensitivity().plot().get_title()
        'Lower bound on the effect (thick line: zero)'
        """
        from causal.results import plots

        points = [(translate(t"scenario"), self.cf_d, self.cf_y)]
        for benchmark in [benchmarks] if is_pandas(benchmarks) else benchmarks:
            benchmark = cast("Series", benchmark)
            points.append((benchmark.name, benchmark["cf_d"], benchmark["cf_y"]))

        def compute_bounds(cf_y: Array, cf_d: Array) -> Array:
            return self.bounds.compute_inner_bounds(compute_strength(cf_y, cf_d, self.rho))

        return plots.plot_contours(ax, compute_bounds, points, self.robustness_value, is_lower=self.theta > 0)

    def summary(self) -> str:
        """Return the bounds, their limits and the robustness values as text."""
        se, level = self.bounds.var_theta[0] ** 0.5, f"{100 * self.level:g}%"
        bounds = format_interval(((self.theta_lower, self.theta_upper),), se)
        limits = format_interval(((self.ci_lower, self.ci_upper),), se)
        lines = [
            t"Sensitivity to a confounder with cf_y = {self.cf_y:g}, cf_d = {self.cf_d:g}, rho = {self.rho:g}",
            t"Bounds on the effect: {bounds}",
            t"With one-sided {level} limits: {limits}",
            t"Robustness value: {self.robustness_value:.1%} (of the interval: {self.robustness_value_ci:.1%})",
        ]
        return PlainText("\n".join(map(translate, lines)))

    def __repr__(self) -> str:
        return str(self.summary())
