"""Sphinx's settings for `make site`, which builds the pages from the files as they stand."""

import sys
from pathlib import Path

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE))

project = "Relative belief and prior-data conflict"
extensions = ["myst_nb", "sphinx_external_toc", "sphinx_copybutton"]
extensions += ["sphinx.ext.autodoc", "sphinx.ext.napoleon"]
extensions += ["typeset", "pages", "search_entries", "moving_figure"]  # ours, in this folder

# The source folder is the checkout, so that the links that work on GitHub work here too.
include_patterns = ["README.md", "CHANGELOG.md", "docs/**.md", "notebooks/*.ipynb"]
external_toc_path = str(HERE / "contents.yml")

myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
nb_execution_mode = "off"  # the stored outputs are those that nbval checks
nb_render_markdown_format = "myst"
nb_code_prompt_show = "Show the code"
nb_code_prompt_hide = "Hide the code"

default_role = "code"
add_module_names = False
autodoc_member_order = "bysource"
autodoc_typehints = "none"
napoleon_custom_sections = [("Attributes", "params_style")]
napoleon_use_rtype = False

copybutton_prompt_text = r"\$ |>>> |\.\.\. "
copybutton_prompt_is_regexp = True
copybutton_line_continuation_character = "\\"

html_theme = "furo"
html_title = project
html_math_renderer = "svg"
html_show_copyright = False
html_copy_source = False
html_show_search_summary = False  # a summary is fetched, which file:// does not allow
html_static_path = ["static"]
html_css_files = ["style.css"]
html_js_files = ["page.js"]
