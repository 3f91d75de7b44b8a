"""Recipes, the examples that they make, and the training loop."""
