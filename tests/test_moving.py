"""The frames of the moving figures against closed forms, and the files that carry them."""

import base64
import gzip
import json
import re
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import signal, special, stats

from tools.moving import FIGURES, HERE, ROOT, files, packing
from tools.moving.parts import SAMPLE_RATE, Axis, Control, Frame, Mark, Panel, Style


def frame(name, *setting):
    return files.definition(name).frame(*setting)


def curves(marks, label):
    return next(mark for mark in marks if mark.style.label == label).curves


def numbers(shown):
    plain = shown.reading.replace("−", "-").replace(",", "")
    return [float(found) for found in re.findall(r"-?\d+\.?\d*", plain)]


def test_every_figure_has_words_and_one_place_in_the_chapters():
    modules = {path.stem.replace("_", "-") for path in HERE.glob("figures/[a-z]*.py")}
    assert modules == set(FIGURES)
    text = "".join(path.read_text() for path in ROOT.glob("book/*/*.md"))
    assert sorted(re.findall(r"^```\{moving\} (\S+)", text, re.M)) == sorted(FIGURES)
    assert [name for name in FIGURES if f"{{numref}}`fig-moving-{name}`" not in text] == []


@pytest.mark.parametrize("name", FIGURES)
def test_a_still_shows_settings_that_the_controls_reach(name):
    figure = files.definition(name)
    assert len(figure.CONTROLS) in (1, 2)
    for setting in figure.STILLS:
        pairs = zip(setting, figure.CONTROLS.values(), strict=True)
        assert all(value in control.values for value, control in pairs)


@pytest.mark.parametrize(("angle", "radius"), [(0.57, 0.93), (2.01, 0.3), (3.09, 0.98)])
def test_the_pole_gives_the_density_and_the_record(angle, radius):
    plane, spectrum, [record] = frame("pole", angle, radius).panels
    pole = complex(plane[-1].x, plane[-1].y)
    assert pole == pytest.approx(radius * np.exp(1j * angle))
    a1, a2 = 2 * pole.real, -(radius**2)
    shock_variance = (1 + a2) * ((1 - a2) ** 2 - a1**2) / (1 - a2)  # for a process of variance 1
    circle = np.exp(1j * spectrum[-1].x)
    distances = np.abs(circle - pole) * np.abs(circle - pole.conjugate())
    assert spectrum[-1].y == pytest.approx(shock_variance / (2 * np.pi * distances**2))
    shocks = (record.y[2:] - a1 * record.y[1:-1] - a2 * record.y[:-2]) / np.sqrt(shock_variance)
    assert shocks == pytest.approx(files.definition("pole").SHOCKS[-len(shocks) :])


@pytest.mark.parametrize("pitch", [220, 1760])
def test_the_sound_has_its_pitch_and_loops_without_a_seam(pitch):
    shown = frame("sound", pitch, 0.995)
    hertz, power = signal.welch(shown.sound, SAMPLE_RATE, nperseg=800)
    assert hertz[power.argmax()] == pytest.approx(pitch, abs=10)
    [(hertz, truth)] = curves(shown.panels[0], "truth")
    assert np.trapezoid(truth, hertz) == pytest.approx(1, abs=0.05)
    angle = 2 * np.pi * pitch / SAMPLE_RATE
    twice = signal.lfilter([1, -1.99 * np.cos(angle), 0.995**2], 1, np.tile(shown.sound, 2))
    shocks = twice[SAMPLE_RATE:]
    assert np.ptp(shocks / files.definition("sound").SHOCKS) < 1e-6


@pytest.mark.parametrize(("true", "seen"), [(2, 2), (5.2, 2 * np.pi - 5.2), (7, 7 - 2 * np.pi)])
def test_the_wave_and_its_alias_pass_through_the_samples(true, seen):
    waves, folding = frame("aliasing", true).panels
    assert folding[-1].y == pytest.approx(seen)
    [(times, samples)] = curves(waves, "samples")
    for label in ["true wave", "slowest wave that fits"]:
        assert np.interp(times, *curves(waves, label)[0]) == pytest.approx(samples)


def test_the_scatter_stays_exponential():
    shown = frame("scatter", 8192)
    [(radians, power)] = curves(shown.panels[0], "periodogram")
    ratios = power * 2 * np.pi * (1.25 - np.cos(radians))
    assert stats.kstest(ratios, "expon").pvalue > 0.001
    assert numbers(shown)[1] == pytest.approx(ratios.std(), abs=0.005)
    [(edges, heights)] = curves(shown.panels[1], "ratios")
    assert np.trapezoid(heights, edges) == pytest.approx(np.mean(ratios < 6))


@pytest.mark.parametrize(("share", "taper"), [(0, "boxcar"), (1, "hann")])
def test_the_leaking_mean_is_the_density_blurred_by_the_window(share, taper):
    [(radians, mean)] = curves(frame("leakage", 1, share).panels[1], "its mean")
    weights = signal.get_window(taper, 256)
    offsets = 2 * np.pi * np.arange(8192) / 8192
    window = np.abs(np.fft.fft(weights, 8192)) ** 2 / (weights @ weights)
    gain = signal.freqz(1, [1, -2.7, 3.72, -2.592, 0.9216], radians[96] - offsets)[1]
    assert mean[96] == pytest.approx(np.mean(window * np.abs(gain) ** 2) / (2 * np.pi), rel=1e-4)


def test_the_errors_of_smoothing_follow_the_chapters_formulas():
    bias, spread = files.definition("bandwidth").errors(29)
    assert bias == pytest.approx(-((np.pi * 29 / 2048) ** 2) * 256 / (6 * 9), rel=0.02)
    assert spread == pytest.approx(29**-0.5, rel=0.02)
    [(radians, mean)] = curves(frame("bandwidth", 401).panels[0], "its mean")
    reach = np.pi * 401 / 2048
    area = 2 * np.sqrt(np.pi) * special.erf(4 * reach)
    assert np.interp(np.pi / 2, radians, mean) == pytest.approx(1 + area / (2 * reach), rel=1e-3)


def test_the_chain_fills_in_the_exact_posterior():
    chain = files.definition("chain")

    def likelihood(a):
        lags = np.abs(np.subtract.outer(range(40), range(40)))
        return stats.multivariate_normal(cov=a**lags / (1 - a**2)).pdf(chain.RECORD)

    [(grid, drawn)] = curves(frame("chain", 0.25, 3000).panels[1], "posterior on the grid")
    exact = np.array([likelihood(a) for a in grid])
    exact /= np.trapezoid(exact, grid)
    assert drawn == pytest.approx(exact, abs=1e-3)
    assert chain.walk(0.25)[100:].mean() == pytest.approx(
        np.trapezoid(grid * exact, grid), abs=0.03
    )
    accepted = [numbers(frame("chain", step, 3000))[-1] for step in (0.01, 10)]
    assert accepted[0] > 90 and accepted[1] < 5


def test_the_polynomials_approach_at_the_rates_in_the_caption():
    coarse, fine = (np.array(numbers(frame("degree", order))) for order in (64, 256))
    assert coarse / fine == pytest.approx([4, 2], rel=0.05)
    assert fine[1] == pytest.approx((2 * np.pi * 256) ** -0.5, rel=0.01)


@pytest.mark.parametrize(("order", "precision"), [(10, 5), (50, 1)])
def test_a_prior_draw_is_the_mixture_of_its_weights(order, precision):
    shown = frame("prior", order, precision)
    weights = curves(shown.panels[0], "its weights, times K")[0][1][1:-1:2] / order
    [(x, draw)] = curves(shown.panels[0], "first draw")
    j = np.arange(1, order + 1)
    assert draw == pytest.approx(stats.beta.pdf(x[:, None], j, order - j + 1) @ weights, abs=1e-6)
    variance = (np.mean(stats.beta.pdf(0.5, j, order - j + 1) ** 2) - 1) / (precision + 1)
    assert numbers(shown)[-1] == pytest.approx(np.sqrt(variance), rel=0.1)


def test_the_posterior_closes_in_on_the_true_density():
    figure = files.definition("closing-in")
    truth = 1 / (2 * np.pi * (1.09 - 0.6 * np.cos(figure.GRID)))
    masses = []
    for n in (64, 4096):
        draws, outside = figure.posterior(n, "Gaussian")
        assert np.mean(outside == (np.abs(draws - truth).max(axis=1) > 0.07)) > 0.99
        masses.append(outside.mean())
    assert masses[0] > 0.5 > masses[1]


def test_a_long_window_is_sharp_in_frequency_and_a_short_one_in_time():
    def blur(window):
        """The power's mean distance from the resonance, where it is steady and where it swings."""
        picture = frame("resolution", window).panels[1][0]
        radians = np.linspace(0, np.pi, len(picture.shades))[:, None]
        edges = np.linspace(*picture.x, picture.shades.shape[1] + 1)
        u = (edges[1:] + edges[:-1]) / 2
        true = np.where(u < 0.5, 1, 1.6 - 0.6 * np.cos(12 * np.pi * u))
        distance = np.average(np.abs(radians - true), axis=0, weights=1000**picture.shades - 1)
        return distance[u < 0.35].mean(), distance[u > 0.6].mean()

    short, long = blur(16), blur(256)
    assert long[0] < short[0]
    assert short[1] < long[1]


@pytest.mark.parametrize(("window", "printed"), [(10, 0.922), (100, 0.384)])
def test_the_coverage_is_near_that_printed_in_table_one(window, printed):
    hits = files.definition("window").intervals(window, 0.5)[1]
    error = np.sqrt(printed * (1 - printed) * (1 / len(hits) + 1 / 1000))
    assert hits.mean() == pytest.approx(printed, abs=3 * error)


@pytest.mark.parametrize("d", [-0.3, 0.4])
def test_the_memory_sets_the_slope_and_the_correlations(d):
    shown = frame("memory", d)
    radians, density = np.log(curves(shown.panels[0], "truth")[0])
    assert (density[1] - density[0]) / (radians[1] - radians[0]) == pytest.approx(-2 * d, rel=1e-4)
    far = special.poch(d, 100) / special.poch(1 - d, 100)
    assert numbers(shown)[::2] == pytest.approx([d / (1 - d), far], abs=0.005)


@pytest.mark.parametrize(("noise", "delay"), [(0.25, -6), (1, 4)])
def test_the_estimates_follow_the_true_coherence_and_phase(noise, delay):
    _, coherence, phase = frame("coherence", noise, delay).panels
    [(radians, estimate)] = curves(coherence, "estimate")
    true = np.interp(radians, *curves(coherence, "truth")[0])
    assert np.mean(estimate - true - (1 - true) ** 2 / 16) == pytest.approx(0, abs=0.025)
    angles = curves(phase, "estimate")[0][1]
    assert np.abs(np.angle(np.exp(1j * (angles + delay * radians))))[true > 0.8].max() < 0.3
    assert {round(np.diff(y)[0] / np.pi) for _, y in curves(phase, "truth")} == {-delay}


def toy(height=1.0):
    """A figure whose frames are easy to tell apart."""
    return SimpleNamespace(
        CONTROLS={"a": Control("a", (1, 2), 2), "b": Control("b", (10, 100, 1000), 10)},
        PANELS=[Panel(Axis("x", 0, 4, [0], steps=8), Axis("y", 1, 1e4, [1], log=True, steps=4))],
        STILLS=[(1, 10)],
        frame=lambda a, b: Frame([[Mark(Style("line"), [0, a], [height, b])]], f"{a}, {b}"),
    )


def test_packed_frames_are_in_order_and_in_steps_of_their_axes():
    packed = packing.script("toy", toy(), "words").split('"')[3]
    data = json.loads(gzip.decompress(base64.b64decode(packed)))
    assert [control["start"] for control in data["controls"]] == [1, 0]
    assert data["frames"][4]["reading"] == "2, 100"
    [[mark]] = data["frames"][4]["panels"]
    assert [np.cumsum(data["arrays"][i]).tolist() for i in mark["curves"][0]] == [[0, 4], [0, 2]]
    with pytest.raises(ValueError, match="not finite"):
        packing.pack(toy(np.nan))


def test_frames_are_computed_again_only_when_their_code_changes(tmp_path, monkeypatch):
    library = ROOT / "spectral" / "long_memory.py"
    assert {library, HERE / "figures" / "memory.py"} < set(files.sources("memory"))
    source, computed = tmp_path / "source.py", []
    monkeypatch.setattr(files, "CACHE", tmp_path / "cache")
    monkeypatch.setattr(files, "sources", lambda name: [source])
    monkeypatch.setattr(files, "definition", lambda name: computed.append(name) or toy())
    for code, count in [("one", 1), ("one", 1), ("two", 2)]:
        source.write_text(code)
        assert files.still("memory", "pdf").read_bytes().startswith(b"%PDF")
        assert len(computed) == count
