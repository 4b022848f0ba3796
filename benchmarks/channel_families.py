"""Random truths for `fit_multivariate`: white shocks that pass through a matrix of filters."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from population import log_uniform
from scipy import signal

from spectral import VARMA, innovations
from spectral.units import Array

Response = Callable[[Array], NDArray]
RUN_IN = 4096
LENGTHS = (256, 512, 1024, 2048)

VAR2 = VARMA(ar=[np.diag([0.5, -0.3]), np.diag([0, -0.5])], covariance=[[1, 0.9], [0.9, 1]])
VMA1 = VARMA(ma=[[[-0.75, 0.5], [0.5, 0.75]]], covariance=[[1, 0.5], [0.5, 1]])


@dataclass(frozen=True)
class Mixing:
    """A process whose `rows` give each channel's response to each shock, at given radians."""

    rows: Callable[[Array], list[list]]
    shocks: Callable[[np.random.Generator, tuple[int, int]], Array] = (
        np.random.Generator.standard_normal
    )

    def response(self, radians: Array) -> NDArray:
        """Give the responses, with the axes (frequency, channel, shock)."""
        rows = [[entry + 0j * radians for entry in row] for row in self.rows(radians)]
        return np.moveaxis(np.array(rows), -1, 0)

    def spectral_density(self, radians: Array) -> NDArray:
        """Give the true matrix."""
        response = self.response(radians)
        return response.conj() @ response.swapaxes(1, 2) / (2 * np.pi)

    def simulate(self, n: int, *, rng: np.random.Generator) -> Array:
        """Give a part of a much longer circular record."""
        size = n + RUN_IN
        response = self.response(2 * np.pi * np.fft.rfftfreq(size))
        shocks = np.fft.rfft(self.shocks(rng, (response.shape[-1], size)))
        return np.fft.irfft(np.einsum("jab,bj->ja", response, shocks), size, axis=0)[:n]


def arma(ar: list[float], ma: list[float] | None = None) -> Response:
    """Give the response of an ARMA filter that turns unit white noise into variance 1."""

    def response(radians: Array) -> NDArray:
        return signal.freqz(np.r_[1, ma or []], np.r_[1, np.negative(ar)], radians)[1]

    sd = np.sqrt(np.mean(np.abs(response(np.linspace(0, np.pi, 4096))) ** 2))
    return lambda radians: response(radians) / sd


def red(rng: np.random.Generator) -> Response:
    """Draw a red noise."""
    return arma([rng.uniform(0, 0.95)])


def rhythm(rng: np.random.Generator, least: float = 0.03, most: float = 0.3) -> Response:
    """Draw a resonance, with a width between two limits."""
    radius = 1 - log_uniform(least, most, rng)
    return arma([2 * radius * np.cos(rng.uniform(0.2, 2.8)), -(radius**2)])


def either(rng: np.random.Generator) -> Response:
    """Draw a red noise or a resonance."""
    return red(rng) if rng.random() < 0.5 else rhythm(rng)


def late(radians: Array, delay: Any) -> NDArray:
    """Give the response of a delay."""
    return np.exp(-1j * radians * delay)


def varma(rng: np.random.Generator, channels: int = 0, **options: object) -> VARMA:
    """Draw a dense VARMA(1, 1) or VARMA(2, 1), by default of two or three channels."""
    d = channels or int(rng.integers(2, 4))
    ar = rng.normal(size=(rng.integers(1, 3), d, d))
    companion = np.eye(len(ar) * d, k=-d)
    companion[:d] = np.hstack(list(ar))
    shrinking = rng.uniform(0.5, 0.92) / np.abs(np.linalg.eigvals(companion)).max()
    ar *= shrinking ** np.arange(1, len(ar) + 1)[:, None, None]
    ma = rng.normal(size=(1, d, d))
    ma *= rng.uniform(0, 0.8) / np.abs(np.linalg.eigvals(ma[0])).max()
    root = rng.normal(size=(d, d + 3))
    return VARMA(ar, ma, root @ root.T / (d + 3), **options)  # type: ignore[arg-type]


def shared_source(rng: np.random.Generator) -> Mixing:
    """One source, with either sign, in two noises."""
    source = either(rng)
    noises = [red(rng), red(rng)]
    a, b = (log_uniform(0.5, 3, rng) * rng.choice([-1, 1]) for _ in range(2))
    return Mixing(lambda w: [[a * source(w), noises[0](w), 0], [b * source(w), 0, noises[1](w)]])


def pure_delay(rng: np.random.Generator) -> Mixing:
    """A series, and the same up to 30 samples later, in noise."""
    source = either(rng)
    noise = red(rng)
    delay = rng.integers(1, 31)
    size = log_uniform(0.3, 2, rng)
    return Mixing(lambda w: [[source(w), 0], [source(w) * late(w, delay), size * noise(w)]])


def narrow_band(rng: np.random.Generator) -> Mixing:
    """Two red noises, which share a band-passed source at a short delay."""
    centre = rng.uniform(0.4, 2.6)
    edges = (centre + log_uniform(0.04, 0.2, rng) * np.array([-1, 1])) / np.pi
    design = signal.butter(4, edges, "bandpass", output="sos")
    first, second = red(rng), red(rng)
    size = (
        log_uniform(1, 4, rng)
        * np.abs(first(np.array([centre])) * second(np.array([centre]))) ** 0.5
    )
    delay = rng.uniform(-5, 5)

    def rows(w: Array) -> list[list]:
        band = size * signal.sosfreqz(design, w)[1]
        return [[band, first(w), 0], [band * late(w, delay), 0, second(w)]]

    return Mixing(rows)


def independent(rng: np.random.Generator) -> Mixing:
    """Two independent red noises."""
    first, second = (arma([rng.uniform(0.5, 0.99)]) for _ in range(2))
    return Mixing(lambda w: [[first(w), 0], [0, second(w)]])


def chain(rng: np.random.Generator) -> Mixing:
    """Channel 0 drives 2, which drives 1. So 0 and 1 have no partial coherence."""
    start, middle, end = (either(rng) for _ in range(3))
    links = [arma([rng.uniform(-0.5, 0.7)]) for _ in range(2)]
    delays = rng.integers(0, 6, 2)

    def rows(w: Array) -> list[list]:
        one, two = (link(w) * late(w, delay) for link, delay in zip(links, delays, strict=True))
        return [
            [start(w), 0, 0],
            [two * one * start(w), two * middle(w), end(w)],
            [one * start(w), middle(w), 0],
        ]

    return Mixing(rows)


def non_gaussian(rng: np.random.Generator) -> VARMA:
    """A VARMA with heavy-tailed, skewed or volatile shocks."""
    kinds = [innovations.student_t(5), innovations.gamma(1), innovations.garch()]
    return varma(rng, 2, innovations=kinds[rng.integers(3)])


TUNED: dict[str, Callable] = {
    "VARMA": varma,
    "shared source": shared_source,
    "pure delay": pure_delay,
    "narrow band": narrow_band,
    "independent": independent,
    "chain": chain,
    "non-Gaussian": non_gaussian,
}


# The families below were written after the atoms and their sampler were frozen.


def two_paths(rng: np.random.Generator) -> Mixing:
    """Draw a source that arrives twice, directly and as an echo up to 20 samples later."""
    source = either(rng)
    first = rng.uniform(0, 10)
    second = first + rng.uniform(3, 20)
    echo = rng.uniform(0.3, 0.8) * rng.choice([-1, 1])
    size = log_uniform(0.4, 1.5, rng)
    return Mixing(
        lambda w: [[source(w), 0], [source(w) * (late(w, first) + echo * late(w, second)), size]]
    )


def opposed_rhythms(rng: np.random.Generator) -> Mixing:
    """Draw two shared rhythms that travel in opposite directions, over power-law noises."""
    slow, fast = (rhythm(rng, 0.02, 0.1) for _ in range(2))
    there, back = rng.uniform(1, 8, 2)
    exponent = rng.uniform(0.3, 0.8)

    def rows(w: Array) -> list[list]:
        noise = 0.5 * (w + 0.02) ** -exponent
        return [
            [slow(w), fast(w) * late(w, back), noise, 0],
            [slow(w) * late(w, there), fast(w), 0, noise],
        ]

    return Mixing(rows)


def instantaneous_mixture(rng: np.random.Generator) -> Mixing:
    """Draw three sensors that each pick up two sources at once, over a floor of white noise."""
    sources = [either(rng), rhythm(rng)]
    loadings = rng.normal(size=(3, 2))
    floors = log_uniform(0.2, 0.8, rng) * np.eye(3)
    return Mixing(
        lambda w: [
            [weight * source(w) for weight, source in zip(row, sources, strict=True)] + list(floor)
            for row, floor in zip(loadings, floors, strict=True)
        ]
    )


def dispersive(rng: np.random.Generator) -> Mixing:
    """Draw a medium whose delay grows with the frequency, and which damps the fast waves."""
    source = red(rng)
    delay = rng.uniform(0, 10)
    growth = rng.uniform(0.5, 2)
    damping = rng.uniform(0, 0.6)
    return Mixing(
        lambda w: [
            [source(w), 0],
            [source(w) * late(w, delay + growth * w) * np.exp(-damping * w), 0.4],
        ]
    )


def shared_volatility(rng: np.random.Generator) -> Mixing:
    """Draw a shared source in noise, with all shocks scaled by one slowly changing volatility."""

    def shocks(rng: np.random.Generator, size: tuple[int, int]) -> Array:
        logs = signal.lfilter([0.25], [1, -0.9], rng.standard_normal(size[1]))
        return rng.standard_normal(size) * np.exp(logs / 2 - 0.25**2 / 0.19 / 4)

    return Mixing(shared_source(rng).rows, shocks)


class Gappy(Mixing):
    """A process of which 5% of the values, and one stretch of a channel, go missing."""

    def simulate(self, n: int, *, rng: np.random.Generator) -> Array:
        """Give a record with NaN in it."""
        x = super().simulate(n, rng=rng)
        x[rng.random(x.shape) < 0.05] = np.nan
        x[n // 3 : n // 3 + n // 10, 0] = np.nan
        return x


UNSEEN: dict[str, Callable] = {
    "two paths": two_paths,
    "opposed rhythms": opposed_rhythms,
    "instantaneous mixture": instantaneous_mixture,
    "dispersive": dispersive,
    "shared volatility": shared_volatility,
    "delay, with gaps": lambda rng: Gappy(pure_delay(rng).rows),
}


# And these were written after the fans were added and frozen too.


def feedback_loop(rng: np.random.Generator) -> Mixing:
    """Draw a plant and its controller, each of which drives the other after a delay."""
    disturbance, noise = red(rng), either(rng)
    forward = rng.uniform(0.5, 1.5)
    back = -rng.uniform(0.3, 0.7) / forward
    delays = rng.integers(1, 5, 2)

    def rows(w: Array) -> list[list]:
        there, home = forward * late(w, delays[0]), back * late(w, delays[1])
        first, second = disturbance(w) / (1 - there * home), noise(w) / (1 - there * home)
        return [[first, home * second], [there * first, second]]

    return Mixing(rows)


def diffusion(rng: np.random.Generator) -> Mixing:
    """Draw three noisy thermometers at growing depths, below a surface that warms and cools."""
    surface = red(rng)
    depths = np.cumsum(rng.uniform(0.2, 0.8, 3))
    floors = log_uniform(0.1, 0.4, rng) * np.eye(3)
    return Mixing(
        lambda w: [
            [surface(w) * np.exp(-depth * np.sqrt(1j * w)), *floor]
            for depth, floor in zip(depths, floors, strict=True)
        ]
    )


def two_bands(rng: np.random.Generator) -> Mixing:
    """Draw white noises that share two narrow bands with Gaussian flanks, each at its own phase."""
    centres = rng.uniform([0.3, 1.8], [1.3, 2.8])
    widths = [log_uniform(0.04, 0.15, rng) for _ in centres]
    sizes = np.array([log_uniform(1, 3, rng) for _ in centres])
    turns = np.exp(2j * np.pi * rng.random(2))

    def rows(w: Array) -> list[list]:
        bands = sizes * np.exp(-(((w[:, None] - centres) / widths) ** 2) / 2)
        return [[*bands.T, 1, 0], [*(bands * turns).T, 0, 1]]

    return Mixing(rows)


LATER: dict[str, Callable] = {
    "feedback loop": feedback_loop,
    "diffusion": diffusion,
    "two bands": two_bands,
}
