"""Settings for Sphinx, which `python dev.py docs` runs.

The pages are plain Markdown, so what only Sphinx understands is added here as it reads them.
"""

import re
import sys
from pathlib import Path

from sphinx.application import Sphinx

import statreg

sys.path.insert(0, str(Path(__file__).parent))

project = "statreg"
release = statreg.__version__
extensions = [
    "myst_parser",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "sphinx_copybutton",
    "api_pages",
]

myst_heading_anchors = 3
smartquotes_action = "D"  # Dashes only: quoted options and formulas must be typed as shown.

default_role = "py:obj"
add_module_names = False
autodoc_typehints = "none"  # The docstrings give the types in words.
# scikit-learn adds these to each estimator, with links into its own manual.
autodoc_default_options = {"exclude-members": "set_fit_request, set_score_request"}
napoleon_use_param = False
napoleon_use_rtype = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"statreg {release}"
html_copy_source = False
html_show_copyright = False
html_static_path = ["site.css"]
html_css_files = ["site.css"]
copybutton_exclude = ".linenos, .gp, .go"  # Prompts and output.


def add_sidebar(app: Sphinx, page: str, source: list[str]) -> None:
    """Make the sidebar from the tables of index.md. A page that they lack fails the build."""
    if page != "index":
        return
    for section in re.split(r"^## ", source[0], flags=re.MULTILINE)[1:]:
        caption = section.splitlines()[0]
        pages = "\n".join(re.findall(r"^\| \[.*?\]\((.*?)\.md\)", section, re.MULTILINE))
        source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{pages}\n```\n"


def setup(app: Sphinx) -> None:
    app.connect("source-read", add_sidebar)
