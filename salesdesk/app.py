"""Wires a workspace together. With the command line, the only module that knows of connectors and the window."""

import locale
import logging
import os
import traceback
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import partial
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import TYPE_CHECKING, Any

from connectors.dictation import LocalSpeech
from connectors.services import Connectors
from salesdesk.desk import Desk
from salesdesk.desk.away import briefing_text
from salesdesk.desk.briefing import Today
from salesdesk.desk.context import Context, Progress
from salesdesk.home import pinned_time
from salesdesk.intake.receiving import Intake
from salesdesk.loop.accounts import AccountSync
from salesdesk.loop.colleagues import Colleagues
from salesdesk.loop.crm_sync import CrmSync
from salesdesk.loop.jobs import Jobs
from salesdesk.loop.outgoing import Outgoing
from salesdesk.loop.watchers import Watchers
from salesdesk.loop.worker import Worker
from salesdesk.memory.library import Library
from salesdesk.memory.recall import Recall
from salesdesk.models.gateway import Gateway, Trial
from salesdesk.ports import Clock, Models
from salesdesk.records.base import Language, stable_id
from salesdesk.records.errors import WrongCall
from salesdesk.records.models import Exam, LanguageModel
from salesdesk.records.policy import Policy
from salesdesk.records.proposals import Kind
from salesdesk.store import Store
from salesdesk.writing.crm_reader import CrmCalls, CrmReader
from salesdesk.writing.drafts import DraftFolder, DraftReader
from salesdesk.writing.remote import Remote
from salesdesk.writing.road import Road, Target
from salesdesk.writing.targets import built_in_targets

if TYPE_CHECKING:
    from salesdesk.loop.events import Judges


def built_in_judges() -> "Judges":
    from salesdesk.checking.checker import check
    from salesdesk.loop.events import Judges
    from salesdesk.reading.proposals import propose

    return Judges(propose, check)


def model_servers(workspace: str) -> Models:
    from connectors.models import ModelServers

    return ModelServers(workspace)


def open_desk(
    home: Path,
    *,
    clock: Clock | None = None,
    judges: Callable[[], "Judges"] = built_in_judges,
    targets: Callable[[Store, dict[Kind, Target]], Mapping[Kind, Target]] = lambda _, built_in: built_in,
    models: Callable[[str], Models] = model_servers,
    trial: Trial | None = None,
) -> Desk:
    """Opens the workspace in a folder, making an empty one if there is none. Close the desk when done."""
    clock = clock or chosen_clock()
    store = Store(home, Policy) if trial else Store(home)  # a trial's calls pass the real workspace's gateway
    intake = Intake(store, clock)
    workspace = stable_id("workspace", home.resolve())
    connectors = Connectors(workspace)
    gateway = Gateway(
        store, partial(models, workspace), clock, chosen=os.environ.get("SALESDESK_MODEL") or None, trial=trial
    )
    remote = Remote(store, connectors)
    drafts = DraftReader(store, remote, clock)
    crm_reader = CrmReader(store, CrmCalls(store, remote, connectors.writers), clock)
    built_in = built_in_targets(store, crm_reader, drafts, remote, connectors.writers)
    road = Road(store, targets(store, built_in))
    outgoing = Outgoing(store, drafts, remote, crm_reader, Colleagues(store, intake, crm_reader))
    library, draft_folder = Library(store, intake), DraftFolder(store)
    recall = Recall(store, intake, library, draft_folder.all, clock)
    jobs = Jobs(
        store, intake, road, outgoing, judges, gateway, library, recall, clock, lambda at: _briefing(context, at)
    )
    crm = CrmSync(store, crm_reader, clock)
    worker = Worker(store, road, clock, jobs.perform)
    new_sync = partial(
        AccountSync,
        store=store,
        intake=intake,
        remote=remote,
        road=road,
        drafts=drafts,
        crm=crm,
        worker=worker,
        clock=clock,
    )
    watchers = Watchers(store, intake, worker, clock, new_sync)
    context = Context(
        store,
        clock,
        intake,
        worker,
        watchers,
        draft_folder,
        library,
        recall,
        remote,
        crm,
        gateway,
        _examine,
        system_language(),
        LocalSpeech(home / "dictation"),
    )
    return Desk(context)


def _briefing(context: Context, morning: datetime) -> str:
    sections = Today(context).briefing_at(morning).sections
    return briefing_text({str(name): items for name, items in sections.items()}, context.words)


def chosen_clock() -> Clock:
    try:
        now = pinned_time()
    except ValueError as error:
        raise WrongCall("workspace.bad_now", value=os.environ["SALESDESK_NOW"]) from error
    return lambda: now or datetime.now(UTC)


async def _examine(gateway: Gateway, model: LanguageModel, progress: Progress | None) -> Exam:
    from salesdesk.evaluation.exam import examine

    return await examine(open_desk, gateway, model, progress)


def system_language() -> Language:
    """Windows sets none of these variables, and names its locale Japanese_Japan."""
    named = (os.environ.get(variable) for variable in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    name = next(filter(None, named), None) or locale.getlocale()[0] or ""
    return "ja" if name.lower().startswith("ja") else "en"


def system_zone() -> str:
    from tzlocal import get_localzone_name

    return get_localzone_name() or "UTC"


def log_to(home: Path) -> None:
    handler = _PrivateLog(home / "salesdesk.log", maxBytes=1_000_000, backupCount=1, encoding="utf-8", delay=True)
    handler.setFormatter(_WithoutMessages("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    # Libraries warn of odd files in those files' own words.
    handler.addFilter(lambda record: record.name.partition(".")[0] in ("salesdesk", "connectors", "ui"))
    logging.basicConfig(handlers=[handler], force=True)


class _PrivateLog(RotatingFileHandler):
    def _open(self) -> Any:
        Path(self.baseFilename).touch(0o600)
        return super()._open()


class _WithoutMessages(logging.Formatter):
    """An exception's message may quote a customer, so only its type and its traceback are kept."""

    def formatException(self, ei: Any) -> str:
        return "".join(traceback.format_tb(ei[2])) + str(ei[0].__name__)

    def format(self, record: logging.LogRecord) -> str:
        record.exc_text = None
        return super().format(record)
