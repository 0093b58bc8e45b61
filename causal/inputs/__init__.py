"""Convert a user's data to one validated `Sample`."""
