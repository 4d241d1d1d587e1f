"""The parts of Settings for backing up, restoring and exporting, and for what an administrator has locked."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from ui.documents.places import open_outside
from ui.kit.buttons import Button
from ui.kit.dialog import choose_paths, confirm
from ui.kit.layout import across, down, framed
from ui.kit.page import section
from ui.kit.text import Text
from ui.session import Session

_MARGINS = (18, 16, 18, 16)


class PolicySection(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._safety, self._locks = session.desk.safety, Text()
        panel = framed(down(self._locks, margins=_MARGINS), "panel")
        self.setLayout(down(section(session.words("policy.section"), inset=0), panel, gap=4))

    def refresh(self) -> None:
        self._locks.say(locks := "\n".join(self._safety.locks()))
        self.setVisible(bool(locks))


class BackupSection(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._safety, self._last = session, session.desk.safety, Text()
        words = self._words = session.words
        types, name = words("backup.ui.types"), f"salesdesk-{session.desk.settings.now:%Y-%m-%d}.zip"
        choices = {
            "back_up": partial(choose_paths, then=self._back_up, types=types, save_as=name),
            "restore": partial(choose_paths, then=self._offer_restore, types=types),
            "export": partial(choose_paths, then=self._export),
        }
        if not self._safety.will_reopen:  # as in the demo
            del choices["restore"]
        titled = {words(f"backup.ui.{key}"): choose for key, choose in choices.items()}
        buttons = (Button(title, partial(choose, session, title)) for title, choose in titled.items())
        self._show = Button(
            words("backup.ui.show"), partial(session.do, partial(open_outside, str(self._safety.folder))), "quiet"
        )
        lines = down(
            self._last,
            Text(words("backup.ui.advice"), "small"),
            across(*buttons, self._show, ...),
            gap=8,
            margins=_MARGINS,
        )
        self.setLayout(down(section(words("backup.ui.section"), inset=0), framed(lines, "panel"), gap=4))

    def refresh(self) -> None:
        last, words = self._safety.last_backup(), self._words
        self._last.say(words("backup.ui.last", when=self._session.when(last)) if last else words("backup.ui.none"))
        self._show.setVisible(bool(last))

    async def _back_up(self, paths: list[Path]) -> None:
        with self._session.working(self._words("backup.ui.backing_up")):
            made = await self._safety.back_up(paths[0])
        left_out = (self._words("backup.left_out", name=name) for name in made.left_out[:5])
        self._session.tell("\n".join([self._words("backup.made", file=made.file), *left_out]))

    async def _export(self, paths: list[Path]) -> None:
        with self._session.working(self._words("backup.ui.exporting")):
            await self._safety.export(paths[0])
        self._session.tell(self._words("backup.exported", folder=paths[0]))

    async def _offer_restore(self, paths: list[Path]) -> None:
        def restore() -> None:
            self._safety.to_restore = paths[0]  # the window closes at its next tick

        words = self._words
        with self._session.working(words("backup.ui.checking")):
            when = self._session.when(await self._safety.made_at(paths[0]))
        text = words("backup.ui.confirm_why", when=when)
        confirm(self._session, words("backup.ui.confirm"), text, words("backup.ui.do_restore"), restore)
