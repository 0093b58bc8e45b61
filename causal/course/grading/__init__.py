"""`assign` and `grade`: take-home studies with data of their own for each student, and marks from running notebooks."""
