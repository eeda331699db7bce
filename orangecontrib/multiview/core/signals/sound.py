"""Sound, described frame by frame, so that a long recording never has to be in memory as floats."""

import struct
import warnings
from pathlib import Path

import numpy as np
from scipy.fft import dct, rfft, rfftfreq
from scipy.io import wavfile

from ..parallel import Progress

FRAME_SECONDS = 0.025
#: The top is fixed, so that files with different rates give comparable coefficients.
MEL_BANDS, HIGHEST_FREQUENCY, COEFFICIENTS = 26, 8000, 13
CHANNELS = (*(f"MFCC {n}" for n in range(COEFFICIENTS)), "level", "spectral centroid", "zero crossings")
FEATURE_NAMES = tuple(f"{name} {what}" for name in CHANNELS for what in ("mean", "standard deviation"))
LOWEST_RATE = 1000
FRAMES_PER_BATCH = 2000
_SILENCE = 1e-12


def read_sound(path: Path, progress: Progress) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Return the times at which a WAV file's frames begin, and each of `CHANNELS` for every frame."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", wavfile.WavFileWarning)  # on tags, which recorders add
        warnings.filterwarnings("error", "Reached EOF", wavfile.WavFileWarning)
        try:
            rate, samples = wavfile.read(path)
        except wavfile.WavFileWarning as error:
            raise ValueError("It is cut short: its header promises more sound than it holds.") from error
        except (ValueError, EOFError, struct.error, UnboundLocalError) as error:
            raise ValueError(f"It is not an uncompressed WAV file ({error}). Save it as one.") from error
    if rate < LOWEST_RATE:
        raise ValueError(f"Its rate of {rate} Hz is too low for sound. Save such a signal as CSV.")
    length = round(rate * FRAME_SECONDS)
    if (n_frames := len(samples) // length) < 2:
        raise ValueError("It holds no sound.")
    frames = samples[: n_frames * length].reshape(n_frames, length, -1)
    full_scale = 1 if samples.dtype.kind == "f" else 2 ** (8 * samples.dtype.itemsize - 1)
    parts = []
    for begin in range(0, n_frames, FRAMES_PER_BATCH):
        progress(begin / n_frames)
        mono = frames[begin : begin + FRAMES_PER_BATCH].mean(axis=2, dtype=float) / full_scale
        parts.append(describe_frames(mono, rate))
    return np.arange(n_frames) * length / rate, dict(zip(CHANNELS, np.hstack(parts), strict=True))


def describe_frames(frames: np.ndarray, rate: float) -> np.ndarray:
    """Return `CHANNELS` for frames of shape (n_frames, n_samples), with shape (n_channels, n_frames)."""
    length = frames.shape[1]
    frames = frames - frames.mean(axis=1, keepdims=True)
    taper = np.hamming(length)
    power = np.abs(rfft(frames * taper, axis=1) / taper.sum()) ** 2
    frequencies = rfftfreq(length, 1 / rate)
    decibels = 10 * np.log10(power @ mel_filters(frequencies) + _SILENCE)
    return np.vstack(
        [
            dct(decibels, norm="ortho", axis=1)[:, :COEFFICIENTS].T,
            10 * np.log10(np.mean(frames**2, axis=1) + _SILENCE),
            power @ frequencies / (power.sum(axis=1) + _SILENCE),
            np.diff(frames > 0, axis=1).mean(axis=1) * rate,
        ]
    )


def mel_filters(frequencies: np.ndarray) -> np.ndarray:
    """Return triangles that are evenly spaced on the mel scale, with shape (n_frequencies, n_bands)."""
    corners = 700 * np.expm1(np.linspace(0, np.log1p(HIGHEST_FREQUENCY / 700), MEL_BANDS + 2))
    return np.column_stack([np.interp(frequencies, corners[n : n + 3], [0, 1, 0]) for n in range(MEL_BANDS)])


def sound_features(values: np.ndarray) -> np.ndarray:
    """Return `FEATURE_NAMES` for windows of shape (n_channels, n_windows, n_frames)."""
    return np.stack([values.mean(axis=2).T, values.std(axis=2).T], axis=2).reshape(values.shape[1], -1)
