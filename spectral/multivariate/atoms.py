"""The prior of a transfer function: a random sum of atoms and a fan. Its constants are all here.

An atom is c · gain(λ) · window(λ) · exp(−i(λ·delay + phase)), with a normal coefficient c. It is
either a tap, whose window is 1, or a band, whose window is 0 outside a range. A fan is a row of
taps at neighbouring lags, whose sizes fall away from its centre: the smooth background. As under
`FeatureSum`, each comes from a few uniform numbers. The constants were set by simulation.
"""

import numpy as np
from numpy.typing import NDArray

from spectral.common.compiled import exp, inline, inner, log
from spectral.features.curves import vector_sine
from spectral.features.law import log_uniform, place_of
from spectral.units import Array

# An atom's point holds the channel that it reads, and then uniform numbers.
SOURCE, U_KIND, U_GAIN, U_DELAY, U_PLACE, U_WIDTH, U_PHASE, U_SIZE = range(8)
# The atom itself. A tap has the steepness 0.
GAIN, DELAY, PLACE, WIDTH, STEEPNESS, PHASE, COEFFICIENT = range(1, 8)
COLUMNS = 8

# Many pairs of channels have nothing, and others need not be sparing. A pair's first atom or fan
# has the odds `first`, and then the first of the other sort has even odds. The number j of atoms
# goes on like a negative binomial: P(j + 1)/P(j) = (first + KINSHIP · j)/(j + 1).
FIRST_ODDS = 0.3  # the sum of `first` over one channel's pairs
KINSHIP = 0.75
MOST_ATOMS = 64  # for one channel

TAP_SHARE = 0.5
STEEPNESSES = (2.0, 2.0, 4.0, 8.0, 16.0)  # of a window: from a resonance to sharp edges
WINDOW_FLOOR = 0.005  # taken from each window, which therefore ends
LOW_PASS_SHARE = 0.2  # of the bands are centred on 0
HIGH_PASS_SHARE = 0.05  # and these on π
WIDEST = 1.5  # in radians; the width is log-uniform from that of a bin
# A delay is counted from the pilot's alignment. Half are under the first number, in samples.
USUAL_DELAY = 1.5
LONGEST_DELAY = 40.0
WHOLE_SHARE = 0.7  # of the delays are whole numbers of samples
FREE_PHASE_SHARE = 0.4  # of the bands have any phase; the other atoms have that of their delay
LARGEST_SIZE = 1.5  # the sd of c is log-uniform, from the least that the record could show

# A fan's tap at lag k has the sd σ · ρ^|k − centre|, where σ has the law of an atom's sd.
U_PRESENT, U_SPREAD, U_DECAY, U_CENTRE = range(4)
FAN_GAIN = 1  # of the `gains`: a fan is a short filter between the channels as they were recorded
FAN_REACH = 8
FAN_TAPS = 2 * FAN_REACH + 1
DECAYS = (0.05, 0.85)  # ρ is uniform
FURTHEST_CENTRE = 3.0
NEGLIGIBLE = 0.2  # of the least sd; a tap below it is left out


def gains(target: NDArray, source: NDArray) -> NDArray[np.complex128]:
    """Give the four gains between whitened channels, from the responses of their filters.

    A lone tap then says that the two share their shocks; that the source drives the target; that
    the target drives the source; or that both hold the same white noise.
    """
    ratio = target / source
    return np.stack([np.ones_like(ratio), ratio, 1 / ratio.conj(), target * source.conj()], axis=-2)


@inline
def intensity(kin: int, has_fan: bool, first: float) -> float:
    """Give the prior odds of one more atom, for a pair that has `kin` of them."""
    return 1.0 if has_fan and kin == 0 else first + KINSHIP * kin


@inline
def fan_odds(kin: int, first: float) -> float:
    """Give the prior odds of a fan, for a pair that has `kin` atoms."""
    return 1.0 if kin else first


@inner
def fill_fan(point: Array, least_size: float, sds: Array) -> None:
    """Turn a point into the sd of each tap of a fan. It is 0 for one that is left out."""
    spread = log_uniform(point[U_SPREAD], least_size, LARGEST_SIZE) * (point[U_PRESENT] > 0.5)
    rate = log(DECAYS[0] + point[U_DECAY] * (DECAYS[1] - DECAYS[0]))
    centre = FAN_REACH + FURTHEST_CENTRE * (2 * point[U_CENTRE] - 1)
    for k in range(FAN_TAPS):
        sd = spread * exp(rate * abs(k - centre))
        sds[k] = sd if sd > NEGLIGIBLE * least_size else 0.0


def fan_responses(radians: Array) -> NDArray[np.complex128]:
    """Give the responses of a fan's taps, without their gain, as rows."""
    return np.exp(-1j * np.outer(np.arange(-FAN_REACH, FAN_REACH + 1), radians))


@inner
def fill_atom(point: Array, borders: Array, finest: Array, least_size: float, atom: Array) -> None:
    """Turn a point into an atom that has the prior's law, with the sd of c in place of c."""
    side = 2 * point[U_DELAY] - 1
    delay = side * USUAL_DELAY / (1 - abs(side) + USUAL_DELAY / LONGEST_DELAY)
    place = width = steepness = phase = 0.0
    u_whole = point[U_PHASE]
    if point[U_KIND] > TAP_SHARE:
        u_steepness = (point[U_KIND] - TAP_SHARE) / (1 - TAP_SHARE)
        steepness = STEEPNESSES[int(len(STEEPNESSES) * u_steepness)]
        inside = (point[U_PLACE] - LOW_PASS_SHARE) / (1 - LOW_PASS_SHARE - HIGH_PASS_SHARE)
        place = place_of(min(max(inside, 0.0), 1.0))
        width = log_uniform(point[U_WIDTH], finest[np.searchsorted(borders, place)], WIDEST)
        least_size = min(least_size * np.sqrt(WIDEST / width), LARGEST_SIZE / 2)
        u_whole /= 1 - FREE_PHASE_SHARE
    if u_whole < WHOLE_SHARE:
        delay = np.floor(delay + 0.5)
    if u_whole > 1:  # the phase is drawn at the band's centre, where the data settle it
        phase = np.pi * (1 - point[U_PHASE]) / FREE_PHASE_SHARE - place * delay
    atom[SOURCE] = point[SOURCE]
    atom[GAIN] = np.floor(4 * point[U_GAIN])
    atom[DELAY] = delay
    atom[PLACE] = place
    atom[WIDTH] = width
    atom[STEEPNESS] = steepness
    atom[PHASE] = phase
    atom[COEFFICIENT] = log_uniform(point[U_SIZE], least_size, LARGEST_SIZE)


@inline
def _sine(angle: float) -> float:
    """Give sin(angle), with the sign that `vector_sine` drops."""
    half_turns = np.floor(angle * (1 / np.pi) + 0.5)
    return (1 - 2 * (half_turns - 2 * np.floor(half_turns / 2))) * vector_sine(angle)


@inner
def fill_curve(atom: Array, radians: Array, gain: Array, window: Array, curve: Array) -> None:
    """Write an atom without its coefficient. `gain` and `curve` hold real, then imaginary parts."""
    size = len(radians)
    steepness = atom[STEEPNESS]
    place = atom[PLACE]
    per_width = 1 / atom[WIDTH] if steepness else 0.0
    for m in range(size):
        second = ((radians[m] - place) * per_width) ** 2
        fourth = second * second
        eighth = fourth * fourth
        power = second if steepness < 3 else fourth
        power = power if steepness < 5 else eighth if steepness < 9 else eighth * eighth
        window[m] = max(1 / (1 + power) - WINDOW_FLOOR, 0.0)
    delay = atom[DELAY]
    phase = atom[PHASE]
    real = curve[:size]
    imaginary = curve[size:]
    gain_real = gain[:size]
    gain_imaginary = gain[size:]
    for m in range(size):
        angle = radians[m] * delay + phase
        cosine = window[m] * _sine(angle + np.pi / 2)
        sine = window[m] * _sine(angle)
        real[m] = gain_real[m] * cosine + gain_imaginary[m] * sine
        imaginary[m] = gain_imaginary[m] * cosine - gain_real[m] * sine


def split(values: NDArray) -> Array:
    """Lay complex values out as the kernels want them: real parts, then imaginary ones."""
    return np.ascontiguousarray(np.concatenate([values.real, values.imag], axis=-1))


def joined(parts: Array) -> NDArray[np.complex128]:
    """Undo `split`."""
    real, imaginary = np.split(parts, 2, axis=-1)
    return real + 1j * imaginary
