"""The manual's pages, and the fenced blocks on them."""

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent
OUTSIDE = {
    "README": "README.md",
    "CONTRIBUTING": "CONTRIBUTING.md",
    "examples": "examples/README.md",
}
PAGES = {name: ROOT / path for name, path in OUTSIDE.items()} | {
    path.stem: path for path in sorted(ROOT.glob("docs/*.md"))
}


class Block(NamedTuple):
    language: str
    file: str  # named after the language, as in ```csv my-bets.csv
    text: str
    line: int


def text_of(*pages):
    return "\n".join(PAGES[page].read_text(encoding="utf-8") for page in pages)


def blocks(page):
    text = text_of(page)
    found = [
        Block(*each.groups(), line=text.count("\n", 0, each.start()) + 1)
        for each in re.finditer(r"^```(\w*) ?(.*)\n((?s:.*?))^```$", text, re.MULTILINE)
    ]
    assert len(re.findall("```|~~~", text)) == 2 * len(found), f"{page} has an irregular fence"
    return found


def write_file(block, folder):
    """Save a block that names a file. Those that name the same one follow each other in it."""
    (folder / block.file).parent.mkdir(parents=True, exist_ok=True)
    with (folder / block.file).open("a", encoding="utf-8") as file:
        file.write(block.text)


def write_files(page, folder):
    for block in blocks(page):
        if block.file:
            write_file(block, folder)
