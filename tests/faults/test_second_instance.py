import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest

from tests.accounts.processes import wait_until


@pytest.mark.parametrize(("scene", "again"), [("add", "add"), ("run", "run"), ("upgrade", "upgrade"), ("undo", "run")])
def test_commands_at_once_do_the_work_once(site, scene, again, soak):
    for _ in range(5 if soak else 1):
        site.put_back(scene)
        for command in [site.command(*site.words[each]) for each in (scene, again, again)[: 3 if soak else 2]]:
            command.succeed()
        assert site.state() == site.unbroken[scene]


def test_two_backups_to_one_file_leave_a_whole_one(site):
    site.put_back("backup")
    for command in [site.start("backup"), site.start("backup")]:
        command.succeed()
    assert site.state() == site.unbroken["backup"]


@contextmanager
def window(site):
    environment = os.environ | site.environment | {"QT_QPA_PLATFORM": "offscreen"}
    with subprocess.Popen([sys.executable, "-m", "salesdesk"], env=environment, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.usefixtures("qt")
def test_of_two_windows_started_together_one_stays_and_shares_the_work_with_commands(site, soak):
    for _ in range(3 if soak else 1):  # from the second on, the last window has been killed
        site.put_back("run")
        with ExitStack() as windows:
            both = [windows.enter_context(window(site)) for _ in range(2)]
            wait_until(lambda both=both: any(each.poll() is not None for each in both), seconds=60)
            for command in [site.start("run"), site.start("run")]:
                command.succeed()
            assert {each.poll() for each in both} == {0, None}
        site.start("run").succeed()
        assert site.state() == site.unbroken["run"]
