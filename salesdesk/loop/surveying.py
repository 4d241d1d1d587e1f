"""Keeps the map in step with the stored sources, history included, a few at a time."""

import asyncio
import logging
import math
import time
from collections.abc import Sequence

from salesdesk.intake.receiving import Intake
from salesdesk.loop.loading import load
from salesdesk.ports import Clock
from salesdesk.store import Store
from salesdesk.store.room import stops_all_work

log = logging.getLogger(__name__)

_AT_ONCE = 25  # sources
_TURN_SECONDS = 0.01  # after which the window has its turn


class Surveying:
    """The map is an index of the sources, as search is: it changes no record, so it needs no gate."""

    def __init__(self, store: Store, intake: Intake, clock: Clock) -> None:
        self._store = store
        self._intake = intake
        self._clock = clock

    async def catch_up(self) -> None:
        while not self._store.settings.paused and (sources := self._store.facts.unmapped(limit=_AT_ONCE)):
            await self._take_turn(sources)

    async def catch_up_on(self, company: str) -> None:
        """One customer's, ahead of the rest."""
        while sources := self._store.facts.unmapped_of(company):
            await self._take_turn(sources)

    async def _take_turn(self, sources: Sequence[str]) -> None:
        await load("salesdesk.memory.survey")
        self.survey(sources, until=time.monotonic() + _TURN_SECONDS)
        await asyncio.sleep(0)

    def survey(self, sources: Sequence[str], *, until: float = math.inf) -> None:
        from salesdesk.memory.survey import Survey

        with self._store.db.atomic():  # so that no source changes between being read and being ticked off
            survey, now = Survey(self._store, self._intake.directory), self._clock()
            for source in sources:
                try:
                    facts = survey.facts_in(source)
                except Exception as error:  # one bad message never blocks the rest
                    if stops_all_work(error):
                        raise
                    log.exception("%s could not be read for the map", source)
                    facts = []
                self._store.facts.settle(source, facts, now=now)
                if time.monotonic() > until:
                    break
