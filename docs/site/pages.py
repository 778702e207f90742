"""What the site adds to pages that must also read well as plain Markdown and as notebooks."""

import ast
import base64
import inspect
import json
import pkgutil
import re
import textwrap
from pathlib import Path

import replicate
from replicate import formulas

ENTRY = re.compile(r"^- \*\*`(\w+)`\*\*(.*(?:\n  .*)*)", re.MULTILINE)
FUNCTION_CELL = re.compile(r"^(\|[^|]+\|[^|]+\|)( `[^|]+)(?=\|)", re.MULTILINE)


def with_docstrings(page):
    """The reference, with each line that lists a name and its members replaced by their entry."""

    def entry(line):
        name, public = line[1], getattr(replicate, line[1])
        if not inspect.isclass(public):
            return f"```{{eval-rst}}\n.. autofunction:: replicate.{name}\n```\n"
        listed = re.findall(r"`(\w+)`", line[2])
        twins = [(member, f"log_{member}", f"log{member}") for member in listed]
        members = [member for each in twins for member in each if hasattr(public, member)]
        kinds = {True: "automethod", False: "autoproperty"}
        body = "".join(
            f"\n   .. {kinds[callable(getattr(public, member))]}:: {member}\n" for member in members
        )
        return f"```{{eval-rst}}\n.. autoclass:: replicate.{name}\n{body}```\n"

    return ENTRY.sub(entry, page)


def with_links_to_source(page):
    """The equations page, with each function linked to its source."""

    def link(name):
        return f"[`{name[1].removeprefix('formulas.')}`](#source-{_label(name[1])})"

    return FUNCTION_CELL.sub(lambda cell: cell[1] + re.sub(r"`(.+?)`", link, cell[2]), page)


def source_of_formulas(equations):
    """formulas.py with a heading for each function, then the others that the equations name."""
    text = Path(formulas.__file__).read_text(encoding="utf-8")
    blocks = [f"```text\n{inspect.getdoc(formulas)}\n```"]
    parts = re.split(r"^# ---- (.+?) -+$", text, flags=re.MULTILINE)[1:]
    for title, code in zip(parts[::2], parts[1::2], strict=True):
        blocks.append(f"## {title}")
        lines, start = code.splitlines(), 0
        for node in ast.parse(code).body:  # each takes the comments above it
            name = node.targets[0].id if isinstance(node, ast.Assign) else node.name
            blocks.append(_listing(f"formulas.{name}", "\n".join(lines[start : node.end_lineno])))
            start = node.end_lineno
    blocks.append("## Elsewhere in the library")
    cells = "".join(cell for _, cell in FUNCTION_CELL.findall(equations))
    for name in dict.fromkeys(re.findall(r"`((?!formulas\.)[\w.]+)`", cells)):
        found = pkgutil.resolve_name(f"replicate.{name}")
        code = inspect.getsource(found.fget if isinstance(found, property) else found)
        blocks.append(_listing(name, textwrap.dedent(code)))
    return "\n\n".join(blocks)


def _listing(name, code):
    heading = f"(source-{_label(name)})=\n### `{name.removeprefix('formulas.')}`"
    return f"{heading}\n\n```python\n{code.strip()}\n```"


def _label(name):
    return name.lower().replace(".", "-").replace("_", "-")


def as_a_chapter(text, file):
    """A notebook with a link to download it, and its figures as described vector drawings."""
    notebook = json.loads(text)
    # The link holds the file, since from file:// a browser would show a linked one as text.
    address = f"data:application/x-ipynb+json;base64,{base64.b64encode(file.read_bytes()).decode()}"
    link = f'<a download="{file.name}" href="{address}">Download this notebook</a>'
    download = f"<p>{link} to run it or to change it.</p>"
    notebook["cells"][0]["source"].append(f"\n\n{download}")
    for cell in notebook["cells"]:
        if "".join(cell["source"]).startswith("source("):  # its output is the code to read
            cell["metadata"]["tags"] = ["remove-input"]
        for output in cell.get("outputs", []):
            if figure := output.get("metadata", {}).get("figure"):
                image = f"![{figure['description']}](../figures/{figure['name']}.svg)"
                output["data"], output["metadata"] = {"text/markdown": image}, {}
    return json.dumps(notebook).replace("replication.md#cause-", "replication.html#cause-")


def rewrite(app, name, source):
    page = source[0].replace("src/replicate/formulas.py)", "docs/site/formulas.md)")
    if name == "docs/reference":
        page = with_docstrings(page)
    elif name == "docs/equations":
        page = with_links_to_source(page).replace(".md#cause-", ".html#cause-")
    elif name == "docs/site/formulas":
        page += source_of_formulas(Path(app.srcdir, "docs", "equations.md").read_text("utf-8"))
    elif name.startswith("notebooks/"):
        page = as_a_chapter(page, Path(app.srcdir, f"{name}.ipynb"))
    source[0] = page


def setup(app):
    app.connect("source-read", rewrite)
    return {"parallel_read_safe": True}
