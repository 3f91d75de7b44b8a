"""The paper's benchmark: which cells, what a policy did in them, and the figures that follow."""
