import numpy as np
from scipy.stats import chi2

from causal import dml_plr
from causal.course import check, setup

setup("en")


chosen = ["entry_score", "parent_income", "home_region"]

assert check("15.1", chosen)


def same_effect(thetas, ses):
    common = np.average(thetas, weights=1 / ses**2)
    return chi2.sf(np.sum(((thetas - common) / ses) ** 2), len(thetas) - 1)


assert check("15.2", same_effect)


def tutoring_study(frame):
    kept = frame.dropna(subset=["score"])
    baseline = kept.baseline.mask(kept.baseline == -999)
    x = kept[["district"]].astype("category")
    x = x.assign(baseline=baseline.fillna(baseline.median()), baseline_missing=baseline.isna())
    return dml_plr(kept.score, kept.tutoring, x, groups=kept.school)


assert check("15.3", tutoring_study)
