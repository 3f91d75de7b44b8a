"""Expressions, their reader and printer, and the trusted kernel. Nothing here searches or learns."""
