"""The site: `sphinx-build -W -c docs . build/site`.

Its source is the repository's root, so that links between the README, the manual and the lessons work in both places.
"""

import re

project = html_title = "Predictive workbench"
extensions = ["myst_nb", "sphinx.ext.autodoc"]
include_patterns = ["index.md", "CHANGELOG.md", "README.md", "docs/**", "datasets/README.md", "tutorials/**"]
exclude_patterns = ["docs/conf.py", "**/*.ipynb"]
html_theme = "furo"
html_static_path, html_css_files = ["static"], ["site.css"]
html_show_copyright = html_copy_source = False

myst_heading_anchors = 3
nb_custom_formats = {".py": ["jupytext.reads", {"fmt": "py:percent"}]}
nb_execution_mode = "force"
nb_execution_in_temp = nb_execution_raise_on_error = nb_merge_streams = True
nb_execution_timeout = 300
nb_output_stderr = "remove"  # Progress bars, and the notice that code is being compiled.

default_role = "literal"
autodoc_default_options = {"members": True, "member-order": "bysource"}
autodoc_typehints = "none"


def _list_parameters(app, what, name, obj, options, lines):
    """A docstring has `name : meaning` on one line, where numpydoc would have a type."""
    text = re.sub(r"^Parameters\n-+\n", "", "\n".join(lines), flags=re.MULTILINE)
    text = re.sub(r"^(\w[\w, ]*) : ", r":\1: ", text, flags=re.MULTILINE)
    lines[:] = text.split("\n")


def _skip_scikit_learns(app, what, name, obj, skip, options):
    return True if re.fullmatch(r"set_\w+_request", name) else None


def setup(app):
    app.connect("autodoc-skip-member", _skip_scikit_learns)
    app.connect("autodoc-process-docstring", _list_parameters)
