import numpy as np
import pytest
from scipy import signal, stats

from orangecontrib.multiview.core.signals.features import feature_names, features
from orangecontrib.multiview.core.signals.sound import CHANNELS, describe_frames, mel_filters


def named(values, axes, rate, size):
    return dict(zip(feature_names(axes, size), features(values, axes, rate, size).T, strict=True))


@pytest.mark.parametrize("length", [100, 51])
def test_the_features_are_those_of_scipy(length):
    values = np.random.default_rng(0).gamma(2, size=(3, 5, length)) + 1000
    rate = length / 2
    found = named(values, ("x", "y", "z"), rate, 2)
    for name, x in {"y": values[1], "magnitude": np.linalg.norm(values, axis=0)}.items():
        hertz, power = signal.periodogram(x, rate, scaling="spectrum")
        expected = {
            "mean": x.mean(axis=1),
            "standard deviation": x.std(axis=1),
            "minimum": x.min(axis=1),
            "lower quartile": np.quantile(x, 0.25, axis=1),
            "median": np.median(x, axis=1),
            "upper quartile": np.quantile(x, 0.75, axis=1),
            "maximum": x.max(axis=1),
            "skewness": stats.skew(x, axis=1),
            "kurtosis": stats.kurtosis(x, axis=1),
            "mean absolute change": np.abs(np.diff(x)).mean(axis=1) * rate,
            "slope": [stats.linregress(np.arange(length) / rate, row).slope for row in x],
            "mean of second quarter": np.repeat(x, 4, axis=1)[:, length : 2 * length].mean(axis=1),
            "dominant frequency": hertz[power.argmax(axis=1)],
            "spectral centroid": power @ hertz / power.sum(axis=1),
            "spectral entropy": stats.entropy(power, base=2, axis=1),
            "amplitude 2-4 Hz": np.sqrt(power[:, (hertz > 2.01) & (hertz < 4.01)].sum(axis=1)),
        }
        for feature, right in expected.items():
            assert found[f"{name} {feature}"] == pytest.approx(right, rel=1e-7), feature
    pairs = zip(values[0], values[2], strict=True)
    assert found["x-z correlation"] == pytest.approx([stats.pearsonr(x, z)[0] for x, z in pairs])


def test_a_turning_vector_has_its_angles():
    angle = np.radians(np.arange(80))
    found = named(np.array([[np.cos(angle)], [np.sin(angle)]]), ("x", "y"), 80, 1)
    assert found["xy angle from first to second quarter"] == pytest.approx(20)
    assert found["xy angle from first to last quarter"] == pytest.approx(60)
    assert found["xy length of mean"] ** 2 + found["xy total standard deviation"] ** 2 == pytest.approx(1)


@pytest.mark.parametrize("rate", [32, 100, 1000])
def test_a_sine_has_its_frequency_and_amplitude_at_any_rate(rate):
    found = named(3 * np.sin(2 * np.pi * 6 * np.arange(rate) / rate)[None, None], ("",), rate, 1)
    assert found["dominant frequency"] == pytest.approx(6)
    assert found["amplitude 4-8 Hz"] == pytest.approx(3 / np.sqrt(2))
    assert found["amplitude 2-4 Hz"] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("length", [1, 2, 30])
def test_a_constant_signal_has_only_a_level(length):
    found = named(np.full((2, 1, length), 0.1), ("1", "2"), 30, 1)
    assert {round(float(values[0]), 12) for values in found.values()} == {0, 0.1}
    assert found["1 kurtosis"] == found["1-2 correlation"] == found["1 dominant frequency"] == 0


def test_cepstral_coefficients_are_those_of_a_spectrogram():
    sound = np.random.default_rng(0).normal(0, 0.1, 4000)
    hertz, _, power = signal.spectrogram(sound, 16000, np.hamming(400), noverlap=0, scaling="spectrum")
    decibels = 10 * np.log10(mel_filters(hertz).T @ power / 2)
    cosines = np.cos(np.pi * np.arange(1, 13)[:, None] * (np.arange(26) + 0.5) / 26) * np.sqrt(2 / 26)
    assert describe_frames(sound.reshape(-1, 400), 16000)[1:13] == pytest.approx(cosines @ decibels, abs=1e-3)


def test_a_tone_has_its_pitch_and_level():
    tone = np.sin(2 * np.pi * 1000 * np.arange(400) / 16000 + 0.1)[None]
    found = dict(zip(CHANNELS, describe_frames(tone, 16000)[:, 0], strict=True))
    assert found["spectral centroid"] == pytest.approx(1000, rel=0.01)
    assert found["zero crossings"] == pytest.approx(2000, rel=0.02)
    assert found["level"] == pytest.approx(-3.01, abs=0.01)
    # 1000 Hz is 1000 mel, and the 26 centres are 2840 / 27 mel apart.
    assert mel_filters(np.array([1000.0]))[0, 8:10] == pytest.approx([0.5, 0.5], abs=0.03)
