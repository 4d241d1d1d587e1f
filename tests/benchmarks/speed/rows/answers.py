"""Searching, opening a deal and undoing, in the real window, each until it is painted."""

import asyncio
from statistics import quantiles

from tests.benchmarks.speed.bench import Figure
from tests.benchmarks.speed.driving import Stopwatch, drive, settled
from tests.benchmarks.speed.screen import NO_SCREEN, screen
from tests.benchmarks.speed.workspaces import deals_to_open

MILLISECONDS = 50
_COMMON = ["the", "meeting", "pricing", "best regards", "contract review", "se"]
_COMMON += ["の", "見", "円", "予算", "契約", "確認", "見積", "お願いいたします", "導入 スケジュール"]
_RARE = ["questionnaire", "indemnity", "zeppelin", "稟", "稟議", "鰯", "セキュリティチェック"]


def measure(bench):
    target = f"{MILLISECONDS} ms at the 95th percentile"
    if NO_SCREEN:
        yield Figure("Search, opening a deal, local undo", NO_SCREEN, target, None)
        return
    with screen(bench.folder()) as seen:
        report = seen.report_of(__name__, bench.workspace(bench.large))
    for work, times in report.items():
        wall, processor = (quantiles(each, n=20, method="inclusive")[-1] for each in zip(*times, strict=True))
        yield Figure(
            f"{work}, large workspace", f"{wall:.0f} ms (processor: {processor:.0f})", target, wall <= MILLISECONDS
        )


async def _use(window, _clock):
    from PySide6.QtCore import QCoreApplication, QEvent, Qt
    from PySide6.QtTest import QTest

    from ui.changes.receipts import undo

    session, desk, field = window.session, window.session.desk, window.frame.search
    await settled(desk)
    deals = deals_to_open(desk)
    report = {"Search": [], "Opening a deal": [], "Local undo": []}

    def is_filled():
        timeline = window.frame.page.timeline
        return timeline.is_whole or timeline.mapTo(window, timeline.rect().bottomLeft()).y() >= window.height()

    async def note(work, watch, check=lambda: True):
        for waiting in (QEvent.Type.LayoutRequest, QEvent.Type.UpdateRequest):  # as the event loop would next
            QCoreApplication.sendPostedEvents(None, waiting)
        report[work].append(watch.read())
        assert check()
        await asyncio.sleep(0.05)

    for text in 2 * (_COMMON + _RARE) + [deal.name.split()[0] for deal in deals[:16]]:
        field.setText(text)
        watch = Stopwatch()
        field.show_results()
        await note("Search", watch)
    QTest.keyClick(field, Qt.Key.Key_Escape)
    for deal in deals:
        watch = Stopwatch()
        session.go("deals", deal.id)
        await note("Opening a deal", watch, check=is_filled)
        (receipt,) = await desk.deals.edit(deal.id, {"amount": str((deal.amount or 0) + 1000)})
        session.look()
        await asyncio.sleep(0.05)
        watch = Stopwatch()
        await undo(session, receipt.change)
        session.look()
        await note("Local undo", watch)
        assert window.frame.page.deal == deal
    return report


if __name__ == "__main__":
    drive(_use)
