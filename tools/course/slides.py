"""A lesson's slides, from the ``slide`` directives in its chapter, checked as they are read."""

from dataclasses import dataclass

from ..source import SourceError
from ..source.blocks import Block
from ..source.markdown import ROLE
from ..source.numbers import Target, target
from . import CourseError
from .chapters import Chapter
from .plan import Lesson

OPENING, SUMMARY = "The question", "Summary"
OPTIONS = ("show", "output", "answer")
_SHOWN = ("code-cell", "figure", "moving", "equation", "exercise")


@dataclass(frozen=True)
class Slide:
    """A title and some points in Markdown. One with an answer is a question for the room."""

    title: str
    points: str
    shown: Target | None
    answer: str
    with_code: bool  # whether a cell's code stands above its output


@dataclass(frozen=True)
class Section:
    """The slides of one section, and its text, which serves as the speaker's notes."""

    title: str
    slides: list[Slide]
    text: list[Block]


@dataclass(frozen=True)
class Outline:
    """A lesson's sections. Without time for framing, it has no opening and no summary."""

    opening: list[Section]
    core: list[Section]
    summary: list[Section]
    optional: list[Section]

    @property
    def taught(self) -> list[Slide]:
        """The slides that the lesson's minutes pay for."""
        sections = self.opening + self.core + self.summary
        return [slide for section in sections for slide in section.slides]


def outline(lesson: Lesson) -> Outline:
    """Put a lesson's sections in order. Each that it teaches must have slides."""
    sections = read_sections(lesson.chapter)
    opening, summary = ([OPENING], [SUMMARY]) if lesson.framing else ([], [])
    taught = [*opening, *lesson.core, *summary]
    if bare := [title for title in taught if title not in sections]:
        raise CourseError(
            f"{lesson.place} teaches sections of {lesson.chapter.path.name} that have no slides: "
            + "; ".join("its opening" if title == OPENING else title for title in bare)
        )
    optional = [title for title in lesson.optional if title in sections]
    groups = opening, lesson.core, summary, optional
    return Outline(*([sections[title] for title in group] for group in groups))


def read_sections(chapter: Chapter) -> dict[str, Section]:
    """Read those sections of a chapter that have slides, by title."""
    sections = [Section(OPENING, [], [])]
    for block in chapter.source.blocks:
        if block.is_heading(2):
            sections.append(Section(block.title, [], []))
        elif block.kind == "slide":
            try:
                sections[-1].slides.append(read_slide(block))
            except SourceError as fault:
                raise CourseError(f"{chapter.path.name}, slide “{block.title}”: {fault}") from None
        elif not block.is_heading(1):
            sections[-1].text.append(block)
    return {section.title: section for section in sections if section.slides}


def read_slide(block: Block) -> Slide:
    """Read one directive, and look up what it shows and cites."""
    options = block.options
    if unknown := options.keys() - OPTIONS:
        raise SourceError(f"the options are :show:, :output: and :answer:, not :{min(unknown)}:")
    shown = _shown(options)
    slide = Slide(block.title, block.body, shown, options.get("answer", ""), "show" in options)
    if not (slide.points or slide.shown or slide.answer):
        raise SourceError("it has nothing but a title")
    for role in ROLE.finditer(f"{slide.title} {slide.points} {slide.answer}"):
        cited = target(role["label"])
        if cited.text.startswith("Fig.") and cited != shown:
            raise SourceError(f"it cites {role['label']}, which it does not show")
    return slide


def _shown(options: dict[str, str]) -> Target | None:
    if "output" in options:
        cell = target(options["output"])
        if "show" in options or cell.block.kind != "code-cell":
            raise SourceError(":output: names a cell, and stands in place of :show:")
        return cell
    if "show" not in options:
        return None
    shown = target(options["show"])
    if not (shown.block.kind in _SHOWN or shown.block.kind.startswith("prf:")):
        raise SourceError("it can show a figure, a statement, an equation, an exercise or a cell")
    return shown
