"""Hands on a load: reaching for it, lifting it, and finding where to put it down."""
