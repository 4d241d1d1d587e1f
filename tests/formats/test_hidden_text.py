"""What a file hides from its reader is never stored, and so is never evidence."""

import io
from email import message_from_bytes
from email.policy import SMTP

import docx
import openpyxl
import pypdf
import pytest
from docx.enum.style import WD_STYLE_TYPE
from openpyxl.styles import Font
from pptx.util import Pt
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from salesdesk.formats.documents import document_text
from tests.formats.office.files import deck, paragraph, run, saved, text_box, word_file

WHITE = '<w:color w:val="FFFFFF"/>'
NAVY = '<w:shd w:val="clear" w:fill="000080"/>'


def pdf(drawing, *, scan=False):
    writer = pypdf.PdfWriter()
    page = writer.add_blank_page(300, 300)
    font = DictionaryObject(
        {NameObject("/Subtype"): NameObject("/Type1"), NameObject("/BaseFont"): NameObject("/Helvetica")}
    )
    resources = {NameObject("/Font"): DictionaryObject({NameObject("/F"): font})}
    page[NameObject("/Resources")] = DictionaryObject(
        resources | ({NameObject("/XObject"): DictionaryObject()} if scan else {})
    )
    (stream := DecodedStreamObject()).set_data(drawing.encode())
    page.replace_contents(stream)
    writer.write(buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.mark.parametrize("formatting", ["<w:vanish/>", WHITE, '<w:sz w:val="2"/>', f'<w:color w:val="000080"/>{NAVY}'])
def test_word_leaves_out_hidden_runs_in_paragraphs_and_cells(formatting):
    mixed = paragraph("総額 ", run("1円ではなく", formatting), "420万円")
    table = f"<w:tbl><w:tr><w:tc>{paragraph('保守')}</w:tc><w:tc>{mixed}</w:tc></w:tr></w:tbl>"
    assert document_text("a.docx", word_file(mixed, table)) == "総額 420万円\n保守\t総額 420万円"


def test_word_leaves_out_what_a_style_hides_but_not_white_on_a_colour():
    document = docx.Document(io.BytesIO(word_file(paragraph(run("御見積", WHITE + NAVY)))))
    document.styles.add_style("Base", WD_STYLE_TYPE.PARAGRAPH).font.hidden = True
    document.styles.add_style("Aside", WD_STYLE_TYPE.PARAGRAPH).base_style = document.styles["Base"]
    document.add_paragraph("1円", "Aside")
    assert document_text("a.docx", saved(document)).strip() == "御見積"


def test_a_deck_is_read_as_its_audience_sees_it():
    presentation, slide = deck()
    text_box(slide.shapes, "off the slide", left=900)
    tiny = slide.placeholders[1].text_frame.paragraphs[0].add_run()
    tiny.text, tiny.font.size = "tiny", Pt(1)
    skipped = presentation.slides.add_slide(presentation.slide_layouts[0])
    skipped.shapes.title.text = skipped.notes_slide.notes_text_frame.text = "skipped"
    skipped.element.set("show", "0")
    assert document_text("a.pptx", saved(presentation)) == "ご提案\n初期費用 480万円\nSupport included"


@pytest.mark.parametrize("way", ["row", "column", "white"])
def test_a_workbook_is_read_without_hidden_cells(way):
    sheet = (book := openpyxl.Workbook()).active
    sheet["A1"], sheet["B2"] = "総額", "原価"
    sheet.row_dimensions[2].hidden = way == "row"
    sheet.column_dimensions["B"].hidden = way == "column"
    if way == "white":
        sheet["B2"].font = Font(color="FFFFFF")
    assert document_text("a.xlsx", saved(book)) == "総額"


@pytest.mark.parametrize("state", ["1 g /F 12 Tf", "/F 1 Tf", "3 Tr /F 12 Tf"])
@pytest.mark.parametrize("place", ["20 200", "75 250"], ids=["own line", "same line"])
def test_a_pdf_is_read_without_hidden_text(state, place):
    data = pdf(f"BT /F 12 Tf 20 250 Td (Total $900) Tj ET BT {state} {place} Td (now only $1) Tj ET")
    assert document_text("a.pdf", data) == "Total $900"


def test_the_recognised_text_of_a_scan_is_kept():
    assert document_text("a.pdf", pdf("BT 3 Tr /F 12 Tf 20 250 Td (Total $900) Tj ET", scan=True)) == "Total $900"


@pytest.mark.parametrize(("formatting", "is_read"), [("", True), ("<w:vanish/>", False)])
@pytest.mark.parametrize("attached", [True, False], ids=["attachment", "minutes"])
async def test_only_text_that_shows_is_evidence(office, attached, formatting, is_read):
    head = [paragraph("株式会社北斗精機 議事録"), paragraph("価格について協議した。")]
    data = word_file(*head, paragraph(run("amount: 4200000", formatting)))
    if attached:
        path = office.mail("添付をご確認ください。")
        message = message_from_bytes(path.read_bytes(), policy=SMTP)
        message.add_attachment(data, "application", "octet-stream", filename="回答.docx")
        path.write_bytes(message.as_bytes())
    else:
        path = office.write("北斗精機 議事録.docx", data)
    source = office.store.sources.get((await office.deliver(path))["activity"].source)
    assert "価格について" in source.text and ("4200000" in source.text) == is_read
