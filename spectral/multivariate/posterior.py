"""The result of `spectral.fit_multivariate`."""

from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, partial
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from spectral.bands import Estimate
from spectral.common.arguments import check_choice, check_level, check_memory
from spectral.common.pairing import Origin, origin_of
from spectral.diagnostics import MONITORED, Diagnostics
from spectral.model.draws import Draws
from spectral.model.parts import Parts
from spectral.multivariate.checking import MatrixCheck, whitened_channels
from spectral.multivariate.curves import Coherence, Phase, evenly_spread, range_points
from spectral.multivariate.delays import draw_delays
from spectral.multivariate.display import describe_lines, describe_pairs, draw_matrix
from spectral.multivariate.draws import ChannelShapes, MatrixDraws
from spectral.multivariate.lines import Complex
from spectral.periodograms import Spectrum
from spectral.posterior import Posterior
from spectral.series import Detrend
from spectral.series.several import Name, read_channels, split_channels
from spectral.storage.archive import Archive
from spectral.summary import Summarised, Summary, warnings_first
from spectral.units import Array, Units

VALUES_AT_ONCE = 2**22  # bounds only the memory
# The summary and the plot of the whole matrix use about this many draws, over the channels.
SHOWN_DRAWS = 3200


@dataclass(eq=False, repr=False)
class MultivariatePosterior(Summarised):
    """The posterior of a spectral density matrix. `spectral.fit_multivariate` makes one.

    Entry [a, b] follows ``scipy.signal.csd(x[a], x[b])``: its phase is negative if b lags a. A
    channel is given by its name, or else by its position. ``mv[a]`` is its own `Posterior`.

    Attributes
    ----------
    channels : tuple
        The names of the channels, or their positions if they had none.
    frequencies : ndarray
        The Fourier frequencies strictly between 0 and the Nyquist frequency; at most 512 of them.
    units : Units
    draws : MatrixDraws
        The parameters of each draw.
    order : ndarray
        The positions of the channels, in the order in which the model takes them.
    diagnostics : Diagnostics
    options : dict

    Examples
    --------
    >>> source, noise = np.random.default_rng(1).normal(size=(2, 400))
    >>> x = pd.DataFrame({"early": source, "late": np.roll(source, 7) + noise})
    >>> mv = spectral.fit_multivariate(x, draws=100, rng=1)
    >>> mv.median.shape, round(mv.delay("early", "late").median)
    ((199, 2, 2), 7)
    """

    kind: ClassVar[str] = "multivariate"

    draws: MatrixDraws
    channels: tuple[Name, ...]
    order: NDArray[np.int64]
    units: Units
    diagnostics: Diagnostics
    options: dict[str, Any]
    _radians: Array
    _periodograms: Array  # one row for each channel, in the model's order
    _description: dict[str, str]
    _origin: Origin = field(init=False)

    def __post_init__(self) -> None:
        self._origin = origin_of(self.draws.levels)

    @property
    def frequencies(self) -> Array:
        """The grid of `median` and of the curves."""
        return self.units.from_radians(self._radians)

    def _rank(self, channel: Name) -> int:
        """Give a channel's place in the model's order."""
        positions = range(len(self.channels))
        if not isinstance(channel, str | int | np.integer) or (
            channel not in self.channels and channel not in positions
        ):
            names = ", ".join(map(repr, self.channels))
            raise KeyError(f"there is no channel {channel!r}; the channels are {names}")
        position = self.channels.index(channel) if channel in self.channels else channel
        return self.order.tolist().index(position)

    def _name(self, channel: Name) -> Name:
        """Give the name of a channel, which may have been given by its position."""
        return self.channels[self.order[self._rank(channel)]]

    def density(self, frequencies: Any = None) -> Complex:
        """Give draws of the matrix, which are all Hermitian and positive definite.

        Parameters
        ----------
        frequencies : array_like, optional
            Any frequencies from 0 to the Nyquist frequency; by default, `frequencies`.

        Returns
        -------
        ndarray of complex, shape (chain, draw, frequency, channel, channel)
        """
        radians = self._radians if frequencies is None else self.units.to_radians(frequencies)
        size = 4 * self.draws.levels.size * len(self.channels) * radians.size
        check_memory(f"{radians.size:,} frequencies", size)
        matrix = self.draws.matrix(radians.ravel(), np.argsort(self.order).tolist())
        matrix *= self.units.density_factor
        return matrix

    @cached_property
    def median(self) -> Complex:
        """The posterior medians of each entry's two parts, with the axes (frequency, a, b)."""
        size = self.draws.levels.size * len(self.channels) * len(self._radians)
        medians = []
        for some in np.array_split(
            self.frequencies, min(1 + size // VALUES_AT_ONCE, len(self._radians))
        ):
            draws = np.concatenate(self.density(some))
            medians.append(np.median(draws.real, axis=0) + 1j * np.median(draws.imag, axis=0))
        return np.concatenate(medians)

    def __getitem__(self, channel: Name) -> Posterior:
        """Give the posterior of one channel's own spectral density."""
        rank = self._rank(channel)
        shapes = ChannelShapes(self.draws.without_lines(), rank)
        bells = self.draws.lines.bells[:, :, rank]
        held = bells[..., 1].any(axis=(0, 1))
        draws = replace(Draws.plain(shapes.levels, shapes, np.zeros(1)), lines=bells[:, :, held])
        dots = Spectrum(self._radians, self._periodograms[rank])
        rows = {"Channel": str(self._name(channel))} | self._description
        return Posterior(
            draws, self.units, self._radians, dots, self.diagnostics, self.options, rows
        )

    def __iter__(self) -> Any:
        """Go through the names of the channels, as a DataFrame does."""
        return iter(self.channels)

    def _pair(self, what: str, a: Name, b: Name) -> tuple[int, int]:
        """Give the places of two different channels in the model's order."""
        if self._rank(a) == self._rank(b):
            raise ValueError(f"a {what} needs two different channels, not {a!r} twice")
        return self._rank(a), self._rank(b)

    def _curve(self, kind: type, what: str, a: Name, b: Name, given_rest: bool = False) -> Any:
        """Make a curve from the coherency of two channels."""
        first, second = self._pair(what, a, b)
        coherency = partial(self.draws.coherency, a=first, b=second, partial=given_rest)
        name = f"{what} of {self._name(a)} and {self._name(b)}"
        return kind(coherency, name, self.frequencies, self.units, self._origin, self.draws.lines)

    def coherence(self, a: Name, b: Name) -> Coherence:
        """Give the squared coherence: the share of one channel's density that the other explains.

        Returns
        -------
        Coherence
        """
        return self._curve(Coherence, "squared coherence", a, b)

    def partial_coherence(self, a: Name, b: Name) -> Coherence:
        """Give the squared coherence that is left once all other channels are regressed out.

        Returns
        -------
        Coherence
        """
        return self._curve(Coherence, "squared partial coherence", a, b, given_rest=True)

    def phase(self, a: Name, b: Name) -> Phase:
        """Give the angle of entry [a, b], which falls with the frequency if `b` lags `a`.

        Returns
        -------
        Phase
        """
        return self._curve(Phase, "phase", a, b)

    def delay(self, a: Name, b: Name, low: float | None = 0, high: float | None = None) -> Estimate:
        """Give the time by which `b` lags `a`, between two frequencies; by default, over all.

        This is the group delay: minus the slope of the phase, weighted by the squared coherence. A
        constant phase, such as that of a change of sign, does not count. A draw with no coherence
        in the range has no delay, and counts as spread evenly over half the record either way.

        A sinusoid has no slope. If shared ones hold most of the coherence in the range, this is the
        phase delay that fits them. It is known only up to whole periods, and the shortest is given.

        Returns
        -------
        Estimate
        """
        radians = range_points(self.units, self.frequencies, low, high)
        delays = draw_delays(self.draws, *self._pair("delay", a, b), radians)
        unknown = evenly_spread(delays.shape) * np.pi / self._radians[0]
        draws = np.where(np.isnan(delays), unknown, delays) / (self.units.fs or 1)
        name = f"delay of {self._name(b)} after {self._name(a)}"
        return Estimate(draws, name, f"{self.units.time_unit}s", origin=self._origin)

    def check(
        self, x: Any, *, detrend: Detrend | None = None, replicates: int = 400, rng: Any = None
    ) -> MatrixCheck:
        """Compare one record of all the channels with the fit; of trials, pass one at a time.

        The options are those of `Posterior.check`.

        Returns
        -------
        MatrixCheck
        """
        columns = split_channels(x)
        if len(columns) == len(self.channels) and list(columns) == list(range(len(columns))):
            columns = dict(zip(self.channels, columns.values(), strict=True))  # it has no names
        if set(columns) != set(self.channels):
            raise ValueError(
                f"x has the channels {tuple(columns)}, but the fit has {self.channels}"
            )
        rng = np.random.default_rng(rng)
        checks = {
            name: self[name].check(columns[name], detrend=detrend, replicates=replicates, rng=rng)
            for name in self.channels
        }
        ordered = {self.channels[place]: columns[self.channels[place]] for place in self.order}
        records = read_channels(ordered, self.options["detrend"] if detrend is None else detrend)
        errors = whitened_channels(self.draws, records.values[:, 0] * records.scales[:, None])
        return MatrixCheck(checks, errors[np.argsort(self.order)])

    @cached_property
    def _thinned(self) -> "MultivariatePosterior":
        """The same fit, with few enough draws for all pairs to be worked out quickly."""
        step = max(self.draws.levels.size // SHOWN_DRAWS, 1)
        return replace(self, draws=self.draws.select(slice(None, None, step)))

    @cached_property
    def _findings(self) -> dict[str, str]:
        """The summary's rows on the pairs. They are kept, since a notebook asks for them twice."""
        return describe_pairs(self._thinned) | describe_lines(self)

    def summary(self) -> Summary:
        """Give any warnings, the most coherent pairs, and then the data, method and chains.

        Returns
        -------
        Summary
        """
        rows = self._findings | self._description
        rows["Chains"] = str(self.diagnostics)
        rows = warnings_first(rows, self.diagnostics.converged)
        return Summary("Posterior of the spectral density matrix", rows)

    def plot(
        self,
        *,
        level: float = 0.9,
        partial: bool = False,
        truth: Any = None,
        xscale: str = "linear",
    ) -> Any:
        """Draw the whole matrix: densities on the diagonal, coherences above it and phases below.

        Parameters
        ----------
        level : float
            The probability of the pointwise bands.
        partial : bool
            Draw the partial coherences in place of the plain ones.
        truth : VARMA or callable, optional
            A process, or a two-sided matrix as a function of radians, to draw too.
        xscale : {"linear", "log"}

        Returns
        -------
        ndarray of matplotlib.axes.Axes, shape (channel, channel)
        """
        check_choice("xscale", xscale, ("linear", "log"))
        if truth is not None:
            density = getattr(truth, "spectral_density", truth)
            truth = density(self._radians) * self.units.density_factor
        return draw_matrix(self._thinned, check_level(level), partial, truth, xscale)

    def to_arviz(self) -> Any:
        """Give the fit in the form that ArviZ reads and `spectral.from_arviz` reopens.

        Returns
        -------
        xarray.DataTree
            Its ``posterior`` group holds each channel's density at up to 32 frequencies.
        """
        picks = np.linspace(0, len(self._radians) - 1, MONITORED).round().astype(int)
        frequencies = self.frequencies[np.unique(picks)]
        drawn, shared = self.draws.to_parts()
        drawn["density"] = np.einsum("...aa->...a", self.density(frequencies)).real.copy()
        shared |= {"radians": self._radians, "periodograms": self._periodograms}
        settings = Parts(
            shapes=ChannelShapes.kind,
            channels=self.channels,
            order=self.order.tolist(),
            options=self.options,
            description=self._description,
            units=asdict(self.units),
            diagnostics=asdict(self.diagnostics),
        )
        axes = {"frequency": frequencies, "channel": np.array([str(a) for a in self.channels])}
        return Archive(self.kind, settings, drawn, shared).to_tree(axes)

    @classmethod
    def _from_archive(cls, archive: Archive) -> "MultivariatePosterior":
        """Undo `to_arviz`."""
        settings = archive.settings
        return cls(
            MatrixDraws.from_parts(archive.arrays),
            tuple(settings["channels"]),
            np.array(settings["order"]),
            Units(**settings["units"]),
            Diagnostics(**settings["diagnostics"]),
            settings["options"],
            archive.shared["radians"],
            archive.shared["periodograms"],
            settings["description"],
        )
