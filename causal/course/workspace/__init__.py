"""A student's work copies: how they are made, updated and merged."""
