import asyncio
import sys

import pytest
from PySide6.QtWidgets import QSystemTrayIcon


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere it would change the real user's entry")
def test_the_switch_shows_what_the_system_will_do(me, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(config := tmp_path / "config"))
    config.touch()
    (switch := me.go("settings").ticks["start_at_login"]).click()
    me.settle()
    assert not switch.isChecked() and "could not be changed" in me.told[-1]
    config.unlink()
    switch.click()
    me.settle()
    assert switch.isChecked() and (config / "autostart" / "salesdesk.desktop").is_file()


def test_it_starts_hidden_only_where_a_tray_can_bring_it_back(me, monkeypatch):
    monkeypatch.setattr("ui.window._TRAY_MILLISECONDS", 0)
    me.window.hide()
    for has_tray in (True, False):
        monkeypatch.setattr(QSystemTrayIcon, "isSystemTrayAvailable", lambda has_tray=has_tray: has_tray)
        me.window.start_in_tray()
        me.run(asyncio.sleep(0.02))
        assert me.window.isVisible() != has_tray
