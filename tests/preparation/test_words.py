import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cw2v import Corpus, tokenize
from cw2v.preparation import prepared, text_steps


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("p53, IL-6 and COVID‑19.", "p53 IL-6 and COVID-19"),
        ("‘quoted’ -- don’t —dash— end-", "quoted don't dash end"),
        ("3.5 mg.Next a/b snake_case", "3.5 mg Next a b snake_case"),
        (unicodedata.normalize("NFD", "Crème brûlée!"), "Crème brûlée"),
        ("hy\xadphen\u200bbreak 😀 \ufeffx", "hyphen break x"),
        ("Привет, мир! Γειά σου· مرحبا، بالعالم", "Привет мир Γειά σου مرحبا بالعالم"),
        ("हिन्दी भाषा। 한국어 말", "हिन्दी भाषा 한국어 말"),
        ("東京のGPUテスト。", "東 京 の GPUテスト"),
    ],
)
def test_words_are_found_in_any_script(text, words):
    assert tokenize(text) == words.split()


@given(st.lists(st.lists(st.text("aΣİé\u0301東1.-' \n,\0", max_size=6), max_size=5), max_size=5))
def test_a_corpus_is_prepared_as_each_of_its_sentences_would_be(sentences):
    expected = [[word.lower() for word in tokenize(" ".join(sentence))] for sentence in sentences]
    assert list(prepared(Corpus(sentences), text_steps(True, True))) == expected
