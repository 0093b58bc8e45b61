"""The results of fits, and their tables and plots."""
