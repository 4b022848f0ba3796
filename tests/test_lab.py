"""The chapters as a student meets them: in JupyterLab, started as on Binder, in a real browser."""

import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
PATIENCE = 300_000  # milliseconds; it bounds a hang, and is no test of speed
SETTINGS = {
    # Otherwise only the cells in view are on the page.
    "notebook-extension/tracker": {"windowingMode": "none"},
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Serve a copy of the book on loopback; give the copy, the address and the token."""
    home, token = tmp_path_factory.mktemp("lab"), secrets.token_hex()
    shutil.copytree(ROOT / "book", home / "book")
    for name, values in SETTINGS.items():
        file = home / "lab" / "user-settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(values))
    private = {f"JUPYTER_{kind}_DIR": str(home) for kind in ("CONFIG", "DATA", "RUNTIME")}
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    options.append("--LabApp.extension_manager=readonly")
    with subprocess.Popen(
        [ROOT / "start", sys.executable, "-m", "jupyterlab", *options],
        cwd=home,
        env=os.environ | private | {"JUPYTER_TOKEN": token},
    ) as process:
        try:
            # The server writes this page just after the file that gives its address.
            while not list(home.glob("jpserver-*-open.html")):
                assert process.poll() is None
                time.sleep(0.2)
            yield home, json.loads(next(home.glob("jpserver-*.json")).read_text())["url"], token
        finally:
            process.terminate()


@pytest.fixture
def open_notebook(browser, server):
    _, address, token = server
    page = browser.new_page(viewport={"width": 1200, "height": 1000})
    page.set_default_timeout(PATIENCE)
    page.route(lambda url: not url.startswith(address), lambda route: route.abort())

    def open_it(path):
        page.goto(f"{address}lab/tree/{path}?reset&token={token}")
        page.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]").wait_for()
        # The status bar names the kernel only once it has connected.
        page.get_by_text("Python 3 (ipykernel) | Idle").wait_for()
        return page

    yield open_it
    page.close()


def choose(page, menu, item):
    page.get_by_role("menuitem", name=menu, exact=True).click()
    page.get_by_role("menuitem", name=re.compile(f"^{item}$")).click()


def errors(page):
    """Find the pink boxes, which hold errors and warnings."""
    return page.locator("[data-mime-type='application/vnd.jupyter.stderr']")


def run_afresh(page):
    """Clear the stored outputs, run every cell, and wait for the last."""
    choose(page, "Edit", "Clear Outputs of All Cells")
    prompt = page.locator(".jp-CodeCell .jp-InputPrompt").last
    expect(prompt).to_have_text("[ ]:", timeout=PATIENCE)
    choose(page, "Run", "Run All Cells")
    expect(prompt.filter(has_text=re.compile(r"\d")).or_(errors(page))).not_to_have_count(
        0, timeout=PATIENCE
    )
    assert errors(page).all_text_contents() == []


def test_a_chapter_reads_cleanly_and_runs_and_keeps_each_solution_until_asked(open_notebook):
    path = "book/spectra/periodogram.ipynb"
    page, source = open_notebook(path), (ROOT / path).with_suffix(".md").read_text()
    expect(page.locator("h3", has_text=re.compile(r"^Exercise 3\.\d+: "))).to_have_count(
        source.count("{exercise}")
    )
    expect(page.locator("strong", has_text=re.compile(r"^Fig\. 3\.\d+\.$"))).to_have_count(
        source.count("  figure:") + source.count("{figure}") + source.count("{moving}")
    )
    text = page.locator(".jp-RenderedMarkdown")
    expect(text.filter(has_text="$")).to_have_count(0, timeout=PATIENCE)
    assert page.locator("mjx-container").count() > 0 == page.locator("mjx-merror").count()
    assert text.locator("img").evaluate_all("all => all.every(img => img.naturalWidth)")

    run_afresh(page)
    stored = nbformat.read(ROOT / path, 4).cells
    outputs = [output for cell in stored for output in cell.get("outputs", [])]
    figures = sum("image/png" in output.get("data", {}) for output in outputs)
    expect(page.locator(".jp-RenderedImage img")).to_have_count(figures, timeout=PATIENCE)
    first_print = next(output.text for output in outputs if "text" in output)
    expect(page.locator(".jp-OutputArea-output", has_text=first_print).first).to_be_visible()

    solutions = page.get_by_text("Back to the question").filter(visible=True)
    expect(solutions).to_have_count(0)
    expect(page.locator(".jp-CodeCell").last).to_be_hidden()
    page.get_by_role("link", name="Solution", exact=True).first.click()
    expect(page.locator("h3", has_text="Solution to Exercise 3.1").first).to_be_in_viewport()
    page.get_by_text(re.compile("cells? hidden")).first.click()
    expect(solutions).to_have_count(1)

    link = page.locator("a[href*='stationarity.ipynb'][href*='#cell-id=']").first
    statement = page.locator("strong", has_text=f"{link.inner_text()}.")
    link.click()
    # Without windowing, the cells above are laid out after the first jump. So jump once more.
    statement.wait_for()
    page.locator(".lm-TabBar-tab", has_text="periodogram.ipynb").click()
    link.click()
    expect(statement).to_be_in_viewport(timeout=30_000)


def test_moving_a_slider_redraws_its_figure(open_notebook):
    page = open_notebook("book/practice/explore.ipynb")
    assert not re.search("Error displaying widget|Loading widget", page.inner_text(".jp-Notebook"))
    run_afresh(page)
    widget = page.locator(".widget-interact", has_text="n = 256, model = wrong")
    before = widget.locator("img").get_attribute("src")
    widget.locator(".noUi-handle").first.drag_to(widget.locator(".widget-readout").first)

    moved = page.locator(".widget-interact", has_text="n = 4096, model = wrong")
    assert moved.locator("img").get_attribute("src") != before
    expect(moved.locator("img")).to_have_count(1)
    expect(page.locator(".widget-interact img")).to_have_count(4, timeout=PATIENCE)
    assert errors(page).count() == 0


def test_a_long_fit_shows_progress_that_leaves_no_trace_and_the_stop_button_ends_it(
    server, open_notebook
):
    cells = [
        "import threading, spectral\nx = spectral.ARMA(ma=[0.9]).simulate(50_000, rng=1)",
        "post = spectral.fit(x, draws=100_000, chains=2)",
        "print('stopped:', 'post' not in dir() and 'ThreadPool' not in str(threading.enumerate()))",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, server[0] / "long.ipynb")
    page = open_notebook("long.ipynb")
    choose(page, "Run", "Run All Cells")
    page.get_by_text(re.compile(r"sampling +\d+%")).wait_for()
    page.locator("[data-command='notebook:interrupt-kernel']").click()
    errors(page).filter(has_text="KeyboardInterrupt").wait_for()
    expect(page.get_by_text(re.compile(r"sampling +\d+%\|"))).to_have_count(0)
    assert errors(page).count() == 1  # the interruption, and no empty box where the bar was
    page.locator(".jp-CodeCell .cm-content").nth(2).click()
    page.keyboard.press("Shift+Enter")
    assert page.locator(
        ".jp-OutputArea-output", has_text="stopped: "
    ).last.inner_text().split() == [
        "stopped:",
        "True",
    ]
