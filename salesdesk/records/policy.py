"""What an administrator has locked. docs/it-review.md describes the file."""

import os
from pathlib import PurePath, PurePosixPath, PureWindowsPath
from typing import Annotated, Literal
from urllib.parse import unquote, urlsplit

from pydantic import AfterValidator, Field, StrictBool

from salesdesk.records.base import Note, Record, note
from salesdesk.records.errors import Problem
from salesdesk.records.proposals import Kind
from salesdesk.records.rules import Mode, Rule

USUAL_TRACE_DAYS = 180
_STRICTEST_FIRST: tuple[Mode, ...] = ("off", "ask", "auto")


def _parts(url: str) -> list[object]:
    """Its scheme, host, port and each step of its path. Raises `ValueError`."""
    parts = urlsplit(url.strip())
    steps = [step for step in unquote(parts.path).replace("\\", "/").split("/") if step]
    if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc or ".." in steps:
        raise ValueError("expected an address such as https://llm.example.com")
    return [parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80), *steps]


def _address(url: str) -> str:
    _parts(url)
    return url


def _whole_path(folder: str) -> str:
    if not (PureWindowsPath(folder).is_absolute() or PurePosixPath(folder).is_absolute()):
        raise ValueError("expected a whole path")
    return folder


Days = Annotated[int, Field(strict=True, ge=1, le=36_500)]


class _Models(Record):
    allow: tuple[Annotated[str, AfterValidator(_address)], ...] | None = None
    local_only: StrictBool = False


class _Switch(Record):
    allow: StrictBool = True


class _Sharing(_Switch):
    folder: Annotated[str, AfterValidator(_whole_path)] | None = None


class _Retention(Record):
    mail_days: Days | None = None
    trace_days: Days | None = None


class PolicyFile(Record):
    models: _Models = _Models()
    sharing: _Sharing = _Sharing()
    mcp: _Switch = _Switch()
    rules: dict[Kind | Literal["all"], Mode] = {}
    retention: _Retention = _Retention()


class Policy(Record):
    """Of several files the strictest word holds. While one is malformed all is locked, and nothing is deleted."""

    files: tuple[PolicyFile, ...] = ()
    paths: tuple[str, ...] = ()
    fault: Note | None = None

    @property
    def local_only(self) -> bool:
        return bool(self.fault) or any(file.models.local_only for file in self.files)

    @property
    def mail_days(self) -> int | None:
        stated = (file.retention.mail_days for file in self.files)
        return None if self.fault else min(filter(None, stated), default=None)

    @property
    def trace_days(self) -> int | None:
        """A trace holds what a model was shown, so it never outlasts mail."""
        if self.fault:
            return None
        stated = min(filter(None, (file.retention.trace_days for file in self.files)), default=USUAL_TRACE_DAYS)
        return min(stated, self.mail_days or stated)

    def loosest(self, kind: Kind) -> Mode:
        modes: list[Mode] = [file.rules.get(kind) or file.rules.get("all", "auto") for file in self.files]
        modes.append("ask" if self.fault else "auto")
        return min(modes, key=_STRICTEST_FIRST.index)

    def bound(self, rule: Rule) -> Rule:
        mode = min(rule.mode, self.loosest(rule.kind), key=_STRICTEST_FIRST.index)
        return rule if mode == rule.mode else rule.but(mode=mode)

    def against_rule(self, rule: Rule) -> Note | None:
        if self.bound(rule) == rule:
            return None
        return self.fault or note(f"policy.rule_{self.loosest(rule.kind)}", kind=rule.kind)

    def against_model(self, url: str) -> Note | None:
        for allowed in (file.models.allow for file in self.files):
            if allowed is not None and not any(_is_under(url, each) for each in allowed):
                return note("policy.model", allowed=", ".join(allowed)) if allowed else note("policy.no_models")
        return self.fault

    def against_sharing(self, folder: PurePath | str) -> Note | None:
        for sharing in (file.sharing for file in self.files):
            if not sharing.allow:
                return note("policy.no_sharing")
            if sharing.folder and _real(sharing.folder) != _real(folder):
                return note("policy.sharing_folder", folder=sharing.folder)
        return self.fault

    def against_mcp(self) -> Note | None:
        return self.fault if all(file.mcp.allow for file in self.files) else note("policy.no_mcp")


def refuse(objection: Note | None) -> None:
    if objection:
        raise Problem.saying(objection)


def _is_under(url: str, allowed: str) -> bool:
    if "://" not in url:
        url = f"{'http' if url.strip().startswith(('localhost', '127.', '[::1]')) else 'https'}://{url.strip()}"
    try:
        return _parts(url)[: len(start := _parts(allowed))] == start
    except ValueError:
        return False


def _real(folder: PurePath | str) -> str:
    return os.path.normcase(os.path.realpath(folder))
