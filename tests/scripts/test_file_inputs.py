"""Which of a page's file inputs is given a file."""

import pytest

from cdpchat_drivers.site import UploadHooks

UPLOAD = {"upload": UploadHooks(input=("input[type=file]",))}
IMAGES = "image/*"


async def given_to(page, accepts, name, media_type):
    """What `attach` says, and which of the inputs then hold a file."""
    page.open("".join(f'<input type="file" accept="{each}" hidden>' for each in accepts), UPLOAD)
    outcome = await page.evaluate(f"scripts.attach({name!r}, {media_type!r})")
    inputs = "[...document.querySelectorAll('input')]"
    return outcome, await page.value(f"{inputs}.flatMap((e, n) => (e.files.length ? [n] : []))")


@pytest.mark.parametrize(
    ("accepts", "name", "media_type", "chosen"),
    [
        ((IMAGES, "", IMAGES), "notes.txt", "text/plain", 1),
        (("", IMAGES), "map.png", "image/png", 1),
        ((".csv, .PDF", IMAGES), "Report.Pdf", "application/pdf", 0),
        (("text/markdown", "image/png,.jpg"), "notes.md", "text/plain", 0),
        (("*/*", IMAGES), "notes.txt", "text/plain", 0),
        (("*", IMAGES), "notes.txt", "text/plain", 0),
    ],
)
async def test_one_that_accepts_its_kind(page, accepts, name, media_type, chosen):
    assert await given_to(page, accepts, name, media_type) == ("taken", [chosen])


async def test_none_if_none_does(page):
    assert await given_to(page, (IMAGES, ".pdf"), "notes.txt", "text/plain") == ("wrong-kind", [])
