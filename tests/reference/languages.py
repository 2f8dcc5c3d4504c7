"""Invented languages in which most stems occur once. Each gives rows of word, lf and morphemes."""

import random

FRONT = str.maketrans("aou", "äöy")


def harmonic(tokens, seed):
    """Like Finnish: suffixes, vowel harmony, stems that share endings, and stems that weaken."""
    generator = random.Random(seed)
    pick = generator.choice
    endings = ["", "", "", "", "ja", "ma", "kko", "ntti", "lu", "sto", "us"]
    cases = {
        "gen": "n", "par": "ta", "ine": "ssa", "ela": "sta", "ade": "lla", "abl": "lta",
        "all": "lle", "ess": "na", "tra": "ksi",
    }  # fmt: skip
    owners = {"p1s": "ni", "p2s": "si", "p1p": "mme", "p3": "nsa"}

    def stem():
        codas = ["", "", "", "l", "n", "r", "s", "i"]
        first = pick("kktthlmpprsv") + pick("aaoouei") + pick(codas)
        rest = "".join(pick("kttlmnprsvj") + pick("aaaoouei") for _ in range(pick([1, 1, 2])))
        return first + rest + pick(endings), generator.random() < 0.4

    def word(name, spelling, is_front):
        affixes = [("plu", "i")] if generator.random() < 0.2 else []
        if affixes or generator.random() < 0.7:
            [case] = generator.choices(list(cases), [8, 6, 3, 3, 2, 1, 2, 1, 1])
            affixes.append((case, "ja" if affixes and case == "par" else cases[case]))
        if generator.random() < 0.1:
            affixes.append(pick(list(owners.items())))
        if affixes and spelling.endswith("us"):
            spelling = spelling[:-1] + "kse"
        elif affixes and affixes[0][0] not in ("par", "ess"):
            spelling = spelling.replace("kko", "ko").replace("ntti", "nti")
        morphs = [spelling, *(form for _, form in affixes)]
        morphs = [morph.translate(FRONT) if is_front else morph for morph in morphs]
        return _row(morphs, name, [feature for feature, _ in affixes])

    return _rows(generator, tokens, stem, word)


def prefixing(tokens, seed):
    """Like Swahili: prefixes that lose or change a vowel before a vowel, and one suffix."""
    generator = random.Random(seed)
    pick = generator.choice
    classes = {"sg": ("ki", "ch"), "pl": ("vi", "vy"), "dim": ("ka", "k"), "abs": ("u", "w")}
    particles = {"com": "na", "ins": "kwa", "gen": "ya"}

    def stem():
        onsets = ["b", "d", "g", "k", "l", "m", "n", "s", "t", "z", "mb", "nd", "ng"]
        syllables = [pick(onsets) + pick("aaaeiiou") for _ in range(pick([2, 2, 3]))]
        return (pick(["", "", "", "", "a", "e", "o"]) + "".join(syllables),)

    def word(name, spelling):
        morphs, features = [spelling], []
        if generator.random() < 0.8:
            features.append(pick(["sg", "sg", "sg", "pl", "pl", "dim", "abs"]))
            morphs.insert(0, classes[features[-1]][spelling[0] in "aeo"])
        if generator.random() < 0.15:
            features.append("loc")
            morphs.append("ni")
        if generator.random() < 0.25:
            features.append(pick(list(particles)))
            morphs.insert(0, particles[features[-1]])
        return _row(morphs, name, features)

    return _rows(generator, tokens, stem, word)


def _rows(generator, tokens, stem, word):
    """Three tokens in four have a stem that is new."""
    stems, rows = [], []
    for number in range(tokens):
        is_new = not stems or generator.random() < 0.75
        stems.append((f"s{number}", *stem()) if is_new else generator.choice(stems))
        rows.append(word(*stems[-1]))
    return rows


def _row(morphs, lf, features):
    for feature in features:
        lf = f"{feature}({lf})"
    return "".join(morphs), lf, "-".join(morphs)
