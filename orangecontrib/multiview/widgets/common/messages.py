"""Fits messages to widgets: users' text stays text in tooltips, and advice for scripts goes."""

from html import escape

from AnyQt.QtCore import Qt
from Orange.widgets.widget import OWWidget
from orangewidget.utils.messages import _BoundMsg
from orangewidget.utils.messagewidget import MessagesWidget, MessageWidget

#: A message that serves both kinds of user ends with a sentence that starts like this.
ADVICE_FOR_SCRIPTS = " In a script, "


class _PlainMessage(_BoundMsg):
    """The widget's own bar shows `str(message)` as plain text, but the canvas shows `formatted` as HTML."""

    _text = ""

    @property
    def formatted(self) -> str:
        html = escape(self._text, quote=False).replace("\n", "<br/>")
        # Without a tag at the start, Qt would take the tooltip for plain text and show "&amp;".
        return html if html == self._text else f"<span>{html}</span>"

    @formatted.setter
    def formatted(self, text: str) -> None:
        self._text = text.partition(ADVICE_FOR_SCRIPTS)[0]

    def __str__(self) -> str:
        return self._text


def keep_messages_plain(widget: OWWidget) -> None:
    """Make every message of a new widget escape its text for the canvas."""
    for group in widget.message_groups:
        for message in vars(group).values():
            if isinstance(message, _BoundMsg):
                message.__class__ = _PlainMessage  # Orange has no hook for the class of its bound messages


def escape_summary(bar: MessagesWidget | None) -> None:
    """With several messages, the bar shows the gravest as HTML, and Orange does not escape it."""
    if bar is not None and (summary := bar.summarize()).textFormat == Qt.RichText:
        MessageWidget.setMessage(bar, summary._replace(text=escape(summary.text, quote=False)))
