"""Worlds whose true effect is known. Each takes (T, true_effect, seed) and returns a DataFrame.

The columns are the outcome, the treatment, any instrument or labels, then the controls. `attrs` names each
role and holds the truth, and `roles(frame)` returns them as the arguments of a fit.
"""

import numpy as np

from causal.language import InputError
from causal.learners.batched.logit import sigmoid
from causal.utils.checks import check_count
from causal.utils.types import Array, DataFrame, Series

type Seed = int | np.random.Generator | None


def roles(frame: DataFrame) -> tuple[Series | DataFrame, ...]:
    """Split a simulated frame into the arguments of a fit.

    Parameters
    ----------
    frame : DataFrame
        Its `attrs` name the outcome, the treatment, any instrument and the controls.

    Returns
    -------
    tuple
        (Y, D, X), or (Y, D, Z, X) in a world with an instrument.

    Examples
    --------
    >>> Y, D, X = roles(quadratic_world(100))
    >>> X.shape
    (100, 10)
    """
    attrs = frame.attrs
    if not {"outcome", "treatment", "controls"} <= attrs.keys():
        raise InputError(t"The frame's attrs must name its 'outcome', 'treatment' and 'controls'. Or return (Y, D, X).")
    names = [attrs[role] for role in ("outcome", "treatment", "instrument") if role in attrs]
    return *(frame[name] for name in names), frame[list(attrs["controls"])]


def make_generator(T: int, seed: Seed) -> np.random.Generator:
    check_count("T", T, 1)
    return np.random.default_rng(seed)


def make_frame(
    columns: dict[str, Array], x: Array, true_effect: float, names: tuple[str, ...] = (), **attrs: object
) -> DataFrame:
    import pandas as pd

    controls = tuple(names or (f"x{j}" for j in range(x.shape[1])))
    frame = pd.DataFrame(np.column_stack([*columns.values(), x]), columns=[*columns, *controls])
    outcome, treatment, *_ = columns
    frame.attrs = dict(outcome=outcome, treatment=treatment, controls=controls, true_effect=true_effect, **attrs)
    return frame


def draw_ar1(rng: np.random.Generator, shape: tuple[int, ...], rho: float) -> Array:
    """Return standard normal AR(1) series along the first axis, with autocorrelation `rho`."""
    series = rng.standard_normal(shape)
    for t in range(1, len(series)):
        series[t] = rho * series[t - 1] + np.sqrt(1 - rho**2) * series[t]
    return series


def quadratic_world(T: int = 1000, true_effect: float = 0.5, seed: Seed = 0, *, p: int = 10) -> DataFrame:
    """One confounder, x0, acts through its square, so OLS about triples the effect with or without controls.

    Parameters
    ----------
    T, true_effect, seed : int, float, int
        The sample size, the true effect, and the seed.
    p : int
        The number of controls.

    Returns
    -------
    DataFrame

    Examples
    --------
    >>> tuple(quadratic_world(100).columns[:2])
    ('y', 'd')
    """
    check_count("p", p, 2)
    draw = make_generator(T, seed).standard_normal
    x = draw((T, p))
    nonlinear = x[:, 0] ** 2 - 1
    d = x[:, 0] + nonlinear + draw(T)
    return make_frame(
        {"y": true_effect * d + x[:, 0] + 1.5 * nonlinear + 0.5 * x[:, 1] + draw(T), "d": d}, x, true_effect
    )


def policy_multiplier(T: int = 500, true_effect: float = 1.75, seed: Seed = 0, *, p: int = 30) -> DataFrame:
    """Public spending responds to three of p indicators, and two of those also move output. Rows are independent.

    Parameters
    ----------
    T, true_effect, seed : int, float, int
        The sample size, the true effect, and the seed.
    p : int
        The number of controls.

    Returns
    -------
    DataFrame

    Examples
    --------
    >>> tuple(policy_multiplier(100).columns[:2])
    ('output_growth', 'spending')
    """
    check_count("p", p, 4)
    draw = make_generator(T, seed).standard_normal
    x = draw((T, p))
    spending = x[:, :4] @ [0.7, 0.9, 0, -0.4] + 0.8 * draw(T)
    output = true_effect * spending + 0.8 * x[:, 0] - x[:, 1] + 0.5 * x[:, 2] ** 2 + 0.8 * draw(T)
    return make_frame({"output_growth": output, "spending": spending}, x, true_effect)


def nonlinear_world(T: int = 1000, true_effect: float = -5.0, seed: Seed = 0) -> DataFrame:
    """A central bank follows a nonlinear rule in five indicators, and the same terms drive house prices.

    Parameters
    ----------
    T, true_effect, seed : int, float, int
        The sample size, the true effect, and the seed.

    Returns
    -------
    DataFrame

    Examples
    --------
    >>> tuple(nonlinear_world(100).columns[:2])
    ('housing_growth', 'rate_change')
    """
    draw = make_generator(T, seed).standard_normal
    x = draw((T, 5))
    square, interaction, sine = x[:, 0] ** 2 - 1, x[:, 1] * x[:, 2], np.sin(2 * x[:, 3])
    rate = 0.3 * x[:, 0] + 0.3 * square + 0.25 * interaction + 0.3 * sine + 0.5 * draw(T)
    growth = true_effect * rate + x[:, 0] + 1.5 * square + interaction + 1.5 * sine + 0.5 * x[:, 4] + draw(T)
    return make_frame({"housing_growth": growth, "rate_change": rate}, x, true_effect)


def order_book(T: int = 2000, true_effect: float = -0.05, seed: Seed = 0, *, horizon: int = 10) -> DataFrame:
    """One limit order a tick: its position in the queue, and the share of it filled in the next `horizon` ticks.

    Neighbouring orders share most of that window and stand in much the same queue, so their scores are correlated.

    Parameters
    ----------
    T, true_effect, seed : int, float, int
        The sample size, the true effect, and the seed.
    horizon : int
        The length of the outcome's window.

    Returns
    -------
    DataFrame

    Examples
    --------
    >>> tuple(order_book(100).columns[:2])
    ('fill_rate', 'queue_position')
    """
    check_count("horizon", horizon, 1)
    rng = make_generator(T, seed)
    x = draw_ar1(rng, (T, 4), 0.8)
    pressure = np.tanh(x[:, 0]) + 0.5 * np.abs(x[:, 2])
    queue = 4 + 0.6 * pressure + 0.3 * x[:, 1] + 0.6 * draw_ar1(rng, (T,), 0.7)
    flow = np.convolve(rng.standard_normal(T + horizon - 1), np.full(horizon, horizon**-0.5), "valid")
    filled = 0.5 + true_effect * (queue - 4) + 0.06 * pressure - 0.02 * x[:, 3] + 0.05 * flow
    names = ("imbalance", "depth", "volatility", "spread")
    return make_frame({"fill_rate": filled, "queue_position": queue}, x, true_effect, names, horizon=horizon)


def factor_panel(T: int = 100, true_effect: float = 0.3, seed: Seed = 0, *, n_assets: int = 20) -> DataFrame:
    """Returns of `n_assets` on T dates. A shock to the signal and another to returns hit all assets on a date.

    Parameters
    ----------
    T, true_effect, seed : int, float, int
        The sample size, the true effect, and the seed.
    n_assets : int
        The number of assets on each of the T dates.

    Returns
    -------
    DataFrame

    Examples
    --------
    >>> tuple(factor_panel(100).columns[:2])
    ('excess_return', 'signal')
    """
    check_count("n_assets", n_assets, 1)
    draw = make_generator(T, seed).standard_normal
    date, asset = np.divmod(np.arange(T * n_assets), n_assets)
    x = draw((len(date), 5))
    style = x[:, 0] + 0.5 * (x[:, 1] ** 2 - 1)
    signal = 0.7 * style + 0.7 * draw(T)[date] + 0.7 * draw(len(date))
    excess = true_effect * signal + 0.6 * style + 0.3 * x[:, 2] + draw(T)[date] + draw(len(date))
    columns = {"excess_return": excess, "signal": signal, "date": date, "asset": asset}
    frame = make_frame(columns, x, true_effect, ("value", "size", "momentum", "quality", "liquidity"), groups="date")
    frame[["date", "asset"]] = np.column_stack([date, asset])
    return frame


def program_world(T: int = 2000, true_effect: float = 1.0, seed: Seed = 0, *, selection: float = 1.0) -> DataFrame:
    """A voluntary programme that helps most those likeliest to join. `true_effect` is the ATE; see attrs["att"].

    Raising `selection` pushes the propensities towards 0 and 1.

    Parameters
    ----------
    T, true_effect, seed : int, float, int
        The sample size, the true effect, and the seed.
    selection : float
        The strength of selection into treatment.

    Returns
    -------
    DataFrame

    Examples
    --------
    >>> tuple(program_world(100).columns[:2])
    ('earnings', 'program')
    """
    rng = make_generator(T, seed)
    x = rng.standard_normal((T, 5))

    def compute_propensity(need: Array, other: Array) -> Array:
        return sigmoid(selection * (0.8 * need + 0.8 * (np.abs(other) - 0.8)) - 0.3)

    treated = rng.random(T) < compute_propensity(x[:, 0], x[:, 1])
    effect = true_effect + 0.5 * x[:, 0]
    y = effect * treated + x[:, 0] + 1.5 * np.abs(x[:, 1]) + 0.5 * x[:, 2] + rng.standard_normal(T)
    grid = np.linspace(-6, 6, 241)
    treated_density = compute_propensity(grid[:, None], grid) * np.exp(-(grid[:, None] ** 2 + grid**2) / 2)
    att = true_effect + 0.5 * float(grid @ treated_density.sum(axis=1) / treated_density.sum())
    return make_frame({"earnings": y, "program": treated}, x, true_effect, att=att)


def instrument_world(T: int = 1000, true_effect: float = 1.0, seed: Seed = 0, *, strength: float = 0.6) -> DataFrame:
    """An unobserved confounder moves d and y. The instrument z is as good as random given x, and moves only d.

    Parameters
    ----------
    T, true_effect, seed : int, float, int
        The sample size, the true effect, and the seed.
    strength : float
        The first-stage coefficient.

    Returns
    -------
    DataFrame

    Examples
    --------
    >>> tuple(instrument_world(100).columns[:2])
    ('y', 'd')
    """
    draw = make_generator(T, seed).standard_normal
    x, confounder = draw((T, 5)), draw(T)
    nonlinear = 0.5 * (x[:, 0] ** 2 - 1) + 0.5 * x[:, 1]
    z = nonlinear + draw(T)
    d = strength * z + nonlinear + confounder + 0.5 * draw(T)
    y = true_effect * d + 1.5 * nonlinear + confounder + 0.5 * draw(T)
    return make_frame({"y": y, "d": d, "z": z}, x, true_effect, instrument="z")


def compliance_world(T: int = 2000, true_effect: float = 1.0, seed: Seed = 0, *, one_sided: bool = False) -> DataFrame:
    """An offer z moves only the compliers, whose effect is `true_effect`. Those who always take part gain more.

    Parameters
    ----------
    T, true_effect, seed : int, float, int
        The sample size, the true effect, and the seed.
    one_sided : bool
        If True, there are no always-takers.

    Returns
    -------
    DataFrame

    Examples
    --------
    >>> tuple(compliance_world(100).columns[:2])
    ('y', 'd')
    """
    rng = make_generator(T, seed)
    x, preference = rng.standard_normal((T, 5)), rng.standard_normal(T)
    z = rng.random(T) < sigmoid(0.7 * x[:, 0] + 0.5 * np.abs(x[:, 1]) - 0.4)
    latent_index = preference + 0.4 * x[:, 0]
    is_always_taker = (latent_index > 1) & (not one_sided)
    d = is_always_taker | (z & (latent_index > -0.6))
    y = (true_effect + is_always_taker) * d + x[:, 0] + np.abs(x[:, 1]) + 0.8 * preference + rng.standard_normal(T)
    return make_frame({"y": y, "d": d, "z": z}, x, true_effect, instrument="z")
