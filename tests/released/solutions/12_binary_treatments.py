import numpy as np
import statsmodels.api as sm

from causal.course import check, setup

setup("en")


def two_averages(share, m, effect):
    return share @ effect, np.average(effect, weights=share * m)


assert check("12.1", two_averages)


def effect_on_treated(y, d, g0, m):
    contrast = (d - (1 - d) * m / (1 - m)) * (y - g0)
    theta = contrast.sum() / d.sum()
    psi = contrast - theta * d
    return theta, np.sqrt(psi @ psi) / d.sum()


assert check("12.2", effect_on_treated)


def effect_slope(y, d, g0, g1, m, w):
    signal = g1 - g0 + d * (y - g1) / m - (1 - d) * (y - g0) / (1 - m)
    line = sm.OLS(signal, sm.add_constant(w)).fit(cov_type="HC0")
    return line.params[1], line.bse[1]


assert check("12.3", effect_slope)
