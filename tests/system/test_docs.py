import re

import pytest

from support.reference import REPOSITORY

PAGES = [
    *REPOSITORY.glob("*.md"),
    *REPOSITORY.glob("docs/*.md"),
    *REPOSITORY.glob("examples/*/*.md"),
]


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: str(page.relative_to(REPOSITORY)))
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_links_every_page():
    readme = (REPOSITORY / "README.md").read_text()
    assert [page.name for page in REPOSITORY.glob("docs/*.md") if page.name not in readme] == []


def test_the_code_that_the_theses_are_mapped_to_exists():
    files = "\n".join(
        file.relative_to(REPOSITORY).as_posix()
        for link in (REPOSITORY / ".typing/evarium").iterdir()
        for file in (REPOSITORY / link.name).rglob("*")
    )
    rows = re.findall(r"^\|.*?\|(.*?)\|", (REPOSITORY / "docs/theses.md").read_text(), re.MULTILINE)
    paths = re.findall(r"`(.*?)`", " ".join(rows))
    assert len(paths) > 50
    assert [path for path in paths if not re.search(rf"(^|/){path}", files, re.MULTILINE)] == []
