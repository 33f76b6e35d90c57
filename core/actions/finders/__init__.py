"""Finders propose slots from a scene's geometry. An interaction names its finder's module."""
