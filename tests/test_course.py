"""The plan and the syllabus follow the chapters."""

import os
import re
import subprocess
import sys

import pytest

from tools.course import BOOK, ROOT, CourseError, downloads, syllabus, system
from tools.course.chapters import read_chapters
from tools.course.plan import PLAN, read_plan

CHAPTERS = read_chapters()


def lessons(name):
    return [lesson for unit in read_plan()[name] for lesson in unit.offered]


def test_the_course_teaches_or_offers_every_chapter_in_twelve_weeks():
    assert len(read_plan()["course"]) == 12
    assert {lesson.chapter.name for lesson in lessons("course")} == set(CHAPTERS)
    for lesson in lessons("course"):
        if "lecture" in lesson.deck:
            assert lesson.minutes == 60, lesson.place
            assert len(lesson.chapter.objectives) >= 3, lesson.place


def test_an_option_takes_no_time_from_its_week_and_no_later_week_may_need_it(tmp_path):
    week = read_plan()["course"][2]
    assert [option.deck for option in week.options] == ["week-03-option-1"]
    assert week.practice == 60
    plan = PLAN.read_text().replace("needs: [bayes, prior]", "needs: [boundary]")
    (tmp_path / "plan.yml").write_text(plan)
    with pytest.raises(CourseError, match="Week 5 needs boundary"):
        read_plan(tmp_path / "plan.yml")


def test_the_workshops_sessions_fit_a_day_and_leave_time_to_practise():
    table = syllabus.describe(read_plan()["workshop"], linked=False)
    times = [time for pair in re.findall(r"\| (\d\d:\d\d)–(\d\d:\d\d)", table) for time in pair]
    assert len(times) == 8 and times == sorted(times) and times[-1] <= "17:30"
    assert min(unit.practice for unit in read_plan()["workshop"]) >= 20


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Counting cycles", "Counting sheep", "Week 1, lecture 1 names the section 'Counting sh"),
        ("ex-first-units", "ex-bayes-two", "names the exercise 'ex-bayes-two'"),
        ("chapter: bayes", "chapter: laplace", "names the chapter 'laplace'"),
        ("needs: [stationarity]", "needs: [rate]", "Week 2 needs rate"),
        ("minutes: 180", "minutes: 100", "Week 1 overruns its 100 minutes by 20"),
        ("core: {Counting", "heart: {Counting", "lacks the key 'core'"),
        ("core: {Counting", "core: {{Counting", "not valid YAML"),
    ],
)
def test_a_faulty_plan_is_refused(tmp_path, old, new, message):
    (tmp_path / "plan.yml").write_text(PLAN.read_text().replace(old, new))
    with pytest.raises(CourseError, match=message):
        read_plan(tmp_path / "plan.yml")


def test_the_syllabus_accounts_for_every_objective_and_section():
    text = syllabus.fill((BOOK / "course" / "syllabus.md").read_text(), linked=False)
    assert "% generated" not in text
    for lesson in lessons("course"):
        source = " ".join(lesson.chapter.path.read_text().split())
        assert all(aim in text and aim in source for aim in lesson.chapter.objectives)
        assert all(name in text for name in lesson.chapter.sections) or not lesson.whole


def test_every_project_is_marked_out_of_100():
    parts = (BOOK / "course" / "projects.md").read_text().split("\n## ")[1:]
    common, *briefs = [sum(map(int, re.findall(r"\| (\d+) \|", part))) for part in parts]
    assert [common + brief for brief in briefs] == [100] * 4


def test_each_week_links_to_its_own_decks_and_notebooks():
    weeks = syllabus.describe(read_plan()["course"], linked=True).split("\n## Week ")[1:]
    assert [link["file"] for link in downloads.LINK.finditer(weeks[2])] == [
        "slides/week-03-lecture-1.html",
        "notebooks/bayes.ipynb",
        "slides/week-03-lecture-2.html",
        "notebooks/likelihoods.ipynb",
        "slides/week-03-option-1.html",
        "notebooks/boundary.ipynb",
    ]
    assert all(f"slides/week-{n:02}-lecture-2" in week for n, week in enumerate(weeks, 1))


@pytest.mark.parametrize("name", ["appendices/teaching", "course/syllabus", "course/workshop"])
@pytest.mark.parametrize("linked", [False, True])
def test_a_page_links_to_the_kit_only_if_it_is_at_hand(name, linked):
    page = downloads.fill(syllabus.fill((BOOK / f"{name}.md").read_text(), linked), linked)
    assert bool(downloads.LINK.search(page)) == linked


@pytest.mark.parametrize("job", system.NEEDS)
def test_missing_system_packages_are_named_and_are_on_the_list(job, tmp_path):
    command = [sys.executable, "-m", "tools.course", "require", job]
    bare = os.environ | {"PATH": str(tmp_path)}
    done = subprocess.run(command, cwd=ROOT, env=bare, capture_output=True, text=True)
    named = set(done.stderr.partition("--no-install-recommends")[2].split())
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert "texlive-xetex" in named
    assert named <= set((ROOT / "tools" / "system-packages.txt").read_text().split())
