"""Compares new recordings with those that a model was trained on: their files' names, and their sensors."""

from collections.abc import Callable, Collection, Mapping, Sequence

from ..data.spellings import match_categories
from ..exceptions import quoted
from .patterns import Pattern, within_folders
from .settings import Settings


def pattern_as_in_training(
    paths: Sequence[str], settings: Settings, propose: Callable[[], str]
) -> str | None:
    """Return the pattern of the model's study, unless the one that `propose` returns suits the files better.

    The model's comes first, because a few new files say less about their names than a whole study does.
    """
    texts = within_folders(settings.known_pattern) if settings.known_pattern else []
    text = next((text for text in texts if all(map(Pattern(text).match, paths))), None)
    if text is None or "{sensor}" not in text or not settings.known_sensors:
        return text
    # "{subject}_{recording}_{sensor}" fits "watch_ann_01" too, but takes "01" for the sensor.
    devices = set(settings.known_sensors.values())
    found = _count_known(text, paths, devices)
    return text if found == len(paths) or found >= max(1, _count_known(propose(), paths, devices)) else None


def _count_known(text: str, paths: Sequence[str], devices: Collection[str]) -> int:
    """In how many paths a pattern finds one of the devices. A column may add to its name after a "_"."""
    known = {device[:end] for device in devices for end, sign in enumerate(device + "_") if sign == "_"}
    named = [fields.sensor for fields in map(Pattern(text).match, paths) if fields and fields.sensor]
    matches = match_categories(set(named), sorted(known))
    return sum(name in matches for name in named)


def check_known_sensors(found: Mapping[str, str], known: Mapping[str, str]) -> list[str]:
    """Refuse recordings with none of a model's sensors, and return a warning if some seem to be misnamed.

    Both arguments map sensors to their devices.
    """
    matches = match_categories(found, list(known))
    strange = {sensor: device for sensor, device in found.items() if sensor not in matches}
    absent = {sensor: device for sensor, device in known.items() if sensor not in matches.values()}
    if not strange or not absent:  # a sensor may be missing, and a further one does no harm
        return []
    theirs, ours = sorted(set(absent.values())), sorted(set(strange.values()))
    if all(theirs + ours) and not match_categories(ours, sorted(set(known.values()))):
        noun, advice = "device", "Rename the files to match, or correct {sensor} in the Pattern."
    else:
        noun, theirs, ours = "sensor", sorted(absent), sorted(strange)
        advice = "Rename the files or their columns to match, or correct {sensor} in the Pattern."
    finding = (
        f"The model knows the {noun}{'s' * (len(theirs) > 1)} {quoted(theirs)}, "
        f"but these files name {quoted(ours)}"
    )
    if not matches:
        raise ValueError(f"{finding}. {advice}")
    return [f"{finding}, which it will not use. {advice}"]
