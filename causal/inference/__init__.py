"""Covariances, tests and bounds from scores. These modules never see a result."""
