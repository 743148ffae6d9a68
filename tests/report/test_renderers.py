import re

from markdown_it import MarkdownIt

from nulltest.report.document import Answer, Bullets, Code, Judged, Paragraph, Report, Section, Strong, Table
from nulltest.report.markdown import to_markdown
from nulltest.report.page.assembly import Origin, page
from nulltest.report.page.parts import Parts
from nulltest.report.terminal import to_terminal

ANSWER = Answer("Keep *raw*.", [("Run ", Code("nulltest vad"), " on\n<calls>.")])
TABLE = Table(["Backend"], ["WER %"], [["better|x", Judged("▲ 9.0", "worse")], [Strong("raw"), "= 5"]])
REPORT = Report("Title", ANSWER, [Section("By a_b", [Paragraph("_Note_"), Bullets([]), TABLE])])


def test_markdown_escapes_text_and_keeps_code():
    assert to_markdown(REPORT).split("\n\n") == [
        "# Title",
        r"**Keep \*raw\*.**",
        "- Run `nulltest vad` on &lt;calls&gt;.",
        "## By a_b",
        r"\_Note\_",
        "| Backend | WER % |\n| --- | --: |\n| better\\|x | ▲ 9.0 |\n| **raw** | = 5 |\n",
    ]


def test_the_page_shows_the_same_text_and_colours_only_a_cell_that_has_a_verdict():
    html = page(REPORT, {}, Origin({}, None), "", False, Parts())
    assert MarkdownIt().renderInline("Run `nulltest vad` on &lt;calls&gt;.") in html
    assert re.findall("<td(.*?)>(.*?)</td>", html) == [
        ("", "better|x"),
        (' class="figure worse"', "▲ 9.0"),
        ("", "<strong>raw</strong>"),
        (' class="figure"', "= 5"),
    ]


def test_the_terminal_escapes_nothing():
    assert to_terminal(ANSWER, ["A note."]) == "Keep *raw*.\n\n- Run `nulltest vad` on <calls>.\n- A note."
