"""Fit a linear learner in every fold at once. Tests assert that each solver equals the loop in `dml.py`."""
