"""Hands each run to the code that does its kind of job."""

from collections.abc import Awaitable, Callable
from functools import cached_property
from typing import TYPE_CHECKING

from pydantic import JsonValue

from salesdesk.intake.receiving import Intake
from salesdesk.loop.loading import load
from salesdesk.loop.outgoing import Outgoing
from salesdesk.loop.own_notes import as_edit
from salesdesk.loop.requests import Requests
from salesdesk.loop.steps import Steps
from salesdesk.memory.library import Library
from salesdesk.memory.recall import Recall
from salesdesk.models.gateway import Gateway
from salesdesk.ports import Clock
from salesdesk.records.base import SourceId
from salesdesk.records.changes import Receipt, Status
from salesdesk.records.work import (
    Accept,
    Ask,
    CopyToCrm,
    Distil,
    Edit,
    File,
    Forget,
    Import,
    Improve,
    Mark,
    Nudge,
    PlaceAgain,
    PrepareMeeting,
    Publish,
    ReadOwnMail,
    ReadSource,
    Remind,
    Reverse,
    SaveNote,
    Withdraw,
)
from salesdesk.store import Store
from salesdesk.trust.improve import improve
from salesdesk.writing.moving import copy_to_crm
from salesdesk.writing.road import Road
from salesdesk.writing.shares import Shares
from salesdesk.writing.undo import Undo

if TYPE_CHECKING:
    from salesdesk.loop.asking import Asking
    from salesdesk.loop.events import Events, Judges
    from salesdesk.loop.preparing import Preparing
    from salesdesk.loop.reminding import Briefer, Reminding
    from salesdesk.loop.writes import Writes

_READING = ("salesdesk.loop.events", "salesdesk.reading.proposals", "salesdesk.checking.checker")
_PREPARING = ("salesdesk.loop.preparing", "salesdesk.day.preparation", "salesdesk.playbook.hints")
_SLOW_TO_LOAD: dict[type, tuple[str, ...]] = {
    Nudge: _READING,
    PrepareMeeting: _PREPARING,
    Ask: (*_PREPARING, "salesdesk.loop.asking"),
    Remind: ("salesdesk.loop.reminding", "salesdesk.day.preparation"),
}


class Jobs:
    def __init__(
        self,
        store: Store,
        intake: Intake,
        road: Road,
        outgoing: Outgoing,
        judges: Callable[[], "Judges"],
        gateway: Gateway,
        library: Library,
        recall: Recall,
        clock: Clock,
        briefer: "Briefer",
    ) -> None:
        self._briefer = briefer
        self._library = library
        self._recall = recall
        self._gateway = gateway
        self._outgoing = outgoing
        self._store = store
        self._intake = intake
        self._road = road
        self._judges = judges
        self._clock = clock

    @cached_property
    def _events(self) -> "Events":
        # The reader and its model are loaded only once there is something to read.
        from salesdesk.loop.events import Events

        return Events(
            self._store,
            self._intake,
            self._road,
            self._outgoing,
            self._writes,
            self._judges(),
            self._gateway,
            self._clock,
        )

    @cached_property
    def _writes(self) -> "Writes":
        from salesdesk.loop.writes import Writes

        return Writes(self._store, self._road, self._outgoing, self._gateway, self._clock)

    @cached_property
    def _preparing(self) -> "Preparing":
        from salesdesk.loop.preparing import Preparing

        return Preparing(self._store, self._intake, self._library, self._recall, self._road, self._writes)

    @cached_property
    def _asking(self) -> "Asking":
        from salesdesk.loop.asking import Asking

        readers = (self._store, self._intake, self._library, self._recall)
        return Asking(*readers, self._outgoing, self._writes, self._preparing, self._gateway, self._read)

    @cached_property
    def _reminding(self) -> "Reminding":
        from salesdesk.loop.reminding import Reminding

        return Reminding(self._store, self._intake, self._recall, self._road, self._writes, self._briefer)

    async def _read_own_mail(self, job: ReadOwnMail) -> None:
        from salesdesk.loop.own_mail import OwnMailReader

        await OwnMailReader(self._store, self._intake, self._library, self._recall, self._outgoing).read(job.mail)

    async def _read(self, source: SourceId, steps: Steps) -> None:
        await load(*_READING)
        await self._events.read(source, steps)

    async def perform(self, steps: Steps) -> JsonValue:
        await load(*_SLOW_TO_LOAD.get(type(steps.run.job), ()))
        requests = Requests(self._store, self._intake, self._road, self._outgoing.colleagues, steps.run)
        match job := steps.run.job:
            case ReadSource():
                await self._read(job.source, steps)
            case Ask():
                await self._asking.answer(job, steps)
            case PrepareMeeting():
                await self._preparing.unasked(job.meeting, steps)
            case Remind():
                await self._reminding.keep_current(job, steps)
            case ReadOwnMail():
                await self._read_own_mail(job)
            case Nudge():
                await self._events.nudge(job.source, steps)
            case PlaceAgain():
                last = await steps.do("place", lambda: self._intake.place_again(after=job.after))
                if isinstance(last, int):
                    requests.place_again(after=last)
            case Withdraw():
                await steps.do("withdraw", lambda: self._withdraw(job))
            case Distil():
                from salesdesk.loop.distilling import Distilling

                await Distilling(self._store, self._intake, self._writes, self._gateway).distil(job, steps)
            case Publish():
                await Shares(self._store).catch_up()
            case Forget():
                from salesdesk.loop.forgetting import forget

                return await forget(job.subject, self._store)
            case Improve():
                await steps.do("search", self._improve)
            case Edit():
                return await self._answer(steps, lambda: requests.edit(job))
            case SaveNote():
                edit = await as_edit(job, self._store, steps)
                return await self._answer(steps, lambda: requests.edit(edit))
            case Import():
                return await self._answer(steps, lambda: requests.import_rows(job))
            case CopyToCrm():
                return await self._answer(
                    steps, lambda: copy_to_crm(self._store, self._road, self._outgoing.crm, steps.run)
                )
            case Accept():
                return await self._answer(steps, lambda: requests.accept(job))
            case Reverse():
                return await self._answer(steps, lambda: requests.reverse(job))
            case Mark():
                return await self._answer(steps, lambda: requests.mark(job))
            case File():
                return await self._answer(steps, lambda: requests.file(job))
        return None

    async def _withdraw(self, job: Withdraw) -> None:
        if (change := self._store.changes.get(job.change)).status is Status.APPLIED:
            await Undo(self._store, self._road, now=self._clock()).withdraw(change)

    async def _improve(self) -> JsonValue:
        return {search.kind: search.result for search in improve(self._store, now=self._clock())}

    async def _answer(self, steps: Steps, request: Callable[[], Awaitable[list[Receipt]]]) -> JsonValue:
        """What a connected CRM's outage has kept from being done waits for it."""

        async def receipts() -> JsonValue:
            given = await request()
            troubled = (each.change for each in given if each.result in ("failed", "unknown"))
            self._outgoing.wait_for_crm([self._store.changes.get(id_) for id_ in troubled])
            return [receipt.model_dump(mode="json", exclude_defaults=True) for receipt in given]

        return await steps.do(steps.run.job.kind, receipts)
