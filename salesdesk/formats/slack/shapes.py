"""The parts of Slack's JSON that are used. The API and an export write them alike."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from salesdesk.records.base import storable
from salesdesk.records.files import ChatUser


def _storable(value: object) -> object:
    """JSON may hold null for no text, and half of a surrogate pair where a text was cut short."""
    return storable(value) if isinstance(value, str) else "" if value is None else value


Text = Annotated[str, BeforeValidator(_storable)]
Id = Annotated[str, Field(pattern=r"^[A-Za-z0-9_]{1,64}$")]
Ts = Annotated[str, Field(pattern=r"^[0-9]{1,10}\.[0-9]{1,6}$")]


class Shape(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Names(Shape):
    real_name: Text = ""
    display_name: Text = ""
    email: Text = ""


class User(Shape):
    id: Id
    team_id: Text = ""
    name: Text = ""
    real_name: Text = ""
    profile: Names = Names()
    is_bot: bool | None = None
    is_restricted: bool | None = None  # a guest
    is_stranger: bool | None = None

    def as_chat_user(self, *, of_other_team: bool = False) -> ChatUser:
        return ChatUser(
            id=self.id,
            name=self.profile.real_name or self.real_name or self.profile.display_name or self.name,
            email=self.profile.email.strip().lower() or None,
            outsider=bool(of_other_team or self.is_restricted or self.is_stranger),
        )


class Conversation(Shape):
    id: Id
    name: Text = ""
    is_private: bool | None = None
    is_im: bool | None = None
    is_mpim: bool | None = None
    is_member: bool | None = None
    is_ext_shared: bool | None = None
    user: Text = ""  # the other person in a direct conversation, by the API
    members: tuple[Text, ...] | None = None  # in an export


class Edit(Shape):
    ts: Ts


class File(Shape):
    name: Text = ""


class Message(Shape):
    ts: Ts
    subtype: Text = ""
    user: Text = ""
    user_profile: Names | None = None
    bot_id: Text = ""
    text: Text = ""
    files: tuple[File, ...] | None = None
    edited: Edit | None = None
    thread_ts: Ts | None = None
    reply_count: int = 0
    latest_reply: Ts | None = None
    # In the record of an edit or a deletion: the message that it concerns.
    original_ts: Ts | None = None
    deleted_ts: Ts | None = None
    message: "Message | None" = None

    @property
    def parent_ts(self) -> str | None:
        """A parent carries its own `ts` as the thread's."""
        return None if self.thread_ts == self.ts else self.thread_ts

    @property
    def is_there(self) -> bool:
        """A deleted message that has replies leaves a tombstone."""
        return self.subtype != "tombstone"
