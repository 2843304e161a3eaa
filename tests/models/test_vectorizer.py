import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from sklearn.utils.validation import check_is_fitted, validate_data

from cw2v import TextVectorizer


@pytest.fixture
def texts(sentences):
    return [" ".join(sentence).capitalize() + "." for sentence in sentences[:600]]


class OnNumbers(TextVectorizer):
    """scikit-learn's checks feed only matrices, and skip an estimator of text. So each row is spelt as a text."""

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = False, True
        return tags

    def spelt(self, X, reset):
        return [" ".join(f"a{value:.1f} b" for value in row) for row in validate_data(self, X, reset=reset)]

    def fit(self, X, y=None):
        return super().fit(self.spelt(X, True), y)

    def transform(self, X):
        check_is_fitted(self)
        return super().transform(self.spelt(X, False))


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks([OnNumbers(vector_size=4, min_count=1, epochs=1)])
def test_the_estimator_checks(estimator, check):
    check(estimator)


def test_a_search_over_a_pipeline(texts):
    pipeline = make_pipeline(TextVectorizer(sg=1, epochs=20, sample=0), LogisticRegression())
    search = GridSearchCV(pipeline, {"textvectorizer__vector_size": [1, 16]}, cv=2).fit(texts, [t[1] for t in texts])
    assert search.best_params_ == {"textvectorizer__vector_size": 16}
    assert search.best_score_ > 0.95
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(search)).predict(texts), search.predict(texts))


def test_given_vectors_are_used_and_not_copied(model, texts, tmp_path):
    model.save(path := tmp_path / "m.cw2v")
    for given in (model, model.wv, path, str(path)):
        vectorizer = clone(TextVectorizer(given))
        assert vectorizer.vectors is given
        np.testing.assert_array_equal(vectorizer.transform(texts), model.wv.embed(texts))
        np.testing.assert_array_equal(vectorizer.fit_transform(iter(texts)), model.wv.embed(texts))


def test_names_and_frames(model, texts):
    frame = pd.DataFrame({"body": texts[:3]}, index=[7, 8, 9])
    vectorizer = clone(TextVectorizer(model).set_output(transform="pandas"))
    result = vectorizer.fit_transform(frame.body)
    assert (list(result.index), list(result.columns)) == ([7, 8, 9], [f"textvectorizer{i}" for i in range(20)])
    columns = make_column_transformer((vectorizer, "body")).set_output(transform="pandas")
    assert columns.fit_transform(frame).columns[0] == "textvectorizer__textvectorizer0"


def test_settings_reach_the_model(texts):
    vectorizer = TextVectorizer(vector_size=8, epochs=1, subwords=True, settings={"max_n": 4})
    assert vectorizer.fit_transform(iter(texts)).shape == (600, 8)
    assert vectorizer.wv_.subwords.max_n == 4


def test_mistakes(texts):
    with pytest.raises(NotFittedError):
        TextVectorizer().transform(texts)
    with pytest.raises(ValueError, match="not one string"):
        TextVectorizer().fit("a text")
    with pytest.raises(ValueError, match="text 2 is None"):
        TextVectorizer().fit(["a text", None])
    with pytest.raises(ValueError, match="vector_size must be"):
        TextVectorizer(vector_size=0).fit(texts)
    with pytest.raises(TypeError, match="a model or a path"):
        TextVectorizer({"a": [1]}).fit(texts)
