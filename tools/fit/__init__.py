"""Fits the polynomials and writes `maths/coefficients/`."""
