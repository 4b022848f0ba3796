"""The Binder button points at the right repository, and the image's compiled code travels."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tools.repository import revision, web_address

ROOT = Path(__file__).parents[1]
CHAPTER = "book/practice/explore"


@pytest.mark.parametrize(
    "remote",
    [
        "https://github.com/owner/my.book",
        "https://github.com/owner/my.book.git",
        "https://www.GitHub.com/owner/my.book/",
        "https://name:s3cret@github.com/owner/my.book.git",
        "https://name:s3@cret@github.com:443/owner/my.book",
        "git@github.com:owner/my.book.git",
        "ssh://git@github.com/owner/my.book.git",
        "ssh://git@ssh.github.com:443/owner/my.book.git",
    ],
)
def test_every_form_of_a_remote_gives_one_address_without_credentials(remote):
    assert web_address(remote) == "https://github.com/owner/my.book"


@pytest.mark.parametrize(
    "remote",
    [
        "",
        "/srv/git/book.git",
        "../github.com/owner/book",
        "work-alias:owner/book.git",
        "https://github.com.example.org/owner/book",
        "https://github.com@example.org/owner/book",
        "https://github.com/owner/book?token=s3cret",
        "https://gitlab.com/group/subgroup/book.git",
    ],
)
def test_no_address_is_made_up_for_other_remotes(remote):
    assert web_address(remote) is None


def git(root, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    return subprocess.check_output(["git", *identity, *arguments], cwd=root, text=True).strip()


def test_the_revision_is_one_that_the_remote_knows(tmp_path):
    git(tmp_path, "init", "--initial-branch=draft")
    git(tmp_path, "commit", "--allow-empty", "--message=Start")
    assert revision(tmp_path) == "draft"
    git(tmp_path, "config", "branch.draft.merge", "refs/heads/main")
    assert revision(tmp_path) == "main"
    git(tmp_path, "switch", "--detach")
    assert revision(tmp_path) == git(tmp_path, "rev-parse", "HEAD")
    (tmp_path / "unpacked").mkdir()
    assert revision(tmp_path / "unpacked") == "HEAD"


def build(root, remote, setting):
    """Build one chapter with the book's own configuration, in a new repository."""
    for folder in ("tools", "book"):
        shutil.copytree(ROOT / folder, root / folder)
    config = (ROOT / "_config.yml").read_text()
    (root / "_config.yml").write_text(re.sub(r"(?m)^  url:.*", f'  url: "{setting}"', config))
    (root / "_toc.yml").write_text(f"format: jb-book\nroot: {CHAPTER}.ipynb\n")
    git(root, "init", "--initial-branch=term/2")
    if remote:
        git(root, "remote", "add", "origin", remote)
    command = [Path(sys.executable).with_name("jupyter-book"), "build", root]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("remote", "setting", "spec"),
    [
        ("https://name:s3cret@github.com/owner/book.git", "", "gh/owner/book"),
        ("git@gitlab.com:owner/book.git", "", "gl/owner%2Fbook"),
        ("git@github.com:fork/book.git", "https://github.com/owner/book", "gh/owner/book"),
        ("https://name:s3cret@example.org/owner/book.git", "", None),
        (None, "", None),
    ],
)
def test_the_built_page_links_to_its_own_notebook_or_has_no_button(tmp_path, remote, setting, spec):
    result = build(tmp_path, remote, setting)
    assert result.returncode == 0, result.stderr
    html = (tmp_path / "_build" / "html" / f"{CHAPTER}.html").read_text()
    expected = f"https://mybinder.org/v2/{spec}/term%2F2?urlpath=lab/tree/{CHAPTER}.ipynb"
    assert re.findall(r'href="([^"]*mybinder[^"]*)"', html) == ([expected] if spec else [])
    assert ("btn-source-repository-button" in html) == bool(spec)
    assert f'_sources/{CHAPTER}.ipynb"' in html
    download = tmp_path / "_build" / "html" / "_sources" / f"{CHAPTER}.ipynb"
    assert download.read_bytes() == (tmp_path / f"{CHAPTER}.ipynb").read_bytes()
    assert "s3cret" not in result.stdout + result.stderr
    files = [path for path in (tmp_path / "_build").rglob("*") if path.is_file()]
    assert [path for path in files if b"s3cret" in path.read_bytes()] == []


@pytest.mark.slow
def test_a_setting_that_binder_cannot_use_stops_the_build(tmp_path):
    result = build(tmp_path, None, "owner/book")
    assert result.returncode != 0
    assert "repository.url in _config.yml must be" in result.stderr


# numba asks LLVM which processor this is. Give it the answer of an older one.
ELSEWHERE = """
import llvmlite.binding as llvm
features = llvm.get_host_cpu_features()
features.update({name: False for name in features if name.startswith("avx512")})
llvm.get_host_cpu_name, llvm.get_host_cpu_features = lambda: "haswell", lambda: features
"""
COMPILE = "import runpy; runpy.run_path('tools/compile_kernels.py', run_name='__main__')"


@pytest.mark.slow
@pytest.mark.skipif(os.uname().machine != "x86_64", reason="Binder's machines are x86")
def test_the_image_compiles_every_kernel_and_another_processor_finds_them(tmp_path):
    def states(code, *launcher):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        command = [*launcher, sys.executable, "-c", code]
        lines = subprocess.check_output(command, cwd=ROOT, env=environment, text=True)
        return [line.split()[-1] for line in lines.splitlines()]

    sources = "".join(path.read_text() for path in ROOT.glob("spectral/**/*.py"))
    kernels = len(re.findall(r"^@\w*kernel", sources, re.M))
    assert states(COMPILE, "./start") == ["compiled"] * kernels
    assert states(ELSEWHERE + COMPILE, "./start") == ["cached"] * kernels
    # The imitation is one that numba notices: without `start`, it compiles again.
    assert states(ELSEWHERE + COMPILE) == ["compiled"] * kernels
