import ast

import pytest

import gumathpy as gm
from tools import functions


@pytest.mark.parametrize("path", functions.FILES, ids=lambda path: path.name)
def test_the_generated_file_is_current(path):
    expected = functions.FILES[path]()
    assert path.read_text(encoding="utf-8") == expected, "run `python -m tools.functions`"


def test_the_stub_declares_what_the_package_exports():
    tree = ast.parse(functions.stub())
    declared = {node.target.id for node in tree.body if isinstance(node, ast.AnnAssign)}
    assert declared == set(gm._functions.__all__) <= set(gm.__all__)
    assert all(getattr(gm, name) is gm.functions[name] for name in declared)
