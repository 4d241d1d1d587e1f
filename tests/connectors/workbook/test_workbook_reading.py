from datetime import date

import pytest
from openpyxl.comments import Comment
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation

from connectors import workbook
from salesdesk.ports import CursorExpired
from salesdesk.records.errors import Declined, WrongCall
from tests.connectors.workbook.books import (
    DEALS,
    HEADERS,
    SHEET_PART,
    Connected,
    account_for,
    edited,
    parts_of,
    plain_book,
    repack,
    replace_in,
    rich_book,
    sheet_of,
)
from tests.connectors.workbook.rig import rig


@pytest.mark.parametrize("spell", [str, lambda path: path.as_uri(), lambda path: f' "{path}" '])
def test_signing_in_takes_a_path_in_any_spelling_and_writes_nothing(path, spell):
    before = plain_book(path).read_bytes()
    account = workbook.sign_in(account_for(spell(path)), None, print)
    assert (account.url, account.user, account.has_crm) == (str(path), "案件 管理.xlsx", True)
    assert list(path.parent.iterdir()) == [path] and path.read_bytes() == before


@pytest.mark.parametrize(
    ("url", "key"), [("", "wrong_type"), ("案件.xls", "wrong_type"), ("https://files.example/a.xlsx", "web_address")]
)
def test_what_is_no_workbook_on_a_disk_is_refused(refused, url, key):
    with refused(WrongCall, f"workbook.{key}"):
        workbook.sign_in(account_for(url), None, print)


def test_a_workbook_with_no_list_is_refused(path, refused):
    plain_book(path, ["メモ"])
    with refused(WrongCall, "workbook.no_list"):
        workbook.sign_in(account_for(path), None, print)


def test_each_sheet_of_the_rig_is_known_for_its_kind(tmp_path):
    with rig(tmp_path) as team:
        schema = Connected(team.path).crm.schema()
    assert [table.kind for table in schema.tables] == ["deal", "company", "contact", "task", "activity"]
    assert (schema.table("タスク").field("完了").type, schema.currency) == ("flag", "JPY")


def test_a_list_of_deals_with_a_deadline_is_no_list_of_tasks(path):
    plain_book(path, ["会社名", "案件名", "ステータス", "内容", "期限"], ["北斗", "導入", "提案中", "初回", None])
    assert Connected(path).table.kind == "deal"


def test_headers_are_fields_and_drop_downs_are_choices(path):
    table = Connected(rich_book(path)).table
    assert [(field.name, field.type, field.writable) for field in table.fields[3:]] == [
        ("金額", "number", True),
        ("受注予定日", "date", True),
        ("税込", "text", False),
        ("No.", "text", False),
        ("備考", "text", True),
    ]
    assert [choice.value for choice in table.field("フェーズ").choices] == ["見込み", "提案", "交渉", "受注"]


def test_a_drop_down_takes_its_own_sheets_name_before_another_sheets(path):
    with edited(plain_book(path)) as sheet:
        lists = sheet.parent.create_sheet("リスト")
        lists.append(["提案", "交渉", "旧提案", "旧交渉"])
        sheet.add_data_validation(DataValidation("list", "段階", sqref="C2:C99"))
        sheet.defined_names["段階"] = DefinedName("段階", attr_text="リスト!$A$1:$B$1")
        lists.defined_names["段階"] = DefinedName("段階", attr_text="リスト!$C$1:$D$1")
    assert [choice.value for choice in Connected(path).table.field("フェーズ").choices] == ["提案", "交渉"]


def test_a_stage_or_an_owner_with_no_drop_down_offers_what_the_column_holds(path):
    plain_book(path, [*HEADERS, "担当"], *([*deal, "高橋"] for deal in reversed(DEALS)))
    table = Connected(path, me="佐藤").table
    assert [choice.value for choice in table.field("フェーズ").choices] == ["提案", "交渉", "受注"]
    assert [choice.value for choice in table.field("担当").choices] == ["高橋", "佐藤"]


def test_titles_totals_summaries_and_empty_rows_are_no_records(path):
    summary = ["受注のみ", "上期", None, '=SUMIF(C3:C6,"受注",D3:D6)']
    plain_book(path, ["案件一覧"], HEADERS, DEALS[0], [], *DEALS[1:], ["合計", None, None, 6_000_000], [], summary)
    assert Connected(path).column("案件名") == ["基幹導入", "更新", "保守"]


@pytest.mark.parametrize(
    ("title", "header", "number_format", "cell", "read", "stored"),
    [
        ("", "金額", "General", "420万", "4200000", 3000),
        ("", "金額（千円）", "General", 4200, "4200", 3000),
        ("", "金額（千円）", "General", "420万", "4200", 3000),
        ("", "金額（千円）", "#,##0,", 4_200_000, "4200", 3_000_000),
        ("単位：千円", "金額", "General", 4200, "4200000", 3),
        ("", "金額", '0"万円"', 420, "4200000", 0.3),
        ("", "金額", '0!.0,"万円"', 4_200_000, "4200000", 3000),
        ("", "金額", "@", "４，２００", "4200", "3000"),
    ],
)
def test_an_amount_is_read_and_written_in_its_headers_unit(path, title, header, number_format, cell, read, stored):
    plain_book(path, [title], ["会社名", "案件名", header], ["北斗", "導入", cell])
    with edited(path) as sheet:
        sheet["C3"].number_format = number_format
    team = Connected(path)
    assert team.column(header) == [read]
    team.update("導入", **{header: "3000"})
    assert (sheet_of(path)["C3"].value, team.column(header)) == (stored, ["3000"])


def test_dates_are_read_however_they_were_typed(path):
    cells = ["2027/3/31", "令和9年3月31日", "２０２７年３月", 46477, date(2027, 3, 31), "未定"]
    plain_book(path, HEADERS, *(["北斗", f"案件{index}", "提案", 1, cell] for index, cell in enumerate(cells)))
    assert Connected(path).column("受注予定日") == [*["2027-03-31"] * 5, None]


def test_the_order_of_day_and_month_is_never_guessed(path):
    plain_book(path, ["Company", "Deal", "Amount", "Close Date"], ["Tarn", "Pilot", 1, "03/04/2027"])
    assert Connected(path).column("Close Date") == ["[03/04/2027]"]
    assert Connected(path, dates="day-first").column("Close Date") == ["2027-04-03"]


@pytest.mark.parametrize("cell", ["300〜400万", "$48,500", "#REF!"])
def test_an_unreadable_cell_is_not_empty_and_blocks_nothing_else(path, refused, cell):
    with edited(plain_book(path)) as sheet:
        sheet["D2"] = cell
    team = Connected(path)
    assert team.column("金額") == [f"[{cell}]", "1000000", "200000"]
    with refused(Declined, "workbook.unreadable", saying="案件一覧!D2"):
        team.update("基幹導入", 金額="1")
    team.update("基幹導入", フェーズ="交渉")
    assert sheet_of(path)["D2"].value == cell


def test_a_number_that_is_none_is_one_unreadable_cell(path):
    replace_in(plain_book(path), SHEET_PART, "<v>4800000</v>", "<v>NaN</v>")
    replace_in(path, SHEET_PART, "<v>46477</v>", "<v>Infinity</v>")
    team = Connected(path)
    assert (team.column("金額")[:2], team.column("受注予定日")[0]) == (["[NaN]", "1000000"], "[Infinity]")


def test_the_reading_that_excel_keeps_beside_a_name_is_left_out(path):
    runs = '<r><t>北斗</t></r><r><t>製作所</t></r><rPh sb="0" eb="2"><t>ホクト</t></rPh>'
    cell = f'<c r="A2" t="inlineStr"><is>{runs}</is></c>'
    text = parts_of(plain_book(path))[SHEET_PART].decode()
    repack(path, {SHEET_PART: text[: text.index('<c r="A2"')] + cell + text[text.index('<c r="B2"') :]})
    assert Connected(path).column("会社名")[0] == "北斗製作所"


def test_cells_that_leave_out_their_address_are_read_and_written(path):
    for address in ("A3", "B3", "C3", "D3", "3"):
        replace_in(path if path.exists() else plain_book(path), SHEET_PART, f' r="{address}"', "")
    Connected(path).update("更新", 金額="7")
    assert [cell.value for cell in sheet_of(path)[3]][:4] == ["南雲商事", "更新", "交渉", 7]


def test_a_task_is_ticked_in_the_teams_own_way(path):
    with edited(plain_book(path, ["件名", "案件名", "期限", "完了"], ["見積送付", "導入", None, None])) as sheet:
        sheet.add_data_validation(DataValidation("list", '"○,×"', sqref="D2:D99"))
    team = Connected(path)
    for done, mark in ((True, "○"), (False, "×")):
        team.update("導入", 完了=done)
        assert (sheet_of(path)["D2"].value, team.column("完了")) == (mark, [done])


def test_changes_are_the_rows_that_differ_and_those_that_went(path):
    team = Connected(plain_book(path))
    ids, cursor = team.ids(), team.changes().cursor
    assert team.changes(cursor).rows == ()
    with edited(path) as sheet:
        sheet["D2"] = 4_200_000
        sheet.delete_rows(3)
    page = team.changes(cursor)
    assert ([row.id for row in page.rows], page.gone) == ([ids["基幹導入"]], (ids["更新"],))
    assert Connected(path).changes(page.cursor).rows == ()
    with pytest.raises(CursorExpired):
        Connected(path).changes(cursor)


@pytest.mark.parametrize("spoil", ["header", "name", "everything"])
def test_a_sheet_that_has_lost_what_was_mapped_does_not_look_empty(path, refused, spoil):
    team = Connected(plain_book(path))
    with edited(path) as sheet:
        if spoil == "header":
            sheet["B1"] = "テーマ"
        elif spoil == "name":
            sheet.title = "旧案件"
        else:
            sheet.delete_rows(1, 9)
    with refused(Declined, "crm_server.no_such_field", saying="案件一覧"):
        team.changes()


def test_additions_are_other_cells_comments_and_rows_that_name_it(tmp_path):
    with rig(tmp_path) as people:
        team = Connected(people.path)
        made = team.row(team.create({"会社名": "北斗", "案件名": "導入"}))
        assert team.crm.additions(team.of, made) == []
        people.build_on("deal", made.id)
        people.add("task", title="見積送付", deal=made.id)
        with edited(people.path) as sheet:
            sheet["C4"].comment = Comment("要注意", "高橋")
        assert team.crm.additions(team.of, made) == ["備考: 高橋が確認済み", "要注意", "タスク: 見積送付"]
