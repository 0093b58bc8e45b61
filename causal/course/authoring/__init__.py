"""Tools for authors: executing notebooks, and keeping the two languages in step."""
