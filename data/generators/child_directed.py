"""Writes child-directed.txt: invented things that an adult might say to a small child.

python -m gramlet.data.generators.child_directed > data/child-directed.txt
"""

import random
import re

UTTERANCES = 4000

# Each list is commonest first. <name> stands for a draw from another list.
PHRASES = {
    "utterance": """
        <remark>, <question>, <request>, <exclamation>, <opener> <remark>, <thing>,
        <opener> <request>, <opener> <question>, <noun>, <request> <name>, <question> <name>,
        <adjective>, <verb>, <action>, <name>, <plural>, <food>, <adjective> <noun>""",
    "remark": """
        that's <thing>, <someone> can <action>, <someone> is <doing>, it's <adjective>,
        there's <thing> <place>, you <did> <object>, here's <thing>, <someone> wants some <food>,
        i <think> <someone> <did> it, they are <adjective> <plural>, this one is <adjective>,
        we have <number> <plural>, <someone> likes to <verb>, i don't see <thing>,
        you're <doing>, <someone> <did> <object> <time>, we'll <action> <time>,
        <thing> goes <place>, those are <plural>, it's time for <meal>""",
    "question": """
        what's that, where's <thing>, do you want <object>, can you <action>, is that <thing>,
        what is <someone> doing, are you <doing>, who <did> <object>, shall we <action>,
        would you like some <food>, is it <place>, how many <plural> are there,
        did <someone> <action>, what does the <animal> say, why is <someone> so <feeling>,
        where did <thing> go, which <noun> is <adjective>, are you <feeling>""",
    "request": """
        look at <object>, <action>, put <object> <place>, let's <action>, give <name> <thing>,
        don't <action>, show me <thing>, come and <verb>, say <greeting> to <someone>,
        eat your <food>, try to <action>, help me <action>, please <action> <time>""",
    "exclamation": """
        yes, okay, no, look, oh, <greeting>, good, thank you, well done, wow, there, careful,
        oh dear, all gone, what, right, whoops, again, more, here, please, hooray, sorry""",
    "action": "<handle> <object>, <verb>, <verb> <place>, <handle> <object> <time>",
    "object": "<thing>, it, that, the <plural>, this, them, some <plural>",
    "thing": "<determiner> <noun>, <determiner> <adjective> <noun>, <determiner> <animal>",
    "someone": "he, the <animal>, she, <name>, the <person>, your <person>",
    "place": "<preposition> the <location>, here, there, <preposition> your <location>, outside",
    "determiner": "the, a, your, that, my, this, his, her, another",
    "preposition": "in, on, under, behind, by, near",
    "opener": "oh, and, now, well, look, okay, yes, but, so",
    "greeting": "hello, goodbye, goodnight, hi",
    "name": "mommy, daddy, sweetie, grandma, honey, lucy, grandpa, tom",
    "person": "baby, boy, girl, friend, sister, brother, farmer, doctor",
    "animal": """
        dog, kitty, bunny, duck, bear, cow, horse, bird, fish, monkey, pig, frog, sheep, lion,
        mouse, chicken, tiger, puppy, turtle, giraffe, spider, zebra""",
    "noun": """
        book, ball, cup, hat, car, shoe, block, doll, spoon, truck, door, nose, phone, sock,
        flower, bottle, blanket, train, brush, picture, balloon, hand, boat, drum, key, coat,
        puzzle, crayon, mirror, button, bucket, towel, star, moon, clock, wagon, ribbon, kite,
        sweater, hammer, pillow, whistle, candle, ladder, feather, mitten""",
    "plural": """
        toys, shoes, eyes, blocks, teeth, feet, bubbles, books, fingers, ducks, socks, leaves,
        wheels, flowers, grapes, pajamas""",
    "location": """
        box, table, chair, bed, floor, house, bag, bath, kitchen, garden, basket, window, shelf,
        sofa, tree, pocket""",
    "food": """
        milk, juice, water, cheese, toast, banana, soup, cereal, rice, cake, yogurt, bread,
        pasta""",
    "meal": "lunch, dinner, breakfast, bed, school",
    "adjective": """
        big, little, nice, red, blue, pretty, green, funny, yellow, soft, dirty, new, wet, hot,
        round, heavy, cold, broken, shiny, purple, tiny, noisy""",
    "feeling": "happy, sleepy, hungry, sad, tired, thirsty, quiet, silly",
    "verb": """
        play, go, sit, jump, sleep, sing, walk, dance, run, hide, swim, wait, climb, draw, wave,
        crawl, clap, listen""",
    "handle": """
        get, see, find, take, hold, open, push, bring, wash, throw, pull, touch, catch, carry,
        fix, shake, count, close, kiss, tickle""",
    "doing": """
        playing, sleeping, eating, hiding, coming, singing, running, crying, laughing, reading,
        <handling> <object>""",
    "handling": "holding, making, washing, pushing, wearing",
    "did": "found, got, dropped, made, took, saw, lost, broke, moved, threw",
    "think": "think, know, guess, hope",
    "number": "two, three, four, five, six, ten",
    "time": "now, again, today, later, first, too",
}
CHOICES = {name: re.split(r",\s+", text.strip()) for name, text in PHRASES.items()}


def draw(name: str, generator: random.Random) -> str:
    """A phrase of that name, with Zipfian frequencies."""
    choices = CHOICES[name]
    [phrase] = generator.choices(choices, [1 / (rank + 2) for rank in range(len(choices))])
    return re.sub(r"<(\w+)>", lambda slot: draw(slot[1], generator), phrase)


def sample() -> str:
    generator = random.Random(0)
    return "".join(draw("utterance", generator) + "\n" for _ in range(UTTERANCES))


if __name__ == "__main__":
    print(sample(), end="")
