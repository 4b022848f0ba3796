"""The chapter "Your own data" runs on files that are unlike its example, and harms none."""

import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import jupytext
import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient

import spectral
from tools.course.chapters import read_chapters
from tools.course.students import StudentCopy

CHAPTER = read_chapters()["your-own-data"]
COLUMNS = {"time_column": "when", "value_column": "flow"}
EUROPEAN = {"sep": ";", "decimal": ","}


def code(until=None, **settings):
    """Give the chapter's code above a heading, with the settings that a reader would type."""
    text = CHAPTER.path.read_text(encoding="utf-8")
    cells = jupytext.reads(text[: text.index(f"\n## {until}")] if until else text, "md:myst").cells
    cells = [cell for cell in cells if cell.cell_type == "code"]
    (place,) = [n for n, c in enumerate(cells) if "parameters" in c.metadata.get("tags", [])]
    if settings:
        names = ("path", *COLUMNS)
        cells[place].source = "\n".join(f"{name} = {settings.pop(name)!r}" for name in names)
        for name, value in settings.items():
            line = f"{name} = {value!r}".replace("\\", "\\\\")
            cells[place + 1].source, found = re.subn(
                rf"(?m)^{name} = .*", line, cells[place + 1].source
            )
            assert found == 1, name
    return [cell.source for cell in cells]


def run(cells):
    """Run cells in this process, which saves starting a kernel, and give their variables."""
    names = {"PosixPath": Path, "WindowsPath": Path}
    with plt.rc_context(), pytest.MonkeyPatch.context() as patch:
        patch.setattr(plt, "show", lambda: plt.close("all"))
        for cell in cells:
            exec(cell, names)
    return SimpleNamespace(**names)


def read(text, **settings):
    Path("river.csv").write_bytes(text.encode(settings.get("encoding", "utf-8")))
    return run(code("Settle", path="river.csv", **COLUMNS | settings)).series


def river(times, steps, amplitude=3):
    """Give a table whose values have a cycle of so many steps, in red noise."""
    n = len(times)
    cycle = amplitude * np.sin(2 * np.pi * np.arange(n) / steps)
    noise = spectral.ARMA(ar=[0.3 if amplitude else 0]).simulate(n, rng=5)
    return pd.DataFrame({"when": times, "flow": (20 + cycle + noise).round(2)})


def with_gaps(table):
    return table.assign(flow=table["flow"].mask(table.index % 37 == 5)).drop(range(100, 130))


def dates(n, step):
    return pd.date_range("1991", periods=n, freq=step)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


# The table, how it is written, and the period with its unit.
FILES = {
    "monthly": (river(dates(240, "MS").strftime("%Y-%m"), 12), {}, 1, "year"),
    "sub-second": (river(dates(500, "4ms"), 25), {}, 0.1, "second"),
    "no dates": (river(range(300), 9)[["flow"]], {}, 9, "time unit"),
    "gaps": (with_gaps(river(dates(400, "h"), 24)), {}, 1, "day"),
    "no cycle": (river(dates(300, "D"), 9, amplitude=0), {}, None, "day"),
    "semicolons": (river(dates(200, "D").strftime("%d.%m.%Y"), 10), EUROPEAN, 10, "day"),
    "short": (river(dates(50, "W"), 5), {"sep": "\t", "encoding": "utf-8-sig"}, 35, "day"),
    "years": (river(range(1850, 2020), 11), {}, 11, "time unit"),
    "seconds": (river((np.arange(400) * 0.02).round(2), 12.5), {}, 0.25, "time unit"),
    "business days": (river(dates(300, "B"), 20), {}, 20, "business day"),
}
REOPEN = "import spectral; fit = {}; print(fit.units.time_unit, fit.period().median, sep='\\n')"


@pytest.mark.parametrize(
    "name",
    [
        name if name == "semicolons" else pytest.param(name, marks=pytest.mark.study)
        for name in FILES
    ],
)
def test_the_chapter_finds_the_period_and_keeps_the_file_and_the_fit(name, capsys):
    (table, options, period, unit), path = FILES[name], Path("river.csv")
    table.to_csv(path, index=False, **options)
    before = path.read_bytes()
    columns = COLUMNS | ({} if "when" in table else {"time_column": None})
    done = run(code("Exercises", path=path, **columns))
    printed = capsys.readouterr().out

    result = printed.partition("periods of the clear peaks:\n")[2]
    if period is None:
        assert result == "  no clear peak\n"
    else:
        assert float(result.split()[0]) == pytest.approx(period, rel=0.03)
        amplitude = re.search(r"amplitude (\S+)", result)[1]
        assert float(amplitude) == pytest.approx(3, abs=0.6)
    assert done.series.count() == table["flow"].count()
    assert path.read_bytes() == before
    assert {file for file in Path().rglob("*") if file.is_file()} == {path, done.saved}

    call = re.search(r"^spectral\.from_arviz\(.*", printed, re.M)[0]
    again = subprocess.check_output([sys.executable, "-c", REOPEN.format(call)], text=True)
    assert again.splitlines()[0] == unit
    assert float(again.splitlines()[1]) == pytest.approx(done.post.period().median)


@pytest.mark.study
@pytest.mark.parametrize("name", ["short", "no cycle"])
def test_a_kernel_runs_every_cell_and_solution_without_a_warning(name):
    table, options, *_ = FILES[name]
    table.to_csv("river.csv", index=False, **options)
    cells = [nbformat.v4.new_code_cell(cell) for cell in code(path="river.csv", **COLUMNS)]
    environment = {key: value for key, value in os.environ.items() if key != "MPLBACKEND"}
    NotebookClient(nbformat.v4.new_notebook(cells=cells)).execute(env=environment)
    assert [out for cell in cells for out in cell.outputs if out.get("name") == "stderr"] == []
    assert len(list(Path("saved-fits").glob("river-*.nc"))) == 1


def test_dates_written_as_numbers_stop_the_fit_until_their_format_is_given():
    river(dates(120, "MS").strftime("%Y%m"), 12).to_csv("river.csv", index=False)
    with pytest.raises(ValueError, match="date_format"):
        run(code("Read the diagnostics", path="river.csv", **COLUMNS))
    done = run(code("Read the diagnostics", path="river.csv", date_format="%Y%m", **COLUMNS))
    assert done.post.period().median == pytest.approx(1, rel=0.03)


@pytest.mark.study
def test_a_known_period_measures_a_cycle_too_faint_for_the_search(capsys):
    river(dates(400, "D"), 7, amplitude=0.3).to_csv("river.csv", index=False)
    searched = run(code("Read the diagnostics", path="river.csv", **COLUMNS)).post
    assert not (searched.sinusoids()["probability"] > 0.5).any()
    named = run(code("Exercises", path="river.csv", known_periods=[7], **COLUMNS))
    for fit in named.fits.values():
        assert fit.amplitude(1 / 7).median == pytest.approx(0.3, abs=0.2)
    assert "sinusoid of amplitude" in capsys.readouterr().out


def test_saving_replaces_no_file_and_writes_no_fit_twice():
    cells = code("Exercises")
    save = run([cells[0], *(cell for cell in cells if re.match("def (save|finger)", cell))]).save
    x = river(range(64), 8)["flow"]
    fit, other = (spectral.fit(x, draws=100, chains=2, rng=seed) for seed in (1, 2))
    first = save(fit, "river")
    written = first.stat().st_mtime_ns
    assert save(fit, "river") == first and first.stat().st_mtime_ns == written

    another = save(other, "river")
    kept = {another: another.read_bytes()}
    for content in (b"a year of field work", b"", another.read_bytes()):
        taken = save(fit, "river")
        taken.write_bytes(content)
        kept[taken] = content
    last = save(fit, "river")
    assert set(Path("saved-fits").iterdir()) == {*kept, last} and len(kept) == 4
    assert {file: file.read_bytes() for file in kept} == kept
    np.testing.assert_allclose(spectral.from_arviz(last).median, fit.median)


DAYS = river(dates(40, "D"), 8)


@pytest.mark.parametrize(
    ("options", "settings"),
    [
        (EUROPEAN | {"float_format": "%.3f"}, {}),
        (EUROPEAN | {"date_format": "%d/%m/%Y", "lineterminator": "\r\n"}, {}),
        ({"date_format": "%m/%d/%Y", "float_format": "%.3f"}, {}),
        ({"decimal": ","}, {}),
        ({"sep": "\t", "decimal": ","}, {}),
        ({"sep": " "}, {}),
        ({"sep": "\t"}, {"encoding": "utf-16"}),
        ({"date_format": "%Y%m%d"}, {"date_format": "%Y%m%d"}),
        ({"sep": " ", "header": False}, {"read_options": {"names": ["when", "flow"]}}),
    ],
)
def test_every_spelling_gives_the_same_series(options, settings):
    series = read(DAYS.to_csv(index=False, **options), **settings)
    assert list(series.items()) == list(zip(DAYS["when"], DAYS["flow"], strict=True))


@pytest.mark.parametrize(
    ("text", "setting", "value", "expected"),
    [
        ("when,flow\n01/02/2020,1\n01/03/2020,2", "date_format", "%d/%m/%Y", [1, 2]),
        ('when,flow\n1,"1,234"\n2,"2,345"', "decimal", ".", [1234, 2345]),
        ("when\tflow\n1\t1,234\n2\t2,345", "decimal", ",", [1.234, 2.345]),
        ("when;flow\n1;987\n2;1,234", "decimal", ".", [987, 1234]),
        ("when;flow\n1;987\n2;1.234", "decimal", ",", [987, 1234]),
        ("when;flow\n1;9,5\n2;1.234,5", "decimal", ",", [9.5, 1234.5]),
        ("when;flow\n1;dry\n2;-999,00\n3;4", "missing_codes", ["dry", -999], [np.nan, np.nan, 4]),
        ("when\tflow\n1\t987.5\n2\t1,234", "decimal", ".", [987.5, 1234]),
        ("The river\nwhen,flow\n1,2\n2,3", "skip_lines", 1, [2, 3]),
        ("when,depth\n1,2\n2,3", "value_column", "depth", [2, 3]),
    ],
)
def test_a_doubtful_file_stops_and_names_the_setting_that_reads_it(text, setting, value, expected):
    with pytest.raises(ValueError, match=setting):
        read(text)
    np.testing.assert_array_equal(read(text, **{setting: value}), expected)


@pytest.mark.parametrize("step", ["h", "D"])
def test_times_with_offsets_stay_even_when_the_clocks_change(step):
    times = pd.date_range("2024-03-30", periods=60, freq=step, tz="Europe/Oslo")
    series = read(river(times, 8).to_csv(index=False))
    assert set(series.index.diff()[1:]) == {pd.Timedelta(1, step)}


def test_a_blank_line_in_a_lone_column_is_a_missing_value():
    series = read("flow\n1,5\n\n2,5\n", time_column=None)
    np.testing.assert_array_equal(series, [1.5, np.nan, 2.5])


def test_a_row_with_surplus_fields_is_not_cut_short():
    with pytest.raises(ValueError, match="rows do not match"):
        read("when,flow\n1,2,5\n2,3,5\n")


@pytest.mark.parametrize("odd", ["Total", "2020-02-30", ""])
def test_a_time_that_cannot_be_read_is_named(odd):
    with pytest.raises(ValueError, match=f"time '{odd}'"):
        read(f"when,flow\n2020-02-28,1\n2020-02-29,2\n{odd},3\n")


def test_the_example_is_found_from_any_folder_and_follows_the_recipe_in_the_exercises():
    (recipe,) = [cell for cell in code() if "well.simulate" in cell]
    done = run([*code("Settle"), recipe.partition("daily =")[0]])
    present = done.series.dropna()
    np.testing.assert_allclose(present, done.level[present.index], atol=0.005)
    assert (done.series.isna().sum(), len(done.level) - len(done.series), done.repeats) == (
        3,
        20,
        1,
    )


def test_the_students_copy_keeps_the_parameters_tag():
    cells = StudentCopy(CHAPTER.source).notebook().cells
    (tagged,) = [cell for cell in cells if "parameters" in cell.metadata.get("tags", [])]
    assert re.findall(r"(?m)^(\w+) =", tagged.source) == ["path", *COLUMNS]
