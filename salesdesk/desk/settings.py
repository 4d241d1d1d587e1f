"""Making a workspace, and the person's own settings."""

import os
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import TypeAdapter, ValidationError

from salesdesk.desk import login
from salesdesk.desk.context import Context
from salesdesk.desk.values import mailbox
from salesdesk.grammar.workdays import country_of, currency_of
from salesdesk.loop.watchers import INBOX
from salesdesk.records.base import Language
from salesdesk.records.errors import Problem, WrongCall
from salesdesk.records.profile import Profile
from salesdesk.records.rules import Rule
from salesdesk.trust.rules import check_rules, starter_rules

_APRIL = 4  # when most Japanese companies' fiscal year starts
_LOGIN = "start_at_login"


class SettingsDesk:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store

    @property
    def is_new(self) -> bool:
        """Until `set_up`, nothing else on the desk may be used but `words`, `check_person` and `rules.starters`."""
        return not self._store.settings.has_profile

    @property
    def profile(self) -> Profile:
        return self._context.me

    @property
    def now(self) -> datetime:
        return self._context.now

    @property
    def paused(self) -> bool:
        return self._store.settings.paused

    @property
    def start_at_login(self) -> bool:
        return login.starts_at_login(self._store.home)

    @property
    def inbox(self) -> Path:
        """The folder that is always watched."""
        return self._store.home / INBOX

    def check_person(self, *, name: str, emails: Sequence[str], timezone: str, language: Language) -> None:
        """Raises what `set_up` would raise for these, and stores nothing."""
        now = self._context.clock()
        _profile(name=name, emails=emails, timezone=timezone, language=language, created_at=now, currency="USD")

    def set_up(
        self, *, name: str, emails: Sequence[str], timezone: str, language: Language, approve: Sequence[Rule] = ()
    ) -> None:
        """Makes the workspace. A kind with no rule in `approve` waits as questions until it has one."""
        zone_named(timezone)
        check_rules(approve)
        now = self._context.clock()
        profile = _profile(
            name=name,
            emails=emails,
            timezone=timezone,
            language=language,
            created_at=now,
            currency=currency_of(timezone),
            fiscal_year_starts=_APRIL if country_of(timezone) == "JP" else 1,
        )
        with self._store.db.atomic():
            if not self.is_new:
                raise Problem("workspace.exists", home=str(self._store.home))
            self._store.settings.set("profile", profile.model_dump(mode="json"))
            for rule in starter_rules():
                if approved := next((own for own in approve if own.kind is rule.kind), None):
                    self._store.rules.add(approved, cause="approved", by=profile.name, at=now)
                else:
                    self._store.rules.add(rule.but(mode="ask"), cause="starter", by=None, at=now)
        self.inbox.mkdir(0o700, exist_ok=True)

    def update(self, **fields: Any) -> None:
        """Changes fields of the profile and `start_at_login`, all or none."""
        if unknown := fields.keys() - (settable := Profile.model_fields.keys() - {"created_at"} | {_LOGIN}):
            raise WrongCall("values.unknown_field", field=min(unknown), fields=", ".join(sorted(settable)))
        at_login = fields.pop(_LOGIN, None)
        profile = _profile(**self.profile.model_dump() | fields)
        for folder in set(profile.watched_folders) - set(self.profile.watched_folders):
            if not os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir may raise)
                raise Problem("settings.no_folder", folder=folder)
        if at_login is not None:
            login.start_at_login(self._store.home, _switch(_LOGIN, at_login))
        self._store.settings.set("profile", profile.model_dump(mode="json"))

    def pause(self, paused: bool) -> None:
        """While paused, sources are still stored but not read, and nothing is written unasked."""
        self._store.settings.set("paused", paused)


def _profile(**fields: Any) -> Profile:
    zone_named(fields["timezone"])
    fields["name"] = fields["name"].strip()
    fields["signature"] = "\n".join(line.rstrip() for line in fields.get("signature", "").splitlines()).strip("\n")
    fields["emails"] = tuple(dict.fromkeys(map(mailbox, fields["emails"])))
    fields["excluded"] = tuple(mailbox(item, domains=True) for item in fields.get("excluded", ()))
    folders = (str(Path(folder).absolute()) for folder in fields.get("watched_folders", ()) if str(folder).strip())
    fields["watched_folders"] = tuple(dict.fromkeys(folders))
    try:
        profile = Profile(**fields)
    except ValidationError as error:
        field = str(error.errors()[0]["loc"][0])
        if not fields[field]:
            raise WrongCall("values.required", field=field) from error
        raise WrongCall("values.invalid", field=field, value=str(fields[field])) from error
    if profile.day_starts.tzinfo or profile.day_ends.tzinfo or profile.day_starts >= profile.day_ends:
        raise WrongCall("settings.hours")
    return profile


def _switch(field: str, value: object) -> bool:
    try:
        return TypeAdapter(bool).validate_python(value)
    except ValidationError as error:
        raise WrongCall("values.invalid", field=field, value=str(value)) from error


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise WrongCall("settings.unknown_zone", zone=name) from error
