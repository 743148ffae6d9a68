"""Real Chromium, which opens pages from disk."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright
from support import lacking

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# Notes every start of a sound and every change of a volume, as nothing can listen to a headless browser.
WIRETAP = """
window.started = []; window.volumes = [];
const start = AudioBufferSourceNode.prototype.start, target = AudioParam.prototype.setTargetAtTime;
AudioBufferSourceNode.prototype.start = function (when, offset, length) {
  const place = (seconds) => Math.round(seconds * this.buffer.sampleRate);
  const samples = this.buffer.getChannelData(0).subarray(place(offset), length && place(offset + length));
  const power = samples.reduce((sum, x) => sum + x * x, 0) / samples.length;
  started.push({ when, offset, length, seconds: this.buffer.duration, level: Math.sqrt(power) });
  start.call(this, when, offset, length);
};
AudioParam.prototype.setTargetAtTime = function (...given) { volumes.push(given[0]); target.apply(this, given); };
"""


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        lacking("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def opened(browser):
    """Opens a folder's page. Any complaint, and any request but for the page itself, fails the test."""
    context, trouble = browser.new_context(offline=True), []
    context.add_init_script(WIRETAP)

    def open_page(folder, width=1280, first=None):
        page, address = context.new_page(), (Path(folder) / "report.html").absolute().as_uri()
        page.set_viewport_size({"width": width, "height": 800})
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: trouble.append(what))
        page.on("request", lambda request: request.url == address or trouble.append(request.url))
        if first:  # A script that runs before the page's own.
            page.add_init_script(first)
        page.goto(address)
        return page

    yield open_page
    context.close()
    assert trouble == []
