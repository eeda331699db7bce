"""A study's windows as a marked table."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, Variable

from ...core.data.spellings import first_spellings
from ...core.exceptions import numbered, quoted
from ...core.signals.labels import are_classes
from ...core.signals.settings import Settings
from ...core.signals.study import Study
from ...core.signals.survey import Survey
from ..data.formulas import as_text, is_like_formula
from ..data.windows import WINDOW_KEY
from ..views.marks import ROLE_KEY, SPAN_KEY, STORED_ROLES, VIEWS_KEY
from .recipe import RECIPE_KEY, recipe_to_store

SUBJECT, RECORDING, START, END = "Subject", "Recording", "Start", "End"


def windows_table(study: Study, settings: Settings, survey: Survey, roles: Mapping[str, str]) -> Table:
    """Return a row for each window. Splits go by subject, else by recording, else by time with a gap.

    `roles` are those of the columns that were not left to a guess.
    """
    cuts = [cut for cut in study.cuts if len(cut.starts)]
    counts = [len(cut.starts) for cut in cuts]
    metas: dict[Variable, np.ndarray] = {}
    if any(cut.subject for cut in cuts):
        if nameless := [cut.name for cut in cuts if not cut.subject]:
            raise ValueError(
                f"Some recordings have a subject, but these have none: {quoted(nameless)}. "
                "Check {subject} in the Pattern."
            )
        names = [cut.subject for cut in cuts]
        subject, codes = _categories(SUBJECT, [names[first] for first in first_spellings(names)])
        metas[subject] = np.repeat(codes, counts)
    recording, codes = _categories(RECORDING, numbered(cut.name for cut in cuts))
    metas[recording] = np.repeat(codes, counts)
    if group := next((variable for variable in metas if len(variable.values) > 1), None):
        group.attributes[ROLE_KEY] = STORED_ROLES["subject"]
    start, end = (ContinuousVariable(name, number_of_decimals=3) for name in (START, END))
    start.attributes.update({ROLE_KEY: "time", SPAN_KEY: float(settings.size)})
    metas[start] = np.concatenate([cut.origin + cut.starts for cut in cuts])
    metas[end] = metas[start] + settings.size

    columns = [(view, f"{view} {name}") for view, names in study.views.items() for name in names]
    reserved = [variable.name for variable in metas]
    label_name, *names = numbered([*reserved, study.label_name, *(n for _, n in columns)])[len(reserved) :]
    attributes = [ContinuousVariable(as_text(name)) for name in names]
    for variable, (sensor, _) in zip(attributes, columns, strict=True):
        view = (settings.views == "device" and study.devices[sensor]) or sensor
        variable.attributes.update({VIEWS_KEY: [view], WINDOW_KEY: float(settings.size)})
    target, y = _target(study, as_text(label_name), settings)
    # A pattern that was proposed for a single subject may spell out that subject's name.
    reusable = survey.pattern if settings.pattern or len({cut.subject for cut in cuts}) > 1 else ""
    start.attributes[RECIPE_KEY] = recipe_to_store(
        settings, reusable, study.devices, roles, target and _kind(target)
    )
    facts = {
        "Pattern": survey.pattern,
        **_origin_of_pattern(survey, settings),
        "Window": f"{settings.size:g} s long, one every {settings.step:g} s",
        "Times": "; ".join(
            dict.fromkeys(c.rpartition(",")[0] or c for cut in cuts for c in cut.clocks.values())
        ),
        "Labels": "none" if target is None else f"{_kind(target)} from {study.label_source}",
        "Splits": f"by {group.name.lower()}" if group else "in time order, with a gap",
    }
    return Table.from_numpy(
        Domain(attributes, target, list(metas)),
        study.take_features(),
        y,
        np.column_stack(list(metas.values())).astype(object),
        attributes=facts,
    )


def _origin_of_pattern(survey: Survey, settings: Settings) -> dict[str, str]:
    """With a model, a pattern that the user did not write has two possible sources."""
    if settings.pattern or not settings.known_pattern:
        return {}
    return {"Pattern from": "the model" if survey.is_from_model else "these files, not the model"}


def _kind(target: Variable) -> str:
    return "classes" if target.is_discrete else "numbers"


def _categories(
    name: str, texts: Sequence[str] | np.ndarray, more: Iterable[str] = ()
) -> tuple[DiscreteVariable, np.ndarray]:
    def order(text: str) -> tuple[bool, float, str]:
        # Save Data's type annotations list all values in one cell, which must not start like a formula.
        return is_like_formula(text), len(text) if text.isdigit() else np.inf, text

    values = sorted({*texts, *more} - {""}, key=order)
    codes = {text: float(code) for code, text in enumerate(values)} | {"": np.nan}
    return DiscreteVariable(name, map(as_text, values)), np.array([codes[text] for text in texts])


def _target(study: Study, name: str, settings: Settings) -> tuple[Variable | None, np.ndarray | None]:
    labels, kind = [cut.labels for cut in study.cuts], settings.target
    if not any(each.seen for each in labels):
        return None, None
    if kind == "classes" or (kind is None and are_classes(labels)):
        classes = [each.classes for each in labels if each.classes is not None]
        if len(classes) < len(labels):
            raise ValueError(
                f"The labels from {study.label_source} have too many different values to be classes. If they "
                "are meant as numbers, correct the cells that are not, such as those with decimal commas."
            )
        texts, seen = np.concatenate(classes), {text for each in labels for text in each.seen}
        if not (texts != "").any():
            raise ValueError(
                f"No window has a label, because none of {quoted(sorted(seen))} fills enough of one. "
                "Choose a smaller Size, or lower 'Label must fill'. In a script, that is the purity."
            )
        if lost := sorted(seen.difference(texts, settings.classes)):
            study.warnings.append(
                f"No window has the label {quoted(lost)}, because it never fills enough of one. "
                "A smaller Size would keep such short events."
            )
        # Orange's own widgets predict only the classes that the data lists, so the model's are added.
        return _categories(name, texts, () if seen.isdisjoint(settings.classes) else settings.classes)
    numbers = [each.numbers for each in labels if each.numbers is not None]
    if len(numbers) < len(labels):
        found = sorted(next(each.seen for each in labels if each.numbers is None))
        raise ValueError(
            f"The labels from {study.label_source} are not all numbers: {quoted(found)}. "
            "Set their Kind to Classes."
        )
    return ContinuousVariable(name), np.round(np.concatenate(numbers), 9)
