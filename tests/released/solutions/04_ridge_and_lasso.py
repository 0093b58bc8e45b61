import numpy as np

from causal.course import check, setup

setup("en")


def forecast(beta, x, y, x_new):
    return y.mean() + (x_new - x.mean(axis=0)) / x.std(axis=0) @ beta


assert check("04.1", forecast)


def elastic_net(z, y_c, alpha, gamma):
    beta, r = np.zeros(z.shape[1]), y_c.copy()
    for _ in range(10_000):
        before = beta.copy()
        for j, column in enumerate(z.T):
            rho = before[j] + column @ r / len(r)
            beta[j] = np.sign(rho) * max(abs(rho) - alpha, 0) / (1 + gamma)
            r -= column * (beta[j] - before[j])
        if np.abs(beta - before).max() < 1e-8:
            return beta
    raise RuntimeError("The elastic net did not converge.")


assert check("04.2", elastic_net)


def leave_one_out(z, y_c, lam):
    L, s, _ = np.linalg.svd(z, full_matrices=False)
    kept = s**2 / (s**2 + lam)
    r = y_c - L @ (kept * (L.T @ y_c))
    return np.mean((r / (1 - L**2 @ kept)) ** 2)


assert check("04.3", leave_one_out)
