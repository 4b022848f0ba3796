"""Rewrite MyST as the plain Markdown that any notebook viewer shows."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from ..moving import FIGURES
from .bibliography import unlink
from .blocks import Block
from .numbers import Target, parts, read_numbers, target

ROLE = re.compile(r"\{(?:ref|numref|prf:ref|eq)\}`(?:(?P<words>[^`<]+?)\s*<)?(?P<label>[^`<>]+)>?`")
# A link into the API reference, such as {py:func}`spectral.fit`.
_API_ROLE = re.compile(r"\{(?:py:)?(?:func|class|meth|attr|mod|obj)\}`~?([^`<]+?)(?: *<[^`]+>)?`")

Link = Callable[[str, Target], str]


def resolve(text: str, link: Link = lambda words, target: words) -> str:
    """Replace references by their numbers or titles, which `link` may wrap. Unlink citations."""

    def refer(role: re.Match[str]) -> str:
        found = target(role["label"])
        return link(role["words"] or found.text, found)

    return unlink(ROLE.sub(refer, _API_ROLE.sub(r"`\1`", text)))


@dataclass(frozen=True)
class Writer:
    """Writes blocks as Markdown. `link` wraps a reference, and `picture` gives a file's address."""

    link: Link = lambda words, target: words
    picture: Callable[[Path], str] = Path.as_posix

    def write(self, blocks: Iterable[Block]) -> str:
        """Write blocks one after another. Of a code cell, only its figure's caption is written."""
        return "\n\n".join(filter(None, (resolve(self._one(one), self.link) for one in blocks)))

    def _one(self, block: Block) -> str:
        number = read_numbers().get(block, "")
        match block.kind:
            case "slide":
                return ""
            case "prose":
                return block.body
            case "heading":
                return " ".join(filter(None, ["#" * block.options["level"], number, block.title]))
            case "equation":
                return f"$$\n{block.body} \\tag{{{number.strip('()')}}}\n$$"
            case "listing":
                return f"```{block.title}\n{block.body}\n```"
            case "code-cell":
                return f"**{number}.** {block.figure['caption']}" if block.figure else ""
            case "figure":
                picture = f"![{block.options['alt']}]({self.picture(Path(block.title))})"
                return f"{picture}\n\n**{number}.** {block.body}"
            case "moving":
                figure = FIGURES[block.title]
                return (
                    f"![{figure['alt']}](attachment:{block.title}.png)\n\n"
                    f"**{number}.** {figure['caption']} *This figure moves on the book's site.*"
                )
        return self._box(block, number)

    def _box(self, block: Block, number: str) -> str:
        body = self.write(parts(block))
        if block.kind == "prf:proof":
            gap = "\n\n" if body.endswith("$$") else " "
            return f"***Proof.*** {body}{gap}∎"
        if "dropdown" in block.options.get("class", ""):
            return f"<details>\n<summary><b>{block.title}</b></summary>\n\n{body}\n\n</details>"
        name, _, source = block.title.partition("; ") if number else (block.title, "", "")
        heading = ". ".join(filter(None, [number, name])) or block.kind.capitalize()
        credit = f" ({source})" if source else ""
        # Rules, not a block quote: Jupyter would take a quote's marks for part of a formula.
        return f"***\n\n**{heading}**{credit}\n\n{body}\n\n***"
