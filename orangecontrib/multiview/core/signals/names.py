"""What the names of columns and files say."""

import re
from collections.abc import Sequence
from functools import lru_cache

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")
_BRACKETS = re.compile(r"\(.*?\)|\[.*?\]")
_GLUED_AXIS = re.compile(r"(a|g|m|q|acc\w*|gyr\w*|mag\w*|grav\w*|rot\w*|quat\w*|pos|vel)([wxyz])")
_SHORT_SENSORS = {"a": "acc", "g": "gyro", "m": "mag", "q": "quat"}
_ANGLES = {"roll", "pitch", "yaw", "azimuth"}
AXES = frozenset("wxyz")


def vocabulary(text: str) -> frozenset[str]:
    """The set of the words in a text."""
    return frozenset(text.split())


SUBJECT_WORDS = vocabulary(
    "subject subj sub participant patient person user volunteer speaker pid individual proband wearer child "
    "athlete player driver worker student animal"
)
RECORDING_WORDS = vocabulary(
    "recording rec record trial session ses run take repetition rep experiment exp series file filename"
)
SENSOR_WORDS = vocabulary("sensor device modality placement channel axis")
LABEL_WORDS = vocabulary(
    "label labels target class activity activities gesture annotation annotations action exercise "
    "behaviour behavior stage state condition gt truth groundtruth"
)
SENSOR_NAME = re.compile(
    r"acc|accel\w*|gyr\w*|mag|magn\w*|imu|audio|sound|mic|microphone|\w*phone|\w*watch|wrist|ankle|chest|hip"
    r"|waist|thigh|forearm|upperarm|shin|shank|torso|sternum|pelvis|lumbar"
    r"|ecg|eeg|emg|eda|gsr|ppg|bvp|hr|heart\w*|temp|temperature|baro\w*|pressure|gravity|gps"
)
ACTIVITY = re.compile(
    r"(walk|run|jog|sit|stand|lie|lying|lay|jump|cycl|bik|fall|rest|sleep|eat|drink|climb|idle|still|wav)"
    r"(\w?ing|e|s)?|\w*stairs|\w{3,}ing|healthy|controls?"
)
#: Words that name nothing in particular.
FILLER_WORDS = vocabulary(
    "data raw signal signals value values log logs export csv dataset recordings all annotated labeled "
    "labelled"
)


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """Return the words and numbers in a name, in lower case.

    >>> words("leftWrist_acc2")
    ('left', 'wrist', 'acc', '2')
    """
    return tuple(word.lower() for word in _WORD.findall(name))


def bare_words(name: str) -> tuple[str, ...]:
    """Return the words of a column's name, without a unit in brackets."""
    return words(_BRACKETS.sub(" ", name)) or words(name)


def sensors_of(channels: Sequence[str], device: str) -> dict[str, dict[str, str]]:
    """Return each sensor's name, with the column of each of its axes.

    `device` is what the file's name or a column calls the sensor, and may be empty.

    >>> sensors_of(["x_acc", "y_acc", "pulse"], "watch")
    {'watch_acc': {'x': 'x_acc', 'y': 'y_acc'}, 'watch_pulse': {'': 'pulse'}}
    """
    stems: dict[str, dict[str, str]] = {}
    for channel in channels:
        stem, axis = _stem_and_axis(channel)
        if not axis:
            stem, axis = _axis_within_word(channel, channels) or (stem, axis)
        if axis in stems.get(stem, ()):  # the names differ only in their units
            stem, axis = channel, ""
        stems.setdefault(stem, {})[axis] = channel
    if device and not any(axis in AXES for axes in stems.values() for axis in axes):
        return {device: {"_".join(words(name)) if len(channels) > 1 else "": name for name in channels}}
    sensors: dict[str, dict[str, str]] = {}
    for stem, axes in stems.items():
        repeats_device = any(word[:3] == stem[:3] for word in words(device)) and len(stems) == 1
        name = device if repeats_device else "_".join(filter(None, [device, stem]))
        sensors[name or "signal"] = dict(sorted(axes.items(), key=lambda item: (len(item[0]), item[0])))
    return sensors


def _axis_within_word(channel: str, channels: Sequence[str]) -> tuple[str, str] | None:
    """Find the axis of "xacc" or "alx" by the columns that have the other two in its place."""
    name, known = "_".join(bare_words(channel)), {"_".join(bare_words(other)) for other in channels}
    for found in re.finditer("[xyz]", name):
        before, after = name[: found.start()], name[found.end() :]
        if all(before + axis + after in known for axis in "xyz"):
            return before + after, found[0]
    return None


def _stem_and_axis(channel: str) -> tuple[str, str]:
    parts = [word for word in bare_words(channel) if word not in FILLER_WORDS and word != "axis"]
    if parts and (glued := _GLUED_AXIS.fullmatch(parts[-1])):
        parts[-1:] = [_SHORT_SENSORS.get(glued[1], glued[1]), glued[2]]
    axes = [word for word in parts if word in AXES | _ANGLES] or [w for w in parts[-1:] if w.isdigit()]
    if not axes:
        return "_".join(parts) or channel, ""
    parts.remove(axes[-1])
    return "_".join(parts) or ("orientation" if axes[-1] in _ANGLES else ""), axes[-1]
