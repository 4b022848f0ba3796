"""The syllabus and the workshop's timetable, written as Markdown from the plan."""

import re
from datetime import datetime, timedelta

from .chapters import Chapter
from .downloads import link
from .plan import Lesson, Unit, read_plan

PLACEHOLDER = re.compile(r"^% generated: (course|workshop)$", re.M)


def fill(page: str, linked: bool) -> str:
    """Replace a page's line ``% generated: course`` or ``% generated: workshop``."""
    return PLACEHOLDER.sub(lambda found: describe(read_plan()[found[1]], linked), page)


def describe(units: list[Unit], linked: bool) -> str:
    """Write a table of the units, and then a section for each, `linked` to the kit or not."""
    # pandoc reads the columns' widths from the hyphens.
    rows = ["| When | Subject | Core | Options |", "|---|------|-----------|--------|"]
    for unit in units:
        core, options = (
            _chapters([lesson.chapter for lesson in group])
            for group in (unit.lessons, unit.options)
        )
        when = _hours(unit) or unit.name.replace(" ", "\N{NO-BREAK SPACE}")
        rows.append(f"| {when} | {unit.title} | {core} | {options} |")
    if not any(unit.options for unit in units):
        rows = [row.rsplit("|", 2)[0] + "|" for row in rows]
    return "\n\n".join(["## At a glance", "\n".join(rows), *(_unit(one, linked) for one in units)])


def _chapters(chapters: list[Chapter]) -> str:
    numbers = {chapter.name: chapter.number for chapter in chapters}
    return "; ".join(f"{{ref}}`chapter-{name}` ({number})" for name, number in numbers.items())


def _hours(unit: Unit) -> str:
    if not unit.start:
        return ""
    minutes = unit.practice + sum(lesson.minutes for lesson in unit.lessons)
    end = datetime.strptime(unit.start, "%H:%M") + timedelta(minutes=minutes)
    return f"{unit.start}–{end:%H:%M}"


def _unit(unit: Unit, linked: bool) -> str:
    parts = [
        f"## {unit.name}: {unit.title}",
        f"**Time:** {_hours(unit)}" if unit.start else "",
        f"**Builds on:** {_chapters(unit.needs) or 'the prerequisites alone'}",
        "\n".join(map(_materials, unit.offered)) if linked else "",
        *map(_lesson, unit.lessons),
        f"### Practice ({unit.practice} minutes)",
        _exercises(unit.lessons),
        unit.note,
        *(f"{_lesson(option)}\n\n{_exercises([option])}" for option in unit.options),
    ]
    return "\n\n".join(filter(None, parts))


def _materials(lesson: Lesson) -> str:
    slides = link("slides", f"slides/{lesson.deck}.html")
    notebook = link("notebook", f"notebooks/{lesson.chapter.source.notebook.name}")
    return f"- {lesson.name}, *{lesson.chapter.title}*: {slides} · {notebook}"


def _exercises(lessons: list[Lesson]) -> str:
    return "\n".join(
        f"- {{ref}}`{label}`: {lesson.chapter.exercises[label]}"
        for lesson in lessons
        for label in lesson.exercises
    )


def _lesson(lesson: Lesson) -> str:
    chapter = lesson.chapter
    times = {"Opening question and summary": lesson.framing} | lesson.core
    parts = [
        f"### {lesson.name}: {chapter.title} ({lesson.minutes} minutes)",
        f"From chapter {chapter.number}, {{ref}}`chapter-{chapter.name}`"
        + (", students learn:" if chapter.objectives else "."),
        "\n".join(f"- {objective}" for objective in chapter.objectives),
        "| Core | Minutes |\n|---|--:|\n"
        + "\n".join(f"| {name} | {minutes} |" for name, minutes in times.items() if minutes),
    ]
    if lesson.optional:
        parts.append(f"**Optional:** {'; '.join(f'*{name}*' for name in lesson.optional)}")
    return "\n\n".join(filter(None, parts))
