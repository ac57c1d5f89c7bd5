"""Checks that each relative link of the manual leads to a file, and each anchor to a heading."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

ROOT = Path(__file__).resolve().parents[2]


def prose(page: Path) -> Iterator[tuple[int, str]]:
    """The numbered lines outside the code blocks."""
    in_code = False
    for number, line in enumerate(page.read_text(encoding="utf-8").splitlines(), 1):
        if line.lstrip().startswith("```"):
            in_code = not in_code
        elif not in_code:
            yield number, line


@cache
def anchors(page: Path) -> set[str]:
    """As GitHub makes them: "The `fit` call" is `the-fit-call`, and a repeat ends in `-1`."""
    found = set()
    seen: Counter[str] = Counter()
    for _, line in prose(page):
        if heading := re.match(r"#+ +(.*)", line):
            title = re.sub(r"\[(.*?)\]\(.*?\)", r"\1", heading[1]).strip().lower()
            anchor = re.sub(r"[^\w\- ]", "", title).replace(" ", "-")
            found.add(f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor)
            seen[anchor] += 1
    return found


def broken_links(page: Path) -> Iterator[str]:
    for number, line in prose(page):
        for link in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", line)):
            parts = urlsplit(link)
            if parts.scheme:
                continue
            target = (page.parent / unquote(parts.path)).resolve() if parts.path else page
            anchor = unquote(parts.fragment)
            place = f"{page.relative_to(ROOT)}:{number}: {link}"
            if not target.exists():
                yield f"{place}: no such file"
            elif anchor and target.suffix == ".md" and anchor not in anchors(target):
                yield f"{place}: no such heading"


if __name__ == "__main__":
    pages = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
    sys.exit("\n".join(fault for page in pages for fault in broken_links(page)) or None)
