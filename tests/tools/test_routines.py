"""The page that says where each function runs is current, and true of the sample calls."""

import re

import numpy
import pytest

import gumathpy as gm
import gumathpy.numpy as np
from gumathpy.cpu.library import NumPyLibrary
from gumathpy.errors import NotReproducibleError
from tests.numpy.calls import CLOSE, EXACT, FROM_NOTHING, VIEWS
from tests.numpy.test_namespace import evaluate
from tools import routines

WHERE = {name: routines.where(name, x) for name, x in routines.functions().items()}


def test_the_page_lists_every_function_of_this_numpy_in_its_row():
    rows = routines.PAGE.read_text(encoding="utf-8").splitlines()
    for ours in routines.page().splitlines():
        (stored,) = {row for row in rows if row[:30] == ours[:30]} or {""}
        # Another version of NumPy may have more or fewer functions that are its own.
        assert ours == stored or routines.NUMPYS in ours, "run python -m tools.routines"


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_sample_call_reaches_a_library_only_if_the_page_says_so(monkeypatch):
    reached, call = [], NumPyLibrary.call
    monkeypatch.setattr(NumPyLibrary, "call", lambda *x: reached.append(x[1]) or call(*x))
    wrong = []
    for text in VIEWS + EXACT + CLOSE + FROM_NOTHING:
        names = re.findall(r"\.((?:linalg\.|fft\.)?\w+)[(\[]", text)
        places = {WHERE.get(name, routines.KERNELS) for name in names}
        # The page has notes on these.
        if re.search(r"norm\(a, 2|nuc|where\(m\)|poly1d|pad.*median|interp.*period|\.flat", text):
            continue
        reached.clear()
        try:
            with gm.default_device("cpu"), gm.reproducible(), numpy.errstate(all="ignore"):
                evaluate(text, np, np.asarray)
        except NotReproducibleError:
            is_right = routines.ITERATIVE in places
        else:
            is_right = routines.ITERATIVE not in places and not (
                reached and places <= {routines.KERNELS, routines.NO_DATA}
            )
        wrong += [] if is_right else [text]
    assert wrong == []
