"""The readings of figures in languages other than English. Unicode CLDR's rules spell the numbers."""

import functools
import re
from collections.abc import Callable, Sequence
from itertools import product

from nulltest.scoring.other_languages import speller
from nulltest.scoring.readings.digits import LONGEST_NUMBER, code, groupings, one_by_one
from nulltest.scoring.readings.languages import Language
from nulltest.scoring.readings.scanning import Rule, rule
from nulltest.scoring.readings.transcript import Form, Item, Phrase, Words, phrase

_DECIMAL_POINT = ("ja", "ko", "th", "hi", "zh", "yue")  # Where 3.141 is not three thousand and more.
_NO_PAIRS = ("ja", "zh", "yue")  # There 12 34 would read as a number that has other digits.
_SIGN = r"[$£¥\u20a0-\u20c0]"


class Figures:
    """`words_of` gives the plain words of a text without figures."""

    def __init__(self, name: str, language: Language, words_of: Callable[[str], Words]) -> None:
        self._name, self._language, self._words_of = name, language, words_of
        self._spelled = functools.lru_cache(maxsize=4096)(self._spell)
        self._whole = functools.lru_cache(maxsize=4096)(self._read_whole)

    def rules(self) -> list[Rule]:
        language = self._language
        separator = "," if self._name in _DECIMAL_POINT else r"\."
        whole = rf"(?P<whole>[1-9]\d{{0,2}}(?:{separator}\d{{3}})+(?!\d)|\d+)"
        amount = rf"{whole} (?:[.,](?P<fraction>\d+))?"
        hour = r"(?<!\d)(?<!\d[.,:]) (?P<hour>2[0-4]|[01]?\d)"
        minute, hour_word = r"(?P<minute>[0-5]\d)(?!\d)", rf"\ ?(?:{language.hour_word})\b"
        rules = [
            rule(r"(?<![\d.]) (\d\d?) [./] (\d\d?) [./] ([12]\d{3}) (?![./]?\d)", self._date),
            rule(rf"{hour} (?: : | \.(?=\d\d{hour_word}) ) {minute} (?:{hour_word})?", self._time),
            rule(rf"(?<!\d) (?P<sign>{_SIGN}) \ ? {amount}", self._money),
            rule(rf"(?<!\d)(?<!\d[.,]) {amount} \ ? (?P<sign>{_SIGN})", self._money),
            rule(rf"(?<!\d)(?<!\d[.,]) (\d{{1,4}}) (?P<mark>{language.ordinal_mark})", self._ordinal),
            rule(amount, self._number),
        ]
        if self._name in ("fr", "pt"):
            rules.insert(0, rule(rf"{hour} \ ?h (?:\ ?{minute}|\b)", self._time))
        if self._name in _NO_PAIRS:
            rules.insert(0, rule(r"(?<!\d) \d{4} (?=\ ?年)", self._year))
        return rules

    def _spell(self, value: int, purpose: str = "CARDINAL") -> list[Words]:
        """In every gender and case, the usual form first. Empty if CLDR has no rule."""
        from unicode_rbnf import FormatPurpose
        from unicode_rbnf.engine import RbnfError

        try:
            result = speller(self._name).format_number(value, FormatPurpose[purpose])
        except (ValueError, RbnfError):
            return []
        texts = [result.text, *(text for name, text in result.text_by_ruleset.items() if _is_spoken(name))]
        if purpose == "CARDINAL" and value in self._language.other_numbers:
            texts.append(self._language.other_numbers[value])
        return [words for words in dict.fromkeys(map(self._words_of, texts)) if words]

    def _cardinals(self, value: int) -> list[Words]:
        return self._spelled(value) or [(str(value),)]

    def _plainly(self, value: int) -> Words:
        return self._cardinals(value)[0]

    def _amounts(self, whole: str) -> list[Words]:
        digits = re.sub("[.,]", "", whole)
        if len(digits) > LONGEST_NUMBER:
            return [one_by_one(digits, self._plainly)]
        value = int(digits)
        as_year = self._spelled(value, "YEAR") if 1100 <= value < 2000 else []
        return self._cardinals(value) + as_year

    def _read_whole(self, whole: str) -> Phrase:
        if not whole.isdecimal():
            return phrase(self._amounts(whole), Form.WHOLE)
        digits = one_by_one(whole, self._plainly)
        has_zero = int(whole[0]) == 0 and len(whole) > 1
        can_group = self._name not in _NO_PAIRS and len(digits) == len(whole)
        if has_zero or (len(whole) > 6 and not whole.endswith("000")):
            plain = code(whole, self._plainly) if can_group else Phrase(digits, form=Form.WHOLE)
            return plain.also([] if has_zero else self._amounts(whole))
        grouped = groupings(whole, self._plainly) if can_group and len(whole) <= 6 else [digits]
        return phrase(self._amounts(whole) + grouped, Form.WHOLE)

    def _decimals(self, whole: str, fraction: str) -> list[Words]:
        tails = [one_by_one(fraction, self._plainly)]
        if len(fraction) <= 3 and int(fraction[0]) and self._name not in _NO_PAIRS:
            tails.append(self._plainly(int(fraction)))
        points = [self._words_of(point) for point in self._language.point.split("|")]
        return [start + point + tail for start, point, tail in product(self._amounts(whole), points, tails)]

    def _number(self, match: re.Match[str]) -> list[Item]:
        if match["fraction"]:
            return [phrase(self._decimals(match["whole"], match["fraction"]), Form.DECIMAL)]
        return [self._whole(match["whole"])]

    def _year(self, match: re.Match[str]) -> list[Item]:
        return [phrase([one_by_one(match[0], self._plainly), *self._amounts(match[0])], Form.WHOLE)]

    def _ordinal(self, match: re.Match[str]) -> list[Item] | None:
        ordinals = self._spelled(int(match[1]), "ORDINAL")
        if match["mark"] == ".":  # It may as well end a sentence.
            return [self._whole(match[1]).also(ordinals)]
        if self._name == "fr" and match[1] == "2":
            ordinals = [*ordinals, ("second",), ("seconde",)]
        return [phrase(ordinals, Form.WHOLE)] if ordinals else None

    def _money(self, match: re.Match[str]) -> list[Item]:
        whole, fraction = match["whole"], match["fraction"] or ""
        names = self._language.signs.get(match["sign"], match["sign"])
        units = [self._words_of(name) for name in names.split("|")]
        if not any(map(int, fraction)):
            return [phrase(self._amounts(whole), Form.MONEY), phrase(units)]
        readings = [amount + unit for amount in self._decimals(whole, fraction) for unit in units]
        if len(fraction) == 2:
            parts = {"w": self._amounts(whole), "u": units, "c": self._cardinals(int(fraction))[:1]}
            readings = self._filled(self._language.price, parts) + readings
        return [phrase(readings, Form.MONEY)]

    def _time(self, match: re.Match[str]) -> list[Item]:
        hour, minute = int(match["hour"]), int(match["minute"] or 0)
        language = self._language
        patterns = [language.any_time] if minute else []
        patterns.append(language.times.get(minute, language.any_time))

        def said_with(hour: int, following: int) -> list[Words]:
            values = {"h": hour, "n": following, "m": minute, "r": 60 - minute}
            return self._filled(
                "|".join(patterns), {key: self._cardinals(each) for key, each in values.items()}
            )

        time = phrase(said_with(hour, hour + 1), Form.TIME)
        # 14:30 may be said by the dial, and is still not 2:30.
        return [time.also(said_with(hour % 12 or 12, hour % 12 + 1) if hour >= 12 else [], Form.TIME)]

    def _date(self, match: re.Match[str]) -> list[Item] | None:
        day, month = int(match[1]), int(match[2])
        names = self._language.months.split()
        if not (1 <= day <= 31 and 1 <= month <= len(names)):
            return None
        days, months = self._cardinals(day)[:1], self._cardinals(month)[:1]
        if self._name == "de":
            days, months = self._spelled(day, "ORDINAL") + days, self._spelled(month, "ORDINAL") + months
        elif day == 1:
            days = self._spelled(day, "ORDINAL") + days
        parts = {
            "d": days,
            "m": [self._words_of(names[month - 1]), *months],
            "y": self._amounts(match[3])[:2],
        }
        parts["y"] += self._spelled(int(match[3]), "YEAR")
        return [phrase(self._filled(self._language.date + "|{d} {m} {y}", parts), Form.NUMERIC_DATE)]

    def _filled(self, patterns: str, parts: dict[str, list[Words]]) -> list[Words]:
        readings = []
        for pattern in patterns.split("|"):
            choices: Sequence[list[Words]] = [
                parts[piece[1]] if piece.startswith("{") else [self._words_of(piece)]
                for piece in re.split(r"(\{.\})", pattern)
            ]
            readings += [sum(chosen, ()) for chosen in product(*choices)]
        return readings


def _is_spoken(ruleset: str) -> bool:
    return ruleset.startswith("spellout") and not ruleset.endswith(("financial", "days"))
