import numpy as np
import pytest

from cw2v import Word2Vec
from cw2v._native.builds import chosen_kernel

BAD = {
    "window": [0, 2.5, "5", None],
    "vector_size": [0, 10**9],
    "negative": [-1, 0],
    "workers": [0, -2],
    "alpha": [float("nan"), float("inf"), 0, -1],
    "epochs": [0],
    "sg": [2, "yes"],
    "sample": [-1],
}


@pytest.mark.parametrize(("name", "value"), [(name, value) for name in BAD for value in BAD[name]])
def test_a_bad_setting_is_refused_before_the_corpus_is_read(name, value):
    with pytest.raises(ValueError, match=name):
        Word2Vec("no such file", **{name: value})


@pytest.mark.parametrize(("old", "new"), [("size", "vector_size"), ("iter", "epochs"), ("windw", "window")])
def test_an_old_or_misspelt_name_gets_the_right_one(old, new):
    with pytest.raises(TypeError, match=f"use '{new}'"):
        Word2Vec(**{old: 10})


def test_gensim_settings_pass_only_where_they_would_do_nothing():
    assert Word2Vec(max_vocab_size=None, sorted_vocab=1, trim_rule=None).config == Word2Vec().config
    with pytest.raises(TypeError, match="max_final_vocab"):
        Word2Vec(max_vocab_size=1000)


def test_settings_are_attributes_and_are_checked_when_set():
    model = Word2Vec(window=np.int64(3), alpha=0.025)
    model.alpha -= 0.005
    assert (model.window, model.alpha) == (3, pytest.approx(0.02))
    with pytest.raises(ValueError, match="window"):
        model.window = 0


def test_a_kernel_that_cannot_run_here_is_refused(monkeypatch):
    monkeypatch.setenv("CW2V_KERNEL", "quantum")
    with pytest.raises(ValueError, match=r"can run only .*blas"):
        chosen_kernel()
