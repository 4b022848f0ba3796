"""Build parts of the course kit. The Makefile calls this as ``python -m tools.course``."""

import argparse
import os
import shutil
import sys
from pathlib import Path

from ..source import SourceError
from . import ROOT, CourseError
from .system import NEEDS, require

BUILD = ROOT / "_build"
KIT = BUILD / "course"


def main() -> None:
    """Read the command line, and do what it names."""
    parser = argparse.ArgumentParser(prog="python -m tools.course", description=__doc__)
    parts = parser.add_subparsers(dest="part", required=True)
    for name in ("syllabus", "workshop", "projects", "slides", "students", "pdf"):
        parts.add_parser(name)
    parts.add_parser("assessment", help="reads SEED from the environment").add_argument(
        "--variants", type=int, default=4
    )
    parts.add_parser("require").add_argument("job", choices=NEEDS)
    parts.add_parser("check", help="checks and counts the slides of chapters").add_argument(
        "sources", nargs="+", type=Path
    )
    arguments = parser.parse_args()
    try:
        if arguments.part == "require":
            require(arguments.job)
        elif arguments.part == "check":
            _check(arguments.sources)
        else:
            print(f"Wrote {_build(arguments).relative_to(ROOT)}")
    except (CourseError, SourceError) as error:
        sys.exit(f"Cannot go on: {error}")


def _check(sources: list[Path]) -> None:
    from ..source.pages import page_at
    from . import plan, slides

    pages = [page_at(source) for source in sources]
    for lesson in plan.lessons(plan.read_plan()):
        if lesson.chapter.source in pages:
            taught = slides.outline(lesson).taught
            questions = sum(bool(slide.answer) for slide in taught)
            print(
                f"{lesson.place}, {lesson.chapter.name}: {len(taught)} slides "
                f"in {lesson.minutes} minutes; questions: {questions}"
            )


def _build(arguments: argparse.Namespace) -> Path:
    # Imported here so that a missing system package is reported without delay.
    from . import assessment, decks, handouts, pdf, plan, students

    match arguments.part:
        case "assessment":
            # Outside the kit, which `make site` publishes.
            folder = BUILD / "assessment"
            assessment.write_assessments(os.environ.get("SEED", ""), arguments.variants, folder)
            return folder
        case "pdf":
            pdf.build_pdf(BUILD / "print", KIT / "book.pdf")
            return KIT / "book.pdf"
        case "slides":
            decks.write_decks(plan.read_plan(), KIT / "slides")
            return _zipped("slides")
        case "students":
            students.write_notebooks(KIT / "notebooks")
            return _zipped("notebooks")
        case name:
            handouts.write_handout(name, KIT)
            return KIT / f"{name}.pdf"


def _zipped(name: str) -> Path:
    shutil.make_archive(str(KIT / name), "zip", KIT, name)
    return KIT / name


if __name__ == "__main__":
    main()
