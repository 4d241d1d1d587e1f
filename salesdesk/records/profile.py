"""The person whose workspace this is."""

from datetime import date, datetime, time
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import AwareDatetime, Field

from salesdesk.records.base import Language, Record


class Profile(Record):
    name: str = Field(min_length=1)
    emails: tuple[str, ...] = Field(min_length=1)  # in lower case; the first is the usual one
    timezone: str
    language: Language
    created_at: AwareDatetime  # whatever is dated earlier is history
    currency: str = Field(pattern="^[A-Z]{3}$")  # for deals that name none
    theme: Literal["system", "light", "dark"] = "system"
    day_starts: time = time(9)
    day_ends: time = time(18)
    fiscal_year_starts: int = Field(default=1, ge=1, le=12)
    watched_folders: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()  # addresses and domains whose mail is never stored
    excluded_folders: tuple[str, ...] = ()  # names of folders that are never read
    excluded_channels: tuple[str, ...] = ()  # names or ids of chat channels that are never read
    direct_messages: bool = False  # whether the person's own, in chat, are read
    signature: str = Field(default="", max_length=2000)  # under every draft; empty means the name
    drafts_a_day: int = Field(default=20, ge=0)
    briefing_on_calendar: bool = False
    check_ins_on_calendar: bool = False

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    def day_of(self, moment: datetime) -> date:
        """The day that it falls on where the person is."""
        return moment.astimezone(self.zone).date()
