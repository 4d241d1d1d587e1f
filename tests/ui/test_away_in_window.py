"""Choosing what else goes on the calendar."""


def test_the_briefing_and_check_ins_are_off_until_ticked(me):
    me.go("settings")
    assert not any(me.page.ticks[name].isChecked() for name in ("briefing_on_calendar", "check_ins_on_calendar"))
    me.page.ticks["briefing_on_calendar"].click()
    me.settle()
    profile = me.desk.settings.profile
    assert (profile.briefing_on_calendar, profile.check_ins_on_calendar) == (True, False)
