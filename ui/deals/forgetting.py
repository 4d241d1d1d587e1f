"""Forgetting a person or a customer: what would go, what cannot be reached, and a deliberate yes."""

from functools import partial

from salesdesk.desk.forgetting import Farewell
from salesdesk.records.errors import Problem
from ui.kit.buttons import Tick
from ui.kit.dialog import Dialog
from ui.kit.layout import down, scrolling
from ui.kit.text import Label, Text
from ui.session import Session

_MOST_CHOICES = 8


async def forget_named(session: Session, typed: str) -> None:
    candidates = session.desk.forgetting.candidates(typed)
    if not candidates:
        raise Problem("forgetting.nobody")
    if len(candidates) == 1:
        await forget(session, candidates[0].id)
        return
    dialog = Dialog(session, session.words("ui.forgetting.which"))
    choices = [
        dialog.submits(each.label, partial(session.do, partial(forget, session, each.id)), "")
        for each in candidates[:_MOST_CHOICES]
    ]
    rest = len(candidates) - len(choices)
    more = [Text(session.words("ui.forgetting.more", count=rest), "muted")] if rest else []
    dialog.present(*choices, *more, width=620, leave="ui.cancel")


async def forget(session: Session, subject: str) -> None:
    with session.working(session.words("ui.forgetting.looking")):
        farewell = await session.desk.forgetting.preview(subject)
    ForgetDialog(session, farewell)


class ForgetDialog(Dialog):
    def __init__(self, session: Session, farewell: Farewell) -> None:
        super().__init__(session, session.words("ui.forgetting.title", name=farewell.name))
        self._subject, words = farewell.subject, self.words
        self.understood = Tick(words("ui.forgetting.understood"))
        lists = down(
            Label(words("forgetting.removes"), "strong"),
            Text("\n".join(f"• {line}" for line in farewell.removed)),
            Text("\n".join(farewell.deleted), "small"),
            6,
            Label(words("forgetting.cannot_reach"), "strong"),
            Text("\n".join(f"• {line}" for line in farewell.unreached), "muted"),
            Text("\n".join(farewell.files), "small"),
            ...,
            gap=4,
        )
        self.primary = self.submits(words("ui.forgetting.submit"), self._forget, "danger")
        self.present((scrolling(lists), 1), self.understood, width=680, height=600)

    async def _forget(self) -> None:
        if not self.understood.isChecked():
            raise Problem("ui.forgetting.tick_first")
        with self.session.working(self.words("ui.trace.work.forget")):
            said = await self.desk.forgetting.forget(self._subject)
        self.session.tell(said, stays=True)
