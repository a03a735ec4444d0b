"""The search for a small input on which a program fails, and its report."""
