"""The marks that mail clients put before the subject of a reply or a forward."""

import re

_REPLY = r"(?:re|ｒｅ|返信|aw)(?:\[\d+\]|\^?\d+)?\s*[:：]"
_FORWARD = r"(?:(?:fwd?|ｆｗ|転送|wg|tr)\s*[:：]|【転送】)"
_TAGS = r"(?:\s*(?:\[[^\[\]]{0,60}\]|【[^【】]{0,60}】)){0,4}\s*"  # a mailing list's or a gateway's

_IS_REPLY = re.compile(rf"{_TAGS}{_REPLY}", re.IGNORECASE)
_IS_FORWARD = re.compile(rf"{_TAGS}(?:{_FORWARD}|\[fwd?:)", re.IGNORECASE)
_REPLY_MARKS = re.compile(rf"^(?:\s*{_REPLY})+\s*", re.IGNORECASE)
_MARKS = re.compile(rf"^(?:\s*(?:{_REPLY}|{_FORWARD}))+\s*", re.IGNORECASE)


def is_reply(subject: str) -> bool:
    return _IS_REPLY.match(subject) is not None


def is_forward(subject: str) -> bool:
    return _IS_FORWARD.match(subject) is not None


def without_reply_marks(subject: str) -> str:
    return _REPLY_MARKS.sub("", subject)


def without_marks(subject: str) -> str:
    """Without those of forwards either."""
    return _MARKS.sub("", subject)
