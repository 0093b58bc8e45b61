"""A student's three studies. The story, the trap, the roles of the columns and the effect all follow from a secret."""

import hmac
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from causal.course.grading.stories import STORIES, Story
from causal.dml import Array
from causal.learners.batched.logit import sigmoid

if TYPE_CHECKING:
    from pandas import DataFrame

TRAPS = ("bad control", "clusters", "overlap")
ROW_COUNT, CLUSTER_COUNT, CONFOUNDER_COUNT = 3000, 150, 4


class Sample(NamedTuple):
    frame: DataFrame
    truth: float
    estimate: float  # and its standard error, by an oracle who knows the nuisances
    se: float


@dataclass(frozen=True)
class Study:
    seed: int
    story: Story
    trap: str
    roles: list[
        int
    ]  # positions in `story.covariates`: the confounders first. The last two are the bad controls, if any
    label: int  # which of `story.labels` holds the clusters, if any
    target: str | None  # the only average that the data support, or None if the effect is the same for all
    effect: float  # in standard deviations of the noise
    slopes: Array  # of the confounders, in the treatment's index
    months: list[int]  # when each trait was measured, from the start of the programme

    def compute_nuisances(self, x: Array) -> tuple[Array, Array, Array]:
        """Return the propensity, the mean untreated outcome and the effect, from x in the order of `roles`."""
        curve = np.abs(x[:, 1]) - 0.8 if self.slopes[1] > 0 else (x[:, 1] ** 2 - 1) / 3
        line = x[:, [0, 2, 3]] @ self.slopes[[0, 2, 3]]
        m, g, effect = sigmoid(np.clip(line + curve, -2, 2)), 2 * line + 2.5 * curve, np.full(len(x), self.effect)
        if self.trap == "clusters":
            m = sigmoid(np.clip(self.slopes[0] * x[:, 0], -1, 1))
        if self.trap == "overlap":  # one group reaches where the other all but never does, and the effect differs there
            beyond = np.sign(self.slopes[0]) * x[:, 0] < -0.2
            m = np.where(beyond, 0.001, sigmoid(np.clip(1.5 * (line + curve) - 0.5, -2, 1.8)))
            effect += 5 * np.sign(self.slopes[2]) * (m - 0.5)  # and it follows the propensity, so the target matters
            m, g = (m, g) if self.target == "ATT" else (1 - m, g - effect)  # the same study, with the groups swapped
        return m, g, effect

    def draw_sample(self, language: int, number: int = 0) -> Sample:
        """Draw sample `number`. Sample 0 is the student's, and the others test their code."""
        import pandas as pd

        rng, story = np.random.default_rng([self.seed, number]), self.story
        x, labels = rng.standard_normal((ROW_COUNT, len(self.roles))), rng.integers(CLUSTER_COUNT, size=(2, ROW_COUNT))
        draw, noise = rng.random(ROW_COUNT), rng.standard_normal(ROW_COUNT)
        cluster = labels[self.label] if self.trap == "clusters" else np.arange(ROW_COUNT)
        if self.trap == "clusters":  # whole clusters are treated, for a trait that they share, and they share a shock
            x[:, 0], draw = x[cluster, 0], draw[cluster]
            noise = 0.7 * noise + 0.7 * rng.standard_normal(CLUSTER_COUNT)[cluster]
        m, g, effect = self.compute_nuisances(x)
        d = 1.0 * (draw < m)
        y = effect * d + g + noise
        if self.trap == "bad control":  # both are moved by the programme, and by what moves the outcome
            x[:, -2:] = 0.6 * x[:, -2:] + 0.6 * noise[:, None] + 0.8 * np.sign(self.slopes[3]) * (d[:, None] - 0.5)

        counts, expected = {"ATT": (d, m), "ATU": (1 - d, 1 - m)}.get(self.target or "", (np.ones(ROW_COUNT), 1))
        values = counts * effect + expected * (d / m - (1 - d) / (1 - m)) * noise  # AIPW
        estimate = values.sum() / counts.sum()
        se = np.linalg.norm(np.bincount(cluster, values - counts * estimate)) / counts.sum()

        columns: dict[Any, Any] = {
            story.outcome: story.outcome.mean + story.outcome.sd * y,
            story.treatment: d.astype(int),
        }
        columns |= {c: [f"{c.name[language]}_{code + 1}" for code in codes] for c, codes in zip(story.labels, labels)}
        columns |= {c: c.mean + c.sd * x[:, self.roles.index(j)] for j, c in enumerate(story.covariates)}
        frame = pd.DataFrame({column.name[language]: values for column, values in columns.items()}).round(2)
        return Sample(frame, *(story.outcome.sd * float(v) for v in (np.average(effect, weights=counts), estimate, se)))

    def get_column_names(self, roles: slice, language: int) -> set[str]:
        return {self.story.covariates[j].name[language] for j in self.roles[roles]}

    def get_confounders(self, language: int) -> set[str]:
        return self.get_column_names(slice(1 if self.trap == "clusters" else CONFOUNDER_COUNT), language)

    def get_bad_controls(self, language: int) -> set[str]:
        return self.get_column_names(slice(-2, None), language) if self.trap == "bad control" else set()

    def get_cluster(self, language: int) -> str | None:
        return self.story.labels[self.label].name[language] if self.trap == "clusters" else None


def generate_studies(secret: str, student_id: str) -> list[Study]:
    """Return three studies with distinct stories and traps. Their data reveal nothing of `secret`."""

    def derive_seed(purpose: str) -> int:
        return int.from_bytes(hmac.digest(secret.encode(), f"{purpose}:{student_id}".encode(), "sha256"))

    rng, found = np.random.default_rng(derive_seed("design")), []
    for number, (story, trap) in enumerate(zip(STORIES, rng.permutation(TRAPS).tolist())):
        roles, months = rng.permutation(len(story.covariates)).tolist(), -rng.integers(1, 10, len(story.covariates))
        if trap == "bad control":
            months[roles[-2:]] *= -1
        target = str(rng.choice(["ATT", "ATU"])) if trap == "overlap" else None
        slopes = rng.choice([-1, 1], CONFOUNDER_COUNT) * rng.uniform(0.3, 0.5, CONFOUNDER_COUNT)
        label, effect = int(rng.integers(2)), rng.uniform(-1, 2)
        found.append(
            Study(derive_seed(f"data {number}"), story, trap, roles, label, target, effect, slopes, months.tolist())
        )
    return found
