"""A mail, a chat, minutes, a calendar entry or a document, as plain text."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QTextEdit

from salesdesk.records.crm import Address
from salesdesk.records.files import Attachment, Chat, Document, Event, Instruction, Mail, Minutes
from salesdesk.records.sources import Source
from salesdesk.words import Words
from ui.documents.places import open_document
from ui.errors import word_note
from ui.kit.dialog import Dialog
from ui.kit.layout import down
from ui.kit.text import Line, Text, one_line
from ui.session import Session
from ui.sources.thread import audience_of, author_of, quoted_look, write_thread

_LONGEST_TITLE = 120


def title_of(source: Source, words: Words) -> str:
    content = source.content
    if isinstance(content, Instruction) or (isinstance(content, Minutes) and content.jotted):
        return words(f"ui.source.said.{content.kind}", text=one_line(content.text[:_LONGEST_TITLE]))
    if isinstance(content, Chat) and content.text:
        return words("ui.chat.title", channel=content.title, text=one_line(content.text[:_LONGEST_TITLE]))
    return content.title or words("today.untitled")


def picture_of(source: Source) -> str:
    return "edit" if isinstance(source.content, Minutes) and source.content.jotted else source.content.kind


def open_source(session: Session, id_: str, quote: str = "") -> None:
    """At the quote: in the Documents view if a file still holds that text, and else as it was read."""
    is_document = isinstance(session.desk.sources.get(id_).content, Document)
    if is_document and (file := session.desk.documents.of_source(id_)):
        open_document(session, file.path, phrase=quote)
    else:
        SourceDialog(session, id_, quote)


def byline(session: Session, source: Source) -> str:
    content, when = source.content, session.when(source.at)
    match content:
        case Mail():
            sender = content.sender.name or content.sender.email
        case Instruction():
            sender = content.assistant
        case Chat():
            sender = author_of(content, session.words)
        case _:
            sender = ""
    return session.words("card.credit", speaker=sender, when=when) if sender else when


def addresses(people: Sequence[Address]) -> str:
    return ", ".join(f"{a.name} <{a.email}>" if a.name and a.email else a.name or a.email for a in people)


def unread_line(file: Attachment, words: Words) -> str:
    assert file.unread
    return words("ui.source.unread", name=file.name, why=word_note(file.unread, words))


class _Reading(QTextEdit):
    def __init__(self, source: Source, words: Words) -> None:
        super().__init__()
        self._place = 0
        self.setReadOnly(True)
        self.setAccessibleName(title_of(source, words))
        self.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextSelectableByMouse | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        QTimer.singleShot(0, self, self._centre)

    def _centre(self) -> None:
        cursor, bar = self.textCursor(), self.verticalScrollBar()
        cursor.setPosition(self._place)
        self.setTextCursor(cursor)
        bar.setValue(bar.value() + self.cursorRect().top() - self.viewport().height() // 3)


class ThreadText(_Reading):
    def __init__(self, session: Session, source: Source, quote: str) -> None:
        super().__init__(source, session.words)
        self._place = write_thread(QTextCursor(self.document()), session, source, quote)


class SourceText(_Reading):
    """With the first place that holds `quote` highlighted and in sight."""

    def __init__(self, source: Source, words: Words, quote: str = "") -> None:
        super().__init__(source, words)
        has_expired = source.content.kind == "mail" and source.placement and source.placement.parts
        gone = "policy.body_removed" if has_expired else "ui.source.not_kept"
        text = _body(source) if source.body_kept else words(gone)
        if quote not in text and quote not in source.content.title:
            text = source.text
        before, found, after = text.partition(quote) if quote else (text, "", "")
        cursor, spacing = QTextCursor(self.document()), QTextBlockFormat()
        spacing.setBottomMargin(2)
        cursor.setBlockFormat(spacing)
        cursor.insertText(before)
        self._place = cursor.position() if found else 0
        cursor.insertText(found, quoted_look())
        cursor.insertText(after, QTextCharFormat())


def _body(source: Source) -> str:
    content = source.content
    if not isinstance(content, Mail):
        return content.text
    attached = (f"── {file.name} ──\n{file.text}" for file in content.attachments if file.text)
    return "\n\n".join(filter(None, [content.text, content.forwarded.text if content.forwarded else "", *attached]))


def headers(session: Session, source: Source) -> Iterator[Line | Text]:
    content, words = source.content, session.words
    if isinstance(content, Chat):
        yield from (Line(line, "small") for line in audience_of(content, words))
        return
    lines = {}
    if isinstance(content, Mail):
        lines = {"from": addresses([content.sender]), "to": addresses(content.to), "cc": addresses(content.cc)}
    elif isinstance(content, Event):
        lines = {"people": addresses(content.people), "place": content.location}
    elif isinstance(content, Instruction):
        lines = {"from": content.assistant, "pointed": content.pointed}
    else:
        lines = {"file": getattr(content, "file_name", "")}
    yield Line(session.when(source.at), "small")
    yield from (Line(words(f"ui.source.{name}", value=value), "small") for name, value in lines.items() if value)
    if isinstance(content, Mail):
        yield from (Text(unread_line(file, words), "warning") for file in content.attachments[:5] if file.unread)


class SourceDialog(Dialog):
    def __init__(self, session: Session, id_: str, quote: str = "") -> None:
        source = session.desk.sources.get(id_)
        is_chat = isinstance(source.content, Chat)
        super().__init__(session, source.content.title if is_chat else title_of(source, session.words))
        head = down(*headers(session, source), gap=2)
        if is_chat:
            self.present(head, (ThreadText(session, source, quote), 1), width=640, height=480)
        elif isinstance(source.content, Event) and not source.content.text:
            self.present(head, width=560)
        elif isinstance(source.content, Instruction) or getattr(source.content, "jotted", False):
            self.present(head, (SourceText(source, self.words, quote), 1), width=560, height=320)
        else:
            self.present(head, (SourceText(source, self.words, quote), 1), width=720, height=600)
