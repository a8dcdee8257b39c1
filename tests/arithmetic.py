"""Reads the sums on a screen as a learner would, and checks them."""

import re
import unicodedata
from fractions import Fraction

N = r"-?\d+(?:\.\d+)?(?:e-?\d+)?(?:/\d+)?"
TERM = re.compile(rf"({N}) *× *\[ *({N}) *\+ *({N}) *× *({N})\*? *\] *([=≈]) *({N})")
PRODUCT = re.compile(rf"(?<![\w.+/×-])({N})\*? *× *({N})\*? *([=≈]) *({N})(?= |$|[│┃])")
LINE = re.compile(
    r"(?:[VQ]\([^=←]*\)|G) [=←] ([-−\d½⅓⅔¼¾⅙⅚m][-−+\d.e/·(), "
    r"½⅓⅔¼¾⅙⅚max]*) ([=≈]) ([-−\d./e½⅓⅔¼¾⅙⅚]+)"
)


def evaluate(text):
    text = re.sub(
        "[½⅓⅔¼¾⅙⅚]", lambda m: unicodedata.normalize("NFKC", m[0]).replace("⁄", "/"), text
    )
    text = re.sub(r"(?<=\d)\(", "*(", text.replace("−", "-").replace("·", "*"))
    text = re.sub(r"\d+(?:\.\d+)?(?:e-?\d+)?(?:/\d+)?", r"F('\g<0>')", text)
    text = re.sub("[²³]", lambda m: "**" + unicodedata.normalize("NFKC", m[0]), text)
    text = re.sub(r"(?<=\d)\(", "*(", text)
    return eval(text, {"F": Fraction})


def check(worked, sign, result, unit, size=1):
    """= means that it rounds to the result; ≈, that only rounded parts are to blame."""
    shown = evaluate(result)
    if "e" in result:
        unit = max(unit, abs(shown) / 20)
    slack = unit / 2 if sign == "=" else 40 * unit + abs(size) / 500
    assert abs(worked - shown) <= slack + abs(shown) / 10**13, (float(worked), sign, result)


def check_screen(screen, digits):
    """Returns how many sums there were."""
    unit, count = Fraction(1, 10**digits), 0
    for line in re.sub(r" \[\d+ more\]", "", screen).replace(", …", ", -1e999").splitlines():
        for p, r, gamma, v, sign, term in TERM.findall(line):
            p, r, gamma, v = map(Fraction, (p, r, gamma, v))
            check(p * (r + gamma * v), sign, term, unit, abs(v) + abs(r))
            count += 1
        for a, b, sign, term in PRODUCT.findall(line):
            check(
                Fraction(a) * Fraction(b), sign, term, unit, max(abs(Fraction(a)), abs(Fraction(b)))
            )
            count += 1
        for working, sign, result in LINE.findall(line):
            size = max(
                abs(Fraction(x)) for x in re.findall(N, working.replace("-1e999", "0")) or [1]
            )
            check(evaluate(working), sign, result, unit, size)
            count += 1
    return count


def shown_target(line):
    """The result of a sampled update's "target … = result" line, whose working is checked too."""
    working, sign, result = re.match(r"target (.*?) ([=≈]) (\S+)", line).groups()
    check(evaluate(working), sign, result, Fraction(1, 1000), 10)
    return evaluate(result)
