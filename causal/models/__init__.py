"""The models. Each cross-fits its nuisance functions and builds a score; `results/` solves it."""
