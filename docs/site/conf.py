"""Sphinx's settings for `make site`, which builds the pages from the files as they stand."""

from pathlib import Path

project = "Relative belief and prior-data conflict"
extensions = ["myst_nb", "sphinx_external_toc", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]

# The source folder is the checkout, so that the links that work on GitHub work here too.
include_patterns = ["README.md", "CHANGELOG.md", "docs/**.md", "notebooks/*.ipynb"]
external_toc_path = str(Path(__file__).with_name("contents.yml"))

myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
nb_execution_mode = "off"  # the stored outputs are those that nbval checks
nb_render_markdown_format = "myst"
nb_code_prompt_show = "Show the code"
nb_code_prompt_hide = "Hide the code"

default_role = "code"
autodoc_member_order = "bysource"
autodoc_typehints = "none"
napoleon_use_ivar = True
napoleon_use_rtype = False

html_theme = "furo"
html_title = project
html_show_copyright = False
html_static_path = ["style.css"]
html_css_files = ["style.css"]


def link_to_the_formulas_page(app, name, source):
    """A link to formulas.py leads to its page here, and not to a download."""
    if name != "docs/site/formulas":
        source[0] = source[0].replace("src/replicate/formulas.py)", "docs/site/formulas.md)")


def setup(app):
    app.connect("source-read", link_to_the_formulas_page)
