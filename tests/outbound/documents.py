"""PDF and Office files, written by the libraries that people write them with."""

import io
import zipfile

import docx
import openpyxl
import pptx
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas


def picture():
    data = io.BytesIO()
    Image.new("RGB", (40, 40), "teal").save(data, "PNG")
    data.seek(0)
    return data


def saved(document):
    data = io.BytesIO()
    document.save(data)
    return data.getvalue()


def pdf(*pages, **options):
    """A page is its text, or a function that draws it."""
    canvas = Canvas(io.BytesIO(), pageCompression=1, **options)
    for page in pages:
        canvas.drawString(50, 700, page) if isinstance(page, str) else page(canvas)
        canvas.showPage()
    return canvas.getpdfdata()


def scan_of_a_page(canvas):
    canvas.drawImage(ImageReader(picture()), 0, 0)


def word(fill=lambda document: None, text="The tide turns at six."):
    document = docx.Document()
    document.add_paragraph(text)
    fill(document)
    return saved(document)


def sheet(*rows, fill=lambda book: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    fill(book)
    return saved(book)


def slides(title="Tides", notes="Speak slowly."):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[0])
    slide.shapes.title.text = title
    slide.notes_slide.notes_text_frame.text = notes
    return saved(deck)


def rezipped(data, changes):
    """The file with some parts added, or changed by a function."""
    old, new = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
    with zipfile.ZipFile(new, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in dict.fromkeys([*old.namelist(), *changes]):
            change = changes.get(name, lambda part: part)
            archive.writestr(name, change(old.read(name)) if callable(change) else change)
    return new.getvalue()


def in_the_body(xml):
    def add(part):
        return part.replace(b"<w:body>", f"<w:body>{xml}".encode())

    return rezipped(word(), {"word/document.xml": add})
