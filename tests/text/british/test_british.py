"""British sounds and conventions, case by case."""

import pytest

from parrotlet.errors import InputError
from parrotlet.text.british import notate, parse, read
from parrotlet.text.british.accent import in_british_accent
from parrotlet.text.english.g2p.transcription import from_phones
from parrotlet.text.languages import Given, language_named
from parrotlet.text.lexicon import Lexicon


def cases(text):
    return [tuple(line.strip().split(" | ")) for line in text.strip().splitlines()]


def sounds(text, given=()):
    return " ".join(from_phones(group) for word in read(text, given)[0] for group in word.phones)


def spoken(text, given=()):
    return " ".join(word.spoken for word in read(text, given)[0]).lower()


@pytest.mark.parametrize(
    ("text", "expected"),
    cases("""
    water | wˈɔːtə
    hot bath | hˈɒt bˈɑːθ
    new tune | njˈuː tjˈuːn
    Mary hurries Harry | mˈɛːɹi hˈʌɹiz hˈaɹi
    lieutenant's schedules | lɛftˈɛnənts ʃˈɛdjuːlz
    tomatoes | təmˈɑːtQz
    laughing | lˈɑːfɪŋ
    saved stories | sˈAvd stˈɔːɹiz
    visas | vˈiːzəz
    cared | kˈɛːd
    answering | ˈɑːnsəɹɪŋ
    far away | fˈɑːɹ əwˈA
    far, away | fˈɑː əwˈA
    far behind | fˈɑː bɪhˈInd
    the herb | ðə hˈɜːb
    the hour | ði ˈWə
    to ask | tʊ ˈɑːsk
    ZX | zˌɛdˈɛks
    the US | ðə jˌuːˈɛs
    7pm | sˈɛvᵊn pˌiːˈɛm
    They record the record | ðˌA ɹɪkˈɔːd ðə ɹˈɛkɔːd
    Birmingham | bˈɜːmɪŋəm
    Elm Cl | ˈɛlm klˈQs
    01/08/2000 | ðə fˈɜːst ɒv ˈɔːɡəst tˈuː θˈWzᵊnd
    """),
)
def test_sounds(text, expected):
    assert sounds(text) == expected


@pytest.mark.parametrize(
    ("word", "american", "expected"),
    [
        line[0].split()
        for line in cases("""
        blotter blˈɑTəɹ blˈɒtə
        fromp fɹˈɑmp fɹˈɒmp
        brama bɹˈɑmə bɹˈɑːmə
        swab swˈɑb swˈɒb
        gloft ɡlˈɔft ɡlˈɒft
        glaught ɡlˈɔt ɡlˈɔːt
        glask ɡlˈæsk ɡlˈɑːsk
        glack ɡlˈæk ɡlˈak
        dute dˈut djˈuːt
        doot dˈut dˈuːt
        zeer zˈɪɹ zˈɪə
        zair zˈɛɹ zˈɛː
        zarry zˈɛɹi zˈaɹi
        zutton zˈʌtn zˈʌtᵊn
        """)
    ],
)
def test_the_accent_needs_no_dictionary(word, american, expected):
    assert in_british_accent(american, word) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    cases("""
    03/04/2021 | the third of april twenty twenty one
    the 03/04/2021 issue | the third of april twenty twenty one issue
    25.12.2020 | the twenty fifth of december twenty twenty
    12/25/2020 | the twenty fifth of december twenty twenty
    2021-04-03 | the third of april twenty twenty one
    03/04/21-04/03/21 | the third of april twenty one to the fourth of march twenty one
    due on 3/4 | due on the third of april
    due on 25/12 | due on the twenty fifth of december
    3/4 of it | three quarters of it
    April 3 | april the third
    105 | one hundred and five
    1,005 | one thousand and five
    2,050,000 | two million fifty thousand
    300,000 | three hundred thousand
    123,456 | one hundred and twenty three thousand four hundred and fifty six
    the 101st | the one hundred and first
    a 100-second wait | a one hundred second wait
    in 2005 | in two thousand and five
    Room 105 | room one oh five
    0.05 | nought point oh five
    0°C | zero degrees celsius
    They won 2-0 thanks to him | they won two nil thanks to him
    He lost 2-3 pounds | he lost two to three pounds
    £4.50 | four pounds fifty
    £4.05 | four pounds five pence
    50p | fifty pence
    £900 pcm | nine hundred pounds a month
    12st 4lb | twelve stone four pounds
    70mph | seventy miles per hour
    2 pt of milk | two pints of milk
    020 7946 0018 | oh two oh seven nine four six oh oh one eight
    0800 001 066 | oh eight hundred oh oh one oh six six
    N1 2ST | n one two s t
    B33 8TH | b thirty three eight t h
    W1A 0AX | w one a oh a x
    7.45pm | seven forty five p m
    at 7.45 | at seven forty five
    the 19.30 train | the nineteen thirty train
    open 09.30-17.30 | open nine thirty to seventeen thirty
    at 7.45 metres | at seven point four five metres
    priced at 7.45 | priced at seven point four five
    Mr Day of St Ives | mister day of saint ives
    Det Con Ray | detective constable ray
    Con Murphy | con murphy
    Acme Ltd | acme limited
    Kew Gdns | kew gardens
    Luton, Beds | luton bedfordshire
    Garden Beds | garden beds
    """),
)
def test_conventions(text, expected):
    assert spoken(text) == expected


def test_a_declared_order_of_date_stands():
    assert spoken("03/04/21", [Given((0, 8), kind="date", format="mdy")]) == "the fourth of march twenty one"
    assert spoken("03/04/21", [Given((0, 8), kind="date")]) == "the third of april twenty one"


@pytest.mark.parametrize(
    ("word", "notation", "expected"),
    cases("""
    tomato | T AH0 M EY1 T OW0 | təmˈAtQ
    bath | B AE1 TH | bˈaθ
    Zorbot | Z AO1 R B AA2 T | zˈɔːbˌɒt
    Zorbot | /ˈzɔːbɒt/ | zˈɔːbɒt
    Derby | /ˈdɑːbi/ | dˈɑːbi
    Ayr | /ɛə/ | ˈɛː
    Zara | /ˈzɑːrə/ | zˈɑːɹə
    Gdns | gardening | ɡˈɑːdᵊnɪŋ
    """),
)
def test_a_lexicon_wins_over_the_dictionary_and_the_rules(word, notation, expected):
    text = f"Kew {word}"
    assert sounds(text, Lexicon.of({word: notation}).find(text)) == f"kjˈuː {expected}"


@pytest.mark.parametrize(
    ("notation", "expected"),
    cases("""
    /təˈmɑːtəʊ/ | təmˈɑːtQ
    /bat/ | bˈat
    /ˈbeə(r)/ | bˈɛː
    /ˈwɔɾɚ/ | wˈɔːtə
    /lɒx/ | lˈɒk
    K AA1 R | kˈɑː
    """),
)
def test_parse(notation, expected):
    assert [from_phones(word) for word in parse(notation)] == [expected]


def test_notate_keeps_two_phones_apart():
    assert notate(parse("N AH1 T SH EH0 L")) == "/nˈʌt.ʃɛl/"


@pytest.mark.parametrize(("notation", "cause"), [("/k4t/", "'4'"), ("K XX T", "'XX'"), ("//", "no phones")])
def test_a_bad_notation_is_refused(notation, cause):
    with pytest.raises(InputError, match=cause):
        parse(notation)


def test_the_language_is_registered():
    words = language_named("en-GB").read("Hot water.")[0]
    assert [word.pronunciation for word in words] == ["/hˈɒt/", "/wˈɔːtə/"]
