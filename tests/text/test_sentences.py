import pytest

from parrotlet.text.sentences import LONGEST_SENTENCE, sentence_end
from parrotlet.text.words import Gap

# A bar marks each end.
TEXTS = [
    "It rained.| We stayed in!| Did you?| yes.| it did.",
    "Dr. Finch lives on Maple Dr. near the park.| Mr. and Mrs. Alder do not.",
    "He lives on Maple Dr.| She does not.",
    "We saw Dr. He at noon.| Ask Dr. So.| He saw the Dr.| He was out.",
    "Jno. Smith and the Rt. Hon. Saml. Grey met in long. 30 west.| It took long.| See pl. IV too.",
    "St. Anne's church is on Mill St. by the river.",
    "J. A. Smith met John F. Kennedy in the U.S. Senate.| They left the U.S.| Then it snowed.",
    "We need plan B.| The first one failed.",
    "So did I.| Tom stayed.",
    "She lives at No. 9.| He is no. 1 here.",
    "I said no.| 5 people left anyway.",
    "Call at 3 p.m. tomorrow.| Or at 4 p.m. Friday.| It ends at 5 p.m.| Guests must leave.",
    "The average was 12.5.| Nobody minded.| Take .75 of it.",
    "Bring pens, paper, etc. to the exam.| Bring ink, etc.| Pencils will do.",
    "Choose a fruit, e.g. Gala apples, vs. Bartlett pears.",
    "See Fig. 3 and pp. 10-12 in Vol. II of it.| The fair is on Oct. 9 this year.",
    "Add 2 tbsp. sugar and approx. 5 oz. flour.| Stir.",
    "Acme Inc. was sold to Tom Vale Jr. last fall.| Yahoo! was not.",
    "Visit example.com.| Open notes.txt or a.b.c.html now.",
    "“Stop!” she said.| “Why?” Mr. Alder asked.| “Because.”| He left.",
    '"Go away!"| The door shut.',
    "It was (really!) quite good.| (So they say.)| We went.",
    "Well... maybe.| Wait . . . no.| I wonder…| Perhaps not... I think.",
    "What?!| Really?",
    "It is the largest.[12]| Others are smaller.",
    "1. Heat the oven.| Wait.",
    "他来了。|你呢？|好！|走吧",
    "我读了《谁动了我的奶酪？》这本书。|圆周率是3.14。|",
    "你好.|我很好!|真的吗?|是的",
]


def cut(text):
    pieces, start = [], 0
    while (found := sentence_end(text, start, start, complete=True))[1]:
        pieces.append((text[start : found[0]], found[1]))
        start = found[0]
    return [*pieces, (text[start:], None)]


@pytest.mark.parametrize("marked", TEXTS)
def test_ends(marked):
    assert "|".join(piece for piece, _ in cut(marked.replace("|", ""))) == marked


@pytest.mark.parametrize("marked", TEXTS)
def test_an_early_answer_is_the_final_one(marked):
    text = marked.replace("|", "")
    start = 0
    for piece, gap in cut(text):
        for length in range(start, len(text)):
            early = sentence_end(text[:length], start, start, complete=False)
            assert early[1] is None or early == (start + len(piece), gap)
        start += len(piece)


@pytest.mark.parametrize("text", ["It is raining. ", "Is it? ", "It was Mill St. The ", "下雨了。"])
def test_an_end_is_known_at_once(text):
    assert sentence_end(text, 0, 0, complete=False)[1] is Gap.SENTENCE


@pytest.mark.parametrize(
    ("unit", "gap", "ending"),
    [("and on, ", Gap.CLAUSE, ", "), ("then 5 kg more ", Gap.WORD, ("kg ", "more ")), ("走啊走，", Gap.CLAUSE, "，")],
)
def test_a_long_sentence_is_cut_at_the_best_place(unit, gap, ending):
    *pieces, _ = cut(unit * 500)
    assert pieces
    assert all(len(piece) <= LONGEST_SENTENCE and piece.endswith(ending) and after is gap for piece, after in pieces)


@pytest.mark.parametrize("title", ["Mrs.", "Mrs", "J."])
def test_a_long_sentence_is_not_cut_after_a_title(title):
    pieces = cut(f"and there on the step stood {title} Harlow " * 100)
    assert len(pieces) > 1
    assert not [piece for piece, _ in pieces if piece.endswith(f"{title} ")]
