"""The book's Markdown as HTML for a slide, with its formulas left for MathJax."""

from html import escape
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from ..source.markdown import resolve

_CODE = HtmlFormatter(nowrap=True, style="friendly")
CODE_COLOURS = _CODE.get_style_defs(".source")


def _formula(tex: str, options: dict[str, Any]) -> str:
    return (r"\[{}\]" if options["display_mode"] else r"\({}\)").format(escape(tex))


_MARKDOWN = (
    MarkdownIt(options_update={"typographer": True})
    .enable(["smartquotes", "table"])
    .use(dollarmath_plugin, double_inline=True, renderer=_formula)
)


def html(text: str) -> str:
    """Convert paragraphs and lists. References become numbers."""
    return _MARKDOWN.render(resolve(text))


def inline(text: str) -> str:
    """Convert one line, such as a title."""
    return _MARKDOWN.renderInline(resolve(text))


def python(code: str) -> str:
    """Colour a cell's code."""
    return _listing("source", code, highlight(code, PythonLexer(), _CODE).rstrip())


def printed(text: str) -> str:
    """Show what a cell prints."""
    return _listing("output", text, escape(text.rstrip()))


def _listing(kind: str, text: str, body: str) -> str:
    """Tell the style sheet how long the longest line is, so that it can choose the size."""
    columns = max(map(len, text.split("\n")))
    return f'<pre class="{kind}" style="--columns: {columns}">{body}</pre>'
