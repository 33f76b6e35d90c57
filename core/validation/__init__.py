"""Checks, rejection reasons and the candidate search."""
