"""What is fuzzed. A target turns bytes into a file, reads it, and raises only if it has found a bug.

The first bytes of an input choose the options, and the rest is the content.
"""

import bz2
import gzip
import io
import json
import lzma
import math
import re
import struct
import warnings
import zipfile
from contextlib import contextmanager, suppress
from functools import cache
from itertools import pairwise, product
from unittest.mock import patch

import numpy as np
import safetensors.numpy
from pickles import imitations, pickled

from cw2v import (
    Corpus,
    CorpusError,
    DivergenceError,
    FormatError,
    Graph,
    KeyedVectors,
    Model,
    Node2Vec,
    Phrases,
    Word2Vec,
)
from cw2v.evaluation.labels import as_labels
from cw2v.formats.model_file import write_model_file
from cw2v.formats.vector_table import is_table
from cw2v.models.facebook import load_facebook_model, load_facebook_vectors, save_facebook_model
from cw2v.tables import Request


class Choices(io.BytesIO):
    def pick(self, *options):
        """The option that the next byte stands for, or the first if the input has run out."""
        return options[int.from_bytes(self.read(1)) % len(options)]


@contextmanager
def clear_refusal(path):
    """Allow the project's own errors, if they name the file, and its own warnings."""
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", UserWarning)
        try:
            yield
        except (CorpusError, FormatError) as error:
            if path.name not in str(error) or str(error).endswith(("says: ", "damaged: ")):
                raise


def zipped(content, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("é.txt"), content, method)
    return buffer.getvalue()


PACKERS = {".gz": lambda content: gzip.compress(content, mtime=0), ".bz2": bz2.compress, ".zip": zipped}
PACKERS[".xz"] = lambda content: lzma.compress(content, preset=0)
SUFFIXES = (".txt",) * 12 + tuple(PACKERS)
ENCODINGS = ("utf-8",) * 6 + ("utf-8-sig", "utf-16", "utf-16-le", "utf-32", "latin-1", "cp1252", "shift_jis")


def text_file(choices, folder):
    """(path, encoding, content). The input's own bytes are the packed ones, so damage reaches the unpacker."""
    path, encoding = folder / f"input{choices.pick(*SUFFIXES)}", choices.pick(*ENCODINGS)
    path.write_bytes(content := choices.read())
    return path, encoding, content


def text_seeds(options, texts, binaries=()):
    """For a target that takes `options` bytes before those of `text_file`."""
    plain = [(".txt", "utf-8", content) for content in (*map(str.encode, texts), *binaries)]
    encoded = [(".txt", name, texts[0].encode(name, "replace")) for name in dict.fromkeys(ENCODINGS)]
    packed = [(suffix, "utf-8", pack(plain[0][2])) for suffix, pack in PACKERS.items()]
    packed += [(".zip", "utf-8", zipped(plain[0][2], method)) for method in (zipfile.ZIP_STORED, zipfile.ZIP_LZMA)]
    return [
        bytes(options) + bytes([SUFFIXES.index(suffix), ENCODINGS.index(encoding)]) + content
        for suffix, encoding, content in plain + encoded + packed
    ]


def corpus(data, folder):
    choices = Choices(data)
    workers, block = choices.pick(*product((1, 2), (1000, 1, 7)))
    path, encoding, content = text_file(choices, folder)
    with clear_refusal(path), patch("cw2v._util.files.BLOCK", block):
        read = Corpus.from_files(path, encoding=encoding, workers=workers)
        sentences = list(read)
        assert (len(read), read.total_tokens) == (len(sentences), read.counts.sum())
        if path.suffix == ".txt":
            lines = re.split("[\r\n]", content.decode(encoding.removesuffix("-sig")).removeprefix("\ufeff"))
            assert sentences == [line.split() for line in lines if line.split()]


def corpus_seeds():
    return text_seeds(1, ["the café\tis open\r\n\nso\xa0it\u3000is\rthe end", "\ufeffa\x85b\u2028c \x1c 語 😀\n"])


def vectors(data, folder):
    choices = Choices(data)
    load = choices.pick(KeyedVectors.load_word2vec_format, KeyedVectors.load_any)
    options = {
        "binary": choices.pick(None, False, True),
        "no_header": choices.pick(None, None, True, False),
        "limit": choices.pick(None, None, 1, 2),
        "unicode_errors": choices.pick("strict", "replace", "ignore"),
    }
    path, encoding, content = text_file(choices, folder)
    with clear_refusal(path):
        with patch("cw2v.formats.word2vec_reader.BLOCK", 256):  # Small inputs must cross blocks too.
            wv = load(path, encoding=encoding, **options)
        assert len(set(wv)) == len(wv.vectors) <= (options["limit"] or math.inf)
        assert np.isfinite(wv.vectors).all()
        numbered, copy = KeyedVectors.from_arrays(range(len(wv)), wv.vectors), folder / "copy"
        numbered.save_word2vec_format(copy)
        assert load(copy).vectors.tobytes() == wv.vectors.tobytes()
        if (path.suffix, encoding, options["binary"]) == (".txt", "utf-8", False) and not is_table(
            content, options["no_header"]
        ):
            rows = last_numbers(content, wv.vector_size)  # Each vector must match a later row than the last did.
            assert all(any(np.allclose(vector, row, 2e-7, 2e-45) for row in rows) for vector in wv.vectors)


def last_numbers(content, size):
    """What Python makes of the end of each line."""
    for fields in map(bytes.split, content.splitlines()):
        with suppress(ValueError):
            if len(fields) >= size:  # The key may be empty.
                yield list(map(float, fields[-size:]))


def vectors_seeds():
    rows, floats = "é 1 2.5 -3e-1\nb 4 .5 +6E2 \r\n", np.array([1, -2.5, 1e-40], "<f4").tobytes()
    texts = ["2 3\n" + rows, rows * 20, "\ufeffa 1\nroute 66 2\na\t3.4e38\n"]
    texts += ['key,v0,v1\n"\'=a",1,2.5\n"b\n""c",3,4\n7,5,6\n', '"V1" "V2"\n"a\\"" 1 2\n', "x;y;word\r\n0,5;1;é\r\n"]
    binaries = [b"2 3\na " + floats + gap + key + floats + gap for gap in (b"", b"\n") for key in (b"b ", b"b c ")]
    return text_seeds(5, texts, binaries)


def edges(data, folder):
    choices = Choices(data)
    options = {
        "directed": choices.pick(False, True),
        "weighted": choices.pick(None, None, True, False),
        "header": choices.pick(None, None, True, False),
        "delimiter": choices.pick(None, None, None, " ", ",", "\t", "|"),
    }
    p, q = choices.pick(*product((1, 1e-9, 1e9), repeat=2))
    path, encoding, _ = text_file(choices, folder)
    with clear_refusal(path):
        graph = Graph.from_edgelist(path, encoding=encoding, **options)
        assert len(graph) == len(set(graph.nodes)) > 0
        assert "" not in graph.nodes
        assert all(0 < weight < math.inf for _, _, weight in graph.edges())
        steps = {edge[:2] for edge in graph.edges()}
        steps |= set() if graph.directed else {step[::-1] for step in steps}
        walks = list(graph.walks(5, 2, p, q))
        assert sorted(repr(walk[0]) for walk in walks) == sorted(map(repr, graph.nodes * 2))
        assert all(steps.issuperset(pairwise(walk)) for walk in walks)


def edges_seeds():
    texts = [
        "é b 1.5\nb c 1e300\nc é 1e-300\nc d 0\n",
        "# a comment\n% another\n1\t2\n2\t3\n3\t3\n",
        'Id,Target,Source,Weight\r\n1,"a, b",c,2\r\n2,c,d,3\r\n,,\r\n',
        "sep=;\nto;from\na;b\nb;c\n",
        "a;b;1,250\nb;c;0,5\n",
        "a b {'weight': np.float64(2)}\nb c {}\n",
        "%%MatrixMarket matrix coordinate real symmetric\n% a comment\n3 3 2\n2 1 0.5\n3 1 2\n",
        "%MatrixMarket matrix coordinate pattern general\n2 3 2\n1 3\n2 1\n",
        "%%MatrixMarket matrix array integer symmetric\n2 2\n0\n1\n2\n",
        "% bip unweighted\n1 1\n2 1\n",
        '{"source": 1, "target": "a", "weight": 2}\n{"source": 2, "target": 1, "weight": 0.5}\n',
    ]
    return text_seeds(5, texts)


def layout(choices):
    return {
        "header": choices.pick(None, None, True, False),
        "delimiter": choices.pick(None, None, None, " ", ",", "\t", "::"),
        "quoted": choices.pick(None, None, True, False),
    }


def adjacency(data, folder):
    choices = Choices(data)
    options = layout(choices)
    path, encoding, _ = text_file(choices, folder)
    with clear_refusal(path):
        graph = Graph.from_adjlist(path, encoding=encoding, **options)
        assert len(graph) == len(set(graph.nodes)) > 0
        assert "" not in graph.nodes


def adjacency_seeds():
    texts = ["# GMT\né b c\nb c # a note\nd\n", "1: 2,3\n2: [1]\n", 'a,"b, c",d\r\nd,,\r\n', "a: b c\nb:\n"]
    return text_seeds(3, [*texts, "a\t['b', 'c']\nb\t[]\n", '{"n": "a", "to": ["b", "c"]}\n{"n": "b", "to": []}\n'])


def events(data, folder):
    choices = Choices(data)
    columns = choices.pick(("user", "sku", "time"), (0, 1, 2), ("user", "sku"), (None, "sku"))
    options = layout(choices) | {"skip_missing": choices.pick(False, True)}
    path, encoding, _ = text_file(choices, folder)
    with clear_refusal(path), patch("cw2v._util.files.BLOCK", 16), patch("cw2v.tables.text.BLOCK", 32):
        read = Corpus.from_table(path, *columns, encoding=encoding, **options)
        assert sum(map(len, read)) == read.total_tokens


def events_seeds():
    texts = [
        'user,sku,time,note\n1,é,3,"a, ""b""\nc"\n2,b,1,"great\n1,c,2.5,"5\\""\n',
        "Report\n\nuser;sku;time\r\na;x;31/12/99 10:00\r\na;y;15/01/00 09:30\r\n;;\r\n",
        "user\tsku\ttime\n1\tx\t2024-01-02T10:00:00Z\nNA\ty\t2024-01-01T10:00:00Z\n",
        '{"user": 1, "sku": 7, "time": 2}\n{"user": 9223372036854775809, "sku": 8, "time": 1.5, "x": [{}]}\n',
        '[{"user": "a", "sku": "x", "time": "1 Jan 2024"}]',
    ]
    baskets = ['{"sku": ["a", "b"]}\n{"sku": []}\n', "id,sku\n1,\"['a', 'b']\"\n2,[7 8]\n"]
    by_number = [b"\1" + seed for seed in text_seeds(4, ["1::7::30\n1::8::20\n"])]
    return text_seeds(5, texts) + by_number + [b"\3" + seed for seed in text_seeds(4, baskets)]


def labels(data, folder):
    choices = Choices(data)
    label, options = choices.pick(None, None, "label", 2, [1, 2]), layout(choices)
    path, encoding, _ = text_file(choices, folder)
    with clear_refusal(path):
        found = as_labels(path, {"a": "a", "1": 1}.get, Request(encoding=encoding, **options), label=label)
        assert found
        assert all(found.values())


def labels_seeds():
    texts = ["a é y\nb x\n# a comment\n", ",node,label\n0,a,x\n1,1,\n", '"x"\n"a" "y"\n"1" "z"\n', "a,0,1\n1,1,0\n"]
    return text_seeds(4, [*texts, '{"id": 1, "label": ["x", "y"]}\n{"id": "a", "label": 2}\n'])


SENTENCES = [["New", "york", "is", "big"], ["bank", "of", "york", "is", "new", "york"], ["big", "bank", "of", "york"]]
GRAPH = Graph.from_edges([(1, 2), (2, "c"), ("c", 1), ("c", (4, b"x", 0.5))])
INTEGERS = (0, 1, -1, 2, 3, 7, 100, 65_536, 2**31 - 1, 2**31, 2**40, 2**61, 2**63 - 1, -(2**63))
FLOATS = (0.5, -0.5, 1e-30, 1e30, 3e38, math.inf, math.nan)
VALUES = (*INTEGERS, *FLOATS, 1e308, 2**64, 10**400, None, True, "", "all", "york", "of", "\udc80", [], {}, [[]], [1])
VALUES += ("Word2Vec", "Node2Vec", "KeyedVectors", "Phrases", "Tokenize", "PhraseTable")
LITERALS = ("1", "01", "1.0", "'york'", "None", "1e999", "1j", "[]", "{1}", "...", "(1,)", "'\\d'", "", "9" * 5000)
LITERALS += ("-" * 9000 + "1.", "(" * 500, "1" + "+1" * 5000, "1" + "0" * 400 + "+1j")


@cache
def saved_files(folder):
    """The description and arrays of each kind of file."""
    small = {"vector_size": 3, "epochs": 2, "workers": 1, "progress": False}
    phrases = Phrases(SENTENCES, 1, 0.1, connector_words=["of"], passes=2)
    words = Word2Vec(phrases[SENTENCES], min_count=1, sample=0, hs=1, tokenize=1, lowercase=1, **small)
    words.freeze(["is"])
    nodes = Node2Vec(GRAPH, walk_length=4, num_walks=2, **small)
    files = []
    for each in (words, nodes, words.wv, phrases):
        each.save(folder / "seed")
        with safetensors.safe_open(folder / "seed", "numpy") as file:
            files.append(
                (file.metadata()["description"], dict(sorted(safetensors.numpy.load_file(folder / "seed").items())))
            )
    return files


def edited_json(choices, value):
    """With one part, at any depth, replaced, removed or repeated."""
    if not value or not isinstance(value, dict | list) or choices.pick(*[False] * 7, True):
        return choices.pick(*VALUES)
    value = value.copy()
    place = choices.pick(*(value if isinstance(value, dict) else range(len(value))))
    match choices.pick(*["edit"] * 6, "remove", "repeat"):
        case "remove":
            del value[place]
        case "repeat" if isinstance(value, list):
            value.insert(place, value[place])
        case _:
            value[place] = edited_json(choices, value[place])
    return value


def edited_array(choices, array):
    array = np.atleast_1d(array).copy()
    if array.size and choices.pick(True, True, False):
        values = {"f": FLOATS, "i": INTEGERS, "u": range(256)}[array.dtype.kind]
        array.flat[choices.pick(*range(array.size))] = choices.pick(*values)
        return array
    shapes = array[1:], array[:0], array[::-1], array.T, array[..., 1:], array[None], np.concatenate([array, array[:1]])
    return choices.pick(*shapes, np.zeros_like(array), np.ones(array.shape, "f4"), np.ones(array.shape, "i8"))


def with_key(choices, arrays):
    """Respell one key in both tables, since they must agree."""
    literal = choices.pick(*map(str.encode, LITERALS), None)
    new = choices.pick(b"\xff", b"\xff", b"") + (choices.read(choices.pick(1, 4, 12)) if literal is None else literal)
    old = None
    for name in ("keys", "seen"):
        text = arrays[f"{name}.text"].tobytes()
        keys = [text[start:stop] for start, stop in pairwise(arrays[f"{name}.offsets"].tolist())]
        old = choices.pick(*keys) if old is None else old
        keys = [new if key == old else key for key in keys]
        arrays[f"{name}.text"] = np.frombuffer(b"".join(keys), np.uint8)
        arrays[f"{name}.offsets"] = np.cumsum([0, *map(len, keys)])


def write_edited_model(choices, path):
    """The input is a list of edits to a good file. The checksums are made afterwards, so that they hide nothing."""
    description, arrays = choices.pick(*saved_files(path.parent))
    description, arrays, damage = json.loads(description), dict(arrays), []
    del description["checksums"]
    edits = ("end", *["description", "array"] * 3, "steps", "steps", "key", "remove", "nest", "byte")
    while (edit := choices.pick(*edits)) != "end":
        # An earlier edit may have taken what this one needs.
        with suppress(LookupError, TypeError, ValueError, RecursionError, ZeroDivisionError):
            name = choices.pick(*arrays)
            if edit == "description":
                description = {**edited_json(choices, description)}
            elif edit == "array":
                arrays[name] = edited_array(choices, arrays[name])
            elif edit == "steps":
                steps = edited_json(choices, json.loads(arrays["preparation"].tobytes()))
                arrays["preparation"] = np.frombuffer(json.dumps(steps).encode(), np.uint8)
            elif edit == "nest":
                arrays["preparation"] = np.frombuffer(b"[" * 100_000, np.uint8)
            elif edit == "key":
                with_key(choices, arrays)
            elif edit == "remove":
                del arrays[name]
            else:
                damage.append((int.from_bytes(choices.read(2)), choices.pick(*range(256))))
    write_model_file(path, description, arrays)
    content = bytearray(path.read_bytes())
    for place, byte in damage:
        content[place % len(content)] = byte
    path.write_bytes(content)


def use_vectors(wv):
    assert "New york, is bank of york" not in wv or wv.steps or wv.subwords
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # The weights may be any floats.
        for key in wv.index_to_key[:2]:
            assert len(wv.most_similar([key])) < len(wv)


def use_phrases(phrases):
    assert list(phrases[SENTENCES]) == [phrases[sentence] for sentence in SENTENCES]
    assert len(phrases.ranked()) == len(phrases.export_phrases())


def use_model(model, copy):
    assert min(len(repr(model)), model.alpha, model.epochs) > 0
    float(model.get_latest_training_loss())
    use_vectors(model.wv)
    model.progress, model.workers = False, min(model.workers, 2)
    if isinstance(model, Node2Vec):  # Settings that ask for long work are not damage.
        model.num_walks, model.walk_length = min(model.num_walks, 3), min(model.walk_length, 100)
    try:
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            model.update(GRAPH if isinstance(model, Node2Vec) else [*SENTENCES, ["a", "new", "word"]], epochs=1)
    except ValueError as error:
        if not isinstance(error, CorpusError | DivergenceError) and "holds NaN or infinity" not in str(error):
            raise
        if not isinstance(error, CorpusError):  # Such a model is not saved either.
            return
    model.save(copy)
    assert Model.load(copy).wv.index_to_key == model.wv.index_to_key


def model(data, folder):
    choices, path = Choices(data), folder / "input.cw2v"
    mmap = choices.pick(None, "r")
    write_edited_model(choices, path)
    with clear_refusal(path):
        use_vectors(KeyedVectors.load(path, mmap))
    with clear_refusal(path):
        use_phrases(Phrases.load(path))
    with clear_refusal(path):
        use_model(Model.load(path, mmap), folder / "copy")


def model_seeds():
    return [bytes([mmap, kind]) for mmap in range(2) for kind in range(4)]


def facebook(data, folder):
    choices = Choices(data)
    load = choices.pick(load_facebook_vectors, load_facebook_model, KeyedVectors.load_any)
    options = {"limit": choices.pick(None, None, 1, 2), "unicode_errors": choices.pick("strict", "replace", "ignore")}
    path, copy = folder / f"input{choices.pick('.bin', '.bin.gz')}", folder / "copy"
    path.write_bytes(choices.read())
    with clear_refusal(path), patch("cw2v.formats.facebook.BLOCK", 16):
        loaded = load(path, **options)
        wv = loaded.wv if isinstance(loaded, Model) else loaded
        assert len(set(wv)) == len(wv.vectors) <= (options["limit"] or math.inf)
        assert np.isfinite(wv.vectors).all()
        loaded.save(copy)
        assert type(loaded).load(copy)
        if wv.subwords and all(key.isalpha() for key in wv) and np.abs(wv.vectors).max() < 1e30:
            save_facebook_model(loaded, copy)
            assert load_facebook_vectors(copy).index_to_key == wv.index_to_key


def facebook_seeds():
    def content(version, loss, model, labels):
        signature, unpruned, flag = (
            (struct.pack("<2i", 793712314, version), b"\xff" * 8, b"\0") if version else [b""] * 3
        )
        header = struct.pack("<12id3iq", 2, 5, 5, 1, 5, 1, loss, model, 4, 2, 3, 100, 1e-4, 3 + labels, 3, labels, 9)
        words = ["the", "café", "語", "__label__a"][: 3 + labels]
        entries = b"".join(word.encode() + struct.pack("<xq?", 4 - row, row == 3) for row, word in enumerate(words))
        matrices = [flag + struct.pack(f"<2q{2 * rows}f", rows, 2, *range(2 * rows)) for rows in (7, labels or 3)]
        return b"".join([signature, header, unpruned, entries, *matrices])

    files = [content(12, 2, 2, 0), content(11, 1, 1, 0), content(0, 2, 1, 0), content(12, 3, 3, 1)]
    seeds = [bytes([load, 0, 0, 0]) + file for load in range(3) for file in files]
    return [*seeds, b"\0\0\0\1" + PACKERS[".gz"](files[0])]


def gensim(data, folder):
    """The content is a pickle, and after SIDE the side file of its vectors."""
    choices = Choices(data)
    mmap, ending = choices.pick(None, "r"), choices.pick(".npy", ".npz")
    path = folder / f"input{choices.pick('', '', '', '.gz')}"
    content, _, side = choices.read().partition(b"SIDE")
    for old in folder.glob("input*"):
        old.unlink()
    path.write_bytes(content)
    path.with_name(f"{path.name}.wv.vectors{ending}").write_bytes(side)
    with clear_refusal(path):
        use_vectors(KeyedVectors.load(path, mmap))
    with clear_refusal(path):
        use_phrases(Phrases.load(path))
    with clear_refusal(path):
        use_model(Model.load(path, mmap), folder / "copy")


def gensim_seeds():
    files = [pickled(each, protocol) for each in imitations().values() for protocol in (2, 4, 5)]
    seeds = [b"\0\0\0" + file for file in files] + [b"\0\0\3" + PACKERS[".gz"](files[1])]
    apart = imitations()["Word2Vec"]
    vectors, apart.wv.vectors = apart.wv.vectors, None
    vars(apart.wv)["__numpys"] = ["vectors"]
    np.save(plain := io.BytesIO(), vectors)
    np.savez_compressed(packed := io.BytesIO(), val=vectors)
    sides = {b"\0\0\0": plain, b"\1\0\0": plain, b"\0\1\0": packed}
    return seeds + [options + pickled(apart) + b"SIDE" + side.getvalue() for options, side in sides.items()]


TARGETS = {
    "corpus": (corpus, corpus_seeds),
    "vectors": (vectors, vectors_seeds),
    "edges": (edges, edges_seeds),
    "adjacency": (adjacency, adjacency_seeds),
    "events": (events, events_seeds),
    "labels": (labels, labels_seeds),
    "model": (model, model_seeds),
    "facebook": (facebook, facebook_seeds),
    "gensim": (gensim, gensim_seeds),
}
