"""The classes of units that have names, such as `ipa.vowels` and `script.Han`."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Container, Iterable
from functools import cache

import regex

FOUND = ("corpus.vowels", "corpus.signs", "corpus.stress")  # known only once there is a corpus

# Base letters in lower case: the IPA and Latin, Greek, Cyrillic, Georgian, Armenian.
_VOWEL_LETTERS = frozenset(
    "aeiouæøœıɐɑɒɔɘəǝɚɛɜɝɞɤɨɩɪɯɵɶɷɿʅʉʊʌʏʮʯᵻᵿαεηιουωаеиоуыэюяієәөүұӕѣѫѧაეიოუჷաեէըիոօև"
)
_ALPHABETIC = r"[\p{Latin}\p{Greek}\p{Cyrillic}\p{Georgian}\p{Armenian}]"
_GLIDES = regex.compile("[иу]\u0306")  # й and ў
_SYLLABIC = regex.compile("[\u0329\u030d]")  # as in n̩
_STRESS = "ˈˌꜛꜜ↗↘"  # these stand before their syllable
_SIGNS = _STRESS + "ːˑ˘˞ー˥-˩ˆˇˉˊˋ˙\ua700-\ua71a⁰¹²³⁴-⁹\\p{M}"

_PATTERNS = {
    "unicode.letters": r"\p{L}[\p{L}\p{M}\p{Cf}]*",
    "unicode.uppercase": r"[\p{Lu}\p{Lt}][\p{Lu}\p{M}]*",
    "unicode.digits": r"\p{Nd}+",
    "unicode.punctuation": r"\p{P}+",
    "unicode.symbols": r"\p{S}[\p{S}\p{M}\p{Cf}]*",
    "ipa.signs": f"[{_SIGNS}]+",
    "ipa.stress": f"[{_STRESS}]+",
}


def is_vowel(unit: str) -> bool:
    """Whether it holds a vowel letter or a syllabic consonant. `y` counts only at its start."""
    letters = _GLIDES.sub("j", unicodedata.normalize("NFD", unit.lower()))
    return (
        not _VOWEL_LETTERS.isdisjoint(letters)
        or letters.lstrip(_STRESS).startswith("y")
        or bool(_SYLLABIC.search(letters))
    )


def is_consonant(unit: str) -> bool:
    """Whether it holds a letter of an alphabet whose vowels are known, and none of those."""
    return bool(regex.search(_ALPHABETIC, unit)) and not is_vowel(unit)


_TESTS = {"ipa.vowels": is_vowel, "ipa.consonants": is_consonant}
NAMES = (*FOUND, *_TESTS, *_PATTERNS)  # and `script.NAME`


def units_in_class(name: str, units: Iterable[str]) -> list[str]:
    test = membership(name)
    assert test, f"there is no class {name}"
    return list(filter(test, units))


@cache
def membership(name: str) -> Callable[[str], object] | None:
    """The test of whether a unit is in the class, or None if there is no such class.

    Until a corpus settles it, a `corpus` class is the `ipa` class of the same name.
    """
    if name in FOUND:
        name = name.replace("corpus", "ipa")
    if name in _PATTERNS:
        return regex.compile(_PATTERNS[name]).fullmatch
    if script := regex.fullmatch(r"script\.([A-Za-z_]+)", name):
        # Script extensions put shared letters, such as the kana's ー, in each of their scripts.
        letter = rf"[\p{{scx={script[1]}}}--\p{{P}}]"
        try:
            return regex.compile(rf"{letter}[{letter}\p{{M}}\p{{Cf}}]*", regex.V1).fullmatch
        except regex.error:
            return None
    return _TESTS.get(name)


class StandIns:
    """For each way of belonging to some named classes, a character that is not `taken`.

    A model adds these to its classes, and reads a unit that it never saw as the one like it.
    """

    def __init__(self, names: tuple[str, ...], taken: Container[str]) -> None:
        self._names = names
        alike = _characters_by_classes(names).items() if names else ()
        spare = {
            key: next((c for c in characters if c not in taken), "") for key, characters in alike
        }
        self._spare = {key: character for key, character in spare.items() if character and any(key)}
        self.units = list(self._spare.values())

    def of(self, unit: str) -> str | None:
        return self._spare.get(_classes_of(unit, self._names))


def _classes_of(unit: str, names: tuple[str, ...]) -> tuple[bool, ...]:
    return tuple([bool(test and test(unit)) for test in map(membership, names)])


@cache
def _characters_by_classes(names: tuple[str, ...]) -> dict[tuple[bool, ...], list[str]]:
    """Unicode's first plane has a character of nearly every kind."""
    found = defaultdict(list)
    for character in filter(str.isprintable, map(chr, range(0x21, 0x10000))):
        found[_classes_of(character, names)].append(character)
    return found
