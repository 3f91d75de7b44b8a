"""The searches for a witness or a counterexample.

None is trusted: the kernel checks whatever they find.

The manual's page on theorems explains the words witness, fact, gap, summand and cofactor.
"""
