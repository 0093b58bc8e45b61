"""Learners of the nuisance functions, and the interface through which models cross-fit them."""
