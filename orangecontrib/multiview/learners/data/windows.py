"""Keeps a model that was trained on windows of one size from predicting windows of another.

Their features have the same names, so nothing else would notice.
"""

from collections.abc import Iterable, Iterator

from Orange.data import Domain, Variable

from ..views.marks import lineage

#: On each feature of a window: the window's size in seconds.
WINDOW_KEY = "multiview_window"


def window_sizes(variables: Iterable[Variable]) -> Iterator[tuple[str, float]]:
    """Yield the name and the window size of each feature of windows that the variables come from."""
    for variable in variables:
        source = [*lineage(variable)][-1]
        if WINDOW_KEY in source.attributes:
            yield source.name, float(source.attributes[WINDOW_KEY])


def check_window_size(used: Iterable[Variable], domain: Domain) -> None:
    """Refuse new data whose windows have another size than those of a model's `used` features."""
    if not (trained := dict(window_sizes(used))):
        return
    for name, size in window_sizes(domain.attributes):
        if trained.get(name, size) != size:
            raise ValueError(
                f"The model was trained on windows of {trained[name]:g} s, but these are {size:g} s long. "
                f"Connect the model to Signal Windows, or set its Size to {trained[name]:g} s. "
                "In a script, pass like=model to window_signals."
            )
