"""The default learners of the models with two arms: one for the outcome in an arm, and one for the propensity."""

import numpy as np

from causal.inputs.fixed_effects import FixedEffects, compute_level_means
from causal.inputs.sample import Sample
from causal.learners.auto import trees
from causal.learners.auto.base import AutoLearner, SplitFit, add_member, stack_candidates
from causal.learners.auto.candidates import CANDIDATES, G_CANDIDATES, CandidateFitter
from causal.learners.auto.features import evaluate_winsorized
from causal.learners.auto.propensity import calibrate_propensity, predict_smooth_propensity
from causal.learners.auto.second_stage import find_sparse_categories, remove_level_effects, remove_link_functions
from causal.learners.auto.variables import Variables
from causal.learners.nuisance import POOR_R_SQUARED
from causal.utils.arrays import compute_r_squared
from causal.utils.types import Array, Split


class AutoArmLearner(AutoLearner):
    def make_fitter(self, sample: Sample) -> CandidateFitter:
        """A sparse category has no dummies. The means of its levels are controls, so that slopes are within levels."""
        sparse = find_sparse_categories(sample)
        x = sample.x.append_dummies([each for each in sample.x.categories if each.name not in sparse]).values
        x = np.column_stack([*(derived := self.make_derived_controls(x, sample)), x])
        x = np.hstack([x, *(compute_level_means(x, codes, sample.weights) for codes in sparse.values())])
        search_effects = FixedEffects(sample.weights, tuple(sparse.values()))
        variables, no_effects = Variables(x, sample.arm_mask), FixedEffects(sample.weights)
        derived_count = int(variables.varies[: len(derived)].sum())
        return CandidateFitter(variables, search_effects, no_effects, sample.user_weights, derived_count)

    def make_derived_controls(self, x: Array, sample: Sample) -> list[Array]:
        return []


class AutoOutcomeLearner(AutoArmLearner):
    """For outcomes in one arm. Undersmoothed, as g is, unless that predicts clearly worse than the arm's mean."""

    def make_derived_controls(self, x: Array, sample: Sample) -> list[Array]:
        """A smooth propensity is a further control, as in Hahn, Murray and Carvalho.

        Treatment is often assigned by the expected outcome. Other terms can fit that too, but they extrapolate poorly
        to the rows where this arm is rare. The score's own propensity would not do: g would inherit its errors.
        """
        return [predict_smooth_propensity(x, sample)]

    def cross_fit_split(self, sample: Sample, fitter: CandidateFitter, targets: Array, split: Split) -> SplitFit:
        arm, outliers = np.asarray(sample.arm_mask), fitter.variables.outlier_rows
        terms = fitter.search_terms(
            compute_principal_components(targets, arm), split, sample.get_dependence_block_ids()
        )
        for names in (G_CANDIDATES, list(CANDIDATES)):
            errors = fitter.compute_errors(targets, split, terms.blocks, names)
            residuals, common_weights = stack_candidates(errors, names, sample, outliers)
            if compute_r_squared(targets, residuals.T, 1.0 * arm).mean() > POOR_R_SQUARED:
                break
        for j, target in enumerate(targets.T):
            residual = remove_link_functions(residuals[j], [target - residuals[j]], split, sample, fitter.effects)
            residuals[j] = remove_level_effects(residual, sample, split, shrink=False)
        weights = [common_weights] * len(residuals)
        features = terms.tree_features
        structure_z = trees.compute_structure_z(features, targets - residuals.T, residuals.T, sample)
        for j in np.flatnonzero(structure_z > trees.MIN_EVIDENCE_Z).tolist():
            residuals[j], share = trees.boost_residual(features, residuals[j], split, sample, fitter.effects)
            weights[j] = add_member(weights[j], "trees", share)
        if sample.allows_leaf_absorption and (structure_z > 0).any():  # without structure, it is near −1
            propensity = fitter.variables.x[:, 0].clip(0.01)  # the derived control
            absorbed, shares = trees.absorb_arm_leaves(features, residuals.T, propensity, split, sample)
            residuals = absorbed.T
            weights = [add_member(each, "absorbed leaves", share) for each, share in zip(weights, shares)]
        return residuals, weights


class AutoPropensityLearner(AutoArmLearner):
    """For the probability of one binary target."""

    def cross_fit_split(self, sample: Sample, fitter: CandidateFitter, targets: Array, split: Split) -> SplitFit:
        terms, variables = fitter.search_terms(targets, split, sample.get_dependence_block_ids()), fitter.variables
        errors, d = fitter.compute_errors(targets, split, terms.blocks, CANDIDATES), targets[:, 0]
        residual, _ = stack_candidates(errors[:, :, 0], CANDIDATES, sample, variables.outlier_rows)
        residual = remove_link_functions(residual, [d - residual], split, sample, fitter.effects)
        linear_prediction = d - remove_level_effects(residual, sample, split, shrink=True)
        block = terms.blocks["terms"]
        features = evaluate_winsorized(block, variables)
        residual, weights = calibrate_propensity(d, linear_prediction, features, block.is_usable, split, sample)
        return residual[None], [weights]


def compute_principal_components(targets: Array, row_mask: Array) -> Array:
    """Return the first few principal components, as many as the number of rows in `row_mask` has digits.

    A search for many targets at once has little power, and one unit's outcomes in different periods move together.
    """
    centred = targets - targets[row_mask].mean(axis=0)
    return centred @ np.linalg.svd(centred[row_mask], full_matrices=False).Vh[: len(str(row_mask.sum()))].T
