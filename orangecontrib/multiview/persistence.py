"""The format version that every saved model carries."""

from typing import Any

#: Raise it when a fitted object's attributes change, and convert the older ones as they are read.
MODEL_FORMAT = 1


class Saved:
    """Puts the format ahead of the content, so a newer model is refused before any of it is misread."""

    saved_as: type | None = None  # by default, its own class

    def __reduce_ex__(self, _protocol: Any) -> tuple[Any, ...]:
        return blank_model, (MODEL_FORMAT, self.saved_as or type(self)), self.__getstate__()


def blank_model(model_format: int, kind: type) -> Any:
    """The object that pickle then fills. Saved files name this function."""
    if model_format > MODEL_FORMAT:
        raise ValueError(
            f"This model has format {model_format}, and this Orange3-MultiView reads up to {MODEL_FORMAT}. "
            "Update the add-on."
        )
    return object.__new__(kind)
