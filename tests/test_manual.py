"""The Python blocks of each page run, in order, in one namespace."""

import pydoc
import re

import pytest

import gumathpy as gm
from tests import processes

PAGES = [processes.ROOT / "README.md", *sorted((processes.ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"(?ms)^```python\n(.*?)^```", page.read_text(encoding="utf-8"))


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
def test_the_examples_of_a_page_run(page):
    assert processes.run("\n".join([*blocks(page), "print('done')"])).endswith("done\n")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_help_shows_the_rows_and_the_error_bound():
    text = pydoc.render_doc(gm.log1p)
    assert re.search(r"float32 -> float32 +under 1 ULP", text)
    assert re.search(r"bfloat16 -> bfloat16 +0.501 ULP", text)
