"""Array helpers, tolerances, option checks and warnings, which every other package uses."""
