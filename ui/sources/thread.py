"""A chat message among the others of its thread, as plain text."""

from collections.abc import Iterator

from PySide6.QtGui import QTextBlockFormat, QTextCharFormat, QTextCursor

from salesdesk.records.files import Chat
from salesdesk.records.sources import Source
from salesdesk.words import Words
from ui.session import Session
from ui.theme import colour

_INDENT, _GAP = 20, 14


def author_of(chat: Chat, words: Words) -> str:
    return chat.author.name or words("ui.chat.someone")


def audience_of(chat: Chat, words: Words) -> Iterator[str]:
    yield words(f"ui.chat.{chat.audience}")
    if chat.shared:
        yield words("ui.chat.shared")


def write_thread(cursor: QTextCursor, session: Session, opened: Source, quote: str) -> int:
    """Gives the place of the quote in the opened message, or else of that message."""
    words, place, thread = session.words, 0, session.desk.sources.thread(opened)
    for n, source in enumerate(thread):
        chat, is_opened = source.content, source.id == opened.id
        assert isinstance(chat, Chat)
        body, head = QTextBlockFormat(), QTextBlockFormat()
        body.setLeftMargin(_INDENT if n and chat.thread_ts else 0)
        body.setBottomMargin(2)
        head.merge(body)
        head.setTopMargin(_GAP if n else 0)
        cursor.insertBlock(head) if n else cursor.setBlockFormat(head)
        start = cursor.position()
        cursor.insertText(author_of(chat, words), _look("accent_ink" if is_opened and thread[1:] else "", bold=True))
        when = session.when(source.at)
        cursor.insertText("  " + (words("ui.chat.edited", when=when) if chat.edited else when), _look("muted"))
        cursor.insertBlock(body)
        place = start if is_opened else place
        if not source.body_kept:
            cursor.insertText(words("ui.chat.deleted" if chat.deleted else "ui.source.not_kept"), _look("muted"))
            continue
        before, found, after = chat.text.partition(quote) if quote and is_opened else (chat.text, "", "")
        cursor.insertText(before, _look())
        place = cursor.position() if found else place
        cursor.insertText(found, quoted_look())
        cursor.insertText(after, _look())
    return place


def quoted_look() -> QTextCharFormat:
    look = _look("accent_ink", bold=True)
    look.setBackground(colour("accent_soft"))
    return look


def _look(ink: str = "", *, bold: bool = False) -> QTextCharFormat:
    look = QTextCharFormat()
    if ink:
        look.setForeground(colour(ink))
    if bold:
        look.setFontWeight(600)
    return look
