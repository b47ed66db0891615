"""Sphinx's settings for `make docs`."""

import fastmva

project = "fastmva"
release = fastmva.__version__

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
myst_heading_anchors = 3

default_role = "literal"
autodoc_default_options = {"members": True, "inherited-members": "tuple"}
autodoc_member_order = "bysource"
# The annotations are mostly Any or private aliases; the docstrings say what each argument takes.
autodoc_typehints = "none"
napoleon_attr_annotations = False
napoleon_google_docstring = False
# Napoleon's own form of this section cannot take several names on a line.
napoleon_custom_sections = [("Attributes", "params_style")]

html_theme = "furo"
html_title = f"fastmva {release}"
html_show_copyright = False
