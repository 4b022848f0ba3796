"""Build parts of the course kit. The Makefile calls this as ``python -m tools.course``."""

import argparse
import os
import shutil
import sys
from pathlib import Path

from . import ROOT, CourseError
from .system import NEEDS, require

BUILD = ROOT / "_build"
SITE, KIT = BUILD / "html", BUILD / "course"


def main() -> None:
    """Read the command line, and build what it names."""
    parser = argparse.ArgumentParser(prog="python -m tools.course", description=__doc__)
    parts = parser.add_subparsers(dest="part", required=True)
    for name in ("syllabus", "workshop", "projects", "slides", "students", "pdf"):
        parts.add_parser(name)
    parts.add_parser("assessment", help="reads SEED from the environment").add_argument(
        "--variants", type=int, default=4
    )
    parts.add_parser("require").add_argument("job", choices=NEEDS)
    arguments = parser.parse_args()
    try:
        if arguments.part == "require":
            require(arguments.job)
        else:
            print(f"Wrote {_build(arguments).relative_to(ROOT)}")
    except CourseError as error:
        sys.exit(f"Cannot go on: {error}")


def _build(arguments: argparse.Namespace) -> Path:
    # Imported here so that a missing system package is reported without delay.
    from . import assessment, decks, handouts, pdf, plan, site, students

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
            decks.write_decks(plan.read_plan(), SITE, site.read_targets(SITE), KIT / "slides")
            return _zipped("slides")
        case "students":
            students.write_notebooks(KIT / "notebooks")
            return _zipped("notebooks")
        case name:
            handouts.write_handout(name, site.read_targets(SITE), KIT)
            return KIT / f"{name}.pdf"


def _zipped(name: str) -> Path:
    shutil.make_archive(str(KIT / name), "zip", KIT, name)
    return KIT / name


if __name__ == "__main__":
    main()
