import zipfile

import pytest
from reference.corpora import gold

from gramlet import GramletError
from gramlet.runtime.data.reader import read_corpus

HEAD = "@UTF8\n@Begin\n@Participants:\tROS Target_Child, MOT Mother, ANN Ann Investigator\n"
TALK = f"""{HEAD}*ROS:\tyyy dog .
%pho:\tˈwʌ.zə ‹dɒ gi› (.)
*MOT:\tit is .
%pho:\tɪt ɪz
*ANN:\tis it ?
*ROS:\txxx .
%pho:\txxx
@End
"""


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("bak göl.", "bak göl"),
        ("göl; su,ağaç!", "göl su ağaç"),
        ("⌊3 over here ⌋3 ⌈now⌉ .", "over here now"),
        ("a ↫b-b↫ball ≠rolls .", "a ball rolls"),
        ("°so soft° ∇so slow∇ ◉loud◉ ☺glad☺ ↗ .", "so soft so slow loud glad"),
        ("heἩllo Ϋsleepy ba^na:na ↑up ˈstress .", "hello sleepy banana up stress"),
        ("Mr_Fox ice+tea o'clock x-ray dada$n .", "MrFox icetea o'clock x-ray dada"),
        ("“so” ‡ it„ is +...", "so it is"),
        ("ʔa tʰa ma1 .", "ʔa tʰa ma1"),
    ],
)
def test_only_words_are_kept(read, written, words):
    assert gold(read(f"{HEAD}*MOT:\t{written}\n@End\n")) == [words]


def test_speakers_go_by_code_or_role(read):
    assert gold(read(TALK)) == ["it is", "is it"]
    assert gold(read(TALK, speakers="investigator")) == ["is it"]
    assert gold(read(TALK, speakers=["Mother", "ann"])) == ["it is", "is it"]


def test_the_phonetic_tier(read):
    assert gold(read(TALK, tier="pho")) == ["ɪt ɪz"]
    assert gold(read(TALK, tier="%pho", speakers="Target_Child")) == ["ˈwʌzə dɒ gi"]
    with pytest.raises(GramletError, match="no utterances with a %mod tier"):
        read(TALK, tier="mod")


def test_an_archive_stands_for_its_transcripts(tmp_path):
    with zipfile.ZipFile(tmp_path / "talks.zip", "w") as archive:
        archive.writestr("talks/b.cha", TALK)
        archive.writestr("talks/a.cha", TALK.replace("it is", "so it is"))
        archive.writestr("talks/0metadata.cdc", "Title: talks")
        archive.writestr("__MACOSX/talks/._a.cha", b"\0\5")
    assert gold(read_corpus(tmp_path / "talks.zip")) == ["so it is", "is it", "it is", "is it"]
