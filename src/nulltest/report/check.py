"""What `data check` prints."""

import math
import statistics
from collections import Counter

from nulltest.report.formatting import counted, duration
from nulltest.results.check import Checked


def as_text(checked: Checked) -> str:
    corpus, clips = checked.corpus, checked.clips
    speakers = {one.clip.speaker for one in clips}
    seconds = sum(one.seconds for one in clips)
    longest, words = max((one.seconds for one in clips), default=0), sum(one.words for one in clips)
    levels = sorted(one.level_dbfs for one in clips if math.isfinite(one.level_dbfs))
    transcribed = [one for one in clips if one.clip.reference is not None]
    rates = Counter(one.rate for one in clips)
    facts = {
        "Clips": f"{len(clips):,} from {counted(len({one.clip.recording for one in clips}), 'recording')}",
        "Speakers": "unknown"
        if speakers <= {None}
        else f"{len(speakers - {None}):,}" + ", and some unknown" * (None in speakers),
        "Hours": f"{seconds / 3600:.2f} ({duration(seconds)}; the longest clip has {duration(longest)})",
        f"{checked.unit.capitalize()}s": f"{words:,} in {counted(len(transcribed), 'transcribed clip')}",
        "Labelled": counted(sum(one.clip.labels is not None for one in clips), "clip"),
        "Far ends": (far := sum(one.clip.has_far_end for one in clips)) and counted(far, "clip"),
        "Language": corpus.language or "en, as none is given",
        "Rates": ", ".join(f"{rate:,} Hz ({count:,})" for rate, count in sorted(rates.items())),
        "Levels": levels
        and f"{levels[0]:.1f} to {levels[-1]:.1f} dBFS, median {statistics.median(levels):.1f}",
        "Columns": ", ".join(dict.fromkeys(name for one in clips for name, _ in one.clip.columns)),
    }
    lines = [f"{name + ':':<12}{value}" for name, value in facts.items() if value]
    passed_over = [f"{each.file}: {each.reason}" for each in corpus.passed_over if each.kind != "lost"]
    remarks = {
        "Note": corpus.notes,
        "Passed over": passed_over,
        "Warning": checked.warnings,
        "Problem": checked.problems,
    }
    for kind, texts in remarks.items():
        if texts:
            lines += ["", *(f"{kind}: {text}" for text in texts)]
    return "\n".join([_advice(checked), "", *lines, "", _conclusion(checked)])


def _advice(checked: Checked) -> str:
    if count := len(checked.problems):
        which = (
            f"{count:,} problems before you run a study. The first"
            if count > 1
            else "this before you run a study"
        )
        return f"Fix {which}: {checked.problems[0]}"
    clips = [one.clip for one in checked.clips]
    uses = ["`nulltest turns` finds what goes wrong in turn-taking."]
    if any(clip.reference is not None for clip in clips):
        uses.append("`nulltest run` tests whether an enhancer helps the recognizer.")
    if any(clip.labels is not None for clip in clips):
        uses.append("`nulltest vad` compares detectors against your speech labels.")
    doubts = ", but read the warnings below first" if checked.warnings else ""
    return "\n".join([f"These recordings can be used{doubts}.", *(f"- {use}" for use in uses)])


def _conclusion(checked: Checked) -> str:
    if checked.problems:
        return f"{counted(len(checked.problems), 'problem')}."
    if unused := sum(each.kind == "material" for each in checked.corpus.passed_over):
        return f"A run can start, but would not use {counted(unused, 'file')} that may hold audio, words or labels."
    return "No problems."
