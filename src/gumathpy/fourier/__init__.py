"""Discrete Fourier transforms with the same bits on every device, along one axis of an array."""

from .planning import transform

__all__ = ["transform"]
