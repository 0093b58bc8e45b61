import numpy as np

from causal import LassoCoordinateDescent
from causal.course import check, setup

setup("en")


def share_kept(r2, best_r2):
    return (1 - best_r2) / (1 - r2)


assert check("09.1", share_kept)
print(f"{share_kept(0.55, 0.60):.2f}, {share_kept(0.90, 0.95):.2f}")
assert np.allclose([share_kept(0.55, 0.60), share_kept(0.90, 0.95)], [8 / 9, 1 / 2])


def rows_needed(target_se, sd_u, sd_d, r2):
    return sd_u**2 / (target_se**2 * sd_d**2 * (1 - r2))


assert check("09.2", rows_needed)
assert np.isclose(rows_needed(0.1, 1, 1, 0.99), 10 * rows_needed(0.1, 1, 1, 0.90))


def tuned_predictions(d, x, splits, penalties):
    def predict(penalty, fitted, rows):
        return LassoCoordinateDescent(alpha=penalty).fit(x[fitted], d[fitted]).predict(x[rows])

    predictions = np.empty(len(d))
    for train, test in splits:
        first, second = np.array_split(train, 2)
        errors = [np.mean((d[second] - predict(penalty, first, second)) ** 2) for penalty in penalties]
        predictions[test] = predict(penalties[np.argmin(errors)], train, test)
    return predictions


assert check("09.3", tuned_predictions)
