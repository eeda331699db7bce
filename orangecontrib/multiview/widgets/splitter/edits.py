"""The user's changes to the proposed views."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from ...core.data.text import match_spellings
from ...core.views.detection import Proposal
from ...learners.views.marks import views_by_column


@dataclass
class Edits:
    """The user's changes to the proposal. As differences, they also fit a file with more columns."""

    renamed: dict[str, str] = field(default_factory=dict)  # a proposed view's new name; "" deletes it
    moved: dict[str, list[str]] = field(default_factory=dict)  # a column's views

    def apply(self, proposal: Proposal, columns: Iterable[str]) -> Proposal:
        """The edited views."""
        proposed = views_by_column(proposal)
        views: Proposal = {}
        for column in columns:
            names = self.moved.get(column)
            for view in (
                (self.renamed.get(v, v) for v in proposed.get(column, ())) if names is None else names
            ):
                if view and views.setdefault(view, [])[-1:] != [column]:
                    views[view].append(column)
        return views

    def rename(self, proposal: Proposal, old: str, new: str) -> None:
        """Rename a view. An existing name merges the two, and "" deletes it."""
        self.renamed.update({view: new for view in proposal if self.renamed.get(view, view) == old})
        for views in self.moved.values():
            views[:] = [new if view == old else view for view in views if new or view != old]

    def clear(self) -> None:
        """Back to the proposal."""
        self.renamed.clear()
        self.moved.clear()

    def left_out(self, proposal: Proposal) -> set[str]:
        """The columns that the user unticked, or whose view the user deleted."""
        deleted = (names for view, names in proposal.items() if self.renamed.get(view) == "")
        return {column for column, views in self.moved.items() if not views}.union(*deleted)

    def respellings(self, proposal: Proposal, columns: Collection[str]) -> "Respellings":
        """How this data spells the edited views and columns, where it spells them differently."""
        views, moved = match_spellings(self.renamed, proposal), match_spellings(self.moved, columns)
        return _changes(views), _changes(moved)

    def respell(self, respellings: "Respellings") -> None:
        """Follow the views and columns to their new spellings."""
        views, columns = respellings
        self.renamed.update({new: self.renamed.pop(old) for old, new in views.items() if old in self.renamed})
        self.moved.update({new: self.moved.pop(old) for old, new in columns.items() if old in self.moved})


Respellings = tuple[Mapping[str, str], Mapping[str, str]]


def _changes(matches: Mapping[str, str]) -> dict[str, str]:
    return {old: new for old, new in matches.items() if old != new}
