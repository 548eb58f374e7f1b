"""The user's module that the stored pickles of functions name."""

import numpy as np

import gumathpy as gm


@gm.ufunc
def by_name(x, y):
    return 0.75 * x + 0.25 * y


def added(x, y):
    return x + y


def centred(x):
    return x - np.mean(x)


def doubled(x, y):
    y[0] = 2 * x


def register():
    return gm.register("stored_doubled", "()->()", types="d->d", cpu=doubled, replace=True)
