"""The plan of the course and the workshop, checked against the chapters as it is read."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from . import BOOK, CourseError
from .chapters import Chapter, read_chapters

PLAN = BOOK / "course" / "plan.yml"


@dataclass(frozen=True)
class Lesson:
    """Some sections of one chapter, taught in one sitting from one deck of slides."""

    deck: str
    place: str  # such as "Week 3, lecture 2"
    chapter: Chapter
    core: dict[str, int]  # minutes by section, in the chapter's order
    framing: int  # minutes for the opening and the summary
    exercises: list[str]
    whole: bool  # whether the chapter's other sections are offered as optional

    @property
    def name(self) -> str:
        """Its name within its unit, such as "Lecture 2"."""
        return self.place.partition(", ")[2].capitalize()

    @property
    def minutes(self) -> int:
        """The length of the lesson."""
        return self.framing + sum(self.core.values())

    @property
    def optional(self) -> list[str]:
        """The sections that are left to the reader."""
        return [name for name in self.chapter.sections if self.whole and name not in self.core]


@dataclass(frozen=True)
class Unit:
    """A week of the course, or a session of the workshop."""

    name: str
    title: str
    start: str  # the time of day, in the workshop
    needs: list[Chapter]
    lessons: list[Lesson]
    options: list[Lesson]  # lessons that take none of the unit's minutes
    practice: int  # minutes left for exercises
    note: str

    @property
    def offered(self) -> list[Lesson]:
        """Its lessons, and then its options."""
        return self.lessons + self.options


def read_plan(path: Path = PLAN) -> dict[str, list[Unit]]:
    """Read the units of the ``course`` and of the ``workshop``."""
    try:
        plans = yaml.safe_load(path.read_text(encoding="utf-8"))
        return {name: _units(plans[name]) for name in ("course", "workshop")}
    except yaml.YAMLError as error:
        raise CourseError(f"{path.name} is not valid YAML: {error}") from None
    except KeyError as error:
        raise CourseError(f"an entry of {path.name} lacks the key {error}") from None


def lessons(plans: dict[str, list[Unit]]) -> list[Lesson]:
    """List every lesson and option."""
    return [lesson for units in plans.values() for unit in units for lesson in unit.offered]


def _units(plan: dict[str, Any]) -> list[Unit]:
    units, taught = [], set()
    for number, entry in enumerate(plan["units"], 1):
        name = f"{plan['unit']} {number}"
        needs = [_find(need, read_chapters(), name, "chapter") for need in entry.get("needs", [])]
        if early := [need.name for need in needs if need.name not in taught]:
            raise CourseError(f"{name} needs {', '.join(early)}, which no earlier one teaches")
        timed = [
            _lesson(lesson, plan, number, kind, order)
            for kind in ("lecture", "lab")
            for order, lesson in enumerate(entry.get(f"{kind}s", []), 1)
        ]
        options = [
            _lesson(lesson, plan, number, "option", order)
            for order, lesson in enumerate(entry.get("options", []), 1)
        ]
        minutes = entry.get("minutes", plan["minutes"])
        if (practice := minutes - sum(lesson.minutes for lesson in timed)) < 0:
            raise CourseError(f"{name} overruns its {minutes} minutes by {-practice}")
        taught |= {lesson.chapter.name for lesson in timed}
        start, note = entry.get("start", ""), entry.get("note", "")
        units.append(Unit(name, entry["title"], start, needs, timed, options, practice, note))
    return units


def _lesson(
    entry: dict[str, Any], plan: dict[str, Any], number: int, kind: str, order: int
) -> Lesson:
    place = f"{plan['unit']} {number}, {kind} {order}"
    chapter = _find(entry["chapter"], read_chapters(), place, "chapter")
    for section in entry["core"]:
        _find(section, dict.fromkeys(chapter.sections), place, "section")
    for label in entry.get("set", []):
        _find(label, chapter.exercises, place, "exercise")
    whole = entry.get("optional", plan["optional"])
    return Lesson(
        deck=f"{plan['unit'].lower()}-{number:02}-{kind}-{order}",
        place=place,
        chapter=chapter,
        core={name: entry["core"][name] for name in chapter.sections if name in entry["core"]},
        framing=entry.get("framing", plan["framing"]),
        exercises=entry.get("set", []),
        whole=whole,
    )


def _find(name: str, known: dict[str, Any], place: str, kind: str) -> Any:
    if name not in known:
        raise CourseError(
            f"{place} names the {kind} {name!r}, which does not exist. "
            f"The choices are: {'; '.join(known)}"
        )
    return known[name]
