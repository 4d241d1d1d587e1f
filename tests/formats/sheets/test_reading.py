import csv
from datetime import date
from decimal import Decimal

import pytest

from salesdesk.formats.sheets import Mapping, preview, read_rows
from salesdesk.records.errors import Problem, WrongCall
from tests.connectors.workbook.books import SHEET_PART, plain_book, replace_in

PLAIN = """Deal,Company,Stage,Amount,Currency,Close Date
検査装置 更新,株式会社霧島工機,proposal,4800000,JPY,2027-03-31
Fleet renewal,Tarn Freight,negotiation,,USD,
"""


def told(rows, *fields):
    return [tuple(getattr(row, field) for field in fields) for row in rows]


def refusal(path, **mapping):
    with pytest.raises(Problem) as raised:
        read_rows(path, Mapping(**mapping))
    assert preview(path, Mapping(**mapping)).problem == raised.value.note
    return raised.value.note


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (PLAIN, "utf-8"),
        (PLAIN, "utf-8-sig"),
        (PLAIN.replace("\n", "\r\n"), "cp932"),
        (PLAIN.replace(",", "\t"), "utf-16"),
        ("sep=;\n" + PLAIN.replace(",", ";"), "utf-8"),
        (PLAIN.replace(",", " , ").replace("Close Date", "CLOSE_DATE"), "utf-8"),
        ("Pipeline\nAs of January, 2027\n\n" + PLAIN.replace("31\n", "31\n,,,,,\n") + "Total,,,4800000,,\n", "utf-8"),
        (PLAIN + ",,,4800000,,\n\nMy pipeline report\nTarn Holdings\n", "utf-8"),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(sheet, text, encoding):
    rows = read_rows(sheet(text, encoding=encoding))
    assert told(rows, "kind", "name", "company", "stage", "amount", "currency", "close_date") == [
        ("deal", "検査装置 更新", "株式会社霧島工機", "proposal", 4_800_000, "JPY", date(2027, 3, 31)),
        ("deal", "Fleet renewal", "Tarn Freight", "negotiation", None, "USD", None),
    ]


def test_a_missing_column_is_told_apart_from_an_empty_cell(sheet):
    (deal,) = read_rows(sheet("Deal,Amount\nRenewal,\n"))
    assert deal.model_fields_set == {"line", "name", "amount"}


def test_contacts(sheet):
    text = "Name,Email,Company\nAda Voss,ADA@tarn.example; av@tarn.example,Tarn\n,info@tarn.example,\nNo Mail,,Tarn\n"
    assert told(read_rows(sheet(text)), "kind", "name", "email", "other_emails", "company") == [
        ("contact", "Ada Voss", "ada@tarn.example", ("av@tarn.example",), "Tarn"),
        ("contact", "info@tarn.example", "info@tarn.example", (), None),
        ("contact", "No Mail", None, (), "Tarn"),
    ]


def test_salesforce_reports_in_japanese(sheet):
    deals = "商談 所有者,取引先名,商談名,フェーズ,金額,期待収益,完了予定日,次のステップ\n"
    deals += "森,霧島工機,更新,最終交渉,100,90,2027/03/31,訪問\n"
    assert told(read_rows(sheet(deals)), "name", "company", "stage", "amount", "next_step") == [
        ("更新", "霧島工機", "negotiation", 100, "訪問")
    ]
    people = "敬称,名,姓,役職,取引先名,メール\n様,葵,桐谷,部長,霧島工機,aoi@kirishima.example\n"
    assert told(read_rows(sheet(people)), "name", "title", "company") == [("桐谷 葵", "部長", "霧島工機")]


def test_deleted_salesforce_records_stay_out(sheet):
    rows = read_rows(sheet("Id,IsDeleted,Name,Industry\n1,false,Tarn,Freight\n2,true,Gone,Freight\n"))
    assert told(rows, "kind", "name") == [("company", "Tarn")]


def test_hubspot_exports(sheet):
    deals = (
        "Record ID,Deal Name,Deal Stage,Close Date,Deal owner,Amount,Associated Company,Associated Company IDs\n"
        "901,Renewal,Contract Sent,2027-03-31 09:05,Kim,10.0,Tarn,77\n"
    )
    assert told(read_rows(sheet(deals)), "external_id", "stage", "company", "company_external_id") == [
        ("901", "negotiation", "Tarn", "77")
    ]
    people = (
        "Record ID,First Name,Last Name,Email,Company Name,Close Date,Status\n5,Ada,Voss,a@tarn.example,Tarn,,New\n"
    )
    assert told(read_rows(sheet(people)), "kind", "name") == [("contact", "Ada Voss")]
    companies = "Record ID,Company name,Close Date,Website URL\n77,Tarn,,https://www.Tarn.example/en\n78,Fell,,facebook.com/fell\n"
    assert told(read_rows(sheet(companies)), "kind", "domains") == [("company", ("tarn.example",)), ("company", ())]


def test_a_kintone_record_with_a_table_is_one_deal(sheet):
    text = (
        "レコードの開始行,レコード番号,顧客名,案件名,確度,商談フェーズ,合計費用,活動内容\n"
        '*,12,霧島工機,更新,80%,提案中,500000,"訪問\n見積"\n,12,霧島工機,更新,80%,提案中,500000,電話\n'
    )
    assert told(read_rows(sheet(text, encoding="cp932")), "external_id", "amount") == [("12", 500_000)]


def test_a_hand_kept_workbook(workbook):
    def merge(book):
        book["案件"].merge_cells("B5:B6")
        book["控え"].sheet_state = "hidden"

    header = ["No.", "顧客名", "案件名", "担当者", "状況", "金額\n（税込）", "金額\n（税抜）", "受注予定日"]
    rows = [
        ["2026年度 案件一覧"],
        [None, None, None, None, None, None, "（単位：千円）"],
        header,
        ["■ 東日本"],
        [1, "霧島工機", "更新", "森", "見積提出", 5280, 4800, date(2027, 3, 31)],
        [2, None, "保守", "森", "受注", 132, 120.0, "R9.4.1"],
        [3, "〃", "時計", "森", "〃", None, "未定", None],
        [None, "東日本 計", "3件", None, None, 5412, 4920],
        [],
        header,
        [4, "Total", "Depot", "林", "失注", 11, 10],
        [5],
        ["合　計", None, None, None, None, 5423, 4930],
        ["※ 毎週月曜に更新"],
    ]
    path = workbook(merge, 表紙=[["営業部"]], 案件=rows, 控え=rows)
    assert told(read_rows(path), "line", "company", "name", "stage", "amount", "close_date") == [
        (5, "霧島工機", "更新", "proposal", 4_800_000, date(2027, 3, 31)),
        (6, "霧島工機", "保守", "won", 120_000, date(2027, 4, 1)),
        (7, "霧島工機", "時計", "won", None, None),
        (11, "Total", "Depot", "lost", 10_000, None),
    ]
    assert preview(path).skipped == (4, 8, 12, 13, 14)


@pytest.mark.parametrize(
    ("header", "shown", "amount", "currency"),
    [
        ("金額", '#,##0"万円"', 48_000_000, "JPY"),
        ("金額", '#,##0,"千円"', 4800, "JPY"),
        ("金額（千円）", '#,##0,"千円"', 4800, "JPY"),
        ("金額（千円）", "#,##0,", 4800, "JPY"),
        ("金額（千円）", '"¥"#,##0', 4_800_000, "JPY"),
        ("金額", '0!.0,"万円"', 4800, "JPY"),
        ("金額（万円）", '0"."0,', 4800, "JPY"),
        ("金額", '0!.00,,"億円"', 4800, "JPY"),
        ("金額", '#"億"####"万"####"円"', 4800, "JPY"),
        ("金額", '#,##0,.0"千円"', 4800, "JPY"),
        ("金額（千円）", "0.00E+00", 4_800_000, "JPY"),
        ("金額", '#,##0"円/千個"', 4800, "JPY"),
        ("金額", '"$"#,##0.00', 4800, "USD"),
    ],
)
def test_a_unit_that_only_the_cell_format_shows(workbook, header, shown, amount, currency):
    def dress(book):
        book.active["B2"].number_format = shown

    path = workbook(dress, 案件=[["案件名", header], ["更新", 4800]])
    assert told(read_rows(path), "amount", "currency") == [(amount, currency)]


@pytest.mark.parametrize("error", ["#REF!", "#N/A"])
def test_a_broken_formula_does_not_erase_an_amount(workbook, error):
    note = refusal(workbook(Deals=[["Deal", "Amount"], ["A", 1], ["B", error]]))
    assert (note.key, note.values["row"], note.values["value"]) == ("sheets.bad_amount", 3, error)


def test_a_number_that_is_none_is_refused(tmp_path):
    path = plain_book(tmp_path / "a.xlsx")
    replace_in(path, SHEET_PART, "<v>4800000</v>", "<v>NaN</v>")
    assert refusal(path).key == "sheets.bad_amount"


def test_every_list_of_a_workbook_is_read_and_named_in_messages(workbook):
    people = [["Name", "Email"], ["Ada", "a@tarn.example"]]
    assert told(read_rows(workbook(Deals=[["Deal", "Amount"], ["A", 1]], People=people)), "kind") == [
        ("deal",),
        ("contact",),
    ]
    assert refusal(workbook(People=people, Deals=[["Deal", "Stage"], ["A", "?!"]])).values["column"] == "Deals!Stage"


def test_only_the_customers_person_in_a_list_of_deals_is_a_contact(sheet):
    row = "\n更新,霧島工機,桐谷様,aoi@kirishima.example\n"
    assert told(read_rows(sheet("案件名,顧客名,担当者,メール" + row)), "kind") == [("deal",)]
    _, contact = read_rows(sheet("案件名,顧客名,先方担当者,メール" + row))
    assert (contact.name, contact.email, contact.company) == ("桐谷", "aoi@kirishima.example", "霧島工機")


def test_names_that_look_like_totals_or_formulas_stay_as_they_are(sheet):
    text = "Deal,Company,Amount\nTotal Rewards,NA,1\n基本設計,山田会計,2\n=1+1,'@home,3\n#1 priority,007,4\n"
    assert told(read_rows(sheet(text)), "name", "company") == [
        ("Total Rewards", "NA"),
        ("基本設計", "山田会計"),
        ("=1+1", "@home"),
        ("#1 priority", "007"),
    ]


def test_a_last_deal_with_only_a_name_is_no_footer(sheet):
    assert told(read_rows(sheet("Deal,Amount\nA,1\n,\nB,\n")), "name") == [("A",), ("B",)]


@pytest.mark.parametrize(
    ("text", "key", "row"),
    [
        ("Deal,Amount\nA,1\nB,4,800\n", "sheets.extra_cells", 3),
        ('Deal,Amount\nA,1\n"B,2\nC,3\n', "files.open_quote", 3),
        ("Deal,Company,Amount\n,Tarn,5\n", "sheets.no_name", 2),
        ("Deal,Amount,Amount\nA,1,1\nB,1,2\n", "sheets.two_columns", 3),
        ("Name,Email\nAda,ada at tarn\n", "sheets.bad_email", 2),
    ],
)
def test_a_bad_row_is_named(sheet, text, key, row):
    note = refusal(sheet(text))
    assert (note.key, note.values["row"]) == (key, row)


@pytest.mark.parametrize(
    "text",
    [
        "Item,Price\nBolt,3\n",
        "御見積書\n会社名,霧島工機\n件名,更新\n品名,数量,金額\nボルト,1,3\n",
        "Name,Score\nAda,3\n",
        "\n,\n",
    ],
)
def test_other_sheets_are_no_crm_export(sheet, text):
    assert refusal(sheet(text)).key == "sheets.not_crm"


def test_the_person_maps_what_is_not_recognised(sheet):
    path = sheet("Bericht\nVorhaben,Kunde,Wert,Status\nUmbau,Tarn,5,gelb\n")
    shown = preview(path)
    assert shown.kind is None
    assert told(shown.columns, "header", "samples")[:2] == [("Vorhaben", ("Umbau",)), ("Kunde", ("Tarn",))]
    columns = {"vorhaben": "name", "Kunde": "company", "Wert": "amount", "Status": ""}
    assert told(read_rows(path, Mapping(columns=columns)), "kind", "name", "amount", "stage") == [
        ("deal", "Umbau", 5, None)
    ]
    assert told(read_rows(path, Mapping(kind="company", columns={"Kunde": "name"})), "name") == [("Tarn",)]
    assert refusal(path, kind="company").key == "sheets.no_name_column"


@pytest.mark.parametrize("columns", [{"Amount": "price"}, {"Amuont": "amount"}])
def test_a_mapping_that_names_nothing_is_a_wrong_call(sheet, columns):
    with pytest.raises(WrongCall):
        read_rows(sheet(PLAIN), Mapping(columns=columns))


def test_a_preview_shows_every_open_question_at_once(sheet):
    shown = preview(sheet("Deal,Stage,Close Date,Memo\nA,won,,x\nB,Parked,3/4/2027,\nC,Iced,,\nD,Parked,,\n"))
    assert (shown.kind, shown.count, shown.unknown_stages) == ("deal", 4, ("Parked", "Iced"))
    assert shown.dates_ambiguous
    assert told(shown.rows, "name") == [("A",)]
    assert [column.field for column in shown.columns] == ["name", "stage", "close_date", ""]


@pytest.mark.parametrize("export", ["salesforce-gen-ai-demo", "salesforce-powerbi"])
def test_public_salesforce_exports(samples, export):
    found = {}
    for name, kind in {"Account": "company", "Contact": "contact", "Lead": "contact", "Opportunity": "deal"}.items():
        path = samples / "crm" / export / f"{name}.csv"
        with path.open(encoding="utf-8-sig", newline="") as file:
            raw = list(csv.DictReader(file))
        found[name] = read_rows(path)
        assert told(found[name], "kind", "external_id", "name") == [(kind, row["Id"], row["Name"]) for row in raw]
        if kind == "contact":
            assert [row.email or "" for row in found[name]] == [row["Email"] for row in raw]
    for deal, row in zip(found["Opportunity"], raw, strict=True):
        assert deal.amount == (Decimal(row["Amount"]) if row["Amount"] else None)
        assert row["CloseDate"] in (f"{deal.close_date}", f"{deal.close_date:%m/%d/%y}")
        assert (deal.stage == "won") == (row["IsWon"] in ("1", "TRUE"))
        assert deal.company_external_id == (row["AccountId"] or None)
