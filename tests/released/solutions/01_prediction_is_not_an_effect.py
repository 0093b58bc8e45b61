import numpy as np
import statsmodels.api as sm

from causal import simulate
from causal.course import check, setup

setup("en")
towns = simulate.quadratic_world(T=2000, true_effect=0.5, seed=42)
y, d, temperature = towns[["y", "d", "x0"]].to_numpy().T


def net_gain(effect, extra):
    return effect * extra - extra


assert check("01.1", net_gain)
print(f"On 1000 dollars, the board expects {net_gain(1.5, 1000):.0f} and gets {net_gain(0.5, 1000):.0f}")


def slope_with_square(y, d, temperature):
    columns = np.column_stack([d, temperature, temperature**2])
    return sm.OLS(y, sm.add_constant(columns)).fit().params[1]


assert check("01.2", slope_with_square)
print(f"In the lesson's towns: {slope_with_square(y, d, temperature):.2f}")
assert abs(slope_with_square(y, d, temperature) - 0.5) < 0.1


def slope_within_bands(y, d, band):
    y_res, d_res = np.empty(len(y)), np.empty(len(y))
    for b in np.unique(band):
        rows = band == b
        y_res[rows] = y[rows] - y[rows].mean()
        d_res[rows] = d[rows] - d[rows].mean()
    return np.sum(d_res * y_res) / np.sum(d_res**2)


assert check("01.3", slope_within_bands)
slopes = {width: slope_within_bands(y, d, temperature // width) for width in (2, 0.5, 0.1)}
for width, slope in slopes.items():
    print(f"Bands of width {width}: {slope:.2f}")
assert slopes[2] > slopes[0.5] > slopes[0.1] and abs(slopes[0.1] - 0.5) < 0.1


def r_squared(b, theta, var_v, var_u, var_y):
    return 1 - ((theta - b) ** 2 * var_v + var_u) / var_y


assert check("01.4", r_squared)
for b in (-0.5, 0.0, 0.5, 1.0):
    print(f"b = {b:4}: R² = {r_squared(b, 0.5, 1, 1, 11.75):.3f}")
assert r_squared(-0.5, 0.5, 1, 1, 11.75) > 0.8 > sm.OLS(y, sm.add_constant(towns.drop(columns="y"))).fit().rsquared
