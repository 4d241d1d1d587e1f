import pytest

from salesdesk.formats.subjects import is_forward, is_reply, without_marks, without_reply_marks


@pytest.mark.parametrize("mark", ["Re: ", "RE : AW: ", "Re[2]: ", "Re^3: ", "Re2:", "ＲＥ：", "返信： Re: "])
def test_a_replys_marks_come_off(mark):
    subject = f"{mark}お見積り"
    assert (is_reply(subject), is_forward(subject)) == (True, False)
    assert without_reply_marks(subject) == without_marks(subject) == "お見積り"


@pytest.mark.parametrize("mark", ["FW: ", "Fwd: Re: ", "ＦＷ：", "【転送】", "WG: "])
def test_a_forwards_marks_stay_in_a_reply(mark):
    subject = f"{mark}お見積り"
    assert (is_reply(subject), is_forward(subject), is_forward(f"[sales:12] {subject}")) == (False, True, True)
    assert (without_reply_marks(f"Re: {subject}"), without_marks(subject)) == (subject, "お見積り")


@pytest.mark.parametrize("subject", ["Renewal: 2027", "Trial: next steps", "【至急】お見積り"])
def test_a_word_that_begins_like_a_mark_is_none(subject):
    assert (is_reply(subject), is_forward(subject), without_marks(subject)) == (False, False, subject)
