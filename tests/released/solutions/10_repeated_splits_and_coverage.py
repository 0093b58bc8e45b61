import numpy as np
from scipy.stats import norm

from causal import dml_plr, simulate
from causal.course import check, setup

setup("en")


def median_rule(thetas, ses):
    theta = np.median(thetas, axis=0)
    return theta, np.sqrt(np.median(ses**2 + (thetas - theta) ** 2, axis=0))


assert check("10.1", median_rule)


def predicted_coverage(bias, sd, se):
    return norm.cdf((1.96 * se - bias) / sd) - norm.cdf((-1.96 * se - bias) / sd)


assert check("10.2", predicted_coverage)

costs = {bias: predicted_coverage(bias, 1, 1) for bias in (0, 0.5, 1, 1.5, 2)}
for bias, share in costs.items():
    print(f"Bias / spread = {bias:.1f}: {share:.0%}")
assert [round(costs[bias], 2) for bias in (0.5, 1.5)] == [0.92, 0.68]


def false_discoveries(thetas, ses):
    shopper = np.abs(thetas / ses).max(axis=1) > 1.96
    theta, se = median_rule(thetas.T, ses.T)
    return shopper.mean(), np.mean(np.abs(theta / se) > 1.96)


assert check("10.3", false_discoveries)


samples = [simulate.roles(simulate.policy_multiplier(200, 0.0, seed, p=5)) for seed in range(300)]
fits = [dml_plr(*sample, "lasso", n_folds=2, n_rep=20) for sample in samples]
thetas, ses = np.array([[(rep.theta, rep.se) for rep in fit.reps] for fit in fits]).transpose(2, 0, 1)

shopper, honest = false_discoveries(thetas, ses)
for name, share in [("Shopper", shopper), ("Honest", honest)]:
    print(f"{name}: {share:.1%} ± {np.sqrt(share * (1 - share) / len(fits)):.1%}")
assert shopper > 2 * honest and honest < 0.11
