"""Numbers as people write them: with either decimal mark, in thousands, or with a currency."""

import re
from collections.abc import Collection, Iterable

from lupi.encoding.cells import Distinct, flag, folded

NUMBERS = {
    mark: re.compile(
        rf"[+−-]?((\d+|[1-9]\d{{0,2}}([{group} '’]\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)"
        r"([eE][+-]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
_CURRENCY = (
    r"[a-z]{0,2}[$¢£¤¥฿\u20a0-\u20c0]|kr\.?|rs\.?|zł|kč|"
    "usd|eur|gbp|chf|jpy|cny|inr|cad|aud|nzd|sek|nok|dkk|pln|czk|huf|brl|mxn|zar|krw|sgd|hkd|rub"
)
AMOUNT = re.compile(rf"([-−+( ]*)({_CURRENCY})([-−+( ]*[.,]?\d.*)|(.*\d\)? ?)({_CURRENCY})(\)?)")
# Wider than what can be read, so that "<0.1" and "12 kg" are not taken for labels.
NUMBER_LIKE = re.compile(
    r"[-+−(<>≤≥=~' ]*([.,]?\d[\d.,'’ ]*(e[+-]?\d+|(?!st|nd|rd|th)[a-z°μ/²]{1,5})?|inf(inity)?|∞)"
    r"[-%) ]*"
)
MAX_OPTIONS = 30


def number(text: str, decimal: str) -> float | None:
    """Return the number that `text` spells with this decimal mark, if it spells one."""
    text = " ".join(text.split())
    if not NUMBERS[decimal].fullmatch(text):
        return None
    return float(re.sub(rf"[^\deE+{decimal}-]", "", text.replace("−", "-")).replace(",", "."))


def amount(cell: object) -> tuple[str, str | None]:
    """Return a cell without its currency, and that currency. A debt may stand in brackets."""
    text = folded(cell)
    if not (match := AMOUNT.fullmatch(text)):
        return text, None
    before, currency, after = (part for part in match.groups() if part is not None)
    plain = re.sub(r"^\((.*)\)$", r"-\1", (before + after).strip())
    return re.sub(r"^([-−+]) +", r"\1", plain).strip(), currency


def is_number(cell: object) -> bool:
    return any(number(amount(cell)[0], mark) is not None for mark in NUMBERS)


def looks_like_number(cell: object) -> bool:
    return not isinstance(cell, str) or bool(NUMBER_LIKE.fullmatch(amount(cell)[0]))


def are_bands(cells: Collection[object]) -> bool:
    """Whether these few cells are ranges, such as "<=50K" and ">50K", and none is a number."""
    is_open = any(re.match(r"[<>≤≥]|.*\+$", str(cell)) for cell in cells)
    return is_open and len(cells) <= MAX_OPTIONS and not any(map(is_number, cells))


def settled_decimal(texts: Iterable[str]) -> str | None:
    """Return the decimal mark if some numbers need it and none needs the other."""
    needed = {marks[0] for text in texts if len(marks := _marks(amount(text)[0])) == 1}
    return needed.pop() if len(needed) == 1 else None


def infer_decimal(distinct: Distinct) -> str:
    """Return a column's decimal mark, for use when the table as a whole does not show it."""
    if mark := settled_decimal(distinct.texts.values()):
        return mark
    plain = {code: amount(text)[0] for code, text in distinct.texts.items()}
    for code, text in plain.items():
        if len(_marks(text)) == 1:
            cause = "has another decimal mark than others, so no --decimal can read them all"
            distinct.refuse(code, cause, "Write them alike")
    for code, text in plain.items():
        if _marks(text) and number(text, ".") != number(text, ","):
            cause = "is ambiguous, as the table does not settle its decimal mark"
            distinct.refuse(code, cause, "Give --decimal with '.' or ','")
    return "."


def refuse_lists(distinct: Distinct) -> None:
    """Raise if the cells look like lists of a survey's options, as "1,3" for options 1 and 3.

    The signs are that there are few options, none is twice in a cell, and they also occur alone.
    """
    texts = distinct.texts
    if not all(
        re.fullmatch(r"(0|[1-9]\d{0,2})(, ?[1-9]\d{0,2})*", text) for text in texts.values()
    ):
        return
    parts = {code: [int(part) for part in text.split(",")] for code, text in texts.items()}
    first = {options[0] for options in parts.values()}
    first |= {int(cell) for cell in distinct.cells.values() if not isinstance(cell, str)}
    later = {option for options in parts.values() for option in options[1:]}
    repeats = any(len(set(options)) < len(options) for options in parts.values())
    if later and not repeats and 2 * len(later & first) >= len(later) and len(first) <= MAX_OPTIONS:
        code = max(parts, key=lambda code: len(parts[code]))
        fix = f"For lists, give {flag('categorical', distinct.column.name)}"
        if len(parts[code]) == 2:
            fix += "; if every number in the file has a decimal comma, give --decimal ','"
        distinct.refuse(code, "may be a list of answers, and not one number", fix)


def infer_currency(distinct: Distinct) -> str | None:
    return next(
        (currency for text in distinct.texts.values() if (currency := amount(text)[1])), None
    )


def read_numbers(
    distinct: Distinct, decimal: str, currency: str | None, words: dict[str, float]
) -> dict[int, float]:
    values = {code: cell for code, cell in distinct.cells.items() if not isinstance(cell, str)}
    for code, text in distinct.texts.items():
        plain, cell_currency = amount(text)
        if cell_currency not in (None, currency):
            distinct.refuse(code, "is in another currency than the rest", "Convert it")
        value = words.get(text, number(plain, decimal))
        if value is None:
            _refuse(distinct, code, plain, decimal, distinct.texts.values())
        else:
            values[code] = value
    return values


def _marks(text: str) -> list[str]:
    return [mark for mark in NUMBERS if number(text, mark) is not None]


def _refuse(distinct: Distinct, code: int, text: str, decimal: str, cells: Collection[str]) -> None:
    if text.lstrip("+−-") in ("inf", "infinity", "∞"):
        distinct.refuse(code, "is infinite")
    if other := _marks(text):
        fixes = ["Correct the cell"]
        if all(other[0] in _marks(amount(cell)[0]) for cell in cells):
            fixes.append(f"if every number in the file is written so, give --decimal {other[0]!r}")
        if "," in text:
            fixes.append(f"for lists of answers, give {flag('categorical', distinct.column.name)}")
        distinct.refuse(
            code, f"is not a number with the decimal mark {decimal!r}", "; ".join(fixes)
        )
    has_unit = NUMBER_LIKE.fullmatch(text)
    distinct.refuse(code, "is not a plain number" + (", with no unit or sign" if has_unit else ""))
