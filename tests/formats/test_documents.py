import io
import zipfile

import docx
import openpyxl
import pptx
import pypdf
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from salesdesk.formats import limits
from salesdesk.formats.documents import document_text
from salesdesk.formats.number_formats import spell_number
from salesdesk.records.errors import Unreadable
from tests.formats.office.files import members, packed, paragraph, word_file


def saved(save):
    save(file := io.BytesIO())
    return file.getvalue()


def cause(name, data):
    with pytest.raises(Unreadable) as raised:
        document_text(name, data)
    return raised.value.note.key


def test_word_reads_tables_in_place_and_tracked_changes_as_accepted():
    document = docx.Document()
    paragraph = document.add_paragraph("総額 ")._p
    paragraph.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>480万円</w:delText></w:r></w:del>"))
    paragraph.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>420万円</w:t></w:r></w:ins>"))
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ["保守", "12万円"], strict=True):
        cell.text = text
    document.add_paragraph("以上")
    assert document_text("a.DOCX", saved(document.save)) == "総額 420万円\n保守\t12万円\n以上"


def test_a_word_file_that_can_be_edited_can_be_read():
    parts = members(word_file(paragraph("総額 420万円")))
    transitional, strict = b"schemas.openxmlformats.org/wordprocessingml/2006", b"purl.oclc.org/ooxml/wordprocessingml"
    saved_as_strict = {name: part.replace(transitional, strict) for name, part in parts.items()}
    without_a_picture = {name: part for name, part in parts.items() if name != "docProps/thumbnail.jpeg"}
    for variant in (saved_as_strict, without_a_picture):
        assert variant != parts
        assert document_text("a.docx", packed(variant)) == "総額 420万円"


def test_a_quote_in_excel_reads_as_it_shows_without_hidden_sheets():
    book = openpyxl.Workbook()
    book.active.append(["合計", None, None, 4200000])
    book.active["D1"].number_format = '"¥"#,##0'
    costs = book.create_sheet("原価")
    costs.append(["原価", 1])
    costs.sheet_state = "hidden"
    assert document_text("a.xlsx", saved(book.save)) == "合計\t¥4,200,000"


def test_slides_read_with_their_notes():
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = "Price", "$48,500"
    slide.notes_slide.notes_text_frame.text = "Before tax"
    assert document_text("a.pptx", saved(deck.save)) == "Price\n$48,500\nBefore tax"


@pytest.mark.parametrize(
    ("number", "number_format", "shown"),
    [
        (4200000, '#,##0,"千円"', "4,200千円"),
        (48500.5, "[$€-407]#,##0.00", "€48,500.50"),
        (-300, '#,##0;"▲"#,##0', "▲300"),
        (-300, "#,##0;[Red]#,##0", "-300"),
        (4250000, '#,##0,.0"千円"', "4,250.0千円"),
        (4800, '[>=1000000]0.0,,"M";[>=1000]0,"K";0', "4800"),
        (float("nan"), "#,##0", "NaN"),
        (0.1, "0%", "10%"),
        (12.0, "General", "12"),
    ],
)
def test_number_formats(number, number_format, shown):
    assert spell_number(number, number_format) == shown


def test_a_scan_and_a_locked_pdf_say_so():
    writer = pypdf.PdfWriter()
    writer.add_blank_page(100, 100)
    assert cause("a.pdf", saved(writer.write)) == "files.scanned"
    writer.encrypt("secret")
    assert cause("a.pdf", saved(writer.write)) == "files.encrypted"


def test_a_package_that_unpacks_past_the_limit_is_refused():
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("word/document.xml", " ")
        package.filelist[0].file_size = limits.UNPACKED_BYTES + 1
    assert cause("a.docx", file.getvalue()) == "files.unpacks_too_large"


def test_one_stray_far_cell_is_refused_before_it_fills_memory():
    book = openpyxl.Workbook()
    book.active["XFD1000000"] = 1
    assert cause("a.xlsx", saved(book.save)) == "files.too_many_rows"
