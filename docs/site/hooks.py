"""Makes a site of pages that are written to be read in a clone too."""

import re
from pathlib import Path

from mkdocs.structure.files import File

ROOT = Path(__file__).parents[2]
# The pages that live outside docs/, with their names in the site.
OUTSIDE = {
    "README.md": "index.md",
    "CONTRIBUTING.md": "contributing.md",
    "CHANGELOG.md": "changelog.md",
    "examples/README.md": "examples.md",
}


def on_files(files, config):
    for path, name in OUTSIDE.items():
        files.append(File.generated(config, name, abs_src_path=str(ROOT / path)))
    for path in ROOT.glob("examples/*.*"):
        if path.suffix != ".md":
            files.append(File.generated(config, f"examples/{path.name}", abs_src_path=str(path)))
    return files


def on_page_markdown(markdown, page, **_):
    def relink(found):
        target = (Path(page.file.abs_src_path).parent / found[2]).resolve(strict=True)
        path = target.relative_to(ROOT).as_posix()
        if path not in OUTSIDE and not path.startswith(("docs/", "examples/")):
            return found[1]  # the site does not hold the source
        up = "../" * page.file.src_uri.count("/")
        return f"[{found[1]}]({up}{OUTSIDE.get(path, path.removeprefix('docs/'))}{found[3]})"

    markdown = re.sub(
        r"\[([^][]*(?:\[[^][]*\][^][]*)*)\]\((?!http)([^)#]+)([^)]*)\)", relink, markdown
    )
    markdown = re.sub(r"^```(\w+) (\S+)$", r'```\1 title="\2"', markdown, flags=re.MULTILINE)
    return re.sub(r"^```output$", '```{ .text .output title="Output" }', markdown, flags=re.M)
