"""The default learner: cross-fit a few candidates, and weight them by their held-out errors.

`search.py` selects terms, `candidates.py` fits ridge regressions on them, and `trees.py` removes what those leave.
`partialling.py` joins these steps for PLR and IV, and `arms.py` for the others. See docs/default-learner.md.
"""
