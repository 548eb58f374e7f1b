"""Distances between cities on the globe, with one fused kernel that broadcasts."""

from typing import Any

import numpy as np

import gumathpy as gm

EARTH_DIAMETER_KM = 12742.0
CITIES = {"Lima": (-12.06, -77.04), "Nairobi": (-1.29, 36.82), "Oslo": (59.91, 10.75)}


@gm.ufunc
def haversine(latitude1: Any, longitude1: Any, latitude2: Any, longitude2: Any) -> Any:
    """The great-circle distance in kilometres between two places given in degrees."""
    north = np.sin(np.radians(latitude2 - latitude1) / 2)
    east = np.sin(np.radians(longitude2 - longitude1) / 2)
    narrowing = np.cos(np.radians(latitude1)) * np.cos(np.radians(latitude2))
    return EARTH_DIAMETER_KM * np.arcsin(np.sqrt(np.minimum(north**2 + narrowing * east**2, 1)))


def main() -> None:
    latitude, longitude = gm.asarray(list(CITIES.values()), device="auto").T
    distances = haversine(latitude[:, None], longitude[:, None], latitude, longitude)
    for name, row in zip(CITIES, distances.tolist()):
        print(f"{name:8}", *(f"{distance:8.0f}" for distance in row))


if __name__ == "__main__":
    main()
