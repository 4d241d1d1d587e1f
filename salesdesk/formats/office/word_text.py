"""The body of a Word file as plain text, with all tracked changes accepted and hidden text left out."""

from collections.abc import Iterator

from salesdesk.formats.office.container import open_package
from salesdesk.formats.office.word import WordFile
from salesdesk.formats.office.word_markup import CHARACTERS, NO_TEXT, body_of, children
from salesdesk.formats.office.word_styles import Styles
from salesdesk.formats.package import Element, local_name


def word_text(data: bytes) -> str:
    """A paragraph or a table row a line, with text boxes and content controls. An empty paragraph is an empty line."""
    package, main = open_package(data)
    document = package.xml(main)
    body = body_of(document)
    for part in package.linked(main, "styles"):
        package.parts[part] = _without_table_styles(package.parts[part])
    if not Styles(package, main).may_hide(document):  # following each run's formatting takes several times as long
        return "\n".join(_lines(body, set(body.iter("{*}t"))))
    file = WordFile(data)
    return "\n".join(_lines(file.body, file.shown()))


def _without_table_styles(styles: bytes) -> bytes:
    """They hide nothing, and can be nine tenths of what there is to parse. Any that is spelled otherwise stays."""
    end = b"</w:style>"
    return end.join(
        each
        for each in styles.split(end)
        if not each.lstrip().startswith(b'<w:style w:type="table"') or each.count(b"styleId") > 1
    )


def _lines(parent: Element, shown: set[Element]) -> Iterator[str]:
    for element in parent:
        name = local_name(element)
        if name == "p":
            yield "".join(_pieces(element, shown))
        elif name == "tr":
            yield "\t".join(_cell_text(cell, shown) for cell in children(element, "tc")).rstrip("\t")
        elif name not in NO_TEXT:
            yield from _lines(element, shown)


def _cell_text(cell: Element, shown: set[Element]) -> str:
    lines = "\n".join(_lines(cell, shown)).replace("\t", " ").split("\n")
    return " ".join(filter(None, lines))


def _pieces(parent: Element, shown: set[Element]) -> Iterator[str]:
    for element in parent:
        name = local_name(element)
        if name == "t":
            text = element.text or ""
            yield text if element in shown or text.isspace() else ""
        elif name in CHARACTERS:
            yield CHARACTERS[name]
        elif name == "txbxContent":
            yield from (f"{line}\n" for line in _lines(element, shown))
        elif name not in NO_TEXT:
            yield from _pieces(element, shown)
