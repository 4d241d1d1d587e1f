import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from salesdesk.day.drafts import draft_for, nudge_due, nudge_for
from salesdesk.day.slots import times_to_meet
from salesdesk.intake.directory import Directory
from salesdesk.intake.placement import place
from salesdesk.reading.reader import read
from salesdesk.records.crm import Address, Company, Contact, Deal, Draft, Stage
from salesdesk.records.files import Mail, Minutes
from salesdesk.records.profile import Profile
from salesdesk.records.sources import Busy, Part, Situation, Source
from salesdesk.words import Words

TOKYO = ZoneInfo("Asia/Tokyo")
FRIDAY = datetime(2027, 2, 5, 15, tzinfo=TOKYO)
ME = Address(email="hayakawa@kumoi.example", name="早川 真帆")
ALIAS = Address(email="maho@kumoi.example")
BOSS = Address(email="mori@kumoi.example", name="森 太郎")
TAMURA = Address(email="tamura@ginga.example", name="Kenichi TAMURA")
ADA = Address(email="ada@ginga.example", name="Okoye, Ada")
PROFILE = Profile(
    name=ME.name,
    emails=(ME.email, ALIAS.email),
    timezone="Asia/Tokyo",
    language="ja",
    created_at=FRIDAY - timedelta(days=30),
    currency="JPY",
)
COMPANY = Company(id="ginga", name="株式会社銀河精機")
CONTACTS = (Contact(id="tamura", name="田村 健一", email=TAMURA.email, company="ginga"),)
DEAL = Deal(id="inspection", name="検査システム", company="ginga", currency="JPY", resellers=("dairi.example",))
REQUEST = "保守費用の内訳をお送りいただけますでしょうか。"


def mail(text=REQUEST, *, sender=TAMURA, to=(ME,), **more):
    fields = {"message_id": "2@x.example", "references": ("1@x.example",), "title": "RE: Re: お見積り", "date": FRIDAY}
    return Mail(sender=sender, to=to, text=text, **fields | more)


def ours(text="ご都合のよい日程をお知らせいただけますでしょうか。", **more):
    return mail(text, **{"sender": ME, "to": (TAMURA,)} | more)


def minutes(text, title="銀河精機 定例"):
    return Minutes(title=title, file_name="memo.md", date=FRIDAY, text=text)


def situation(content, *later, deals=(DEAL,)):
    directory = Directory(PROFILE, [COMPANY], CONTACTS, deals)
    sources = [Source(id=f"source-{n}", at=FRIDAY, content=each) for n, each in enumerate([content, *later])]
    first, *rest = (each.model_copy(update={"placement": place(each, directory, ())}) for each in sources)
    return Situation(
        me=PROFILE,
        source=first,
        part=next(iter(first.placement.parts), Part(company="ginga", deal=DEAL.id)),
        company=COMPANY,
        deals=deals,
        contacts=CONTACTS,
        domains=directory.domains_of("ginga"),
        later=tuple(rest),
    )


def draft_in(finding):
    return Draft.model_validate(finding.proposal.after)


def drafted(content, **changes):
    return draft_in(draft_for(situation(content).model_copy(update=changes), now=FRIDAY))


def taken(day, start, end, **more):
    return Busy(start=FRIDAY.replace(day=day, hour=start), end=FRIDAY.replace(day=day, hour=end), **more)


def rows(draft):
    return [line.lstrip("・- ") for line in draft.body.splitlines() if line.startswith(("・", "- "))]


def answer_to(text):
    free = situation(mail(text)).model_copy(update={"busy": ()})
    return times_to_meet(free, [claim for each in read(free).speeches for claim in each.claims], now=FRIDAY)


def fixed(body):
    return re.sub(r"\[\[.*?\]\]", "_", body, flags=re.DOTALL)


def test_a_reply_has_a_blank_with_the_request_as_its_hint():
    finding = draft_for(situation(mail(f"早川様\n\n資料を拝見しました。\n{REQUEST}\n\n田村", to=(ALIAS,))), now=FRIDAY)
    draft = draft_in(finding)
    assert draft.body.startswith(
        "株式会社銀河精機\n田村様\n\nいつもお世話になっております。[[要記入：自社名]]の早川です。"
    )
    assert f"□ {REQUEST}\n]]" in draft.body
    assert (fixed(draft.body).count("_"), "保守" in fixed(draft.body)) == (2, False)
    assert draft.body.endswith("\n早川 真帆\n")
    assert (draft.subject, draft.references) == ("Re: お見積り", ("1@x.example", "2@x.example"))
    assert (draft.sender.email, [person.email for person in draft.to]) == (ALIAS.email, [TAMURA.email])
    assert ([evidence.quote for evidence in finding.proposal.evidence], finding.doubt) == ([REQUEST], None)


def test_a_reply_is_in_the_language_of_the_mail():
    body = drafted(mail("Could you send us the {security} questionnaire?\n\nAda\n株式会社銀河精機", sender=ADA)).body
    assert body.startswith("Hi Ada,\n")
    assert "□ Could you send us the {security} questionnaire?\n]]" in body


@pytest.mark.parametrize(
    ("sender", "salutation"),
    [
        (Address(email="koubai@ginga.example", name="購買部"), "株式会社銀河精機\nご担当者様\n"),
        (Address(email="ono@ginga.example", name="小野　花（品質保証部）"), "株式会社銀河精機\n小野様\n"),
        (Address(email="kita@dairi.example", name="北 三郎"), "北様\n"),
    ],
)
def test_the_salutation_fits_the_sender(sender, salutation):
    assert drafted(mail(sender=sender)).body.startswith(salutation)


def test_recipients_never_come_from_the_text_and_machines_and_look_alikes_are_dropped():
    outsiders = (
        Address(email="x@elsewhere.example"),
        *(Address(email=e) for e in ("a@g1nga.example", "a@kumo1.example", "noreply@ginga.example")),
    )
    draft = drafted(mail(f"{REQUEST}返信は y@elsewhere.example へお送りください。", cc=(ADA, BOSS, ALIAS, *outsiders)))
    assert [person.email for person in (*draft.to, *draft.cc)] == [
        TAMURA.email,
        ADA.email,
        BOSS.email,
        "x@elsewhere.example",
    ]


def test_a_foreign_reply_to_is_asked_about_and_not_used():
    finding = draft_for(situation(mail(reply_to=(Address(email="x@elsewhere.example"),))), now=FRIDAY)
    assert [person.email for person in draft_in(finding).to] == [TAMURA.email]
    assert "x@elsewhere.example" in Words("en").note(finding.doubt)


@pytest.mark.parametrize(
    "content",
    [
        mail("資料を受領しました。ありがとうございました。"),
        mail(to=(BOSS,), cc=(ME,)),
        mail(automatic=True),
        mail(authentication_failed=True),
        mail(sender=Address(email="no-reply@ginga.example")),
        mail(sender=Address(email="tamura@g1nga.example")),
        mail(sender=Address(email="x@elsewhere.example")),
        mail(f"銀河精機の{REQUEST}", sender=BOSS),
        ours(),
    ],
)
def test_no_reply_where_none_is_owed(content):
    assert draft_for(situation(content), now=FRIDAY) is None


def test_only_a_mail_sent_to_the_customer_answers_them():
    assert draft_for(situation(mail(), ours("お送りします。")), now=FRIDAY) is None
    assert draft_for(situation(mail(), ours("お送りします。", sender=BOSS)), now=FRIDAY) is None
    for other in (ours(draft=True), ours(automatic=True), ours("銀河精機の件です。", to=(BOSS,))):
        assert draft_for(situation(mail(), other), now=FRIDAY) is not None


def test_a_mail_about_two_deals_gets_one_reply_with_both_requests():
    deals = (DEAL, Deal(id="drawings", name="図面共有", company="ginga", currency="JPY"))
    first = situation(mail("検査システムの見積書をお送りください。\n\n図面共有の資料をお送りください。"), deals=deals)
    assert draft_in(draft_for(first, now=FRIDAY)).body.count("□") == 2
    assert draft_for(first.model_copy(update={"part": first.placement.parts[1]}), now=FRIDAY) is None


def test_a_thank_you_goes_to_those_present_and_repeats_nothing_from_the_minutes():
    notes = situation(minutes("出席：田村様、早川\n\n所感：下限は400万円。連絡は x@elsewhere.example へ。"))
    finding = draft_for(notes, now=FRIDAY)
    draft = draft_in(finding)
    assert (draft.purpose, [person.email for person in draft.to]) == ("thanks", [TAMURA.email])
    assert "2月5日" not in draft.body  # only the file's time says so
    assert "本日は" in drafted(dated := minutes("2027年2月5日\n出席：田村様、早川")).body
    assert "2月5日（金）のお打ち合わせ" in draft_in(draft_for(situation(dated), now=FRIDAY + timedelta(days=3))).body
    assert "400" not in draft.body
    assert finding.proposal.evidence[0].quote in notes.source.text
    assert draft_for(notes, now=FRIDAY + timedelta(days=3)) == finding
    assert draft_for(notes, now=FRIDAY + timedelta(days=10)) is None


@pytest.mark.parametrize(
    "content",
    [minutes("出席：山田様、早川\n\n田村様に確認する。"), minutes("出席：森、早川", title="【社内】銀河精機")],
)
def test_no_thank_you_without_a_known_attendee(content):
    assert draft_for(situation(content), now=FRIDAY) is None


def test_a_nudge_comes_after_five_silent_business_days():
    waiting = situation(ours(cc=(BOSS,)))
    due = datetime(2027, 2, 16, 9, tzinfo=TOKYO)  # 11 February is a holiday
    assert nudge_due(waiting) == due
    assert nudge_for(waiting, now=due - timedelta(minutes=1)) is None
    draft = draft_in(nudge_for(waiting, now=due))
    assert [person.email for person in (*draft.to, *draft.cc)] == [TAMURA.email, BOSS.email]
    assert "2月5日（金）にお送りしたメール" in draft.body
    assert "□ ご都合のよい日程" in draft.body
    assert (draft.purpose, draft.references[-1]) == ("nudge", "2@x.example")


@pytest.mark.parametrize("deadline", ["2月26日までに", "締切は2月26日ですので、"])
def test_a_nudge_waits_out_the_deadline_that_we_gave(deadline):
    waiting = situation(ours(f"{deadline}ご回答いただけますでしょうか。"))
    assert nudge_due(waiting) == datetime(2027, 3, 1, 9, tzinfo=TOKYO)


def test_a_nudge_offers_no_times_against_days_that_we_named():
    due = datetime(2027, 2, 16, 9, tzinfo=TOKYO)
    waiting = (
        situation(ours(f"{when}お打ち合わせのお時間をいただけますでしょうか。")).model_copy(update={"busy": ()})
        for when in ("", "3月8日の週で")
    )
    assert [len(rows(draft_in(nudge_for(each, now=due)))) for each in waiting] == [3, 0]


def test_a_quote_awaits_an_answer_too():
    assert nudge_due(situation(ours("正式なお見積書を添付にてお送りします。"))) is not None


def test_an_auto_reply_is_no_answer():
    assert nudge_due(situation(ours(), mail("不在です。", automatic=True))) is not None


def test_no_nudge_where_nothing_is_awaited():
    won = DEAL.model_copy(update={"stage": Stage.WON})
    assert nudge_due(situation(ours(), mail("来週でお願いします。"))) is None
    assert nudge_due(situation(ours(), ours())) is None
    assert nudge_due(situation(ours(), deals=(won,))) is None
    assert nudge_due(situation(ours("本日はありがとうございました。"))) is None
    assert nudge_due(situation(ours(sender=BOSS))) is None


@pytest.mark.parametrize(
    ("name", "signed", "called"),
    [
        (
            "Hana Onodera",
            "株式会社銀河精機\n情報システム部 主任\n小野寺 花（Hana Onodera）\nTEL 03-1234-5678",
            "小野寺様",
        ),
        ("", "銀河精機　購買部　佐々木", "佐々木様"),
        ("購買課", "━━━━\n購買課　長谷部　誠\n〒100-0001 東京都千代田区1-1\n━━━━", "長谷部様"),
        ("中村太郎", "中村", "中村様"),
        ("銀河精機 営業部 服部 一郎", "", "服部様"),
        ("阿部 光", "", "阿部様"),
        ("ONODERA Hana", "以上", "Onodera様"),
        ("", "株式会社銀河精機 総務部", "ご担当者様"),
    ],
)
def test_a_new_person_is_called_by_their_own_name(name, signed, called):
    content = mail(f"早川様\n\n{REQUEST}\n\n{signed}", sender=Address(email="u123@ginga.example", name=name))
    assert drafted(content).body.splitlines()[1] == called


@pytest.mark.parametrize(
    ("name", "signed", "called"),
    [
        ("", "Best,\nRobert Lind\nIT Manager", "Hi Robert,"),
        ("Daniel Marlin", "Ta,\nDan", "Hi Dan,"),
        ("Piers Orme", "Ever", "Hi Piers,"),
        ("Tan Wei Ming", "", "Hi Wei Ming,"),
        ("田村 花", "Regards,\nHana Tamura", "Hi Hana,"),
        ("Accounts Payable", "", "Hello,"),
    ],
)
def test_an_english_greeting_follows_the_signature(name, signed, called):
    text = f"Could you send us the price list?\n\n{signed}"
    assert drafted(mail(text, sender=Address(email="u123@ginga.example", name=name))).body.splitlines()[0] == called


def test_the_signature_stands_once_and_names_the_company():
    signature = "雲居ソフト株式会社 営業部\n早川 真帆"
    body = drafted(mail(), me=PROFILE.model_copy(update={"signature": signature})).body
    assert ("雲居ソフト株式会社の早川です。" in body, body.endswith(f"\n\n{signature}\n")) == (True, True)
    me = PROFILE.model_copy(update={"signature": "Cheers,\nMaho"})
    body = drafted(mail("Could you send us the price list?"), me=me).body
    assert body.endswith("]]\n\nCheers,\nMaho\n")


@pytest.mark.parametrize(
    ("text", "said", "unsaid"),
    [
        ("Please send your SOC 2 report by Friday.", "□ Please send your SOC 2 report by Friday.", "Friday"),
        ("税抜380万円までお値引きいただけないでしょうか。いかがでしょう。", "□ 税抜380万円", "380"),
        ("正式に発注いたします。注文書を添付いたします。", "ご発注を賜り", "お気軽"),
        ("If the board agrees, please take this as our order. Can you ship in May?", "□ Can you ship", "your order"),
        ("検討の結果、今回は他社製品を採用することになりました。", "またお役に立てる機会", "他社"),
        ("下記についてご教示ください。\n\n1. 保守の対応時間\n2. 解約の手順", "□ 解約の手順", "承知"),
        ("先日の打ち合わせでお願いした件ですが、会議室でも利用できますか。", "会議室でも", "日程"),
        ("Do you have a demo video I can share?", "□ Do you have a demo video", "find a time"),
        ("Is it model ]] B or [[ C?", "□ Is it model", "B or"),
        ("The scanner stopped working on Monday. Nobody has called. This is unacceptable.", "very sorry", "Thank"),
        ("請求書の金額が間違っているようです。ご確認いただけますか。", "[[要記入：書き出し", "ありがとう"),
        ("Why is the total £900 higher? Please explain.", "[[Fill in: your opening line", "Thank"),
        ("Our current supplier has let us down. Can you quote for ten units?", "□ Can you quote", "sorry"),
    ],
)
def test_fixed_text_holds_no_guess(text, said, unsaid):
    body = drafted(mail(text)).body
    assert said in body
    assert unsaid not in fixed(body)


@pytest.mark.parametrize(("signed", "called"), [("Ada Okoye", "Dear Ada,"), ("Ada Okoye (Mrs)", "Dear Mrs Okoye,")])
def test_a_formal_mail_gets_their_title_or_first_name_and_a_latin_signature(signed, called):
    body = drafted(mail(f"Dear Ms Hayakawa,\n\nCould you send the terms?\n\nRegards,\n{signed}", sender=ADA)).body
    assert (body.splitlines()[0], body.splitlines()[-1]) == (called, "Hayakawa (早川 真帆)")


@pytest.mark.parametrize(
    ("limit", "weekdays", "earliest", "latest"),
    [
        ("来週、一度ご来社いただけますか。15時以降でお願いします。火曜は不在です。", "月水金", "15:00", "18:00"),
        ("再来週にお打ち合わせをお願いできますか。火曜か木曜の午前中が希望です。", "火木", "9:00", "12:00"),
        ("一度お越しいただけますか。午前中は会議で難しいです。", "月火水木金", "13:00", "18:00"),
        ("Could you visit us next week? Any time after two, but not Tuesday.", "月水金", "14:00", "18:00"),
        ("Can we meet? I'm only in on Mondays and Fridays, before 11am.", "月金", "9:00", "11:00"),
    ],
)
def test_the_slots_keep_to_their_limits(limit, weekdays, earliest, latest):
    answer = answer_to(limit)
    assert (answer.kind, answer.sure, len(answer.slots)) == ("ours", True, 3)
    assert len(rows(drafted(mail(limit), busy=()))) == 3
    for start, end in answer.slots:
        assert "月火水木金"[start.weekday()] in weekdays
        assert earliest.zfill(5) <= f"{start:%H:%M}" < f"{end:%H:%M}" <= latest


def test_a_meeting_gets_three_free_slots_on_business_days():
    content = mail("一度お打ち合わせのお時間をいただけますでしょうか。")
    draft = drafted(content, busy=(taken(9, 9, 18), taken(10, 9, 11)))  # the 11th is a holiday
    assert rows(draft) == ["2月10日（水）13:00〜14:00", "2月12日（金）14:00〜15:00", "2月15日（月）16:00〜17:00"]
    assert "[[要記入：候補日時" in drafted(content).body


def test_the_slots_keep_to_the_week_length_and_half_of_the_day_asked_for():
    draft = drafted(mail("Could we set up a 30-minute call next week? Mornings are best."), busy=())
    assert [" ".join(row.split()) for row in rows(draft)] == [
        "Monday, February 8, 10:00 AM to 10:30 AM JST",
        "Tuesday, February 9, 11:30 AM to 12:00 PM JST",
        "Wednesday, February 10, 11:30 AM to 12:00 PM JST",
    ]


def test_only_the_free_ones_of_their_slots_are_accepted():
    content = mail(
        "お打ち合わせのご都合はいかがでしょうか。\n\n・2月8日（月）10:00〜11:00\n・2月9日（火）14時\n・2月10日（水）午後"
    )
    body = drafted(content, busy=(taken(8, 10, 12),)).body
    assert "2月9日（火）14:00からでお願いできればと存じます。\nなお、2月10日（水）13:00からでも" in body
    full = drafted(content, busy=tuple(taken(day, 9, 18) for day in (8, 9, 10)))
    assert ("都合がつきません" in full.body, rows(full)[0]) == (True, "2月12日（金）10:00〜11:00")
    assert "[[要記入：先方の候補" in drafted(content).body


def test_no_time_is_given_while_they_are_away():
    body = drafted(mail("Could you come over? I'm away until 17 February."), busy=()).body
    assert ("February" in fixed(body), "[[Fill in: when you can meet" in body) == (False, True)


@pytest.mark.parametrize(
    ("text", "taken_up"),
    [
        ("お打ち合わせは2月17日でお願いできますか。", True),
        ("監査が2月19日とのことですので、お打ち合わせは2月17日でお願いできますか。", False),
        ("研修は2日間とのことでした。ご訪問は2月17日、2月18日でお願いできますか。", False),
    ],
)
def test_a_day_given_as_a_reason_or_as_part_of_a_longer_job_is_no_offer(text, taken_up):
    assert ("2月17日（水）" in fixed(drafted(mail(text), busy=()).body)) == taken_up


def days_given(text):
    asking = "お打ち合わせをお願いできますか。" if "月" in text else "Can we meet? "
    return [slot.start.day for slot in answer_to(asking + text).slots]


@pytest.mark.parametrize(
    "refusal",
    [
        "February 9 at 2pm doesn't work for me.",
        "February 9 at 2pm won’t work.",
        "February 9 at 2pm isn't good.",
        "I’m unavailable on February 9 at 2pm.",
        "2月9日14時は都合が合いません。",
        "2月9日14:00〜15:00は埋まっております。",
    ],
)
def test_a_time_that_they_refuse_is_never_taken(refusal):
    offer = "2月10日14時はいかがでしょうか。" if "月" in refusal else " How about February 10 at 2pm?"
    assert days_given(refusal + offer) == [10]
    assert 9 not in days_given(refusal)


@pytest.mark.parametrize("text", ["February 9 or February 10 doesn't work.", "2月9日と2月10日は都合が悪いです。"])
def test_each_day_of_a_refused_list_is_avoided(text):
    assert days_given(text) == [12, 15, 16]


@pytest.mark.parametrize(
    "text",
    [
        "February 9 at 2pm works as I’m away after that.",
        "Monday is out so Tuesday at 2pm works.",
        "Could you do February 9 at 2pm while Jo is away?",
        "2月9日14時にお願いできませんか。",
        "2月9日14時は都合がつきます。",
        "2月9日14時でしたら予定が入っておりません。",
        "2月9日14時から出張所でお願いします。",
    ],
)
def test_what_only_sounds_like_a_refusal_is_an_offer(text):
    assert days_given(text) == [9]


def test_a_day_that_is_half_refused_is_left_to_the_person():
    assert days_given("2月9日は午前中外出しておりますが午後は空いております。") == []


def test_their_own_invitation_is_no_clash():
    content = mail("2月9日（火）14時からお打ち合わせをお願いできますか。")
    assert "14:00からでお願い" in drafted(content, busy=(taken(9, 14, 15, with_them=True),)).body


def test_an_hour_in_an_unknown_zone_is_left_to_the_person():
    content = mail("Can we meet on Tuesday at 2pm?", date=FRIDAY.astimezone(ZoneInfo("Europe/Paris")))
    assert "[[Fill in: which of the times they offered" in drafted(content, busy=()).body


def test_losing_one_of_two_deals_is_no_farewell():
    deals = (DEAL, Deal(id="drawings", name="図面共有", company="ginga", currency="JPY"))
    body = drafted(mail("検討の結果、今回は他社製品を採用することになりました。"), deals=deals).body
    assert ("状況をお知らせ" in body, "またお役に" in body) == (True, False)


def after(earlier, content, **changes):
    return drafted(content, earlier=(situation(earlier).source,), **changes)


SLOTS = "Can we meet? Any of these work{}:\n\nTue 9 Feb, 10-11am\nWed 10 Feb, 2-3pm\n\n{}"


@pytest.mark.parametrize(("beside", "below"), [(" (all SGT)", ""), ("", "Those are Singapore time.")])
def test_a_zone_named_anywhere_governs_every_slot(beside, below):
    body = drafted(mail(SLOTS.format(beside, below)), busy=(taken(9, 11, 12),)).body
    assert "Wednesday, February 10 at 2:00 PM UTC+08 works" in " ".join(body.split())


def test_a_bare_region_is_a_zone():
    me = PROFILE.model_copy(update={"timezone": "America/Chicago"})
    content = mail(SLOTS.format(" (all Eastern)", ""), date=FRIDAY.astimezone(me.zone))
    assert "February 9 at 10:00 AM EST" in " ".join(drafted(content, me=me, busy=()).body.split())


@pytest.mark.parametrize(
    "sign", ["Those are my time.", "We are two hours behind you.", "All in Lisbon time.", "That is IST.", "SGT or CET."]
)
def test_nothing_is_accepted_in_a_zone_that_cannot_be_settled(sign):
    assert "February" not in fixed(drafted(mail(SLOTS.format("", sign)), busy=()).body)


@pytest.mark.parametrize(
    ("before", "text", "called"),
    [
        ("Hi Dr. Okoye,\n\nHere it is.", "Could you send the terms?\n\nAO", "Hi Dr. Okoye,"),
        ("Hi all,\n\nHere it is.", "Could you send the terms?\n\nAddie Okoye\nBuyer", "Hi Addie,"),
        ("Sorry, here it is.", "Ms. Hayakawa,\n\nCould you send the terms?", "Dear Ada,"),
    ],
)
def test_they_are_addressed_as_before_or_as_they_sign_and_in_their_register(before, text, called):
    assert after(ours(before, to=(ADA,)), mail(text, sender=ADA)).body.splitlines()[0] == called


def test_a_japanese_title_is_kept():
    assert after(ours("田村先生\n\n資料をお送りします。"), mail()).body.splitlines()[1] == "田村先生"


def test_a_first_contact_gets_their_own_company_name_and_no_itsumo():
    content = mail(f"銀河精機本社の田村です。\n{REQUEST}\n\n銀河精機 購買部\n田村 健一", references=())
    body = drafted(content, company=COMPANY.model_copy(update={"name": "Ginga Seiki"})).body
    assert body.startswith("銀河精機\n田村様\n\nお世話になっております。")


def test_someone_introduced_is_greeted_and_a_third_party_is_pointed_out():
    cc = (Address(email="jo@audit.example", name="Jo Birch"), TAMURA, BOSS)
    body = drafted(mail("I'm copying Jo, our auditor. Could you send the terms?", sender=ADA, cc=cc)).body
    assert body.startswith("Hi Ada and Jo,")
    assert ("Cc includes Jo Birch, from outside" in body, "Birch" in fixed(body)) == (True, False)
    body = drafted(
        mail(f"後任の小野をCCに入れております。{REQUEST}", cc=(Address(email="o@ginga.example", name="小野 花"),))
    ).body
    assert ("田村様\n（CC：小野様）\n" in body, "第三者" in body) == (True, False)


def test_a_weekday_and_a_half_of_the_day_are_both_barred():
    offered = rows(drafted(mail("来週、お打ち合わせをお願いできますか。午前中と水曜がNGです。"), busy=()))
    assert len(offered) == 3
    assert all("水" not in row and int(re.search(r"(\d+):", row)[1]) >= 13 for row in offered)


@pytest.mark.parametrize(
    "text",
    [
        "Can we meet next week? Wednesday is our stocktaking.",
        "Can we meet? I'll be in town on the 17th and 18th. I'm free after 2 pm on the Wednesday.",
        "Can we meet? I need the report by 5 PM Thursday, February 18.",
        "Please answer in writing rather than on a call. Who runs the tests?",
        "来週お打ち合わせをお願いできますか。水曜は棚卸しです。",
        "Web会議ブースの金額を教えてください。",
    ],
)
def test_no_times_where_limits_are_unclear_or_nobody_asks_to_meet(text):
    assert not re.search(r"\d:\d\d", drafted(mail(text), busy=()).body)


@pytest.mark.parametrize(
    ("head", "points", "foot"),
    [
        (
            "Hi Maho,\n\nThanks for the quote.",
            ["Can you ship in May?", "Someone recalls training being free.", "Feel free to send the NDA first."],
            "Best,\nKenichi\n\nKenichi Tamura\nHead of Quality",
        ),
        (
            "雲居ソフト株式会社\n早川様\n\nお世話になっております。銀河精機の田村です。",
            [
                REQUEST,
                "場所は6階です。",
                "前日の設営が必要かどうかもお願いします。",
                "資料はありがたいのですが、図が抜けています。",
            ],
            "よろしくお願いいたします。\n\n株式会社銀河精機\n田村 健一",
        ),
    ],
)
def test_the_checklist_is_all_but_the_courtesies(head, points, foot):
    assert re.findall("□ (.*)", drafted(mail("\n\n".join([head, *points, foot]))).body) == points


def test_a_short_sentence_is_not_taken_for_the_name_of_a_nameless_sender():
    body = drafted(mail(f"{REQUEST}\n来週の月曜日です。", sender=Address(email="u123@ginga.example"))).body
    assert re.findall("□ (.*)", body) == [REQUEST, "来週の月曜日です。"]


def test_a_complaint_is_heard_with_either_apostrophe():
    text = "We can't log in. We still haven't heard."
    straight, curled = (fixed(drafted(mail(text.replace("'", mark))).body) for mark in "'’")
    assert straight == curled
    assert "sorry" in curled


def test_a_softly_put_request_is_nudged():
    assert nudge_due(situation(ours("If you can get the drawings to me, I can price it."))) is not None
    assert nudge_due(situation(ours("If you get stuck, the manual is online."))) is None


def test_with_no_signature_set_the_last_one_in_the_language_is_used():
    block = "━━━━\n雲居ソフト株式会社\n営業部 早川 真帆\nTEL 03-0000-1111\n━━━━"
    before = ours(f"田村様\n\n資料をお送りします。\n合計 100万円\n{block}")
    assert after(before, mail()).body.endswith(f"。\n\n{block}\n")
    assert "TEL" not in after(before, mail("Could you send the terms?")).body
    assert after(before, mail(), me=PROFILE.model_copy(update={"signature": "早川"})).body.endswith("\n\n早川\n")
