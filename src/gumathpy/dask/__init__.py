"""Dask arrays whose chunks are gumathpy's. Dask itself is imported only when it is used."""

from .chunks import random, to_device, to_numpy

__all__ = ["random", "to_device", "to_numpy"]
