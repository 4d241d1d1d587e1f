import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import docx
import openpyxl
import pptx
import pypdf
import pytest
from filelock import FileLock
from PIL import Image

from salesdesk.formats import rendering
from salesdesk.formats.rendering import can_render, render_pdf
from salesdesk.records.errors import Problem
from tests.formats.office.files import saved


@pytest.fixture(scope="module")
def cache(libreoffice, tmp_path_factory):
    return tmp_path_factory.mktemp("ページ 100%")


@pytest.fixture
def server():
    """Notes every request."""

    class Handler(BaseHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    asked = []
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        server.asked, server.url = asked, f"http://127.0.0.1:{server.server_port}"
        yield server
        server.shutdown()


def pages(pdf):
    return [page.extract_text() for page in pypdf.PdfReader(pdf).pages]


def cause(name, data, cache):
    with pytest.raises(Problem) as raised:
        render_pdf(name, data, cache=cache)
    return raised.value.note.key


def test_slides_and_a_wide_sheet_are_rendered_at_once_and_then_remembered(cache, monkeypatch):
    deck, book = pptx.Presentation(), openpyxl.Workbook()
    for title in ("ご提案", "Price"):
        deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = title
    book.active.append([f"c{column}" for column in range(30)])
    files = [("-提案.PPTX", saved(deck)), ("見積.xlsx", saved(book))]
    with ThreadPoolExecutor() as pool:
        slides, sheet = pool.map(lambda file: render_pdf(*file, cache=cache), files)
    assert pages(slides) == ["ご提案", "Price"]
    assert ["c29" in page for page in pages(sheet)] == [True]
    monkeypatch.setattr(rendering, "find_libreoffice", lambda: None)
    assert render_pdf(*files[0], cache=cache) == slides
    assert not (cache / "work").exists()


def test_linked_pictures_are_fetched_neither_from_a_server_nor_from_the_disk(cache, server, tmp_path):
    Image.new("RGB", (40, 40), "red").save(private := tmp_path / "private.png")
    document = docx.Document()
    document.add_paragraph("御見積書")
    for target in (f"{server.url}/seen.png", private.as_uri()):
        (blip,) = document.add_picture(str(private))._inline.xpath(".//a:blip")
        link = document.part.relate_to(target, docx.opc.constants.RELATIONSHIP_TYPE.IMAGE, is_external=True)
        blip.attrib.clear()
        blip.set(docx.oxml.ns.qn("r:link"), link)
        field = {docx.oxml.ns.qn("w:instr"): f'INCLUDEPICTURE "{target}" \\d'}
        document.add_paragraph()._p.append(docx.oxml.OxmlElement("w:fldSimple", field))
    (page,) = pypdf.PdfReader(render_pdf("a.docx", saved(document), cache=cache)).pages
    assert "御見積書" in page.extract_text()
    assert (server.asked, [each for each in page.images if each.image.size == (40, 40)]) == ([], [])


@pytest.mark.parametrize(
    ("name", "data", "key"),
    [
        ("a.docx", b"<html>not Word</html>", "files.damaged"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "files.encrypted"),
        ("a.pdf", b"", "files.empty"),
        ("a.html", b"<p>", "rendering.unknown_type"),
    ],
)
def test_a_bad_file_says_why(cache, name, data, key):
    assert cause(name, data, cache) == key


def test_without_libreoffice_only_a_pdf_is_shown(tmp_path, monkeypatch):
    monkeypatch.setattr(rendering, "find_libreoffice", lambda: None)
    assert not can_render()
    assert cause("a.docx", saved(docx.Document()), tmp_path) == "rendering.no_libreoffice"
    assert render_pdf("a.pdf", b"%PDF-1.7", cache=tmp_path).read_bytes() == b"%PDF-1.7"


def test_the_cache_drops_what_was_asked_for_longest_ago(tmp_path, monkeypatch):
    monkeypatch.setattr(rendering, "CACHE_BYTES", 25)
    for letter in (b"a", b"b", b"a", b"c"):
        render_pdf("a.pdf", letter * 10, cache=tmp_path)
    assert sorted(pdf.read_bytes()[:1] for pdf in tmp_path.glob("*.pdf")) == [b"a", b"c"]


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for LibreOffice is a script")
def test_a_libreoffice_that_hangs_is_ended_with_its_children(tmp_path, monkeypatch):
    lock, program = tmp_path / "lock", tmp_path / "soffice"
    program.write_text(
        f"#!{sys.executable} -S\nimport fcntl, os, time\n"
        f"fcntl.flock(os.open({str(lock)!r}, os.O_CREAT), fcntl.LOCK_EX); os.fork(); time.sleep(30)",
        encoding="utf-8",
    )
    program.chmod(0o755)
    monkeypatch.setattr(rendering, "find_libreoffice", lambda: program)
    monkeypatch.setattr(rendering, "SECONDS", 1)
    began = time.monotonic()
    assert cause("a.docx", saved(docx.Document()), tmp_path / "cache") == "rendering.too_slow"
    assert lock.exists()
    with FileLock(lock, timeout=5):
        assert time.monotonic() - began < 20
