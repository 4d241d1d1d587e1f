from datetime import date

import pytest

from salesdesk.grammar.dates import find_dates

WEDNESDAY = date(2027, 1, 20)
TOKYO, CHICAGO, LONDON = "Asia/Tokyo", "America/Chicago", "Europe/London"


def read(text, zone, today=WEDNESDAY):
    """Each mention as "words = day", with ~ after a period and ? after an ambiguous date."""
    mentions = find_dates(text, today=today, zone=zone)
    assert all(text[mention.start : mention.end] == mention.text for mention in mentions)
    return "; ".join(f"{m.text} = {m.value}{'' if m.exact else '~'}{'?' if m.ambiguous else ''}" for m in mentions)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1月29日(金)までに", "1月29日(金) = 2027-01-29"),
        ("２月３日（水）１５時", "２月３日（水） = 2027-02-03"),
        ("二月十二日に", "二月十二日 = 2027-02-12"),
        ("2027年 3月 1日", "2027年 3月 1日 = 2027-03-01"),
        ("令和9年3月31日", "令和9年3月31日 = 2027-03-31"),
        ("R9.3.31まで", "R9.3.31 = 2027-03-31"),
        ("27/3/12に納品", "27/3/12 = 2027-03-12"),
        ("1/29までに", "1/29 = 2027-01-29"),
        ("3/4に伺います", "3/4 = 2027-03-04"),
        ("12月25日の件", "12月25日 = 2026-12-25"),
        ("9月1日に稼働", "9月1日 = 2027-09-01"),
        ("11月1日(月)に稼働", "11月1日(月) = 2027-11-01"),
        ("2月3日(火)に", "2月3日(火) = 2027-02-03"),
        ("29日までに", "29日 = 2027-01-29"),
        ("25日で進めます", "25日 = 2027-01-25"),
        ("2、3日中に", "2、3日 = 2027-01-23~"),
        ("1週間ほどでご回答します", "1週間ほど = 2027-01-27~"),
        ("5日までに", "5日 = 2027-02-05"),
        ("15日にお送りした資料", "15日 = 2027-01-15"),
        ("22日(月)に", "22日(月) = 2027-02-22"),
        ("来月10日", "来月10日 = 2027-02-10"),
        ("3月23日から25日", "3月23日 = 2027-03-23; 25日 = 2027-03-25"),
        ("2/3(水)、4(木)", "2/3(水) = 2027-02-03; 4(木) = 2027-02-04"),
        ("3月12日の予定でしたが、26日に変更します", "3月12日 = 2027-03-12; 26日 = 2027-03-26"),
        ("3月1日に稼働したいので、26日までにください", "3月1日 = 2027-03-01; 26日 = 2027-01-26"),
        ("来週金曜までに", "来週金曜 = 2027-01-29"),
        ("再来週の火曜日", "再来週の火曜日 = 2027-02-02"),
        ("来週火曜（1/26）に", "来週火曜（1/26） = 2027-01-26"),
        ("来週火曜（26日）に", "来週火曜（26日） = 2027-01-26"),
        ("明日（1月21日）", "明日（1月21日） = 2027-01-21"),
        ("来週の火曜か金曜", "来週の火曜 = 2027-01-26; 金曜 = 2027-01-29"),
        ("月曜までに送ります", "月曜 = 2027-01-25"),
        ("月曜にいただいた資料", "月曜 = 2027-01-18"),
        ("金曜に発注することになりました", "金曜 = 2027-01-22"),
        ("今週中に", "今週 = 2027-01-22"),
        ("来週末までに", "来週末 = 2027-01-29"),
        ("週明けに", "週明け = 2027-01-25"),
        ("今月末までに", "今月末 = 2027-01-31"),
        ("月内に", "月内 = 2027-01-31"),
        ("来月末", "来月末 = 2027-02-28"),
        ("3月中には", "3月 = 2027-03-31"),
        ("2月いっぱい", "2月いっぱい = 2027-02-28"),
        ("3/末に受注", "3/末 = 2027-03-31"),
        ("年度末までに", "年度末 = 2027-03-31"),
        ("年内に", "年内 = 2027-12-31"),
        ("今月の最終営業日", "今月の最終営業日 = 2027-01-29"),
        ("2月の第2火曜", "2月の第2火曜 = 2027-02-09"),
        ("本日中に", "本日 = 2027-01-20"),
        ("明日か明後日", "明日 = 2027-01-21; 明後日 = 2027-01-22"),
        ("昨日と先週", "昨日 = 2027-01-19; 先週 = 2027-01-15~"),
        ("3営業日後に", "3営業日後 = 2027-01-25"),
        ("2週間以内に", "2週間以内 = 2027-02-03"),
        ("2月10日から2営業日以内", "2月10日から2営業日以内 = 2027-02-15"),
        ("再来週", "再来週 = 2027-02-05~"),
        ("来月", "来月 = 2027-02-28~"),
        ("3月上旬", "3月上旬 = 2027-03-10~"),
        ("3月中旬に", "3月中旬 = 2027-03-20~"),
        ("3月末頃", "3月末 = 2027-03-31~"),
        ("春頃に", "春頃 = 2027-05-31~"),
        ("来年度に", "来年度 = 2028-03-31~"),
        ("令和9年", "令和9年 = 2027-12-31~"),
        ("来期の下期", "来期の下期 = 2028-03-31~"),
        ("2月8日の週に", "2月8日の週 = 2027-02-12~"),
        ("採否は、来月\n末に決めます。", "来月\n末 = 2027-02-28"),
        ("社内の稟議が通りましたので、正式な注文書は2月1\n2日にお送りします。", "2月1\n2日 = 2027-02-12"),
    ],
)
def test_japanese(text, expected):
    assert read(text, TOKYO) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("by tomorrow at 3pm", "tomorrow = 2027-01-21"),
        ("by EOD", "EOD = 2027-01-20"),
        ("by COB Friday", "Friday = 2027-01-22"),
        ("by Friday EOD", "Friday = 2027-01-22"),
        ("by end of day tomorrow", "tomorrow = 2027-01-21"),
        ("this Friday", "this Friday = 2027-01-22"),
        ("next Friday", "next Friday = 2027-01-29"),
        ("Friday next week", "Friday next week = 2027-01-29"),
        ("next week on Tuesday", "next week on Tuesday = 2027-01-26"),
        ("by Wednesday", "Wednesday = 2027-01-27"),
        ("last Tuesday", "last Tuesday = 2027-01-12"),
        ("Thanks for your time on Monday.", "Monday = 2027-01-18"),
        ("We met on Monday and will decide on Friday.", "Monday = 2027-01-18; Friday = 2027-01-22"),
        ("As discussed, we sign on Monday.", "Monday = 2027-01-25"),
        ("I will send the signed copy on Monday.", "Monday = 2027-01-25"),
        ("You'll have the signed order on Monday.", "Monday = 2027-01-25"),
        ("Sending the amended order on Monday.", "Monday = 2027-01-25"),
        ("The meeting was moved to Monday.", "Monday = 2027-01-25"),
        ("by the end of the week", "end of the week = 2027-01-22"),
        ("I'll send it this week", "this week = 2027-01-22"),
        ("I'm travelling this week", "this week = 2027-01-22~"),
        ("within the month", "the month = 2027-01-31"),
        ("on Monday week.", "Monday week = 2027-02-01"),
        ("end of next week", "end of next week = 2027-01-29"),
        ("by month-end", "month-end = 2027-01-31"),
        ("at the end of next month", "end of next month = 2027-02-28"),
        ("end of the quarter", "end of the quarter = 2027-03-31"),
        ("by end of March", "end of March = 2027-03-31"),
        ("towards the end of March", "end of March = 2027-03-31~"),
        ("on the 15th", "the 15th = 2027-02-15"),
        ("the 3rd of next month", "the 3rd of next month = 2027-02-03"),
        ("March 11th. Sorry, make that the 25th.", "March 11th = 2027-03-11; the 25th = 2027-03-25"),
        ("3 March", "3 March = 2027-03-03"),
        ("March 3rd, 2028", "March 3rd, 2028 = 2028-03-03"),
        ("the twenty-first of May", "the twenty-first of May = 2027-05-21"),
        ("Feb. 12", "Feb. 12 = 2027-02-12"),
        ("12-Mar-27", "12-Mar-27 = 2027-03-12"),
        ("March 3-5", "March 3 = 2027-03-03; 5 = 2027-03-05"),
        ("2027-03-12T10:00", "2027-03-12 = 2027-03-12"),
        ("Friday 12 March", "Friday 12 March = 2027-03-12"),
        ("next Friday, the 29th", "next Friday, the 29th = 2027-01-29"),
        ("Friday (Jan 29)", "Friday (Jan 29) = 2027-01-29"),
        ("Friday 10am", "Friday = 2027-01-22"),
        ("the first Monday of March", "the first Monday of March = 2027-03-01"),
        ("in two weeks", "in two weeks = 2027-02-03"),
        ("within five business days", "within five business days = 2027-01-27"),
        ("a week from Friday", "a week from Friday = 2027-01-29"),
        ("ten days before March 15", "ten days before March 15 = 2027-03-05"),
        ("three days ago", "three days ago = 2027-01-17"),
        ("roughly two weeks from now", "roughly two weeks from now = 2027-02-03~"),
        ("in a few weeks", "in a few weeks = 2027-02-10~"),
        ("early next week", "early next week = 2027-01-26~"),
        ("in Q3", "Q3 = 2027-09-30~"),
        ("sometime in spring", "spring = 2027-05-31~"),
        ("mid-April", "mid-April = 2027-04-20~"),
        ("in May", "May = 2027-05-31~"),
        ("next fiscal year", "next fiscal year = 2028-12-31~"),
        ("the week of March 8", "week of March 8 = 2027-03-12~"),
        ("We expect to sign on 12\nMarch at the latest.", "12\nMarch = 2027-03-12"),
    ],
)
def test_english(text, expected):
    assert read(text, CHICAGO) == expected


@pytest.mark.parametrize(
    ("text", "zone", "expected"),
    [
        ("by 3/4", CHICAGO, "3/4 = 2027-03-04"),
        ("by 3/4", LONDON, "3/4 = 2027-04-03"),
        ("by 25/3", CHICAGO, "25/3 = 2027-03-25"),
        ("by 3/4, not 25/3", CHICAGO, "3/4 = 2027-04-03; 25/3 = 2027-03-25"),
        ("Friday 12/3", CHICAGO, "Friday 12/3 = 2027-03-12"),
        ("Thursday 3/4", LONDON, "Thursday 3/4 = 2027-03-04"),
        ("by 03/04/2027, as said on 9 January", CHICAGO, "03/04/2027 = 2027-04-03; 9 January = 2027-01-09"),
        ("by 12.03.2027", CHICAGO, "12.03.2027 = 2027-03-12"),
        ("£900 plus VAT by 03/04/2027", CHICAGO, "03/04/2027 = 2027-03-04?"),
        ("by 03/04/2027", "America/Toronto", "03/04/2027 = 2027-03-04?"),
        ("Dear 佐藤, we sign on 03/04/2027", TOKYO, "03/04/2027 = 2027-03-04?"),
        ("受注予定 03/04/2027", TOKYO, "03/04/2027 = 2027-03-04"),
        ("by 10/2", "UTC", "10/2 = 2027-02-10"),
        ("3/4までに", LONDON, "3/4 = 2027-03-04"),
    ],
)
def test_day_first_or_month_first(text, zone, expected):
    assert read(text, zone) == expected


@pytest.mark.parametrize(
    "text",
    [
        "1日あたり3万円、3日間の研修、1日に3回、作業は5日ほど、2泊3日です",
        "TEL 03-1234-5678、090-1111-2222、内神田1-2-3",
        "費用の1/3を補助、約1/2に削減",
        "月末締め翌月末払い、毎月25日、毎週金曜",
        "有効期限は発行から30日です。水曜定休（月曜〜金曜）",
        "Open Mon-Fri, Monday to Friday",
        "ご発注後2週間以内に納品します",
        "12か月、3ヶ月、月額、2月30日",
        "バージョン2.1.27と第1.2.3条",
        "本年もよろしくお願いします。初春の候、秋田の春日様",
        "説明日程は明日香様へ",
        "We may offer 24/7 support, and option 2 may help.",
        "Version 2.10.27, v1.2.3, 10.0.0.1 and section 4/5",
        "1/2 of the fee, 3/4 of users, a 50/50 split, 2/10 net 30",
        "the 3rd floor, the second option, our 1st choice",
        "Call 555-0134 or +44 20 7946 0958 about PO-2027-03-12",
        "within 30 days of invoice, every Friday",
        "April Jones sat with Jan, and prices may fall.",
        "At the end of the day it is per month, 12 months a year.",
        "https://news.example/2027/03/12/story",
    ],
)
def test_no_false_dates(text):
    assert read(text, TOKYO) == ""


@pytest.mark.parametrize(
    ("text", "today", "zone", "day"),
    [
        ("来週月曜", date(2027, 1, 24), TOKYO, date(2027, 1, 25)),
        ("週明け", date(2027, 1, 8), TOKYO, date(2027, 1, 12)),
        ("1月8日", date(2026, 12, 25), TOKYO, date(2027, 1, 8)),
        ("来月末", date(2028, 1, 31), TOKYO, date(2028, 2, 29)),
        ("年度末", date(2027, 4, 1), TOKYO, date(2028, 3, 31)),
        ("31日までに", date(2027, 2, 10), TOKYO, date(2027, 3, 31)),
        ("within two business days", date(2027, 1, 15), CHICAGO, date(2027, 1, 20)),
        ("end of next month", date(2026, 12, 5), CHICAGO, date(2027, 1, 31)),
        ("in spring", date(2027, 6, 1), "Australia/Sydney", date(2027, 11, 30)),
    ],
)
def test_edges_of_the_calendar(text, today, zone, day):
    assert [mention.value for mention in find_dates(text, today=today, zone=zone)] == [day]


@pytest.mark.parametrize(
    ("text", "zone", "expected"),
    [
        ("the Tuesday after Labor Day", CHICAGO, "the Tuesday after Labor Day = 2027-09-07"),
        ("the day before St. Patrick's Day", "Europe/Dublin", "the day before St. Patrick's Day = 2027-03-16"),
        ("the day after pay day", CHICAGO, ""),
        ("文化の日の前日までに", TOKYO, "文化の日の前日 = 2027-11-02"),
        ("by end of next week (Fri)", CHICAGO, "end of next week (Fri) = 2027-01-29"),
    ],
)
def test_days_named_by_their_neighbours(text, zone, expected):
    assert read(text, zone) == expected


def test_the_first_day_after_the_holidays():
    assert read("連休明けの初日", TOKYO, date(2027, 4, 26)) == "連休明けの初日 = 2027-05-06"
