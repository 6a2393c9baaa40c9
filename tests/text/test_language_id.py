import subprocess
import sys
import warnings

import pytest

import parrotlet
from parrotlet.documents import read_sentences
from parrotlet.errors import ParrotletWarning
from parrotlet.text.language_id import Identifier, LanguageChooser, english_or_mandarin
from parrotlet.text.script import Manner

ENGLISH = "It was late when they came home. She had lost the key.\n\n"


def skipped(text, **options):
    return [each.written for sentence in read_sentences(text, **options) for each in sentence.skipped]


@pytest.mark.parametrize(
    ("code", "sentence"),
    [
        ("es", "¿Dónde está la estación?"),
        ("es", "¿DÓNDE ESTÁ LA ESTACIÓN DE TREN?"),
        ("es", "Hola, ¿cómo estás?"),
        ("es", "Mi hermano trabaja en Microsoft desde 2019."),
        ("fr", "Où est la gare ?"),
        ("fr", "Je voudrais un café, s’il vous plaît."),
        ("fr", "Le chat dort sur la table."),
        ("de", "Wo ist der Bahnhof?"),
        ("de", "Die Kinder spielen im Garten."),
        ("de", "Guten Morgen, wie geht es dir?"),
        ("it", "Dov'è la stazione?"),
        ("it", "Domani andiamo al mare con i bambini."),
        ("pt", "Onde fica a estação?"),
        ("nl", "Ik heb vandaag geen tijd om te koken."),
        ("pl", "Gdzie jest dworzec kolejowy?"),
        ("tr", "Yarın sabah erkenden yola çıkacağız."),
        ("vi", "Hôm nay trời rất đẹp."),
        ("id", "Saya tidak tahu di mana dia tinggal."),
        ("ro", "Mâine mergem la munte cu prietenii noștri."),
        ("fi", "Huomenna menemme kauppaan ostamaan maitoa ja leipää."),
        ("la", "Gallia est omnis divisa in partes tres, quarum unam incolunt Belgae."),
        ("sv", "Jag vet inte var han bor."),
    ],
)
def test_language_is_named(code, sentence):
    assert Identifier().language_of(sentence) == code
    assert skipped(sentence) == [sentence]


def test_language_outside_the_model_is_noticed():
    sentence = "Magandang umaga sa inyong lahat, kumusta kayo ngayon?"
    assert skipped(sentence) == [sentence]


@pytest.mark.parametrize(
    "text",
    [
        "He had a certain je ne sais quoi.",
        "It was a fait accompli, a coup de grâce.",
        "Déjà vu.",
        "Chili con carne",
        "A writ of habeas corpus ad subjiciendum.",
        "Homo sapiens neanderthalensis lived here.",
        "C'est la vie, I suppose.",
        "Bon appétit!",
        "Order pasta alla norma or spaghetti aglio e olio.",
        "Gabriel García Márquez wrote Cien años de soledad.",
        "María de los Ángeles de la Cruz y Borbón",
        "Ludwig Mies van der Rohe, Leonardo da Vinci, Charles de Gaulle",
        "JOSÉ GARCÍA LÓPEZ",
        "São Paulo beat Grêmio.",
        "Nguyễn Văn Thiệu met Recep Tayyip Erdoğan.",
        "Tiramisu, gnocchi, prosciutto, bruschetta, focaccia, risotto.",
        "Tacos, enchiladas, quesadillas, tamales, chiles rellenos, carne asada, pico de gallo",
        "Quercus robur, Fagus sylvatica, Betula pendula",
        "Ibuprofen, paracetamol, amoxicillin, metformin, omeprazole",
        "sudo apt install nginx libssl-dev ffmpeg",
        "pip install numpy scipy pandas matplotlib",
        "kubectl get pods -n kube-system -o yaml",
        "def foo(bar, baz): return os.path.join(bar, baz)",
        "ls -la /usr/local/bin | grep vim",
        "Dey ain't no sich t'ing, en I doan' b'lieve it.",
        "Ah dinnae ken whit ye mean, laddie.",
        "Wot yer doin' 'ere, guv?",
        "Ha ha ha ha ha!",
        "La la la la la.",
        "Do re mi fa sol la ti do.",
        "lol idk tbh, brb",
        "Twas brillig, slithy toves did gyre.",
        "Et cetera, et cetera.",
        "Per se, ad hoc, de facto, bona fide, vice versa.",
    ],
)
@pytest.mark.parametrize("before", ["", ENGLISH])
def test_english_is_read(before, text):
    assert skipped(before + text) == []


def test_dishes_on_an_english_menu_are_read():
    assert skipped("Starters\n\nPâté de foie gras\n\nSpaghetti alle vongole\n\nCoq au vin") == []


def test_exclamation_in_an_english_story_is_read():
    assert skipped(ENGLISH + "“Mon Dieu, quelle horreur!” He ran.") == []


@pytest.mark.parametrize("phrase", ["C'est la vie.", "Je ne sais quoi.", "Quid pro quo.", "Persona non grata."])
def test_a_borrowed_phrase_alone_is_read(phrase):
    assert skipped(phrase) == []


def test_a_motto_in_a_novel_is_read_but_a_foreign_passage_is_not():
    assert skipped(3 * ENGLISH + "Sic transit gloria mundi. Pas moyen, mon garçon. He sighed.") == []
    passage = "Je ne sais pas où il habite depuis la guerre."
    assert skipped(3 * ENGLISH + passage) == [passage]


def finished(*sentences, asked=None):
    chooser = LanguageChooser(asked, None)
    for sentence in sentences:
        assert chooser.choose(sentence, [], Manner(), None).code == "en"
    with warnings.catch_warnings(record=True, action="always") as caught:
        chooser.finish()
    return " ".join(str(each.message) for each in caught)


@pytest.mark.parametrize(
    ("text", "name"),
    [("Buenos días.", "Spanish"), ("Guten Morgen!", "German"), ("Il pleut.", "French"), ("Dzień dobry.", "Polish")],
)
def test_a_whole_text_of_a_few_foreign_words_is_reported(text, name):
    assert name in finished(text)
    assert not finished(text, asked="en")
    assert not finished(text, "That is how they say it.")


@pytest.mark.parametrize("text", ["Bon appétit!", "Buenos Aires.", "Zbigniew Kowalski.", "Thanks, José.", "Tiramisu."])
def test_names_and_loans_alone_are_not_reported(text):
    assert not finished(text)


def test_short_sentences_follow_those_before_them():
    foreign = ["Ayer fuimos al mercado con mi madre.", "Compramos fruta y pescado.", "Muy bien.", "Adiós."]
    assert skipped(ENGLISH + " ".join(foreign) + "\n\nThank you. Goodbye.") == foreign


def test_declared_language_is_weighed_against_the_text():
    assert [Identifier().language_of("Hola.", tag) for tag in (None, "es-MX", "und")] == ["en", "es", "en"]
    assert Identifier().language_of("Magandang umaga.", "tl") == "tl"
    assert Identifier().language_of("Je ne sais pas où il habite.", "en-US") == "fr"
    page = Identifier()
    lines = ["Home", "Contact", "Our shop opens at nine.", "Maria Lopez", "2024", "OK", "Menu", "Tapas"]
    assert {page.language_of(line, "es") for line in lines} == {"en"}


def test_it_is_reported_unless_the_user_says_that_it_is_english():
    text = "Here it is.\n¿Dónde está la estación?"
    with pytest.warns(ParrotletWarning, match=r"text in Spanish.*24 characters at line 2"):
        assert len(parrotlet.read(text)) == 3
    assert len(parrotlet.read(text, language="en")) == 7


@pytest.mark.parametrize(
    ("text", "lost"),
    [
        ("他的名字是さくら，今年五岁。", ["さくら"]),
        ("我喜欢ドラえもん和ピカチュウ。", ["ドラえもん", "ピカチュウ"]),
        ("她叫はるか。", ["はるか"]),
    ],
)
def test_only_a_name_in_kana_is_skipped(text, lost):
    assert skipped(text) == lost


@pytest.mark.parametrize("text", ["私は学生です。", "東京都知事選挙は来月実施。", "目的は何ですか。"])
def test_japanese_is_not_read_as_mandarin(text):
    assert not any(sentence.words for sentence in read_sentences(text))


def test_english_does_not_load_the_model():
    code = (
        "import parrotlet; from parrotlet.text import language_id as i\n"
        "parrotlet.read('Hello world. Dr. Lee caught trains. It costs $4.50.'); assert not i._model.cache_info().misses"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("line", "language"),
    [
        ("4、Amazon Web Services Lambda", "zh"),
        ("1.2 Docker Compose", None),
        ("（1）Git", None),
        ("1, Git", None),
        ("1. Open it.", "en"),
    ],
)
def test_a_numbered_name_is_no_sign_of_english(line, language):
    assert english_or_mandarin(line) == language
