from datetime import date

import pytest

from salesdesk.records.asking import Plan, WriteDraft

QUOTE = (
    "御見積書 見積番号: 4800000",
    "御見積金額 ¥5,280,000-（税込）",
    [
        ["品名", "数量", "単価", "金額"],
        ["ライセンス", "50", "60,000", "3,000,000"],
        ["導入支援", "1", "1,200,000", "1,200,000"],
        ["研修", "2", "300,000", "600,000"],
        ["小計", "", "", "4,800,000"],
        ["消費税（10%）", "", "", "480,000"],
        ["合計", "", "", "5,280,000"],
    ],
    "有効期限: 2027年3月31日",
)
PROPOSAL = (
    "ご提案価格は480万円（税込528万円）です。",
    "ライセンス50IDを含みます。導入支援は120万円です。",
    "貴社のご予算は480万円と伺っています。",
    "契約予定日: 2027年3月31日(水)",
)
ORDER = (
    "Your total investment is $48,000, or $4,000 per month.",
    [
        ["Item", "Seats", "Unit price", "Amount"],
        ["Platform licence", "50", "$720.00", "$36,000.00"],
        ["Onboarding", "", "", "$12,000.00"],
        ["Total", "", "", "$48,000.00"],
        ["Sales tax (8.25%)", "", "", "$3,960.00"],
        ["Amount due", "", "", "$51,960.00"],
    ],
    "A 30% deposit of $14,400 is due on signing. The licence covers 50 users.",
)


def remarks(report):
    return "\n".join(remark.text for remark in report.remarks)


async def test_a_price_changes_in_every_document_and_the_crm_with_its_tax(folder):
    quote, slides = await folder.add("見積書.docx", *QUOTE), await folder.add("提案.pptx", *PROPOSAL)
    plan = await folder.add("計画.md", "（単位：千円）", [["項目", "金額"], ["受注金額", "4,800"]], "金四百八十万円")
    report = await folder.change("420万円", slides, "480万円")
    assert folder.text(slides)[:3] == ["ご提案価格は420万円（税込462万円）です。", *PROPOSAL[1:3]]
    assert folder.text(quote)[:2] == [QUOTE[0], "御見積金額 ¥4,620,000-（税込）"]
    assert folder.text(quote)[6:9] == ["小計|4,200,000", "消費税（10%）|420,000", "合計|4,620,000"]
    assert folder.text(plan)[2:] == ["受注金額|4,200", "金四百二十万円"]
    assert folder.deal.amount == 4_200_000
    assert [remark.text for remark in report.remarks] == [
        "In 見積書.docx, 4,800,000 becomes 4,200,000, but the figures that it is made of come to 4,800,000. "
        "Please adjust them.",
        "480万円 in 提案.pptx reads as their budget, so it was left alone.",
        "4800000 in 見積書.docx seems to stand for something else, so it was left alone.",
    ]


async def test_a_line_item_carries_on_to_the_totals_the_crm_and_other_documents(folder):
    quote, slides = await folder.add("見積書.docx", *QUOTE), await folder.add("提案.md", *PROPOSAL)
    await folder.change("90万円", quote, "導入支援")
    assert folder.text(quote)[4:9] == [
        "導入支援|1|900,000|900,000",
        "研修|2|300,000|600,000",
        "小計|4,500,000",
        "消費税（10%）|450,000",
        "合計|4,950,000",
    ]
    assert folder.text(slides)[:2] == [
        "ご提案価格は450万円（税込495万円）です。",
        "ライセンス50IDを含みます。導入支援は90万円です。",
    ]
    assert folder.deal.amount == 4_500_000


async def test_more_seats_move_all_that_is_computed_from_them(folder):
    await folder.in_dollars(48_000)
    order = await folder.add("order.docx", *ORDER)
    report = await folder.change("61 seats", order, "50 users")
    assert folder.text(order) == [
        "Your total investment is $55,920, or $4,660 per month.",
        "Item|Seats|Unit price|Amount",
        "Platform licence|61|$720.00|$43,920.00",
        "Onboarding|$12,000.00",
        "Total|$55,920.00",
        "Sales tax (8.25%)|$4,613.40",
        "Amount due|$60,533.40",
        "A 30% deposit of $16,776 is due on signing. The licence covers 61 users.",
    ]
    assert (folder.deal.amount, remarks(report)) == (55_920, "")


@pytest.mark.parametrize(
    ("text", "phrase", "new", "after", "amount"),
    [
        ("税込528万円です。", "528万円", "495万円", "税込495万円です。", 4_500_000),
        ("月額40万円です。", "40万円", "35万円", "月額35万円です。", 4_200_000),
        ("総額480万円です。", "総額", "10% off", "総額432万円です。", 4_320_000),
        ("総額480万円です。", "480万円", "50万円引き", "総額430万円です。", 4_300_000),
        ("総額480万円です。", "480万円", "420", "総額420万円です。", 4_200_000),
        ("480万円（税込528万円）", "480万円", "税込550万円", "500万円（税込550万円）", 5_000_000),
        ("総額480万円、消費税480,000円", "480万円", "4,255,555円", "総額425万5,555円、消費税425,555円", 4_255_555),
        ("総額480万円（160万円×3回払い）", "480万円", "450万円", "総額450万円（150万円×3回払い）", 4_500_000),
        ("定価600万円の20%引きで480万円", "20%", "25%", "定価600万円の25%引きで450万円", 4_500_000),
        (
            "総額480万円（内訳：ライセンス300万円、導入180万円）",
            "180万円",
            "150万円",
            "総額450万円（内訳：ライセンス300万円、導入150万円）",
            4_500_000,
        ),
        ("出張費は20万円です。", "20万円", "25万円", "出張費は25万円です。", 4_800_000),
        ("ご予算は480万円です。", "480万円", "500万円", "ご予算は500万円です。", 4_800_000),
    ],
)
async def test_prose_is_recomputed_and_the_crm_holds_the_price_before_tax(folder, text, phrase, new, after, amount):
    path = await folder.add("提案.md", text)
    await folder.change(new, path, phrase)
    assert (folder.text(path), folder.deal.amount) == ([after], amount)


async def test_equal_figures_that_mean_something_else_are_flagged_and_left(folder):
    await folder.in_dollars(48_000)
    others = [
        "Your budget is $48,000.",
        "The incumbent charges $48,000.",
        "Support was $48,000.",
        "Liability is capped at $48,000.",
        'Dana said "we cannot go above $48,000 this year".',
        "We process 48,000 parcels.",
        "The Berlin site costs €48,000.",
    ]
    path = await folder.add("proposal.md", "Within your budget, our price is $48k.", *others, "<!-- $48,000 -->")
    report = await folder.change("$42,500", field="amount")
    assert folder.text(path) == ["Within your budget, our price is $42.5k.", *others, " $48,000 "]
    assert len(report.remarks) == len(others)


@pytest.mark.parametrize(
    "parts",
    [
        ["# 費用とご予算", "導入費用：480万円", "工数を削減するシステムを480万円で導入できます。"],
        ["# ご予算", "ご予算500万円に対し、480万円でご提案します。"],
        ["To cut losses we propose a rollout for 480万円.", "As agreed earlier the fee is 480万円."],
    ],
)
async def test_our_price_is_known_beside_words_of_budgets_and_savings(folder, parts):
    path = await folder.add("提案.md", *parts)
    await folder.change("420万円")
    assert folder.text(path) == [part.removeprefix("# ").replace("480", "420") for part in parts]


async def test_a_discount_rate_moves_the_discount_and_what_is_left(folder):
    await folder.in_dollars(45_000)
    rows = [["Item", "Price"], ["Licence", "$40,000"], ["Training", "$10,000"], ["Subtotal", "$50,000"]]
    path = await folder.add("quote.md", [*rows, ["Discount (10%)", "-$5,000"], ["Total", "$45,000"]])
    await folder.change("15%", path, "Discount")
    assert folder.text(path)[-2:] == ["Discount (15%)|-$7,500", "Total|$42,500"]
    assert folder.deal.amount == 42_500


async def test_an_item_is_repeated_only_under_its_own_name(folder):
    await folder.in_dollars(48_000)
    rows = [["Item", "Cost"], ["Hardware", "24"], ["Services", "24"], ["Total", "48"]]
    prose = "We ask $24,000 for hardware. Services come to $24,000. It is $48,000 (list price $60,000), saving $12,000."
    path = await folder.add("quote.md", "USD in thousands", rows, prose)
    await folder.change("$20,500", path, "Hardware")
    assert folder.text(path)[2:] == [
        "Hardware|20.5",
        "Services|24",
        "Total|44.5",
        "We ask $20,500 for hardware. Services come to $24,000. It is $44,500 (list price $60,000), saving $15,500.",
    ]


async def test_a_total_that_nothing_proves_is_flagged(folder):
    path = await folder.add("見積.md", [["品名", "金額"], ["保守", "700,000"], ["合計", "1,234,000"]])
    report = await folder.change("60万円", path, "保守")
    assert folder.text(path)[1:] == ["保守|600,000", "合計|1,234,000"]
    assert "1,234,000 in 見積.md may depend on the change" in remarks(report)


async def test_a_workbook_computes_its_own_total_which_reaches_the_crm(folder):
    rows = [["品名", "数量", "単価", "金額"], ["ライセンス", 50, 60_000, "=B2*C2"], ["導入", 1, 1_800_000, "=B3*C3"]]
    book = await folder.add("見積.xlsx", [*rows, ["合計", None, None, "=SUM(D2:D3)"]])
    note = await folder.add("概要.md", "総額は480万円です。")
    asked = await folder.change("420万円", book, block="Sheet!D4")
    assert (asked.state, asked.answer) == (
        "question",
        "4,800,000 is computed from D2:D3. Which of those cells should change?",
    )
    await folder.change("55,000円", book, block="Sheet!C2")
    assert folder.text(book)[1::2] == ["ライセンス|50|55,000|2,750,000", "合計|4,550,000"]
    assert (folder.text(note), folder.deal.amount) == (["総額は455万円です。"], 4_550_000)
    assert "=SUM(D2:D3)" in remarks(await folder.change("400万円", note, "455万円"))


@pytest.mark.parametrize(("new", "day"), [("4月7日", "4月7日"), ("a week later", "4月7日"), ("1週間延期", "4月7日")])
async def test_a_close_date_moves_but_an_equal_date_with_another_role_stays(folder, new, day):
    quote, slides = (
        await folder.add("見積書.md", *QUOTE),
        await folder.add("提案.md", *PROPOSAL, "3/31までにご発注ください。"),
    )
    book = await folder.add("計画.xlsx", [["受注予定日", date(2027, 3, 31)]])
    report = await folder.change(new, slides, "契約予定日")
    assert folder.text(slides)[3:] == [f"契約予定日: 2027年{day}(水)", "4/7までにご発注ください。"]
    assert (folder.text(quote)[-1], folder.text(book)) == (QUOTE[-1], ["受注予定日|2027-04-07"])
    assert folder.deal.close_date == date(2027, 4, 7)
    assert "2027年3月31日 in 見積書.md" in remarks(report)


@pytest.mark.parametrize(
    ("new", "phrase", "old", "question"),
    [
        ("90万円", "保守は", "", "Which do you mean: 30万円 or 20万円?"),
        ("$42k", "480万円", "", "480万円 is in JPY, and $42k is not. What is the new amount in JPY?"),
        ("90万円", "", "777万円", "777万円 was not found"),
        ("90万円", "よろしく", "", "Nothing here could become 90万円"),
        ("500万円引き", "480万円", "", "below zero"),
        ("来月", "3月31日", "", "Which day do you mean by 来月?"),
        (" ", "480万円", "", "What should the new value be?"),
    ],
)
async def test_what_is_open_is_asked(folder, new, phrase, old, question):
    path = await folder.add("提案.md", "総額480万円、3月31日まで", "保守は30万円、研修は20万円です。", "よろしく")
    report = await folder.change(new, path, phrase, old=old)
    assert (report.state, report.cards) == ("question", ())
    assert question in report.answer


async def test_only_here_keeps_the_repeats_but_not_a_wrong_tax(folder):
    slides, other = await folder.add("提案.md", *PROPOSAL), await folder.add("概要.md", "総額480万円")
    report = await folder.change("420万円", slides, "480万円", only_here=True)
    assert folder.text(slides)[0] == "ご提案価格は420万円（税込462万円）です。"
    assert (folder.text(other), folder.deal.amount, remarks(report)) == (["総額480万円"], 4_800_000, "")


async def test_drafts_and_prep_notes_follow_but_not_minutes_or_quotations(folder):
    async def write(errand):
        body = "田中様\n\nお見積りは4,800,000円です。\n"
        return Plan(intents=(WriteDraft(deal=folder.id, to=("tanaka@hokuto-seiki.example",), subject="件", body=body),))

    await folder.run("下書きを作って", write)
    prep = await folder.add("準備.md", "金額: ¥4,800,000", "「480万円なら進めます」— 田中", purpose="preparation")
    minutes = await folder.add("記録.md", "総額480万円で提示した。", purpose="minutes")
    broken = await folder.add("壊れた.docx", "総額480万円")
    broken.write_bytes(b"no longer a document")
    report = await folder.change("420万円", phrase="4,800,000円", draft=folder.office.desk.drafts.all()[0].id)
    assert "4,200,000円" in folder.office.desk.drafts.all()[0].body
    assert folder.text(prep) == ["金額: ¥4,200,000", "「480万円なら進めます」— 田中"]
    assert folder.text(minutes) == ["総額480万円で提示した。"]
    assert [("壊れた.docx" in remark.text, remark.failed) for remark in report.remarks] == [(True, False)]


async def test_a_line_of_the_briefing_stands_for_the_record(folder):
    path = await folder.add("提案.md", "総額480万円")
    await folder.change("420万円", phrase="検査システム ¥4,800,000 3月31日")
    assert (folder.text(path), folder.deal.amount) == (["総額420万円"], 4_200_000)


@pytest.mark.parametrize("is_pointed", [False, True])
async def test_a_file_that_is_open_in_office_does_not_stop_the_rest(folder, is_pointed):
    held, free = await folder.add("quote.docx", "総額480万円"), await folder.add("提案.md", "総額480万円")
    held.with_name("~$quote.docx").write_bytes(b"")
    report = await folder.change("420万円", held if is_pointed else free, "480万円")
    assert (folder.text(held), folder.text(free)) == (["総額480万円"], ["総額420万円"])
    assert [("quote.docx" in remark.text, remark.failed) for remark in report.remarks] == [(True, is_pointed)]


async def test_a_name_is_replaced_as_a_whole_word(folder):
    path = await folder.add("proposal.md", "Dana will sign. Danamark is the site.", "Write to Dana@larkfield.example")
    await folder.change("Robin", path, "Dana")
    assert folder.text(path) == ["Robin will sign. Danamark is the site.", "Write to Dana@larkfield.example"]


@pytest.mark.parametrize(("language", "phrase", "after"), [("en", "$150", "$135"), ("ja", "150 ドル", "135 ドル")])
async def test_one_price_of_a_real_price_list_changes_alone(folder, samples, language, phrase, after):
    await folder.in_dollars(None)
    sample = samples / "document" / f"ms-4004-{language}" / "EcoSense_360_Sample_Pricing_Sheet.docx"
    path = await folder.add(sample.name, data=sample.read_bytes())
    await folder.change("10% off", path, phrase)
    assert folder.text(path) == [line.replace(phrase, after) for line in folder.text(sample)] != folder.text(sample)


async def test_a_pdf_that_repeats_the_value_is_flagged(folder, samples):
    await folder.in_dollars(610)
    sample = samples / "document" / "azure-invoices" / "sample-invoice.pdf"
    await folder.add("invoice.pdf", data=sample.read_bytes())
    assert "invoice.pdf says $610.00 where it cannot be edited" in remarks(await folder.change("$700"))


@pytest.mark.parametrize(
    ("pointed", "repeat", "other"),
    [
        ("This offer is valid until {}.", "Expiry: {}", "Visit our stand at the trade fair on {}."),
        ("The pilot starts on {}.", "Start date: {}", "Your audit starts on {}."),
        ("内覧会：{}", "{} 内覧会", "貴社の棚卸は{}と伺っております。"),
        ("有効期限：{}", "本見積は{}まで有効です。", "助成金の申請締切 {}"),
    ],
)
async def test_an_equal_date_moves_only_if_its_words_tie_it_to_the_pointed_one(folder, pointed, repeat, other):
    old, new = ("8 June 2027", "15 June 2027") if pointed.isascii() else ("2027年6月8日", "2027年6月15日")
    path = await folder.add("plan.md", *(line.format(old) for line in (pointed, repeat, other)))
    report = await folder.change(new, path, old)
    assert folder.text(path) == [pointed.format(new), repeat.format(new), other.format(old)]
    assert old in remarks(report)


async def test_the_close_date_and_another_event_on_its_day_move_apart(folder):
    path = await folder.add("plan.md", "Return the safety survey by 31 March 2027.", "Close date: 31 March 2027")
    await folder.change("9 April 2027")
    assert folder.text(path) == ["Return the safety survey by 31 March 2027.", "Close date: 9 April 2027"]
    path = await folder.add("fair.md", "The trade fair is on 9 April 2027.")
    await folder.change("20 April 2027", path, "9 April 2027")
    assert folder.deal.close_date == date(2027, 4, 9)


@pytest.mark.parametrize(
    "other",
    ["故障と保守の遅れで480万円が消えました。", "教育に約480万円が消えました。", "Poor training drained ¥4,800,000."],
)
async def test_a_sum_in_a_sentence_that_only_mentions_what_we_sell_is_not_the_price(folder, other):
    path = await folder.add("提案.md", "ご提案価格は480万円です。", other)
    report = await folder.change("450万円", path, "480万円")
    assert folder.text(path) == ["ご提案価格は450万円です。", other]
    assert "提案.md" in remarks(report)


@pytest.mark.parametrize(
    ("repeat", "other"),
    [
        ("お見積金額：{}", "弊社の保証枠：{}"),
        ("年間利用料 {}", "貴社の修繕費：{}"),
        ("一式{}でご提供します。", "{}の助成金が交付されます。"),
        ("Deal value: {}", "Bond approved by our bank: {}"),
        ("We can fit out both floors for {}.", "Late fees on your leases came to {}."),
        ("ご契約金額 {}", "貴社の水道料金は年間{}です。"),
        ("Annual licence: {}", "Grant from the county: {}"),
        ("Your investment: {}", "Your lease is {} plus VAT."),
        ("Annual hosting fee: {}", "Total refunds to shoppers: {}"),
    ],
)
async def test_the_price_changes_elsewhere_only_where_its_words_call_it_a_price(folder, repeat, other):
    lines = ("ご提案価格は{}です。", repeat, other)
    path = await folder.add("提案.md", *(line.format("¥4,800,000") for line in lines))
    report = await folder.change("¥4,500,000", path, "ご提案価格")
    assert folder.text(path)[1:] == [repeat.format("¥4,500,000"), other.format("¥4,800,000")]
    assert "提案.md" in remarks(report)


@pytest.mark.parametrize(
    ("pointed", "repeat", "other", "unit"),
    [
        ("清掃スタッフ：{}", "スタッフ{}が常駐します。", "受付には来客が毎朝{}並びます。", "名"),
        ("納入する端末：{}", "端末{}を設置", "故障した端末{}は処分されました。", "台"),
        ("We will install {} on the roof.", "{} installed by June", "Your depot scraps {} a year.", " units"),
    ],
)
async def test_a_shared_unit_does_not_make_two_counts_one(folder, pointed, repeat, other, unit):
    old, new = f"18{unit}", f"22{unit}"
    path = await folder.add("plan.md", *(line.format(old) for line in (pointed, repeat, other)))
    report = await folder.change(new, path, pointed.format(old))
    assert folder.text(path) == [pointed.format(new), repeat.format(new), other.format(old)]
    assert old in remarks(report)
