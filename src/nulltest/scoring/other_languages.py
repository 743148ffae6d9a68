"""The normalizer `general-1`, which stored runs in languages other than English use.

Conventions: case and punctuation go, and no word does. Accents and combining marks stay. Digits become
words by Unicode CLDR's rules, where it has the language. Any change to what it returns needs a new NAME.
"""

import functools
import re
from typing import Any

from nulltest.scoring.tokens import folded, tokens

NAME = "general-1"

_CHINESE = ("zh", "yue")
_SPOKEN = {
    "de": ("komma", {"%": "prozent", "€": "euro", "&": "und"}),
    "es": ("coma", {"%": "por ciento", "€": "euros", "&": "y"}),
    "fr": ("virgule", {"%": "pour cent", "€": "euros", "&": "et"}),
    "it": ("virgola", {"%": "per cento", "€": "euro", "&": "e"}),
    "nl": ("komma", {"%": "procent", "€": "euro", "&": "en"}),
    "pt": ("vírgula", {"%": "por cento", "€": "euros", "&": "e"}),
    "ja": ("点", {"%": "パーセント"}),
    **{code: ("点", {"%": "百分之"}) for code in _CHINESE},
}
_DECIMAL_POINT = ("ja", "ko", "th", "hi", *_CHINESE)  # Where 3.141 is not three thousand and more.
_LONGEST_NUMBER = 12  # More digits are a code, and are read one by one.


def other_words(text: str, language: str) -> list[str]:
    point, symbols = _SPOKEN.get(language, ("", {"%": "%"}))
    if language in ("tr", "az"):
        text = text.replace("I", "ı").replace("İ", "i")
    text = folded(re.sub(r"(?<=\d)([\xa0\u202f\u2009](?=\d{3}\b)| (?=000\b))", "", text))
    if language in _CHINESE:
        text = re.sub(r"(?<![\d.])(\d+(?:\.\d+)?) ?%", r"%\1", _simplifier().convert(text.replace("\0", " ")))
        text = re.sub(r"(?<!\d)\d{4}(?= ?年)", lambda year: " ".join(year[0]), text)
    separator = "," if language in _DECIMAL_POINT else r"\."

    def spoken(match: re.Match[str]) -> str:
        whole = re.sub(separator, "", match[1])
        is_code = int(whole[0]) == 0 or len(whole) > _LONGEST_NUMBER
        words = [_spelled(int(digits), language) for digits in (whole if is_code else [whole])]
        words += [point, *(_spelled(int(digit), language) for digit in match[2])] if match[2] else []
        return f" {' '.join(words)} "

    text = re.sub(rf"([1-9]\d{{0,2}}(?:{separator}\d{{3}})+(?!\d)|\d+)(?:[.,](\d+))?", spoken, text)
    if language in _CHINESE:
        text = re.sub("两(?=[百千万亿])", "二", text).replace("〇", "零")
    words = tokens(text, symbols)
    if language == "de":
        words = [re.sub("^ein(?=hundert|tausend)", "", _german_years().get(word, word)) for word in words]
    return words


@functools.lru_cache(maxsize=4096)
def _spelled(value: int, language: str) -> str:
    from unicode_rbnf.engine import RbnfError

    try:
        return folded(speller(language).format_number(value).text)
    except (ValueError, RbnfError):
        return str(value)


@functools.cache
def speller(language: str) -> Any:
    from unicode_rbnf import RbnfEngine

    return RbnfEngine.for_language(language)


@functools.cache
def _german_years() -> dict[str, str]:
    """1984 has two readings, and the one in hundreds gives way to the other."""
    return {
        _spelled(year // 100, "de") + "hundert" + _spelled(year % 100, "de") * bool(year % 100): _spelled(
            year, "de"
        )
        for year in range(1100, 2000)
    }


@functools.cache
def _simplifier() -> Any:
    """Whisper writes Mandarin in either script, and that is no error of hearing."""
    import opencc

    return opencc.OpenCC("t2s")
