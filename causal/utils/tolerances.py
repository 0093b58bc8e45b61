"""The thresholds below which a quantity is treated as rounding error."""

TINY = 1e-300  # added to a denominator that may be zero
RANK_TOLERANCE = 1e-12  # an eigenvalue of a correlation matrix, or a variance relative to a mean square
COLLINEARITY_TOLERANCE = 1e-9  # the share of a column's variance that other columns leave unexplained
NEAR_COLLINEAR_SHARE = 1e-4  # the same share, below which ridge would shrink a column's own part away
SPECTRUM_TOLERANCE = 1e-13  # an eigenvalue of X'X, relative to the largest
PATH_TOLERANCE = 1e-11  # a pivot or a penalty on the lasso path, relative to the largest
DEMEANING_TOLERANCE = 1e-12  # the residual norm at which removing fixed effects stops, relative to the column's
PROBABILITY_TOLERANCE = 1e-9  # the difference between two equal probabilities, each computed as D less a residual
FLOAT32_TOLERANCE = 1e-5  # a share of variance, in single precision
TIE_TOLERANCE = 1e-7  # the difference between two equal standardised values
