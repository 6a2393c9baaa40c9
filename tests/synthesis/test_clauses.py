import parrotlet
from parrotlet.synthesis.routing import clauses_of
from parrotlet.text.tokens import tokens_of


def test_a_long_sentence_is_cut_at_its_comma_or_before_a_conjunction():
    words = parrotlet.read("When the rain stopped, we walked down to the harbour and watched the boats come slowly in.")
    assert [clause[0].written for clause in clauses_of(words, 45)] == ["When", "we", "and"]


def test_no_clause_is_too_long_and_no_phone_is_lost():
    words = parrotlet.read("It cost $987,654,321.99, said Llanfairpwllgwyngyll.")
    clauses = list(clauses_of(words, 9))
    assert max(len(tokens_of(clause).phones) for clause in clauses) <= 10

    def phones(some):
        return [phone for word in some for group in word.phones for phone in group]

    assert [phone for clause in clauses for phone in phones(clause)] == phones(words)
