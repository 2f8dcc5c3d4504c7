"""Writes turkish-sample.tsv: Turkish nouns, inflected by rule and drawn with Zipfian frequencies.

python -m gramlet.data.generators.turkish_nouns > data/turkish-sample.tsv
"""

import random

TOKENS = 3000

# Commonest first. After a slash stands the form that a stem takes before a vowel.
STEMS = """
    ev:house anne:mother el:hand oda:room masa:table araba:car çocuk/çocuğ:child baba:father
    pisi:cat adam:man top:ball kitap/kitab:book kapı:door göz:eye bebek/bebeğ:baby okul:school
    köpek/köpeğ:dog kuş:bird ayak/ayağ:foot yol:road kalem:pencil at:horse süt:milk elma:apple
    bahçe:garden deniz:sea ağaç/ağac:tree yatak/yatağ:bed kız:girl baş:head ekmek/ekmeğ:bread
    çanta:bag gün:day balık/balığ:fish pencere:window teyze:aunt resim/resm:picture kutu:box
    çiçek/çiçeğ:flower tavşan:rabbit saç:hair burun/burn:nose dede:grandfather oyun:game ayı:bear
    tren:train gemi:ship kaşık/kaşığ:spoon bardak/bardağ:glass sokak/sokağ:street diş:tooth
    ağız/ağz:mouth kol:arm şapka:hat duvar:wall kardeş:sibling orman:forest dağ:mountain göl:lake
    yıldız:star güneş:sun bulut:cloud yağmur:rain taş:stone kum:sand ip:rope defter:notebook
    dolap/dolab:cupboard koltuk/koltuğ:armchair halı:carpet lamba:lamp ayna:mirror tabak/tabağ:plate
    çatal:fork bıçak/bıçağ:knife çorba:soup peynir:cheese yumurta:egg şeker:sugar üzüm:grape
    armut/armud:pear muz:banana havuç/havuc:carrot koyun:sheep inek/ineğ:cow tavuk/tavuğ:hen
    ördek/ördeğ:duck fare:mouse aslan:lion fil:elephant maymun:monkey yılan:snake arı:bee
    kelebek/kelebeğ:butterfly kurt/kurd:wolf tilki:fox keçi:goat kuzu:lamb köprü:bridge köy:village
    şehir/şehr:city çarşı:market otobüs:bus uçak/uçağ:aeroplane bisiklet:bicycle kamyon:lorry
    gömlek/gömleğ:shirt çorap/çorab:sock etek/eteğ:skirt palto:coat düğme:button cep/ceb:pocket
    yüz:face kulak/kulağ:ear parmak/parmağ:finger diz:knee omuz/omz:shoulder dil:tongue
    arkadaş:friend komşu:neighbour öğretmen:teacher doktor:doctor amca:uncle abla:sister
    masal:tale şarkı:song mektup/mektub:letter gazete:newspaper sepet:basket şişe:bottle
    kova:bucket sabun:soap havlu:towel tarak/tarağ:comb yastık/yastığ:pillow yorgan:quilt
    perde:curtain anahtar:key merdiven:stairs çatı:roof mutfak/mutfağ:kitchen fırın:oven ütü:iron
    örtü:cloth süpürge:broom yaprak/yaprağ:leaf dal:branch kök:root gül:rose tarla:field ada:island
    nehir/nehr:river kaya:rock ateş:fire duman:smoke gölge:shadow renk/reng:colour ses:voice
"""
# A is a or e, I is ı, i, u or ü, and D is d or t. What stands in brackets follows only a vowel if
# it is a consonant, and only a consonant if it is a vowel. Each slot lists chance and spelling.
SLOTS = [
    {"plu": (0.18, "lAr")},
    {"p1s": (0.07, "(I)m"), "p2s": (0.07, "(I)n"), "p3s": (0.14, "(s)I"), "p1p": (0.02, "(I)mIz")},
    {
        "acc": (0.11, "(y)I"),
        "dat": (0.12, "(y)A"),
        "loc": (0.10, "DA"),
        "abl": (0.05, "DAn"),
        "gen": (0.06, "(n)In"),
        "ins": (0.04, "(y)lA"),
    },
]
AFTER_P3S = {"acc": "nI", "dat": "nA", "loc": "ndA", "abl": "ndAn"}
HIGH_VOWEL = dict(zip("aıeiouöü", "ııiiuuüü", strict=True))  # after each vowel


def suffix(pattern: str, host: str) -> str:
    if pattern.startswith("("):
        is_needed = (pattern[1] == "I") != (host[-1] in HIGH_VOWEL)
        pattern = pattern[1] * is_needed + pattern[3:]
    spelled = host
    for letter in pattern:
        high = next(HIGH_VOWEL[earlier] for earlier in reversed(spelled) if earlier in HIGH_VOWEL)
        low, stop = "a" if high in "ıu" else "e", "t" if spelled[-1] in "çfhkpsşt" else "d"
        spelled += {"I": high, "A": low, "D": stop}.get(letter, letter)
    return spelled[len(host) :]


def inflected(stem: str, generator: random.Random) -> tuple[list[str], str]:
    """A word's morphs and its logical form."""
    forms, lf = stem.split(":")
    morphs = [forms.split("/")[0]]
    for slot in SLOTS:
        chances = [chance for chance, _ in slot.values()]
        [feature] = generator.choices([*slot, None], [*chances, 1 - sum(chances)])
        if feature:
            special = AFTER_P3S.get(feature) if lf.startswith("p3s") else None
            morphs.append(suffix(special or slot[feature][1], "".join(morphs)))
            lf = f"{feature}({lf})"
    if morphs[1:] and morphs[1][0] in HIGH_VOWEL:
        morphs[0] = forms.split("/")[-1]
    return morphs, lf


def main() -> None:
    generator, stems = random.Random(1), STEMS.split()
    print("word\tlf\tmorphemes")
    for stem in generator.choices(stems, [1 / rank for rank in range(2, len(stems) + 2)], k=TOKENS):
        morphs, lf = inflected(stem, generator)
        print("".join(morphs), lf, "-".join(morphs), sep="\t")


if __name__ == "__main__":
    main()
