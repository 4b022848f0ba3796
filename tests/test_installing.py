"""The library works wherever it is installed, and never runs stale machine code."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
EXAMPLE = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)[1]
SOLAR_CYCLE = r"period 10\.\d years"


def python(*arguments, folder, **settings):
    """Run Python, which imports the library from `folder` if there is one, and give its output."""
    command = [sys.executable, *arguments]
    environment = os.environ | {"MPLBACKEND": "Agg"} | settings
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def copy_library(folder):
    without_caches = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(ROOT / "spectral", folder / "spectral", ignore=without_caches)


def test_the_readmes_example_finds_the_solar_cycle():
    assert re.search(SOLAR_CYCLE, python("-c", EXAMPLE, folder=ROOT))


@pytest.mark.slow
def test_the_readmes_example_runs_where_no_cache_can_be_written(tmp_path):
    # Permissions do not bind root, but nobody can make a folder where a file is.
    for package in list(copy_library(tmp_path).rglob("__init__.py")):
        package.with_name("__pycache__").touch()
    (tmp_path / "file").touch()
    (tmp_path / "temporary").mkdir()
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], f"{tmp_path}/file/home")
    code = f"{EXAMPLE}\nprint(spectral.__file__)"
    output = python("-c", code, folder=tmp_path, TMPDIR=f"{tmp_path}/temporary", **homes)
    assert re.search(SOLAR_CYCLE, output)
    assert f"{tmp_path}/spectral/__init__.py" in output
    assert list(tmp_path.rglob("*.nb[ic]")) == []


# A kernel, its callee in a second file, and a constant in a third that compiles nothing.
TOY = {
    "caller.py": (
        "from spectral.common.compiled import kernel\n"
        "from spectral.toy import callee\n"
        "answer = kernel(lambda: callee.scaled(2))\n"
    ),
    "callee.py": (
        "import spectral.common.compiled as compiled\n"
        "from .constants import FACTOR\n"
        "scaled = compiled.allocating(lambda x: FACTOR * x)\n"
    ),
    "constants.py": "FACTOR = 3\n",
    "unrelated.py": "from spectral.common.compiled import inner\nother = inner(lambda: 1)\n",
}


def test_a_kernel_is_compiled_again_after_just_the_edits_that_can_reach_it(tmp_path):
    library = copy_library(tmp_path)
    (library / "__init__.py").write_text("")  # so that each run imports only what it names
    (library / "toy").mkdir()
    for name, source in TOY.items():
        (library / "toy" / name).write_text(source)

    def run(first=""):
        code = "from spectral.toy.caller import answer as f; print(f(), len(f.stats.cache_hits))"
        cache = str(tmp_path / "cache")
        # Python's own cache can miss an edit made within a second.
        value, hits = python("-Bc", first + code, folder=tmp_path, NUMBA_CACHE_DIR=cache).split()
        return int(value), "cached" if int(hits) else "compiled"

    def edit(name, old, new):
        (library / "toy" / name).write_text(TOY[name].replace(old, new))

    assert run() == (6, "compiled")
    edit("unrelated.py", "1", "2")
    assert run(first="import spectral.toy.unrelated; ") == (6, "cached")
    edit("callee.py", "FACTOR * x", "FACTOR + x")
    assert run() == (5, "compiled")
    edit("constants.py", "3", "7")
    assert run() == (9, "compiled")


EXECUTE = """
import nbformat, pathlib, tools.notebooks
cell = nbformat.v4.new_code_cell("import matplotlib.pyplot as plt; plt.plot([0, 1]);")
notebook = nbformat.v4.new_notebook(cells=[cell])
tools.notebooks.execute(notebook, pathlib.Path())
print([list(output.data) for output in notebook.cells[0].outputs])
"""


@pytest.mark.slow
def test_figures_are_stored_and_checked_when_the_shell_names_a_backend():
    assert "image/png" in python("-c", EXECUTE, folder=ROOT, MPLBACKEND="Agg")
    chapter = "book/inference/bernstein.ipynb"
    nbval = ["-m", "pytest", "--nbval", "--nbval-current-env", chapter]
    assert " passed" in python(*nbval, folder=ROOT, MPLBACKEND="Agg")
