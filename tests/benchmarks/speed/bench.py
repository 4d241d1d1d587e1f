"""What a row is given: mail and workspaces of two sizes, each seeded when it is first asked for."""

import asyncio
import shutil
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from tests.benchmarks.speed import mail, workspaces
from tests.benchmarks.speed.commands import salesdesk

USUAL = 10_000


class Figure(NamedTuple):
    work: str
    figure: str
    target: str
    met: bool | None  # None if it could not be measured; `figure` then says why


class Bench:
    """A size is a number of messages: `usual` or `large`. Workspaces are to be opened at `customers.NOW`."""

    def __init__(self, kept, scratch, usual):
        self.usual, self.large = usual, 10 * usual
        self._kept, self._scratch = kept, scratch

    def mail(self, size):
        """A Maildir, to be read only."""
        return self._seeded(f"mail-{size}", lambda folder: mail.write_maildir(folder, size))

    def without_mail(self, size):
        """The home of a fresh workspace that has the CRM and the calendar of that size, but no mail yet."""
        return self._copy(self._seeded(f"crm-{size}", lambda folder: asyncio.run(workspaces.found(folder, size))))

    def workspace(self, size):
        """The home of a fresh copy of the whole workspace, with nothing left to do."""

        def seed(folder):
            shutil.copytree(self.imported(size)[0], folder / "home")
            asyncio.run(workspaces.live_in(folder, size))

        return self._copy(self._seeded(f"workspace-{size}", seed))

    def imported(self, size):
        """The home that the real `add` has filled with the mail, and what that used."""
        home, maildir = self.without_mail(size), self.mail(size)
        for path in maildir.glob("cur/*"):  # so that whoever is measured first does not pay for the disk
            path.read_bytes()
        return home, salesdesk(home, "add", maildir, "--json")

    def folder(self):
        """An empty one, gone at the end of the run."""
        return Path(tempfile.mkdtemp(dir=self._scratch))

    def _copy(self, seeded):
        return shutil.copytree(seeded / "home", self.folder() / "home")

    def _seeded(self, name, seed):
        folder, whole = self._kept / name, self._kept / f"{name}.whole"
        if not whole.exists():
            print(f"(seeding {name})", file=sys.stderr, flush=True)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            seed(folder)
            whole.touch()
        return folder
