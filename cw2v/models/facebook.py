"""Facebook's fastText .bin files, as vectors or as models."""

import numpy as np

from cw2v._util.arrays import PathLike
from cw2v.errors import FormatError
from cw2v.formats.endings import vector_format
from cw2v.formats.facebook import CBOW, HIERARCHICAL, NEGATIVE, SKIP_GRAM, Settings, read_facebook
from cw2v.models.fasttext import FastText
from cw2v.models.foreign import trained_state
from cw2v.vectors.facebook import from_content, read_vectors, write_vectors
from cw2v.vectors.keyed_vectors import KeyedVectors
from cw2v.vocabulary import Vocabulary

NOISE_EXPONENT = 0.5
LARGEST_SETTING = 2**31 - 1


def load_facebook_vectors(
    path: PathLike, encoding: str = "utf-8", *, limit: int | None = None, unicode_errors: str = "strict"
) -> KeyedVectors:
    """The vectors and subwords of a fastText .bin file, which may be compressed.

    `limit` keeps only the first words, but all n-grams. A classifier's labels are left out.
    """
    wv: KeyedVectors = read_vectors(KeyedVectors, path, limit=limit, encoding=encoding, unicode_errors=unicode_errors)
    return wv


def load_facebook_model(
    path: PathLike, encoding: str = "utf-8", *, limit: int | None = None, unicode_errors: str = "strict"
) -> FastText:
    """A fastText .bin file as a model, with its settings, counts and output rows, for `update` to train further.

    The rows of hierarchical softmax belong to fastText's own tree, and are left out. A classifier is refused.
    """
    content = read_facebook(path, limit, for_training=True)
    try:
        model = model_with(content.settings)
    except ValueError as error:
        raise FormatError(f"{path} has settings that cannot train: {error}. Use load_facebook_vectors") from None
    wv = from_content(KeyedVectors, str(path), content, encoding, unicode_errors)
    wv.vocabulary = Vocabulary.from_census(Vocabulary(wv.index_to_key, np.maximum(wv.vocabulary.counts, 1)).census())
    outputs = {} if content.outputs is None else {"output_weights": content.outputs}
    model._state = trained_state(wv, outputs, model.epochs)
    return model


def model_with(settings: Settings) -> FastText:
    is_hierarchical = settings.loss == HIERARCHICAL
    return FastText(
        vector_size=settings.size,
        window=settings.window,
        epochs=settings.epochs,
        min_count=settings.min_count,
        sample=settings.sample,
        sg=settings.model == SKIP_GRAM,
        hs=is_hierarchical,
        negative=0 if is_hierarchical else settings.negative,
        ns_exponent=NOISE_EXPONENT,
        min_n=settings.min_n,
        max_n=settings.max_n,
        bucket=settings.bucket,
    )


def save_facebook_model(model: FastText | KeyedVectors, path: PathLike, *, replace_spaces: str | None = None) -> None:
    """Write a model, or vectors with subwords, as a .bin file that fastText opens. It may be compressed, as .bin.gz.

    The file has a row for every bucket, used or not. It cannot hold the preparation of text, or the rows of
    hierarchical softmax. `replace_spaces` stands in for white space in keys, which is otherwise refused.
    """
    vector_format(path, "fasttext")
    if isinstance(model, KeyedVectors):
        return write_vectors(model, path, replace_spaces=replace_spaces)
    config, state = model.config, model._state
    state.check(config.vector_size)
    sample = model.sample if model.sample < 1 else model.sample / max(1, int(model.vocabulary.counts.sum()))
    settings = Settings(
        window=config.radius,
        epochs=min(config.epochs or len(model.history) or Settings().epochs, LARGEST_SETTING),
        min_count=min(config.min_count, LARGEST_SETTING),
        negative=config.negative,
        loss=NEGATIVE if config.negative else HIERARCHICAL,
        model=SKIP_GRAM if model.sg else CBOW,
        sample=sample,
    )
    outputs = state.weights.unpadded().get("output_weights") if config.negative else None
    write_vectors(model.wv, path, settings, outputs, replace_spaces)
