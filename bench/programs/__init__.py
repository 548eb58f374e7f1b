"""Whole NumPy programs, fused, beside other compilers."""
