import pytest

from parrotlet import FLUSH
from parrotlet.documents import read_sentences

STRAIGHT = str.maketrans("“”‘’", "\"\"''")


def quoted(text, markup="plain"):
    sentences = read_sentences(text, markup=markup, dialogue_voice="finch")
    return " ".join(word.written for each in sentences if each.voice == "finch" for word in each.words)


@pytest.mark.parametrize("straight", [False, True])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("“Go,” he said, “and be quick.” She went.", "Go and be quick"),
        ("‘Go,’ he said, ‘and be quick.’ She went.", "Go and be quick"),
        ("‘Go now’, he said to the boys’ aunt.", "Go now"),
        ("She shouted ‘stop’ at the dogs’ owner.", "stop"),
        ("“He said ‘no’ to me,” said Ann.", "He said no to me"),
        ("‘He said “no” to me,’ said Ann.", "He said no to me"),
        ("“ ‘Why?’ I cried.” He paused.", "Why I cried"),
        ("“I was—” He stopped. “Never mind.”", "I was Never mind"),
        ("“One.\n\n“Two.\n\n“Three.” He sat down.", "One Two Three"),
        ("‘One.\n\n‘Two.’ He sat down.", "One Two"),
        ("He read: “Dear Ann.\n\nCome home.\n\nLove.” He wept.", "Dear Ann Come home Love"),
        ("“Never closed.\n\nHe left. “Bye,” she said.", "Never closed Bye"),
        ("“Never closed.\n\nHe left.\n\nThe end.", "Never closed"),
        ("‘The boys’ boat is gone,’ he said.", "The boys boat is gone"),
        ("‘Get the ’orse and tell ’em so,’ he said.", "Get the orse and tell em so"),
        ("“Hand me a 6” nail,” he said.", "Hand me a 6 nail"),
        ("“Stop,” he said, with a 6” nail.", "Stop"),
        ("“I am 21” was all he said.", "I am 21"),
        ("It’s the dogs’ bowl, and O’Neil’s too.", ""),
        ("He was 5’10” tall, with a 12” pizza and a 3” nail.", ""),
        ("’Tis the ’90s, and rock ’n’ roll got ’em goin’ home.", ""),
        ("The ’ouse was fallin’ down.\n\n’Twas old.", ""),
        ("In the ‘90s we told ‘em so.", ""),
        ("They joined the “Pequod” at dawn.", ""),
        ("他说：“你好。”然后走了。", "你 好"),
        ("他说“你好”就走了。", "你 好"),
        ("「走吧，『快』。」她说。", "走 吧 快"),
        ("„Go home,“ he said.", "Go home"),
    ],
)
def test_only_quoted_speech_is_dialogue(text, expected, straight):
    found = quoted(text.translate(STRAIGHT) if straight else text)
    assert [each for each in found if each.isalnum()] == [each for each in expected if each.isalnum()]


def test_markup_and_entities_keep_their_spans():
    source = '<p class="a">&ldquo;Go <i>now</i>,&rdquo; he said.</p><p>&quot;Why?&quot;</p>'
    assert quoted(source, "html") == "Go now Why"
    words = [word for each in read_sentences(source, markup="html", dialogue_voice="finch") for word in each.words]
    assert [source[slice(*word.span)] for word in words] == ["Go", "now", "he", "said", "Why"]


def test_fragments_may_be_cut_anywhere():
    text = 'It’s late. ‘The boys’ boat is gone,’ he said.\n\n“One.\n\n“Two.” A 6" nail.'
    assert quoted(iter(text)) == quoted(text) != ""


def test_a_quotation_goes_on_after_a_flush():
    assert quoted(["He said, “Go on. ", FLUSH, "Be quick.” She went."]) == "Go on Be quick"


def test_a_voice_that_ssml_names_is_kept():
    assert quoted('<speak>“One.” <voice name="wren">“Two.”</voice></speak>', "ssml") == "One"
