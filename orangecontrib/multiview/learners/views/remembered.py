"""What a widget's learner remembers of the data it saw, for tables from upstream of View Splitter."""

from dataclasses import dataclass, replace
from typing import Self

from Orange.data import Domain, Table

from ...core.exceptions import quoted
from ...core.views.selection import by_name
from ...persistence import Saved
from .assignment import candidates, columns_of_table, reserved_columns
from .marks import Marks, lineage, marks_of


@dataclass(frozen=True)
class Remembered(Saved):
    """Marks under the names of the columns as they were read, and the target."""

    marks: Marks
    target: str | None

    @classmethod
    def of(cls, domain: Domain, marks: Marks | None = None) -> Self:
        """Remember a marked domain, whose `marks` may have been read already."""
        marks = marks or marks_of(domain)
        roots = {v.name: [*lineage(v)][-1].name for v in domain.attributes if v.compute_value is not None}
        views = {
            view: list(dict.fromkeys(roots.get(name, name) for name in names))
            for view, names in marks.views.items()
        }
        return cls(replace(marks, views=views), _target_name(domain))

    @classmethod
    def of_roles(cls, domain: Domain) -> Self:
        """Remember only the group and the time, for a learner that needs no views."""
        return cls(replace(marks_of(domain), views={}), None)

    def views_in(self, data: Table) -> dict[str, list[str]]:
        """The views that the table has columns of. A preprocessor may have dropped some."""
        columns = columns_of_table(candidates(data), reserved_columns(data, Marks()))
        found = {
            view: tuple(sorted({position for name in names for position in columns.named(name)}))
            for view, names in self.marks.views.items()
        }
        return by_name({view: positions for view, positions in found.items() if positions}, columns.names)

    def complete(self, marks: Marks, data: Table) -> Marks:
        """The table's own marks, with what they lack filled in."""
        if not self.marks.views:
            return self._with_roles(marks, data)
        views = self.views_in(data)
        if not views and marks.views:
            return marks  # it is other data altogether
        if not views:
            raise ValueError(
                f"The data has no column of the views {quoted(self.marks.views)}. Use View Splitter on it."
            )
        if not marks.views and self.target not in (None, _target_name(data.domain)):
            raise ValueError(
                f"The views were made for the target '{self.target}', but this data's target is "
                f"'{_target_name(data.domain)}'. Connect View Splitter's output instead."
            )
        return self._with_roles(replace(marks, views=marks.views or views), data)

    def _with_roles(self, marks: Marks, data: Table) -> Marks:
        marks = Marks(marks.views, marks.group or self.marks.group, marks.time or self.marks.time)
        for name, role in marks.roles.items():
            if name not in data.domain:
                raise ValueError(
                    f"The {role} column '{name}' does not exist here. Without it, the scores would be too "
                    "good. Connect View Splitter's output instead."
                )
        return marks


def _target_name(domain: Domain) -> str | None:
    return " and ".join(sorted(variable.name for variable in domain.class_vars)) or None
