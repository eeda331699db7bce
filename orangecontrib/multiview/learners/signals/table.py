"""A study's windows as a marked table."""

from collections.abc import Iterable, Sequence

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, Variable

from ...core.data.spellings import first_spellings
from ...core.exceptions import numbered, quoted
from ...core.signals.labels import are_classes
from ...core.signals.settings import Settings
from ...core.signals.study import Study
from ..views.marks import ROLE_KEY, SPAN_KEY, STORED_ROLES, VIEWS_KEY

SUBJECT, RECORDING, START, END = "Subject", "Recording", "Start", "End"


def windows_table(study: Study, settings: Settings, pattern: str) -> Table:
    """Return a row for each window. Splits go by subject, else by recording, else by time with a gap."""
    cuts = [cut for cut in study.cuts if len(cut.starts)]
    counts = [len(cut.starts) for cut in cuts]
    metas: dict[Variable, np.ndarray] = {}
    if any(cut.subject for cut in cuts):
        if nameless := [cut.name for cut in cuts if not cut.subject]:
            raise ValueError(f"Some recordings have a subject, but these have none: {quoted(nameless)}.")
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
    attributes = [ContinuousVariable(name) for name in names]
    for variable, (view, _) in zip(attributes, columns, strict=True):
        variable.attributes[VIEWS_KEY] = [view]
    target, y = _target(study, label_name, settings)
    facts = {
        "Pattern": pattern,
        "Window": f"{settings.size:g} s, every {settings.step:g} s",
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


def _kind(target: Variable) -> str:
    return "classes" if target.is_discrete else "numbers"


def _categories(
    name: str, texts: Sequence[str] | np.ndarray, more: Iterable[str] = ()
) -> tuple[DiscreteVariable, np.ndarray]:
    values = sorted({*texts, *more} - {""}, key=lambda text: (len(text) if text.isdigit() else np.inf, text))
    codes = {text: float(code) for code, text in enumerate(values)} | {"": np.nan}
    return DiscreteVariable(name, values), np.array([codes[text] for text in texts])


def _target(study: Study, name: str, settings: Settings) -> tuple[Variable | None, np.ndarray | None]:
    labels, kind = [cut.labels for cut in study.cuts], settings.target
    if not any(each.seen for each in labels):
        return None, None
    if kind == "classes" or (kind is None and are_classes(labels)):
        classes = [each.classes for each in labels if each.classes is not None]
        if len(classes) < len(labels):
            raise ValueError(
                f"The labels from {study.label_source} have too many different values for classes. If they "
                "are numbers, correct those that are not, such as ones with decimal commas."
            )
        # Orange predicts only classes that the data knows, so those that won no window are kept.
        seen = {text for each in labels for text in each.seen}
        earlier = () if seen.isdisjoint(settings.classes) else settings.classes
        return _categories(name, np.concatenate(classes), [*seen, *earlier])
    numbers = [each.numbers for each in labels if each.numbers is not None]
    if len(numbers) < len(labels):
        found = sorted(next(each.seen for each in labels if each.numbers is None))
        raise ValueError(f"The labels from {study.label_source} are not all numbers: {quoted(found)}.")
    return ContinuousVariable(name), np.round(np.concatenate(numbers), 9)
