from decimal import Decimal

import pytest

from salesdesk.grammar.amounts import find_amounts, find_quantities, parse_amount
from salesdesk.grammar.quantities import find_numbers


@pytest.mark.parametrize(
    ("text", "words", "value", "currency"),
    [
        ("総額は420万円です", "420万円", 4_200_000, "JPY"),
        ("Fitting and removal     2,150.00", "2,150.00", 2150, None),
        ("屋外サイン ........ 890,000", "890,000", 890_000, None),
        ("1個4円20銭です", "4円20銭", Decimal("4.2"), "JPY"),
        ("we gave her 98,600 + VAT", "98,600", 98_600, None),
        ("192 500 $ CAD", "192 500 $ CAD", 192_500, "CAD"),
        ("去年は580万払ってました", "580万", 5_800_000, None),
        ("1億2,000万円で合意", "1億2,000万円", 120_000_000, "JPY"),
        ("合計 1 億 2,000 万円", "1 億 2,000 万円", 120_000_000, "JPY"),
        ("税込 314 万 6,000 円", "314 万 6,000 円", 3_146_000, "JPY"),
        ("1.25億円の案件", "1.25億円", 125_000_000, "JPY"),
        ("見積 8,640千円", "8,640千円", 8_640_000, "JPY"),
        ("受注見込み12百万円", "12百万円", 12_000_000, "JPY"),
        ("3千5百万円", "3千5百万円", 35_000_000, "JPY"),
        ("４１２万５千円になります", "４１２万５千円", 4_125_000, "JPY"),
        ("１，２００，０００円", "１，２００，０００円", 1_200_000, "JPY"),
        ("四百二十万円でお願いします", "四百二十万円", 4_200_000, "JPY"),
        ("金壱阡弐百萬圓也", "壱阡弐百萬圓也", 12_000_000, "JPY"),
        ("御見積金額 ¥1,200,000-", "¥1,200,000-", 1_200_000, "JPY"),
        ("￥９８０，０００", "￥９８０，０００", 980_000, "JPY"),
        ("金額は\\350,000です", "\\350,000", 350_000, "JPY"),
        ("585万でいかがでしょう", "585万", 5_850_000, None),
        ("予算は300万程度です", "300万", 3_000_000, None),
        ("合計 4,200,000", "4,200,000", 4_200_000, None),
        ("5万ドルの契約", "5万ドル", 50_000, "USD"),
        ("120k works for us", "120k", 120_000, None),
        ("We can do 95K all in", "95K", 95_000, None),
        ("about £1.2m over the term", "£1.2m", 1_200_000, "GBP"),
        ("$2.5 million", "$2.5 million", 2_500_000, "USD"),
        ("a total of USD 48,500.", "USD 48,500", 48_500, "USD"),
        ("EUR48,500", "EUR48,500", 48_500, "EUR"),
        ("48.500,00 € net", "48.500,00 €", 48_500, "EUR"),
        ("EUR 48.500", "EUR 48.500", 48_500, "EUR"),
        ("48.500,- EUR", "48.500,- EUR", 48_500, "EUR"),
        ("48\u202f500 €", "48\u202f500 €", 48_500, "EUR"),
        ("1,5 million euros", "1,5 million euros", 1_500_000, "EUR"),
        ("120 kEUR", "120 kEUR", 120_000, "EUR"),
        ("45k€", "45k€", 45_000, "EUR"),
        ("CHF 12'000", "CHF 12'000", 12_000, "CHF"),
        ("A$9,900", "A$9,900", 9_900, "AUD"),
        ("C$9,900", "C$9,900", 9_900, "CAD"),
        ("S$9,900", "S$9,900", 9_900, "SGD"),
        ("US$9,900", "US$9,900", 9_900, "USD"),
        ("$9,900 CAD", "$9,900 CAD", 9_900, "CAD"),
        ("AUD $9,900", "AUD $9,900", 9_900, "AUD"),
        ("a $500 credit", "$500", 500, "USD"),
        ("3 $500 licences", "$500", 500, "USD"),
        ("$500 100 seats", "$500", 500, "USD"),
        ("₹12,50,000", "₹12,50,000", 1_250_000, "INR"),
        ("$19.99", "$19.99", Decimal("19.99"), "USD"),
        ("forty-two thousand dollars", "forty-two thousand dollars", 42_000, "USD"),
        ("one hundred and five thousand pounds", "one hundred and five thousand pounds", 105_000, "GBP"),
        ("half a million euros", "half a million euros", 500_000, "EUR"),
        ("one point two million", "one point two million", 1_200_000, None),
        ("call it fifty grand", "fifty grand", 50_000, None),
        ("The price is 48500.", "48500", 48_500, None),
        ("＠1,500×120名", "1,500", 1_500, None),
        ("The total is 48,500, as agreed", "48,500", 48_500, None),
        (
            "検討の結果、総額は4,2\n00,000円となります。",
            "4,2\n00,000円",
            4_200_000,
            "JPY",
        ),
        ("総額は420\r\n万円となります。", "420\r\n万円", 4_200_000, "JPY"),
        (
            "検討の結果、総額は1億\n2,000万円となります。",
            "1億\n2,000万円",
            120_000_000,
            "JPY",
        ),
        ("We settled on $1.2\nmillion in the end.", "$1.2\nmillion", 1_200_000, "USD"),
    ],
)
def test_an_amount_is_found_in_its_own_words(text, words, value, currency):
    [found] = find_amounts(text)
    assert (found.text, found.value, found.currency) == (words, value, currency)
    assert text[found.start : found.end] == words


@pytest.mark.parametrize(
    "text",
    [
        "TEL 03-5550-1234 〒100-0005 見積番号 Q27-0113",
        "2027年に3万人が利用し、月間100万PV、50万件です",
        "会員数は30万です",
        "万一に備え、千葉を含む関東一円で万全を期します",
        "数百万円、数十万の規模",
        "（単位：百万円）",
        "2円滑な導入に向けて",
        r"C:\2027\見積 と \\10.0.0.5\share",
        "50k users and 2 million records on a 4K display",
        "our 401k plan, a 10-K filing and a 5m cable",
        "The price covers 1,200 employees",
        "We hired 3M for PO 4500012345 in 2027",
        "https://shop.example/?price=500usd",
        "a 20 mm bolt",
        "Thanks a million!",
    ],
)
def test_other_numbers_are_not_money(text):
    assert find_amounts(text) == []


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("300〜500万円", [(3_000_000, "JPY"), (5_000_000, "JPY")]),
        ("300万～500万円", [(3_000_000, "JPY"), (5_000_000, "JPY")]),
        ("5,000〜1万円", [(5_000, "JPY"), (10_000, "JPY")]),
        ("480→420万円", [(4_800_000, "JPY"), (4_200_000, "JPY")]),
        ("$40-50k", [(40_000, "USD"), (50_000, "USD")]),
        ("£40,000–50,000", [(40_000, "GBP"), (50_000, "GBP")]),
        ("between 40 and 50k", [(40_000, None), (50_000, None)]),
        ("Phase 1 - 500万円", [(5_000_000, "JPY")]),
        ("$50 - 40 seats", [(50, "USD")]),
        ("$40 to 60% of users", [(40, "USD")]),
        ("March 30 - 45k", [(45_000, None)]),
    ],
)
def test_a_ranges_ends_share_scale_and_currency(text, ends):
    assert [(found.value, found.currency) for found in find_amounts(text)] == ends


@pytest.mark.parametrize(
    ("text", "taxes"),
    [
        ("420万円（税抜）", ["excluded"]),
        ("420万円＋税", ["excluded"]),
        ("420万円、消費税は別途申し受けます", ["excluded"]),
        ("合計（税込）：462万円", ["included"]),
        ("462万円（うち消費税42万円）", ["included", None]),
        ("420万円（税込462万円）", [None, "included"]),
        ("¥3,300,000-（消費税10%込）", ["included"]),
        ("税込462万円（本体420万円）", ["included", "excluded"]),
        ("420万円（税別）、462万円（税込）", ["excluded", "included"]),
        ("税抜420万円 税込462万円", ["excluded", "included"]),
        ("税抜420万円税込462万円", ["excluded", "included"]),
        ("420万円、税込で462万円です", [None, "included"]),
        ("480万円から420万円（税抜）へ", [None, "excluded"]),
        ("本体の保守は30万円です", [None]),
        ("初期費用 50万円\n月額 3万円\n※金額はすべて税抜です。", ["excluded", "excluded"]),
        ("前回は税込でした。今回は420万円です。", [None]),
        ("£48,000 plus VAT", ["excluded"]),
        ("£48,000 + VAT (£57,600 incl. VAT)", ["excluded", "included"]),
        ("£48,000 (incl. VAT £57,600)", [None, "included"]),
        ("£48,000 ex VAT, £57,600 inc VAT", ["excluded", "included"]),
        ("A$11,000 incl. GST", ["included"]),
        ("$46,000 before tax, or $49,036 with tax", ["excluded", "included"]),
        ("Total excluding VAT: €9,000", ["excluded"]),
        ("$9,000 does not include sales tax", ["excluded"]),
        ("€96,000 net", ["excluded"]),
        ("$78,000, net 60", [None]),
    ],
)
def test_tax_belongs_to_the_right_figure(text, taxes):
    assert [found.tax for found in find_amounts(text)] == taxes


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("月額5万円", [("month", None)]),
        ("月額利用料は5万円", [("month", None)]),
        ("月額費用（税抜）：50,000円", [("month", None)]),
        ("5万円（税抜）/月", [("month", None)]),
        ("年間120万円", [("year", None)]),
        ("3年間で900万円", [(None, None)]),
        ("4月は100万円、来年は200万円", [(None, None), (None, None)]),
        ("1IDあたり月額1,500円", [("month", "ID")]),
        ("1,500円/ID/月", [("month", "ID")]),
        ("1名につき3万円", [(None, "名")]),
        ("120万円/人月", [(None, "人月")]),
        ("単価8,000円", [(None, "単価")]),
        ("一式165万円", [(None, None)]),
        ("初期費用50万円、月額3万円", [(None, None), ("month", None)]),
        ("月額3万円、初期費用50万円", [("month", None), (None, None)]),
        ("$45 per seat per month", [("month", "seat")]),
        ("$45/user/mo", [("month", "user")]),
        ("£900 + VAT a month", [("month", None)]),
        ("an annual fee of $12,000", [("year", None)]),
        ("$12,000 a year plus $3,000 set-up", [("year", None), (None, None)]),
        ("$250 each", [(None, "each")]),
        ("$9,000 per our call", [(None, None)]),
        ("$40-50k a year", [("year", None), ("year", None)]),
    ],
)
def test_period_and_unit(text, terms):
    assert [(found.period, found.per) for found in find_amounts(text)] == terms


@pytest.mark.parametrize(
    ("cell", "value", "currency"),
    [
        ("4200000", 4_200_000, None),
        ("4200000.0", 4_200_000, None),
        (" 4,200,000 ", 4_200_000, None),
        ("４２０万", 4_200_000, None),
        ("約420万円（税抜）", 4_200_000, "JPY"),
        ("¥1,200,000-", 1_200_000, "JPY"),
        ("$ 1,250.50", Decimal("1250.50"), "USD"),
        ("1.250,50", Decimal("1250.50"), None),
        ("1 250 000", 1_250_000, None),
        ("1.2M", 1_200_000, None),
        ("0", 0, None),
        ("▲500", -500, None),
        ("($500)", -500, "USD"),
    ],
)
def test_a_cell_holds_an_amount(cell, value, currency):
    found = parse_amount(cell)
    assert (found.value, found.currency) == (value, currency)


@pytest.mark.parametrize(
    "cell", ["", "-", "未定", "TBD", "2027/3/1", "03-5550-1234", "50%", "300〜500万", "50名", "48.500", "0042", "1,2,3"]
)
def test_a_cell_holds_no_amount(cell):
    assert parse_amount(cell) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("５０ＩＤで12か月", [("５０ＩＤ", 50, "ID"), ("12か月", 12, "か月")]),
        ("120名、3年契約", [("120名", 120, "名"), ("3年", 3, "年")]),
        ("3万人", [("3万人", 30_000, "人")]),
        ("10％引き、1割、2割5分", [("10％", 10, "%"), ("1割", 10, "%"), ("2割5分", 25, "%")]),
        ("40 seats on a 3-year term", [("40 seats", 40, "seats"), ("3-year", 3, "year")]),
        ("forty additional licences", [("forty additional licences", 40, "licences")]),
        ("twelve forklifts", [("twelve forklifts", 12, "forklifts")]),
        ("ten percent or 7.5%", [("ten percent", 10, "%"), ("7.5%", Decimal("7.5"), "%")]),
        ("令和9年と2027年3月29日、1IDあたり500円、第2回、一部、〒460-0008 名古屋市", []),
        ("Our 2027 prices; March 3 works; option 2 adds little", []),
    ],
)
def test_quantities(text, expected):
    assert [(found.text, found.value, found.unit) for found in find_quantities(text)] == expected


def test_a_column_of_quantities_is_not_money():
    assert not find_amounts("Quantity    12,000\n枚数　　25,000\nLabels    1,200")


def test_numbers_with_no_unit():
    found = find_numbers("Make it eighteen, not 16 seats. Call 555-0131 at 9:30 about the $900, or take 85.")
    assert [each.value for each in found] == [18, 85]


def test_a_number_longer_than_decimal_arithmetic_holds_is_still_read():
    assert [each.text for each in find_numbers(f"Tracking {'4' * 30}, thanks")] == ["4" * 30]
