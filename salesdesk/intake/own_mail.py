"""Sets a mail to oneself aside, to be read as the person's own word. Only an account's sync may offer one."""

import re
from datetime import datetime
from email.parser import BytesHeaderParser
from email.utils import getaddresses

from salesdesk.intake.receiving import source_id
from salesdesk.records.away import OwnMail
from salesdesk.records.base import AccountId, RunId, stable_id
from salesdesk.records.files import Mail
from salesdesk.records.profile import Profile
from salesdesk.records.work import ReadOwnMail, Run
from salesdesk.store import Store
from salesdesk.store.runs import Priority

_LISTENING = "(own mail since)"  # beside the ids of mail folders
_VOUCHED = re.compile(r"(?i);\s*dmarc=pass\b")
_PARTIES = ("from", "sender", "to", "cc", "bcc")


def start_listening(store: Store, account: AccountId, now: datetime) -> None:
    """What was sent before the account's first sync is history."""
    if not store.accounts.cursor(account, _LISTENING):
        store.accounts.set_cursor(account, _LISTENING, now.replace(microsecond=0).isoformat())


def is_set_aside(mail: Mail, store: Store) -> bool:
    """Whether it is a copy of one that is, or may yet be, an instruction, and so no source."""
    own = store.own_mails.get(_id(mail))
    return bool(own and own.outcome != "filed")


def set_aside(mail: Mail, raw: bytes, store: Store, *, account: AccountId, arrived: datetime) -> bool:
    """For a mail in the account's Sent folder. False if it is to be filed like any other."""
    me, since = store.settings.profile, store.accounts.cursor(account, _LISTENING)
    sent = min(mail.date or arrived, arrived)
    if not since or sent < max(datetime.fromisoformat(since), me.created_at.replace(microsecond=0)):
        return False
    if not _is_to_oneself(mail, raw, me) or store.own_mails.get(id_ := _id(mail)):
        return False
    store.own_mails.save(OwnMail(id=id_, account=account, sent=sent, mail=mail))
    run = Run(id=RunId(stable_id("run", id_)), job=ReadOwnMail(mail=id_), created_at=sent)
    store.runs.add(run, priority=Priority.LIVE, due=sent)
    return True


def _id(mail: Mail) -> str:
    return stable_id("mail", source_id(mail))


def _is_to_oneself(mail: Mail, raw: bytes, me: Profile) -> bool:
    from salesdesk.formats.subjects import is_forward

    if mail.automatic or mail.draft or mail.authentication_failed or mail.invitation:
        return False
    if mail.forwarded or is_forward(mail.title) or not mail.to:
        return False
    if any(each.email not in me.emails for each in (mail.sender, *mail.to, *mail.cc)):
        return False
    # A blind copy, a delegate who sent it and a redirection show only in the headers.
    headers = BytesHeaderParser().parsebytes(raw)
    # Some services file incoming mail that bears our address under Sent. Only such mail has a receiver's verdict.
    verdict = headers["authentication-results"] or headers["received-spf"]
    if verdict and not _VOUCHED.search(str(verdict)):
        return False
    hidden = [str(value) for name in ("sender", "bcc") for value in headers.get_all(name, []) if str(value).strip()]
    is_redirected = any(f"resent-{name}" in headers for name in _PARTIES)
    return not is_redirected and all(address.lower() in me.emails for _, address in getaddresses(hidden) if hidden)
