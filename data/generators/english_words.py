"""Writes english-words.tsv: stems and affixes that join without a change of spelling.

python -m gramlet.data.generators.english_words > data/english-words.tsv
"""

import random

VERBS = """
    walk talk jump play work paint help look call open cook clean climb count kick pull lift pack
    load lock fold print plant hunt roll fill burn turn learn sail mark test form join list check
    track boil chew crawl dream float hammer heat knock lean limp melt mend mix park pick pour
    rain rest roast scream shout sign sort spell stack start steer trust twist wait warn weld yell
    borrow collect deliver discover follow gather govern invent offer order perform report
"""
ADJECTIVES = """
    kind fair quick slow dark soft hard bold calm cold deep firm fresh great light loud mild neat
    plain proud quiet rich rough sharp short smart smooth sweet thick tight warm weak wild bright
    cheap clear damp faint harsh sick steep stiff strict swift tough
"""
NOUNS = """
    care harm hope pain fear colour power thought faith fruit cheer doubt joy law need shame taste
    use youth grace peace skill tear purpose meaning flavour respect spirit friend cloud child
    home sleep seed root tooth voice wind bone sound
"""
# Stems, and the patterns of their words: * is the stem.
CLASSES = [
    (VERBS, "*, * s, * ed, * ing, * er, * er s, * able, re *, re * ed, re * ing, un * ed"),
    (ADJECTIVES, "*, * er, * est, * ly, * ness, * ish, un *, un * ly, over *"),
    (NOUNS, "*, * s, * less, * ful, * less ly, * ful ly, * less ness, * ful ness"),
]


def sample() -> str:
    """Each stem takes some of its patterns, as in a list drawn from text. Not all are in use."""
    generator = random.Random(0)
    analyses = [
        pattern.replace("*", stem)
        for stems, patterns in CLASSES
        for stem in stems.split()
        for pattern in patterns.split(", ")
        if generator.random() < 0.7 and not (stem.endswith("x") and pattern == "* s")
    ]
    return "".join(sorted(f"{morphs.replace(' ', '')}\t{morphs}\n" for morphs in analyses))


if __name__ == "__main__":
    print(sample(), end="")
