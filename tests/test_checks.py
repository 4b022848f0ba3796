"""Each coding exercise has a check that needs an answer, hides it, and is run by the solution."""

import ast
import builtins
import re
import symtable
import tomllib

import pytest

import spectral
from tools.source import ROOT
from tools.source.numbers import parts
from tools.source.pages import read_pages

FOLDER = ROOT / "spectral" / "exercises"
PAGES = [page for page in read_pages() if any(block.kind == "exercise" for block in page.blocks)]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.path.stem)


def conditions(page):
    file = FOLDER / f"{page.path.stem}.toml"
    return tomllib.loads(file.read_text()) if file.exists() else {}


def exercises(page):
    return {block.label: block for block in page.blocks if block.kind == "exercise"}


def solutions(page):
    """Give the code cells of each solution, and under "" those that come before any."""
    code, label = {"": []}, ""
    for block in page.blocks:
        label = block.title if block.kind == "solution" else label
        code.setdefault(label, []).extend([block.body] * (block.kind == "code-cell"))
    return code


def globals_of(code):
    """Find the names that code leaves behind."""
    table = symtable.symtable(code, "cells", "exec")
    return {symbol.get_name() for symbol in table.get_symbols() if symbol.is_local()}


def needed(holds):
    """Find the names that a condition takes from the notebook."""
    nodes = [node for node in ast.walk(ast.parse(holds)) if isinstance(node, ast.Name)]
    own = {node.id for node in nodes if isinstance(node.ctx, ast.Store)}
    return {node.id for node in nodes} - own - {"np", "spectral", *dir(builtins)}


def test_each_file_of_conditions_belongs_to_a_chapter():
    assert {file.stem for file in FOLDER.glob("*.toml")} <= {page.path.stem for page in PAGES}


@each_page
def test_every_exercise_is_graded_and_solved_and_shows_no_assert(page):
    assert [*solutions(page)] == ["", *exercises(page)]
    for label, exercise in exercises(page).items():
        assert re.search(r"\((easy|medium|hard)\b[^()]*\)$", exercise.title), label
        assert not re.search(r"^\s*assert ", exercise.body, re.M), label


@each_page
def test_a_check_ends_its_question_and_its_solution(page):
    called = re.findall(r'exercises\.check\("(.*?)"\)', page.path.read_text())
    assert sorted(called) == sorted([*conditions(page)] * 2)
    for label in conditions(page):
        call = f'spectral.exercises.check("{label}")'
        assert parts(exercises(page)[label])[-1].body == call
        assert solutions(page)[label][-1].splitlines()[-1] == call


@each_page
def test_every_condition_has_a_hint_that_does_not_quote_it(page):
    for label, listed in conditions(page).items():
        assert listed, label
        for condition in listed:
            assert set(condition) == {"holds", "hint"}, label
            assert len(condition["hint"].split()) > 3, label
            assert condition["holds"] not in condition["hint"], label
            assert not re.search(r"\bassert\b|\$", condition["hint"]), label


@each_page
def test_a_check_needs_an_answer_and_only_names_that_its_question_gives(page):
    lesson = globals_of("\n".join(solutions(page)[""]))
    known = set(lesson)
    for label, exercise in exercises(page).items():
        given = [part.body for part in parts(exercise) if part.kind == "listing"]
        started = globals_of("\n".join(given))
        known |= started | set(re.findall(r"`(\w+)", exercise.body))
        if label in conditions(page):
            used = set().union(*(needed(each["holds"]) for each in conditions(page)[label]))
            assert used <= known, label
            assert used - lesson - started, f"{label} passes or fails with no answer"
            with pytest.raises(spectral.exercises.NotYetRight):
                spectral.exercises.check(label)
