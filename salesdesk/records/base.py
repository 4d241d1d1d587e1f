"""What all records share: immutability, identifiers, and sentences that are worded later."""

import hashlib
from typing import Literal, NewType, Self

from pydantic import BaseModel, ConfigDict

CompanyId = NewType("CompanyId", str)
ContactId = NewType("ContactId", str)
DealId = NewType("DealId", str)
TaskId = NewType("TaskId", str)
ActivityId = NewType("ActivityId", str)
DraftId = NewType("DraftId", str)
HoldId = NewType("HoldId", str)
DocumentId = NewType("DocumentId", str)
LessonId = NewType("LessonId", str)
AccountId = NewType("AccountId", str)
SourceId = NewType("SourceId", str)
ChangeId = NewType("ChangeId", str)
RunId = NewType("RunId", str)

Language = Literal["ja", "en"]
Side = Literal["us", "them"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def but(self, **fields: object) -> Self:
        """A copy with other values, which are not validated."""
        return self.model_copy(update=fields)


class Note(Record):
    """A sentence for a person, kept as a translation key so that it shows in whichever language they use."""

    key: str
    values: dict[str, str | int] = {}


def note(key: str, /, **values: str | int) -> Note:
    return Note(key=key, values=values)


def stable_id(prefix: str, *parts: object) -> str:
    """An id that depends only on what it names, so that repeating a create finds the first one."""
    digest = hashlib.sha256("\0".join(map(str, parts)).encode("utf-8", "replace")).hexdigest()
    return f"{prefix}-{digest[:12]}"


def storable(text: str) -> str:
    """With "?" for each lone surrogate, such as a file name's undecodable byte, which UTF-8 and SQLite refuse."""
    return text.encode("utf-8", "replace").decode()
