"""Split MyST text into its blocks: headings, prose, numbered equations, directives and code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.colon_fence import colon_fence_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.front_matter import front_matter_plugin
from mdit_py_plugins.myst_blocks import myst_block_plugin

_PARSER = MarkdownIt().disable("inline")
for _plugin in (colon_fence_plugin, dollarmath_plugin, front_matter_plugin, myst_block_plugin):
    _PARSER.use(_plugin)

_DIRECTIVE = re.compile(r"\{(?P<kind>[\w:-]+)\} *(?P<title>.*)")
_OPTIONS = re.compile(r"---\n(?P<yaml>(?s:.*?))^---\n|(?P<lines>(?::[\w-]+:.*\n)*)", re.M)


@dataclass(frozen=True, eq=False)
class Block:
    """A piece of a page.

    `kind` is "heading", "prose", "equation" (one with a label), "listing" (code that is not run)
    or a directive's name, such as "code-cell", "prf:theorem" or "slide". A heading's options hold
    its `level`, and a code cell's options are its metadata.
    """

    kind: str
    title: str = ""
    body: str = ""
    options: dict[str, Any] = field(default_factory=dict)
    labels: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        """The first of its labels, or an empty string."""
        return self.labels[0] if self.labels else ""

    @property
    def figure(self) -> dict[str, str]:
        """The `caption` and `name` of a code cell's figure. Other blocks have none."""
        return self.options.get("mystnb", {}).get("figure", {})

    def is_heading(self, level: int, title: str | None = None) -> bool:
        """Tell whether it is a heading of this level and, if one is given, this title."""
        is_level = self.kind == "heading" and self.options["level"] == level
        return is_level and title in (None, self.title)


def split(text: str) -> list[Block]:
    """Split a page, or a directive's body. Neighbouring paragraphs make one block of prose."""
    blocks: list[Block] = []
    labels: tuple[str, ...] = ()
    for block in _top_level(text):
        if block.kind == "label":
            labels += block.labels
        elif block.kind == "prose" and not labels and blocks and blocks[-1].kind == "prose":
            blocks[-1] = replace(blocks[-1], body=f"{blocks[-1].body}\n\n{block.body}")
        else:
            blocks.append(replace(block, labels=block.labels + labels))
            labels = ()
    return blocks


def _top_level(text: str) -> Iterator[Block]:
    lines = text.split("\n")
    tokens = _PARSER.parse(text)
    for number, token in enumerate(tokens):
        if token.level or not token.map or token.type in ("front_matter", "myst_line_comment"):
            continue
        if token.type == "myst_target":
            yield Block("label", labels=(token.content,))
        elif token.type == "heading_open":
            yield Block("heading", tokens[number + 1].content, options={"level": int(token.tag[1])})
        elif token.type == "math_block_label":
            yield Block("equation", body=token.content.strip(), labels=(token.info,))
        elif token.type in ("fence", "colon_fence"):
            yield _fenced(token)
        else:
            yield Block("prose", body="\n".join(lines[slice(*token.map)]).rstrip())


def _fenced(token: Token) -> Block:
    directive = _DIRECTIVE.match(token.info)
    if not directive:
        return Block("listing", token.info, token.content.rstrip())
    kind, title = directive["kind"], directive["title"].strip()
    head = _OPTIONS.match(token.content)
    assert head  # the pattern also matches nothing
    lines = re.findall(r"^:([\w-]+): *(.*)", head["lines"] or "", re.M)
    if kind == "code-cell":
        header = head["yaml"] or "\n".join(f"{name}: {value}" for name, value in lines)
        options = yaml.safe_load(header) or {}
    else:
        options = dict(lines)
    block = Block(kind, title, token.content[head.end() :].strip("\n"), options)
    labels = (block.figure.get("name"), options.get("label"), options.get("name"))
    if kind == "moving" and "unnumbered" not in options:
        labels = (f"fig-moving-{title}", *labels[1:])
    return replace(block, labels=tuple(filter(None, labels)))
