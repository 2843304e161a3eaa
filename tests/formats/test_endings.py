import shutil

import numpy as np
import pytest

from cw2v import KeyedVectors, Model, Phrases, Word2Vec


@pytest.mark.parametrize(
    ("name", "method"),
    [
        ("m.txt", r"save_word2vec_format\(path\)"),
        ("m.BIN.gz", "binary=True"),
        ("m.parquet", "save_table"),
        ("m.tsv", "save_projector_format"),
        ("m.gz", "save_word2vec_format"),
        ("m.cw2v.xz", "save_word2vec_format"),
        ("m.pkl", "save_word2vec_format"),
    ],
)
def test_save_refuses_another_formats_name_and_gives_the_method(model, sentences, tmp_path, name, method):
    with pytest.raises(ValueError, match=rf"model\.wv\..*{method}"):
        model.save(tmp_path / name)
    with pytest.raises(ValueError, match=method):
        model.wv.save(tmp_path / name)
    with pytest.raises(ValueError, match=r"end the name with \.cw2v$"):
        Phrases(sentences).save(tmp_path / name)
    with pytest.raises(ValueError, match=r"end the name with \.cw2v$"):
        model.train(sentences, checkpoint=tmp_path / name)
    assert (len(model.history), list(tmp_path.iterdir())) == (2, [])


@pytest.mark.parametrize("name", ["m.txt", "m.bin", "m.gz", "m.csv", "m.zip"])
def test_a_cw2v_file_under_another_formats_name_still_loads(model, tmp_path, name):
    model.save(tmp_path / "m")
    path = shutil.move(tmp_path / "m", tmp_path / name)
    for wv in (Model.load(path).wv, KeyedVectors.load(path), KeyedVectors.load_any(path)):
        np.testing.assert_array_equal(wv.vectors, model.wv.vectors)


def test_a_checkpoint_under_another_formats_name_still_resumes(sentences, tmp_path):
    def crash(model):
        if len(model.history) == 2:
            raise RuntimeError("crash")

    with pytest.raises(RuntimeError, match="crash"):
        Word2Vec(sentences, epochs=3, checkpoint=tmp_path / "run", checkpoint_every=0, callbacks=[crash])
    path = shutil.move(tmp_path / "run", tmp_path / "run.bin")
    Word2Vec(sentences, checkpoint=path, resume=True)
    assert len(Model.load(path).history) == 3


def test_parquet_is_never_written_under_a_compressed_name(wv, tmp_path):
    for save in (wv.save_table, wv.save_neighbors):
        with pytest.raises(ValueError, match=r"leave out \.gz"):
            save(tmp_path / "v.parquet.gz")
