"""CHAT transcripts, the format of CHILDES. pylangacq parses them; this keeps what was said."""

import re
from collections.abc import Iterator
from typing import Any

import regex

from gramlet.runtime.data.corpus import Row
from gramlet.runtime.data.dialects import Lines
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.messages import missing_extra

_UNTRANSCRIBED = re.compile(r"\b(xxx|yyy|www)\b")
_TIER = re.compile(r"^(\*\w+:|[@%][^:]+:|)\s+")
# Overlap brackets with their index, and repeated sounds: the parser leaves parts of both behind.
_UNSAID = re.compile(r"[⌈⌉⌊⌋]\d?|↫[^↫\s]*↫")
_ATTACHED = re.compile(r"[,;.?!„‡]")
# The manual builds a word from letters, apostrophes and hyphens. Any other sign in one is a code
# (of prosody, voice, compounding), as are a part of speech after $ and five letters of Unicode.
_CODES = regex.compile(
    r"\$.*|[ˈˌ]|(?<!\p{Greek})[ἩΫ](?!\p{Greek})|[^\p{L}\p{M}\p{N}'’\-\u200c\u200d]"
)
# A phonetic tier may use any sign as a phone. Its codes are groups, pauses, times and comments.
_PHONETIC_CODES = re.compile(r"\[[^]]*]|\([\d:.]+\)|\x15[^\x15]*\x15|(?<!\S)\+\S+|[‹›.^+]")


def chat(name: str, lines: Lines, reading: Reading) -> Iterator[Row]:
    """The words of the chosen speakers, where all were transcribed."""
    numbered = list(lines)
    transcript = _parsed(name, numbered)
    utterances = [utterance for utterance in transcript.utterances() if utterance.participant]
    numbers = [number for number, line in numbered if line.startswith("*")]
    if len(numbers) != len(utterances) or not (numbers or looks_like_chat(numbered)):
        damaged = [n for n, line in numbered if re.match(r"\*(?!\w+:)", line)] or numbers or [1]
        raise GramletError(f"{name}:{damaged[0]}: a CHAT utterance starts like `*MOT:` and a tab")
    roles = {each.code.lower(): each.role.lower() for each in transcript.participants()}
    wanted = {speaker.lower().replace(" ", "_") for speaker in reading.speakers}
    for number, utterance in zip(numbers, utterances, strict=True):
        code = str(utterance.participant).lower()
        known_as = {code, roles.get(code)}
        if known_as & wanted if wanted else known_as.isdisjoint({"chi", "target_child"}):
            words = _tier(utterance, reading.tier) if reading.tier else _main_tier(utterance)
            if words:
                yield number, words


def looks_like_chat(lines: Lines) -> bool:
    filled = [line for _, line in lines if line.strip()]
    tiers = sum(bool(re.match(r"\*[A-Z0-9]{2,7}:\s|%\w+:\s|@\w|\t", line)) for line in filled)
    has_start = any(re.match(r"@(UTF8|Begin)\s*$|\*[A-Z0-9]{3}:\s", line) for line in filled)
    return has_start and tiers > 0.7 * len(filled)


def _parsed(name: str, lines: Lines) -> Any:
    try:
        from pylangacq import CHAT
    except ImportError:
        raise missing_extra("reading CHAT needs pylangacq", "chat") from None

    text = _UNSAID.sub("", "\n".join(_TIER.sub(r"\1\t", line) for _, line in lines))
    try:
        return CHAT.from_strs([text], parallel=False, strict=False, mor_tier=None, gra_tier=None)
    except ValueError as error:
        raise GramletError(f"{name}: this is not CHAT: {error}") from None


def _main_tier(utterance: Any) -> list[str]:
    if _UNTRANSCRIBED.search(utterance.audible or ""):
        return []
    pieces = _ATTACHED.sub(" ", " ".join(token.word for token in utterance.tokens or ())).split()
    words = (
        piece if piece.isascii() and piece.isalpha() else _CODES.sub("", piece) for piece in pieces
    )
    return [word.strip("-") for word in words if any(map(str.isalnum, word))]


def _tier(utterance: Any, tier: str) -> list[str]:
    text = (utterance.tiers or {}).get(f"%{tier.strip('%:').lower()}", "")
    words = _PHONETIC_CODES.sub("", text).split()
    if _UNTRANSCRIBED.search(text) or "*" in words:  # the star stands for an unclear word
        return []
    return [word for word in words if word.strip(",;?!")]
