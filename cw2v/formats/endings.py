"""Which format the ending of an output's name stands for. An output gets that format, or is refused."""

from collections.abc import Collection
from pathlib import PurePath

from cw2v._util.arrays import PathLike
from cw2v._util.files import OPENERS, content_suffix

VECTOR_FORMATS = {
    ".cw2v": "cw2v",
    ".bin": "binary",
    ".txt": "text",
    ".vec": "text",
    ".emb": "text",
    ".tsv": "projector",
    ".csv": "csv",
    ".parquet": "parquet",
}
METHODS = {
    "binary": "save_word2vec_format(path, binary=True)",
    "text": "save_word2vec_format(path)",
    "projector": "save_projector_format(path, metadata_path)",
    "csv": "save_table(path)",
    "parquet": "save_table(path)",
}
ARCHIVES = (".7z", ".br", ".bzip2", ".gzip", ".lz4", ".lzma", ".rar", ".tar", ".tgz", ".z", ".zip", ".zst", ".zstd")
ARRAYS = (".ftz", ".gguf", ".h5", ".hdf5", ".joblib", ".mat", ".mtx", ".npy", ".npz", ".onnx", ".pickle", ".pkl")
TENSORS = (".keras", ".pb", ".pt", ".pth")
TABLES = (".arrow", ".avro", ".db", ".feather", ".jsonl", ".ndjson", ".orc", ".pq", ".sqlite", ".tab", ".xls", ".xlsx")
DOCUMENTS = (".doc", ".docx", ".htm", ".html", ".json", ".md", ".pdf", ".text", ".toml", ".xml", ".yaml", ".yml")
PICTURES = (".bmp", ".eps", ".gif", ".jpeg", ".jpg", ".png", ".svg", ".tif", ".tiff", ".webp")
KNOWN = {*VECTOR_FORMATS, *OPENERS, *ARCHIVES, *ARRAYS, *TENSORS, *TABLES, *DOCUMENTS, *PICTURES}
NEVER_COMPRESSED = {".cw2v": "a cw2v file is mapped from disk", ".parquet": "Parquet has its own compression"}


def is_compressed(path: PathLike) -> bool:
    return PurePath(path).suffix.lower() in OPENERS


def check_compression(path: PathLike) -> None:
    if is_compressed(path) and (reason := NEVER_COMPRESSED.get(content_suffix(path))):
        raise ValueError(f"cannot write {path}, since {reason}: leave out {PurePath(path).suffix}")


def check_ending(path: PathLike, content: str, endings: Collection[str]) -> None:
    """Refuse a name that stands for a format, unless that is among the `endings` of this content."""
    ending = content_suffix(path)
    if ending in KNOWN and ending not in endings:
        raise ValueError(f"{path} would hold {content}, not {ending}: end the name with {' or '.join(endings)}")
    check_compression(path)


def names_cw2v_file(path: PathLike) -> bool:
    """Whether the name ends in .cw2v, or in nothing that stands for a format."""
    return PurePath(path).suffix.lower() not in KNOWN - {".cw2v"}


def check_cw2v_name(path: PathLike, vectors: str | None = None) -> None:
    """`vectors` is the expression, such as "wv", whose methods can write other formats."""
    if names_cw2v_file(path):
        return
    remedy = "end the name with .cw2v"
    if vectors and (method := METHODS.get(VECTOR_FORMATS.get(content_suffix(path), ""))):
        remedy += f", or write the vectors in that format with {vectors}.{method}"
    elif vectors:
        remedy += f", or export the vectors with {vectors}.save_word2vec_format or {vectors}.save_table"
    raise ValueError(f"{path} would be a cw2v file, but {PurePath(path).suffix} stands for another format: {remedy}")


def vector_format(path: PathLike, chosen: str | None = None) -> str:
    """The format in which to write vectors: the `chosen` one, unless the name contradicts it, or the name's."""
    check_compression(path)
    if chosen == "cw2v":
        check_cw2v_name(path)
    elif chosen == "fasttext":  # No name stands for it, since .bin is word2vec's.
        check_ending(path, "fastText's format", [".bin"])
    elif chosen:
        check_ending(path, f"the {chosen} format", [end for end, name in VECTOR_FORMATS.items() if name == chosen])
    found = chosen or ("cw2v" if names_cw2v_file(path) else VECTOR_FORMATS.get(content_suffix(path)))
    if found is None:
        raise ValueError(
            f"cannot write vectors to {path}: end the name with one of {', '.join(VECTOR_FORMATS)}; "
            f"{', '.join(OPENERS)} may follow, except after {' and '.join(NEVER_COMPRESSED)}"
        )
    return found
