"""Makes docs/report.png: the answer of a diagnosis, with the timeline of a call under it.

python tools/screenshot.py DIAGNOSIS_FOLDER [CALL]

CALL is an id in the page's list of calls. Without one, it is the call on which the page opens.
"""

import io
import shutil
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from nulltest.report.writing import write_page
from nulltest.results.stored import read_summary

TARGET = Path(__file__).parents[1] / "docs/report.png"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
WIDTH, MARGIN = 1100, 6

if len(sys.argv) not in (2, 3):
    sys.exit(__doc__)
with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
    copy = shutil.copytree(sys.argv[1], Path(scratch, "run"))
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
    page = browser.new_page(viewport={"width": WIDTH, "height": 1600}, offline=True)
    page.goto(write_page(read_summary(copy), copy).as_uri())
    if not page.locator("#viewer").count():
        sys.exit(
            f"{sys.argv[1]}: its page has no timeline. Give the folder of a `nulltest turns` that is not private."
        )
    for call in sys.argv[2:]:
        page.locator("#choose-call").select_option(label=call)
    bottom = page.locator("#viewer").evaluate("viewer => viewer.getBoundingClientRect().bottom")
    shot = page.screenshot(clip={"x": 0, "y": 0, "width": WIDTH, "height": bottom + MARGIN}, full_page=True)

picture = Image.open(io.BytesIO(shot)).convert("RGB")
picture.quantize(128, Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE).save(
    TARGET, optimize=True
)
print(f"{TARGET}: {TARGET.stat().st_size / 1000:.0f} kB")
