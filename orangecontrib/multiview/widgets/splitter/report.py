"""View Splitter's report."""

from typing import Any

from ...core.exceptions import quoted
from .roles import ROLES
from .source_box import SOURCES
from .splitting import Split
from .tables_box import USES, describe_key, describe_rows


def report(widget: Any, split: Split) -> None:
    """Write the settings, the tables, the views and the warnings into the widget's report."""
    if split.summary is None:
        return
    roles = [(role.title, split.roles.get(name)) for name, role in ROLES.items()]
    roles.insert(list(ROLES).index("event") + 1, ("Happened if", split.roles.get("event_value")))
    roles.append(("Counted as missing", quoted(widget.missing_words)))
    widget.report_text_items("Settings", [("Views from", SOURCES[widget.source]), *roles])
    if len(split.sources) > 1:
        tables = [
            (
                source.name,
                USES[widget.tables.uses[source.name]],
                "columns" if source.turned else "rows",
                describe_key(source),
                describe_rows(source),
            )
            for source in split.sources
        ]
        header = "Table", "Used as", "Samples in", "Matched by", "Rows matched"
        widget.report_text_table("Tables", header, tables)
    rows = [
        (view, str(len(names)), f"{missing:.0f}", quoted(names))
        for (view, names), missing in zip(
            split.views.items(), split.summary.get_column("Rows missing"), strict=True
        )
    ]
    widget.report_text_table("Views", ("View", "Columns", "Rows missing", "Their names"), rows)
    widget.report_text_items("Warnings", [("Note", text) for text in split.warnings.values()])
