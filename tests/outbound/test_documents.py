"""PDF and Office files are scanned, and go as they are or not at all."""

import pytest
from openpyxl.comments import Comment

import cdpchat
from cdpchat import documents
from tests.selection import matrix

from .documents import in_the_body, pdf, picture, rezipped, scan_of_a_page, sheet, slides, word
from .test_files import admit, blocked
from .values import ADDRESS, KEY

PASSWORD = "Tr0ub4dor" + "&3xq"
OFFICE = "application/vnd.openxmlformats-officedocument."


@pytest.mark.parametrize(
    ("make", "kind"),
    [
        (lambda: pdf("The tide turns at six.", lambda blank: None), "application/pdf"),
        (lambda: word(lambda d: d.add_picture(picture())), f"{OFFICE}wordprocessingml.document"),
        (lambda: sheet(["Day", "High"], ["Mon", 6.25]), f"{OFFICE}spreadsheetml.sheet"),
        (slides, f"{OFFICE}presentationml.presentation"),
    ],
    ids=["pdf", "docx", "xlsx", "pptx"],
)
def test_a_clean_one_goes_as_it_is(project, make, kind):
    data = project("report", make()).read_bytes()
    payload = admit(["report"], unscannable="block")
    assert [(a.media_type, a.data) for a in payload.attachments] == [(kind, data)]
    assert payload.warnings == []


def split_over_runs(document):
    paragraph = document.add_paragraph("Use " + KEY[:9])
    paragraph.add_run(KEY[9:]).bold = True


def table_of_passwords(document):
    table = document.add_table(2, 2)
    for index, text in enumerate(["user", "password", "ana", PASSWORD]):
        table.cell(*divmod(index, 2)).text = text


def in_the_header(document):
    document.sections[0].header.paragraphs[0].text = KEY


def on_a_hidden_sheet(book):
    hidden = book.create_sheet("Old")
    hidden["XFD9"], hidden.sheet_state = KEY, "hidden"


def in_a_comment(book):
    book.active["A1"].comment = Comment(KEY, "Ana")


def ruled_passwords(canvas):
    rows = [("Host name", "Password", "User"), ("db 1", PASSWORD, "ana")]
    for line, row in enumerate(rows):
        for column, cell in enumerate(row):
            canvas.drawString(50 + 110 * column, 700 - 20 * line, cell)


def on_a_page(draw):
    return pdf(lambda canvas: (canvas.drawString(9, 9, "Tides"), draw(canvas)))


BOX = (0, 0, 99, 99)
DELETED = (
    f"<w:p><w:r><w:t>was</w:t></w:r><w:del><w:r><w:delText>{KEY}</w:delText></w:r></w:del></w:p>"
)
HIDING_PLACES = {
    "page 2": lambda: pdf("One", f"Use {KEY}"),
    "word/document.xml": lambda: word(split_over_runs),
    "sheet Sheet": lambda: sheet(["user", None, "password"], ["ana", "x", PASSWORD], ["bo"]),
    "ppt/notesSlides/notesSlide1.xml": lambda: slides(notes=KEY),
    "page 1: note": lambda: on_a_page(lambda c: c.textAnnotation(KEY, BOX)),
    "page 1: link": lambda: on_a_page(lambda c: c.linkURL(f"https://a.example/?t={KEY}", BOX)),
    "page 1: field": lambda: on_a_page(lambda c: c.acroForm.textfield(PASSWORD, name="password")),
    "page 1: table": lambda: pdf(ruled_passwords),
    "properties": lambda: on_a_page(lambda c: c.setSubject(ADDRESS)),
    "word/document.xml: table": lambda: word(table_of_passwords),
    "word/document.xml: deleted": lambda: in_the_body(DELETED),
    "word/header1.xml": lambda: word(in_the_header),
    "word/embeddings/a.xlsx, sheet Sheet": lambda: rezipped(
        word(), {"word/embeddings/a.xlsx": sheet([KEY])}
    ),
    "sheet Sheet: number": lambda: sheet(["card"], [4539_1488_0343_6467]),
    "sheet Old": lambda: sheet(["x"], fill=on_a_hidden_sheet),
    "xl/comments/comment1.xml": lambda: sheet(["x"], fill=in_a_comment),
    "xl/worksheets/sheet1.xml": lambda: sheet([f'=LEN("{KEY}")']),
}


@pytest.mark.parametrize(
    "place", [place if n < 4 else matrix(place) for n, place in enumerate(HIDING_PLACES)]
)
def test_a_finding_blocks_it_even_where_text_is_redacted(project, place):
    project("report", HIDING_PLACES[place]())
    error = blocked((), ["report"], secret="redact", pii="redact")
    assert [finding.file for finding in error.findings] == ["report"]
    assert f"report ({place.partition(':')[0]})" in error.message
    assert "--redact" not in error.message
    assert not any(value in str(error.to_json()) for value in (KEY, ADDRESS, PASSWORD))


def test_what_is_allowed_may_go(project):
    project("a.docx", word(text=f"Write to {ADDRESS}"))
    assert admit((), ["a.docx"], allow_values=[ADDRESS]).attachments
    assert admit((), ["a.docx"], pii="allow").attachments


@pytest.mark.parametrize(
    ("make", "named"),
    [
        (lambda: pdf("One", scan_of_a_page), "report (page 2)."),
        matrix(lambda: pdf(KEY, encrypt="open sesame"), "report."),
        matrix(lambda: b"%PDF-1.7\nno objects\n%%EOF", "report."),
        matrix(lambda: word(lambda d: d.add_picture(picture()), text=""), "report."),
        matrix(lambda: in_the_body("<w:p>"), "report (word/document.xml)."),
    ],
    ids=["scan", "locked", "damaged", "picture", "bad xml"],
)
def test_what_has_no_text_follows_the_setting(project, make, named):
    project("report", make())
    (warning,) = admit((), ["report"]).warnings
    assert (warning.code, warning.message.endswith(named)) == ("FILE_NOT_SCANNED", True)
    assert blocked((), ["report"], unscannable="block").findings[0].rule == "unscannable-file"


def test_one_that_unpacks_past_the_limit_is_refused(project):
    project("a.docx", rezipped(word(), {"word/big.xml": bytes(documents.MAX_UNPACKED_BYTES)}))
    with pytest.raises(cdpchat.InvalidRequest, match=r"'a\.docx' unpacks to over 256 MB"):
        admit((), ["a.docx"])


def test_one_that_takes_too_long_is_refused(project, monkeypatch):
    monkeypatch.setattr(documents, "MAX_SECONDS", 0)
    project("a.pdf", pdf("One"))
    with pytest.raises(cdpchat.InvalidRequest, match="takes over 0 s"):
        admit((), ["a.pdf"])


def test_the_reader_runs_no_code_from_the_project(project, monkeypatch):
    monkeypatch.syspath_prepend("")
    project("pypdfium2.py", "raise SystemExit(9)")
    project("a.pdf", pdf("One"))
    assert admit((), ["a.pdf"]).warnings == []


def test_a_folder_skips_them_unread(project):
    project("src/a.py", "x")
    project("src/a.docx", word(text=KEY))
    assert "src/a.docx (binary-file)" in admit(["src"]).warnings[0].message


def test_the_names_of_cells_do_not_count_as_text():
    def far_down(book):
        for row in range(20_000, 20_500):
            book.active.cell(row, 1, row)

    sections = documents.read_document(sheet(["x"], fill=far_down)).sections
    assert [place for place, text in sections if "20250" in text] == ["sheet Sheet"]


async def test_a_piped_pdf_is_not_taken_for_text(cli):
    done = await cli("check", stdin=pdf(KEY))
    assert done.returncode == 2
    assert "Give a document with --attach" in done.err


def test_a_kind_that_is_not_read_is_told_what_to_save_as(project):
    project("plan.doc", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600))
    assert "as PDF, docx, xlsx, pptx or text" in blocked(["plan.doc"]).message
