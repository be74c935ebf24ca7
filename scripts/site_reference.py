"""A MkDocs hook that writes the API reference from the imported package.

A tool that reads the source would miss most of it: the package loads its names as they are used,
and makes the methods of the metrics on demand.
"""

import inspect
import re
import textwrap

import polars as pl

import frame_metrics as fm
from frame_metrics._catalog import DEFINITIONS

CONTENTS_MARK = "<!-- On the site, scripts/site_reference.py lists the pages here. -->"
IMPORTS = """The examples need these imports.

```pycon
>>> import polars as pl
>>> import frame_metrics as fm
```"""
LINE_LENGTH = 88
SECTION = re.compile(r"^([A-Z]\w+):\n((?:(?:    .*)?(?:\n|\Z))+)", flags=re.MULTILINE)
SECTIONS_OF_NAMES = {"Args": "Arguments", "Attributes": "Attributes", "Raises": "Raises"}


def public_names(namespace):
    return [name for name in dir(namespace) if not name.startswith("_")]


def pages():
    """The path of each page, with its title and its entries by name."""
    accessor = pl.DataFrame().metrics
    methods = {name: getattr(accessor, name) for name in public_names(accessor) if name != "plot"}
    functions = {name: getattr(fm, name) for name in sorted(fm.__all__, key=str.lower)}
    charts = {name: getattr(accessor.plot, name) for name in public_names(accessor.plot)}

    def named(prefix, members, *, are_metrics):
        return {
            f"{prefix}.{name}": member
            for name, member in members.items()
            if (name in DEFINITIONS) is are_metrics
        }

    return {
        "api/analyses.md": ("Tables and analyses", named("df.metrics", methods, are_metrics=False)),
        "api/charts.md": ("Charts", {f"df.metrics.plot.{name}": charts[name] for name in charts}),
        "api/functions.md": ("Functions and classes", named("fm", functions, are_metrics=False)),
        "api/methods.md": ("Metrics as methods", named("df.metrics", methods, are_metrics=True)),
        "api/expressions.md": ("Metrics as functions", named("fm", functions, are_metrics=True)),
    }


def call(name, function):
    """The call without its annotations, which name types that are private."""
    parameters = inspect.signature(function).parameters.values()
    bare = [
        parameter.replace(annotation=parameter.empty)
        for parameter in parameters
        if parameter.name != "self"
    ]
    text = f"{name}{inspect.Signature(bare)}"
    lines = textwrap.fill(text, LINE_LENGTH, subsequent_indent="    ", break_long_words=False)
    return f"```python\n{lines}\n```"


def section(found):
    """One indented section of a docstring, such as Args, as Markdown."""
    title, body = found[1], textwrap.dedent(found[2]).strip()
    if title == "Examples":
        body = f"```pycon\n{body}\n```"
    elif title in SECTIONS_OF_NAMES:
        title = SECTIONS_OF_NAMES[title]
        body = re.sub(r"^([^\s:][^:\n]*): ", r"- `\1`: ", body, flags=re.MULTILINE)
    return f"**{title}**\n\n{body}\n\n"


def entry(name, member, level=2):
    parts = [f"{'#' * level} `{name}` {{ #{name} }}"]
    is_class = inspect.isclass(member)
    if callable(member) and not (is_class and issubclass(member, Exception)):
        parts.append(call(name, member))
    parts.append(SECTION.sub(section, inspect.getdoc(member) or ""))
    if is_class:
        parts += [
            entry(f"{name}.{attribute}", value, level + 1)
            for attribute, value in vars(member).items()
            if not attribute.startswith("_") and (callable(value) or isinstance(value, property))
        ]
    return "\n\n".join(parts)


def page_text(title, members):
    entries = [entry(name, member) for name, member in members.items()]
    return "\n\n".join([f"# {title}", IMPORTS, *entries])


def on_files(files, config):
    # Imported here, so that the tests can run the pages' examples without MkDocs.
    from mkdocs.structure.files import File

    for path, (title, members) in pages().items():
        files.append(File.generated(config, path, content=page_text(title, members)))


def on_page_markdown(markdown, **_):
    if CONTENTS_MARK not in markdown:
        return markdown
    contents = [
        f"## [{title}]({path})\n\n"
        + ", ".join(f"[`{name.rpartition('.')[2]}`]({path}#{name})" for name in members)
        for path, (title, members) in pages().items()
    ]
    return markdown.replace(CONTENTS_MARK, "\n\n".join(contents))
