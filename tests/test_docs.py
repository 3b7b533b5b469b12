"""The README and the manual agree with the app. `cli/test_manual.py` runs the manual's examples."""

import re
from pathlib import Path

import pytest

from explorer.query.parser import parse
from explorer.ui import keys
from explorer.ui.help import PAGES

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "explorer" / "docs"
README = ROOT / "README.md"


def test_the_keys_page_is_the_apps_own_table():
    rows = re.findall(r"^\| `?(.+?)`? \| (.+) \|$", (DOCS / "keys.md").read_text(), re.MULTILINE)
    expected = [*((action.key, action.does) for action in keys.ACTIONS), *keys.MOVEMENT]
    assert [row for row in rows if row != ("Key", "Does")] == expected


@pytest.mark.parametrize("page", [README, DOCS / "guide.md"], ids=lambda page: page.name)
def test_every_key_that_is_named_exists(page):
    named = set(re.findall(r"(?<!`)`([!-_a-~])`", page.read_text()))
    assert named
    assert named <= {*keys.BY_KEY, "+", *"jkgG"}


def test_the_guides_filters_parse():
    queries = re.findall(r"`((?:level|type):[^`]+)`", (DOCS / "guide.md").read_text())
    assert len({parse(query) for query in queries}) >= 2


def test_the_help_and_the_readme_list_every_page():
    assert {page.stem for page in DOCS.glob("*.md")} == set(PAGES)
    assert set(re.findall(r"explorer/docs/(\w+)\.md", README.read_text())) == set(PAGES)


def test_every_link_leads_to_a_file():
    pages = [README, *DOCS.glob("*.md")]
    links = [page.parent / link for page in pages for link in re.findall(r"\]\(([^)#]+)", page.read_text())]
    assert links
    assert [link for link in links if not link.exists()] == []
