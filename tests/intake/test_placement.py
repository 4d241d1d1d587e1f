import re
from datetime import UTC, datetime
from email.utils import parseaddr
from itertools import count

import pytest

from salesdesk.intake.directory import Directory
from salesdesk.intake.meeting_match import Held, tied
from salesdesk.intake.placement import place, place_by_hand
from salesdesk.intake.speakers import contacts_present
from salesdesk.records.crm import Address, Company, Contact, Deal
from salesdesk.records.files import Document, Event, Forwarded, Mail, Minutes, Turn
from salesdesk.records.profile import Profile
from salesdesk.records.sources import Part, Placement, Source

NOW = datetime(2027, 1, 19, tzinfo=UTC)
ME, BOSS = "hayakawa@kumoi.example", "mori@kumoi.example"
TAMURA, ONO, ADA, BEN = "tamura@ginga.example", "ono@tsubame.example", "ada@amberhill.example", "ben@quarry.example"
NUMBERS = count()


def deal(id, name, company, **more):
    return Deal(id=id, name=name, company=company, currency="JPY", **more)


@pytest.fixture
def directory():
    me = Profile(
        name="早川 真帆",
        emails=(ME, "maho.example@gmail.com"),
        timezone="Asia/Tokyo",
        language="ja",
        created_at=NOW,
        currency="JPY",
    )
    companies = [
        Company(id="ginga", name="株式会社銀河精機", domains=("ginga-global.example",)),
        Company(id="tsubame", name="ツバメ物流株式会社", nicknames=("TBL",)),
        Company(id="amber", name="Amber Hill Foods, Inc."),
        Company(id="quarry", name="Quarrystone Ltd"),
        Company(id="east", name="若竹食品株式会社"),
        Company(id="west", name="若竹運送株式会社"),
    ]
    contacts = [
        Contact(id=email, name=name, email=email, company=company)
        for name, email, company in [
            ("田村 健一", TAMURA, "ginga"),
            ("小野 花", ONO, "tsubame"),
            ("Ada Okoye", ADA, "amber"),
            ("Ben Ilori", BEN, "quarry"),
            ("Cy Dunn", "cy.example@gmail.com", "quarry"),
            ("東 一", "azuma@wakatake.example", "east"),
            ("西 二", "nishi@wakatake.example", "west"),
        ]
    ]
    deals = [
        deal("inspection", "銀河精機 検査システム", "ginga", resellers=("dairi.example",)),
        deal("old", "銀河精機 図面共有", "ginga", stage="won"),
        deal("routes", "ツバメ物流 配車最適化", "tsubame", stage="negotiation", amount=9_000_000),
        deal("payroll", "ツバメ物流 勤怠管理", "tsubame", amount=2_000_000),
        deal("cold", "Amber Hill cold chain sensors", "amber", stage="negotiation"),
        deal("training", "Amber Hill driver training", "amber"),
        deal("quarry", "Quarrystone rollout", "quarry"),
    ]
    return Directory(me, companies, contacts, deals)


def address(text):
    name, email = parseaddr(text)
    return Address(email=email, name=name)


def source(content):
    return Source(id=f"source-{next(NUMBERS)}", at=NOW, content=content)


def mail(sender, text="", *, to=(ME,), title="Hello", **more):
    people = {"sender": address(sender), "to": tuple(map(address, to))}
    return source(Mail(message_id=None, title=title, date=NOW, text=text, **people, **more))


def minutes(title, text, *, file_name="notes.md", spoken=False):
    said = re.finditer(r"^(.+?): (.*)", text, re.MULTILINE) if spoken else ()
    turns = tuple(Turn(speaker=turn[1], start=turn.start(2), end=turn.end(2)) for turn in said)
    return source(Minutes(title=title, file_name=file_name, date=NOW, text=text, turns=turns, spoken=spoken))


def event(title, *people):
    return source(Event(uid="u", occurrence="", title=title, start=NOW, end=NOW, people=tuple(map(address, people))))


def placed(item, directory):
    return item.model_copy(update={"placement": place(item, directory, ())})


def deals(placement):
    return [(part.deal, part.sure) for part in placement.parts]


def deal_at(item, placement, words):
    at = item.text.index(words)
    return [(part.deal, part.sure) for part in placement.parts if part.start <= at < (part.end or len(item.text))]


@pytest.mark.parametrize(
    ("sender", "author", "company", "suggestion"),
    [
        (TAMURA, "them", "ginga", None),
        ("new@it.ginga.example", "them", "ginga", None),
        ("new@ginga-global.example", "them", "ginga", None),
        ("cy.example@gmail.com", "them", "quarry", None),
        ("nishi@wakatake.example", "them", "west", None),
        ("rep@dairi.example", "reseller", "ginga", None),
        ("new@wakatake.example", "them", None, "east"),
        ("other.example@gmail.com", "stranger", None, None),
        ("Ada Okoye <ada@elsewhere.example>", "stranger", None, None),
        ("ada@arnberhill.example", "lookalike", None, "amber"),
        ("mori@kum0i.example", "lookalike", None, None),
        ("", "stranger", None, None),
    ],
)
def test_mail_finds_its_customer_by_address_alone(directory, sender, author, company, suggestion):
    placement = place(mail(sender), directory, ())
    assert placement.author == author
    assert [part.company for part in placement.parts] == ([company] if company else [])
    assert placement.suggestion == suggestion


def test_companies_on_one_domain_are_told_apart_by_signature_or_colleague(directory):
    signed = mail("new@wakatake.example", "若竹運送の新井です。")
    copied = mail("new@wakatake.example", to=[ME, "nishi@wakatake.example"])
    assert [place(each, directory, ()).parts[0].company for each in (signed, copied)] == ["west", "west"]


@pytest.mark.parametrize(("sender", "author"), [(ME, "us"), ("maho.example@gmail.com", "us"), (BOSS, "colleague")])
def test_our_mail_is_placed_by_its_recipients(directory, sender, author):
    placement = place(mail(sender, to=[TAMURA, "rep@dairi.example"]), directory, ())
    assert (placement.author, deals(placement), placement.internal) == (author, [("inspection", True)], False)


def test_a_forged_mail_from_ourselves_is_not_ours(directory):
    placement = place(mail(ME, to=[TAMURA], authentication_failed=True), directory, ())
    assert (placement.author, placement.parts) == ("lookalike", ())


def test_mail_to_several_customers_is_sure_for_none(directory):
    assert deals(place(mail(ME, to=[TAMURA, BEN]), directory, ())) == [("inspection", False), ("quarry", False)]


def test_a_customer_cannot_reach_another_customers_record(directory):
    theirs = placed(mail(TAMURA), directory)
    placement = place(mail(BEN, "銀河精機 検査システムは失注です。", to=[ME, TAMURA]), directory, [theirs])
    assert deals(placement) == [("quarry", False)]


def test_a_stranger_in_a_customers_thread_or_naming_one_gets_only_a_suggestion(directory):
    in_thread = place(mail("x@elsewhere.example"), directory, [placed(mail(TAMURA), directory)])
    naming = place(mail("x@elsewhere.example", "銀河精機様の件でご連絡しました。"), directory, ())
    assert [(each.parts, each.suggestion) for each in (in_thread, naming)] == [((), "ginga")] * 2


def test_a_reseller_writing_about_another_customer_is_not_placed(directory):
    assert place(mail("rep@dairi.example", "ツバメ物流様からご注文です。"), directory, ()).parts == ()


def test_a_forward_is_placed_by_the_forwarded_sender_and_its_note_stays_internal(directory):
    inner = Forwarded(sender=address(ONO), subject="勤怠管理の件", text="発注します。")
    placement = place(mail(BOSS, "FYI", forwarded=inner), directory, ())
    assert (placement.author, deals(placement), placement.internal) == ("colleague", [("payroll", True)], True)


def test_a_forwarded_look_alike_is_not_placed(directory):
    inner = Forwarded(sender=address("ada@arnberhill.example"), text="Amber Hill Foods will sign.")
    placement = place(mail(BOSS, forwarded=inner), directory, ())
    assert (placement.parts, placement.suggestion) == ((), "amber")


def test_internal_mail_is_placed_by_the_customer_it_names(directory):
    placement = place(mail(BOSS, "銀河さんの件、下限は400万で。"), directory, ())
    assert (deals(placement), placement.internal) == ([("inspection", True)], True)
    assert place(mail(BOSS, "Lunch? The light was amber."), directory, ()).parts == ()


@pytest.mark.parametrize(
    ("sender", "reply_to", "foreign"),
    [
        (TAMURA, "sales@ginga-global.example", False),
        (TAMURA, "tamura@elsewhere.example", True),
        (TAMURA, BEN, True),
        ("cy.example@gmail.com", "other.example@gmail.com", True),
    ],
)
def test_foreign_reply_to(directory, sender, reply_to, foreign):
    assert place(mail(sender, reply_to=(address(reply_to),)), directory, ()).foreign_reply_to is foreign


@pytest.mark.parametrize(
    ("sender", "title", "text", "expected"),
    [
        (ONO, "ご連絡", "勤怠の件、来週決めます。", ("payroll", True)),
        (ONO, "勤怠管理のお見積り", "来週決めます。", ("payroll", True)),
        (ONO, "Re: 配車最適化", "早川様\n\n勤怠の件、来週決めます。", ("payroll", True)),
        (ONO, "ご連絡", "例の件、管理部で来週決めます。\n\n配車課 小野", ("routes", False)),
        (ONO, "ご連絡", "例の件、190万円でお願いします。", ("payroll", False)),
        (ADA, "Update", "We will train the drivers in May.", ("training", True)),
        (ADA, "Update", "We accept $50,000. It's been cold here!", ("cold", False)),
        (ADA, "Update", "We sign on Friday.\n\nBest,\nAda\nHead of Training", ("cold", False)),
        (TAMURA, "ご連絡", "来週決めます。", ("inspection", True)),
        (TAMURA, "図面共有の請求書", "80万円をお支払いします。", ("inspection", False)),
    ],
)
def test_the_deal_is_sure_only_where_the_mail_shows_it(directory, sender, title, text, expected):
    assert deals(place(mail(sender, text, title=title), directory, ())) == [expected]


def test_a_reply_keeps_the_threads_deal(directory):
    first = placed(mail(ME, "勤怠管理のお見積りです。", to=[ONO]), directory)
    assert deals(place(mail(ONO, "それでお願いします。"), directory, [first])) == [("payroll", True)]


def test_a_later_phase_is_told_from_the_deal_whose_name_it_extends(directory):
    directory.put(deal("second", "Quarrystone rollout phase 2", "quarry"))
    assert deals(place(mail(BEN, "Rollout phase 2 is approved."), directory, ())) == [("second", True)]
    assert deals(place(mail(BEN, "Phase 2 of the rollout is approved."), directory, ())) == [("second", True)]


@pytest.mark.parametrize(
    ("sender", "text", "expected"),
    [
        (
            ONO,
            "早川様\n\n■配車\n保留です。\n\n■勤怠\n200万円で結構です。\n\n明日発注します。\n\n■その他\n月末に決めます。",
            {"保留": ("routes", True), "明日": ("payroll", True), "月末": ("payroll", False)},
        ),
        (
            ADA,
            "For the sensors we accept $50,000. Our drivers will be glad.",
            {"accept": ("cold", True), "glad": ("training", False)},
        ),
        (
            ADA,
            "The sensors are on hold. For the training we accept $9,000.",
            {"hold": ("cold", True), "accept": ("training", True)},
        ),
        (
            ADA,
            "The sensors are on hold. We sign the other one on Friday.",
            {"hold": ("cold", True), "Friday": ("training", False)},
        ),
    ],
)
def test_one_mail_about_two_deals_is_split(directory, sender, text, expected):
    item = mail(sender, text)
    placement = place(item, directory, ())
    assert {words: deal_at(item, placement, words)[0] for words in expected} == expected


@pytest.mark.parametrize(
    ("title", "file_name", "text", "company"),
    [
        ("【往訪】銀河", "memo.txt", "価格を協議。", "ginga"),
        ("議事録", "0119_TBL定例.md", "価格を協議。", "tsubame"),
        ("議事録", "ginga_0119.md", "田村様と価格を協議。", "ginga"),
        ("議事録", "memo.txt", "日時：1/19\n場所：本社\n議題：価格\n出席：㈱銀河精機 山田様", "ginga"),
        ("Call notes", "notes.md", "Attendees: Ada Okoye, me\nQuarrystone was named as a reference.", "amber"),
        ("銀河精機 訪問", "memo.txt", "出席：山田様\nツバメ物流の事例を紹介。\nツバメ物流では半年かかった。", "ginga"),
        ("新規訪問 青空商会", "memo.txt", "初回の訪問。\n銀河精機の事例を紹介した。", None),
        ("Intro with Nimbus", "notes.md", "Intro\nFirst call\nWent well\nThey buy from Quarrystone.", None),
        ("銀河系を見る会", "memo.txt", "晴れ。", None),
        ("ツバメ建設 初回訪問", "memo.txt", "価格を協議。", None),
        ("Amber Valley Farms intro", "notes.md", "First call.", None),
        ("Amber Kickoff", "notes.md", "First call.", "amber"),
        ("議事録", "memo.txt", "日時：1/19\n場所：本社\n議題：価格\n訪問先：ツバメ物流", "tsubame"),
        ("若竹 定例", "memo.txt", "価格を協議。", None),
    ],
)
def test_minutes_find_their_customer_by_name(directory, title, file_name, text, company):
    placement = place(minutes(title, text, file_name=file_name), directory, ())
    assert [part.company for part in placement.parts] == ([company] if company else [])


def test_a_document_is_placed_by_its_addressee(directory):
    quote = Document(
        title="御見積書", file_name="q.pdf", date=NOW, text="御見積書\nツバメ物流株式会社 御中\n勤怠管理 一式"
    )
    assert deals(place(source(quote), directory, ())) == [("payroll", True)]


def test_speakers_are_told_apart_within_the_customer(directory):
    text = (
        "田村 健一: はい\n早川 真帆: はい\n山田（銀河精機）: はい\n森（弊社）: はい\n小野 花子: はい\n田村 次郎: はい"
    )
    speakers = place(minutes("銀河 定例", text, spoken=True), directory, ()).speakers
    names = ["田村 健一", "早川 真帆", "山田（銀河精機）", "森（弊社）", "小野 花子", "田村 次郎"]
    assert [speakers.get(name) for name in names] == ["them", "us", "them", "us", None, None]


@pytest.mark.parametrize(
    "line",
    [
        "先方：田村部長、山田課長　当社：森、早川",
        "出席者：田村様、山田様、森（弊社）、早川",
        "出席：（先方）田村、山田（弊社）森、早川",
        "## 出席者\n- 先方: 田村、山田\n- 弊社: 森、早川",
    ],
)
def test_attendee_lines_give_sides(directory, line):
    item = minutes("銀河 定例", f"{line}\n\n価格を協議。")
    assert place(item, directory, ()).speakers == {"田村": "them", "山田": "them", "森": "us", "早川": "us"}
    assert [contact.email for contact in contacts_present(item.content, directory.contacts_of("ginga"))] == [TAMURA]


def test_someone_who_is_only_spoken_of_was_not_present(directory):
    item = minutes("銀河 定例", "出席：山田様、田村様（欠席）\n\n田村様に確認する。")
    assert contacts_present(item.content, directory.contacts_of("ginga")) == []


@pytest.mark.parametrize(
    "text",
    [
        "## 銀河\n- 3月に決定\n## ツバメ\n- 配車は保留\n- 勤怠は受注見込み\n## 青空商会\n- 失注",
        "・銀河：3月に決定\n・ツバメ（配車）：保留\n・ツバメ（勤怠）：受注見込み\n・青空商会：失注",
        "銀河は3月に決定。\n\nツバメの配車は保留。勤怠は受注見込み。\n\n青空商会は失注。",
    ],
)
def test_an_internal_meeting_is_split_by_deal(directory, text):
    item = minutes("週次ミーティング", text)
    placement = place(item, directory, ())
    assert placement.internal
    assert [deal_at(item, placement, words) for words in ("3月", "保留", "受注", "失注")] == [
        [("inspection", True)],
        [("routes", True)],
        [("payroll", True)],
        [],
    ]


def test_calendar_entries_are_placed_by_guests_then_by_title(directory):
    assert deals(place(event("銀河の事例紹介", ME, BEN), directory, ())) == [("quarry", True)]
    assert deals(place(event("【往訪】銀河"), directory, ())) == [("inspection", True)]
    assert place(event("【社内】銀河 作戦会議", BOSS, ME), directory, ()).internal
    assert place(event("歯医者"), directory, ()).parts == ()


def test_a_strangers_invitation_chooses_no_customer(directory):
    placement = place(event("銀河精機 定例", "x@elsewhere.example", ME), directory, ())
    assert (placement.parts, placement.suggestion) == ((), "ginga")


def test_filing_by_hand_trusts_a_stranger_but_not_a_look_alike(directory):
    stranger = place_by_hand(mail("x@elsewhere.example", "勤怠の件です。"), directory, "tsubame", None)
    assert (stranger.author, deals(stranger), stranger.by_hand) == ("them", [("payroll", True)], True)
    imitation = place_by_hand(mail("ada@arnberhill.example"), directory, "amber", "training")
    assert (imitation.author, deals(imitation)) == ("lookalike", [("training", True)])


def test_a_companys_domains_are_never_free_mail_or_ours(directory):
    directory.put(Contact(id="seconded", name="森 太郎", email=BOSS, company="quarry"))
    assert directory.domains_of("quarry") == ("quarry.example",)


def test_the_directory_follows_changes(directory):
    def found():
        items = (mail("new@nimbus.example"), event("Nimbus demo"), mail("x@nirnbus.example"))
        by_mail, by_name, imitation = (place(item, directory, ()) for item in items)
        return bool(by_mail.parts), bool(by_name.parts), imitation.author

    assert found() == (False, False, "stranger")
    company = Company(id="nimbus", name="Nimbus Air")
    contact = Contact(id="kim", name="Kim Roe", email="kim@nimbus.example", company="nimbus")
    directory.put(company)
    directory.put(contact)
    assert found() == (True, True, "lookalike")
    directory.put(company.model_copy(update={"name": "Cirrus Air"}))
    directory.drop(contact)
    assert found() == (False, False, "stranger")


def test_a_nickname_chooses_the_deal_of_minutes_that_only_their_meeting_places(directory):
    directory.call_deals({"payroll": ["青い鳥"]})
    meeting = Held("meeting", "定例", NOW, NOW, (), Part(company="tsubame", deal="routes"))
    notes = minutes("メモ", "青い鳥は来月に決まる見込み。").content
    placement = tied(notes, Placement(author="us"), meeting, directory)
    assert [(part.deal, part.sure) for part in placement.parts] == [("payroll", True)]
