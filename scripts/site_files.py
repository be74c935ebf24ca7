"""A MkDocs hook that brings files from outside docs/ into the site.

Pages link to each other as they lie in a clone. On the site, the pages of docs/ move up to the root
to stand beside the others, so a link into or out of that folder loses its first step.
"""

from pathlib import Path

from mkdocs.structure.files import File

ROOT = Path(__file__).parents[1]
OUTSIDE = (
    "CHANGELOG.md",
    "CONTRIBUTING.md",
    "benchmarks/README.md",
    "notebooks/**/README.md",
    "notebooks/*.ipynb",
)


def on_files(files, config):
    for pattern in OUTSIDE:
        for path in sorted(ROOT.glob(pattern)):
            name = path.relative_to(ROOT).as_posix()
            files.append(File.generated(config, name, abs_src_path=str(path)))


def on_page_markdown(markdown, page, **_):
    if page.file.generated_by is None:
        return markdown.replace("](../", "](")
    return markdown.replace("](docs/", "](").replace("](../docs/", "](../")
