"""Pickles that would run something, or take too long or too much memory. These tests need no gensim."""

import gzip
import io
import os
import pickle
import struct
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from pickles import imitations, made, pickled

from cw2v import FormatError, KeyedVectors, Model, Phrases

START = b"\x80\2cgensim.models.word2vec\nWord2Vec\n)\x81"


class Trap:
    def __init__(self, folder):
        self.folder = str(folder)

    def __reduce__(self):
        return os.mkdir, (self.folder,)


class Reduced:
    def __init__(self, call, state):
        self.parts = (*call, state)

    def __reduce__(self):
        return self.parts


@pytest.fixture
def trap(tmp_path):
    folder = tmp_path / "made"
    yield Trap(folder)
    assert not folder.exists()
    pickle.loads(pickled(Trap(folder)))
    assert folder.exists()


@pytest.fixture
def saved():
    return imitations()["Word2Vec"]


def apart(saved, name="vectors"):
    del saved.wv.vectors
    vars(saved.wv)["__numpys"] = [name]
    return pickled(saved)


@pytest.mark.parametrize("load", [Model.load, KeyedVectors.load_any, Phrases.load])
def test_a_call_is_named_and_not_made(load, trap, write):
    with pytest.raises(FormatError, match="mkdir"):
        load(write(pickled(trap), "m"))


def test_calls_in_attributes_are_passed_over(saved, trap, write):
    saved.callbacks, saved.wv.norms = [trap], np.array([trap])
    assert len(Model.load(write(pickled(saved), "m")).wv) == 3


@pytest.mark.parametrize("place", ["vectors", "key", "path", "setting"])
def test_calls_in_place_of_data_are_refused(place, saved, trap, write):
    match place:
        case "vectors":
            saved.wv.vectors = np.array([[trap, trap]] * 3)
        case "key":
            saved.wv.index_to_key[0] = trap
        case "path":
            saved.wv.expandos["code"][0] = trap
        case "setting":
            saved.window = trap
    with pytest.raises(FormatError, match="damaged"):
        Model.load(write(pickled(saved), "m"))


@pytest.mark.parametrize("save", [np.save, lambda path, array: np.savez(path, val=array)])
def test_a_side_file_is_never_unpickled(save, saved, trap, write):
    path = write(apart(saved), "m")
    save(f"{path}.wv.vectors", np.array([[trap, trap]] * 3))
    with pytest.raises(FormatError, match="other things than numbers"):
        Model.load(path)


def test_no_module_is_imported(write, monkeypatch, tmp_path):
    write("raise SystemExit", "named_in_a_file.py")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(FormatError, match=r"named_in_a_file\.Model"):
        Model.load(write(b"\x80\2cnamed_in_a_file\nModel\n)R.", "m"))


def test_a_side_file_cannot_be_elsewhere(saved, write, tmp_path):
    np.save(tmp_path / "outside", saved.wv.vectors)
    path = write(apart(saved, "/../../outside"), "models/m")
    (tmp_path / "models/m.wv.").mkdir()
    with pytest.raises(FormatError, match="side file has a name"):
        Model.load(path)


def test_a_missing_side_file_is_named(saved, write):
    with pytest.raises(FormatError, match=r"m\.wv\.vectors\.npy .* is missing"):
        Model.load(write(apart(saved), "m"))


def test_the_old_hash_is_refused_where_it_differs(write):
    saved = imitations()["old FastText"]
    assert Model.load(write(pickled(saved), "m")).wv.subwords.stored.tolist() == [2, 4, 0]
    saved.wv.index2word[0], saved.wv.vocab["é"] = "é", saved.wv.vocab.pop("york")
    del saved.wv.compatible_hash
    with pytest.raises(FormatError, match=r"gensim 3\.3 to 3\.6, whose n-grams have gensim's old hash"):
        Model.load(write(pickled(saved), "m"))


def test_a_custom_scorer_is_refused_unless_the_scores_are_there(write):
    counted, frozen = imitations()["Phrases"], imitations()["Phraser"]
    counted.scoring = frozen.scoring = os.mkdir
    with pytest.raises(FormatError, match=r"scores with '\w+\.mkdir'"):
        Phrases.load(write(pickled(counted), "p"))
    assert Phrases.load(write(pickled(frozen), "p")).ranked() == [("new_york", 3, 2.5)]


def test_an_index_or_a_tree_that_is_wrong_is_refused(saved, write):
    saved.wv.expandos["code"][2][1] = 1
    with pytest.raises(FormatError, match="not a tree"):
        Model.load(write(pickled(saved), "m"))
    saved.wv.key_to_index |= {"york": 1, "is": 0}
    with pytest.raises(FormatError, match="disagree"):
        KeyedVectors.load(write(pickled(saved), "m"))


def with_keys(codes):
    """Vectors whose list of keys these pickle codes make."""
    return START + b"}(U\x0cindex_to_key](" + codes + b"eub."


def oversized_files():
    doubled = b"K\1" + b"".join(b"q%ch%c\x86" % (i, i) for i in range(200))
    wide = b"K\1q\0" + b"".join(b"0(" + b"h%c" % i * 200 + b"tq%c" % (i + 1) for i in range(6))
    colliding = b"".join(b"\x8a\x10" + (i * (2**61 - 1)).to_bytes(16, "little") for i in range(50_000))
    saved, header = imitations()["Word2Vec"], io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f4", "fortran_order": False, "shape": (10**9, 300)})
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("val.npy", header.getvalue() + bytes(10**6))
    long_phrase = made("phrases.Phraser", **vars(imitations()["Phraser"]) | {"phrasegrams": {b"_" * 10**6: 1.0}})
    nested_type = imitations()["Word2Vec"]
    nested_type.wv.expandos["code"][0] = Reduced(np.zeros(1).__reduce__()[:2], (1, (1,), "TYPE", False, b"\1"))
    side = apart(imitations()["Word2Vec"])
    return {
        "memo": START + b"r\xff\xff\xff\x7f.",
        "length": START + b"\x8e" + struct.pack("<Q", 2**62),
        "text": START + b"\x8d" + b"\xff" * 8,
        "nested": with_keys(b")" + b"\x85" * 10**6),
        "nested dict key": START + b"})" + b"\x85" * 10**6 + b"Nsb.",
        "nested calls": START + b"N" * 10**6 + b"R" * 10**6 + b".",
        "nested type": pickled(nested_type, 2).replace(b"X\4\0\0\0TYPE", b")" + b"\x85" * 10**6),
        "doubled": with_keys(doubled),
        "wide": with_keys(wide),
        "repeated": with_keys(b"B" + struct.pack("<I", 10**6) + bytes(10**6) + b"q\0" + b"h\0" * 10**5),
        "colliding": with_keys(colliding),
        "long phrase": pickled(long_phrase),
        "shape": pickled(saved, 2).replace(b"K\3K\2\x86", b"J\xff\xff\xff\x7fK\2\x86"),
        "codes.gz": gzip.compress(START) + gzip.compress(b"]" * 10**7) * 20,
        "bytes.gz": gzip.compress(START) + gzip.compress(b"B" + struct.pack("<I", 10**7) + bytes(10**7)) * 100,
        "plain": side,
        "plain.wv.vectors.npy": header.getvalue(),
        "packed": side,
        "packed.wv.vectors.npz": packed.getvalue(),
    }


CAPPED = """
import resource, sys, time, psutil
from cw2v import FormatError, Model, Phrases
from cw2v.models import gensim_file
resource.setrlimit(resource.RLIMIT_AS, [psutil.Process().memory_info().vms + 1_000_000_000] * 2)
for path in sys.argv[1:]:
    started = time.process_time()
    try:
        (Phrases if path.endswith("phrase") else Model).load(path)
    except FormatError as error:
        assert not isinstance(error.__cause__, MemoryError) and time.process_time() - started < 5, path
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux" or "LD_PRELOAD" in os.environ, reason="needs a cap on address space")
def test_oversized_files_get_a_quick_error_under_a_cap_on_memory(write):
    paths = [write(content, name) for name, content in oversized_files().items()]
    paths = [path for path in paths if ".np" not in path.name]
    done = subprocess.run([sys.executable, "-c", CAPPED, *paths], capture_output=True, text=True, timeout=100)
    assert (done.returncode, len(done.stdout.splitlines())) == (0, len(paths)), done.stdout + done.stderr
