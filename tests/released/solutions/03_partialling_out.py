import numpy as np
import pandas as pd

from causal.course import check, setup

setup("en")


def repair(slope, r2):
    return slope / (1 - r2)


assert check("03.1", repair)


def within_villages(y, d, rain, village):
    table = pd.DataFrame({"y": y, "d": d, "rain": rain})
    within = table - table.groupby(village).transform("mean")
    return np.linalg.lstsq(within[["d", "rain"]], within.y)[0][0]


assert check("03.2", within_villages)


def binary_estimand(share, chance, effect):
    return np.average(effect, weights=share * chance * (1 - chance))


assert check("03.3", binary_estimand)
share, chance, effect = np.array([[0.5, 0.5], [0.5, 0.98], [1, 5]])
print(f"Estimand: {binary_estimand(share, chance, effect):.2f}")
print(f"Average effect: {share @ effect:.2f}")
