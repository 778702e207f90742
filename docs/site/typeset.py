"""Typeset each formula as SVG when the site is built, so that a page needs no script or font."""

from xml.etree import ElementTree

import ziamath
from docutils import nodes

EM = 100  # the size of the type, in the SVG's own units
SCALE = 1.12  # STIX's letters are small beside those of the text


def svg(tex, inline):
    """The formula in the colour and the size of the text around it, with its TeX for a label."""
    spaced = tex.replace(r"\sim", r"\;\text{∼}\;")  # which ziamath would set as a bare tilde
    root = ziamath.Latex(spaced, size=EM, inline=inline, color="currentColor").svgxml()
    _, top, width, height = (float(x) * SCALE / EM for x in root.get("viewBox").split())
    del root.attrib["width"], root.attrib["height"]
    root.set("style", f"width: {width:.3f}em; vertical-align: {-(top + height):.3f}em")
    root.set("role", "img")
    root.set("aria-label", tex)
    return ElementTree.tostring(root, encoding="unicode")


def visit_inline(translator, node):
    translator.body.append(f'<span class="math">{svg(node.astext(), inline=True)}</span>')
    raise nodes.SkipNode


def visit_block(translator, node):
    translator.body.append(f'<div class="math">{svg(node.astext(), inline=False)}</div>')
    raise nodes.SkipNode


def setup(app):
    ziamath.config.svg2 = False  # its shared glyphs would have the same ids in every formula
    ziamath.config.precision = 1
    app.add_html_math_renderer("svg", (visit_inline, None), (visit_block, None))
    return {"parallel_read_safe": True}
