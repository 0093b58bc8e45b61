import numpy as np
import pandas as pd

from causal import datasets, dml_plr
from causal.course import check, setup

setup("en")


def clean_rows(n, first, last, window):
    t = np.arange(n)
    return t[(t + window - 1 < first) | (t > last + window - 1)]


assert check("11.1", clean_rows)


def two_way_se(y_res, d_res, date, asset):
    theta = d_res @ y_res / (d_res @ d_res)
    psi = pd.Series(d_res * (y_res - theta * d_res))

    def squares(labels):
        sums = psi.groupby(labels).sum()
        return len(sums) / (len(sums) - 1) * (sums @ sums)

    return np.sqrt(squares(date) + squares(asset) - squares(np.arange(len(psi)))) / (d_res @ d_res)


assert check("11.2", two_way_se)


def local_projection(y, d, x, h):
    n = len(y) - h
    cumulative = sum(y[ahead : ahead + n] for ahead in range(h + 1))
    fit = dml_plr(cumulative, d[:n], x[:n], "lasso", hac_lags=h + 4)
    return fit.theta, fit.se


assert check("11.3", local_projection)
