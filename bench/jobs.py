"""Each feature from its input file to its result, as a user of either library would write it."""

import importlib
from pathlib import Path

from bench.harness import timed


def run(library: str, job: str, *arguments) -> dict:
    """Time one job, leaving out the import. `module` is cw2v or gensim.models."""
    module = importlib.import_module("gensim.models" if library == "gensim" else library)
    for name in module.__all__ if is_ours(module) else ():  # It imports each on first use.
        getattr(module, name)
    return {"python": timed(globals()[job], module, *arguments)[0]}


def is_ours(module) -> bool:
    return module.__name__ == "cw2v"


def corpus_arguments(module, path: str) -> dict:
    """gensim's fastest way that reads all of the file."""
    if not is_ours(module) and path.endswith("one line.txt"):
        return {"sentences": module.word2vec.Text8Corpus(path)}
    if not is_ours(module) and path.endswith(".gz"):
        return {"sentences": module.word2vec.LineSentence(path)}
    return {"corpus_file": path}


def train(module, path: str, output: str, settings: dict) -> None:
    module.Word2Vec(**corpus_arguments(module, path), **settings).save(output)


def train_subwords(module, path: str, output: str, settings: dict) -> None:
    module.FastText(corpus_file=path, **settings).save(output)


def train_raw(module, path: str, output: str, settings: dict) -> None:
    if is_ours(module):
        return train(module, path, output, settings | {"tokenize": 1, "lowercase": 1})
    from gensim.utils import simple_preprocess

    with open(path, encoding="utf-8") as lines:
        module.Word2Vec([simple_preprocess(line) for line in lines], **settings).save(output)


def sessions(module, path: str):
    if is_ours(module):
        return module.Corpus.from_table(path, "user", "sku", "time")
    import pandas as pd

    frame = pd.read_parquet(path).sort_values("time")
    return frame.sku.astype(str).astype(object).groupby(frame.user).agg(list).tolist()


def train_events(module, path: str, output: str, settings: dict) -> None:
    module.Word2Vec(sessions(module, path), **settings).save(output)


def update(module, stem: str, path: str, output: str) -> None:
    model = module.Word2Vec.load(saved(module, stem))
    if is_ours(module):
        model.update(path)
    else:
        model.build_vocab(corpus_file=path, update=True)
        model.train(corpus_file=path, total_words=model.corpus_total_words, epochs=model.epochs)
    model.save(output)


def phrases(module, path: str, output: str) -> None:
    if is_ours(module):
        corpus = module.Corpus.from_files(path)
        return module.Phrases(corpus)[corpus].save(output)
    corpus = list(module.word2vec.LineSentence(path))
    with open(output, "w", encoding="utf-8") as file:
        file.writelines(" ".join(sentence) + "\n" for sentence in module.Phrases(corpus).freeze()[corpus])


def node2vec(module, path: str, output: str, settings: dict) -> None:
    module.Node2Vec(path, **settings).save(output)


def convert(module, path: str, output: str) -> None:
    wv = module.KeyedVectors.load_word2vec_format(path, binary=path.endswith(".bin"))
    wv.save_word2vec_format(output, binary=output.endswith(".bin"))


def saved(module, stem: str) -> str:
    """Each library's own file of the same model or vectors."""
    return f"{stem}.cw2v" if is_ours(module) else f"{stem}.gensim"


def keep_vectors(module, path: str, stem: str) -> None:
    module.KeyedVectors.load_word2vec_format(path, binary=True).save(saved(module, stem))


def keep_model(module, path: str, stem: str, settings: dict) -> None:
    model = module.Word2Vec(corpus_file=path, **settings)
    model.save(saved(module, stem))
    model.wv.save(saved(module, f"{stem}.wv"))


def query(module, stem: str, method: str, *arguments) -> None:
    getattr(module.KeyedVectors.load(saved(module, stem), mmap="r"), method)(*arguments)


def neighbors(module, stem: str, keys_path: str, output: str) -> None:
    wv, keys = module.KeyedVectors.load(saved(module, stem), mmap="r"), Path(keys_path).read_text().split()
    if is_ours(module):
        return wv.save_neighbors(output, keys)
    with open(output, "w", encoding="utf-8") as file:
        file.writelines(f"{key},{other},{score}\n" for key in keys for other, score in wv.most_similar(key))


def open_foreign(module, path: str, key: str) -> None:
    """A file of gensim's or of Facebook's."""
    if is_ours(module):
        module.KeyedVectors.load_any(path).most_similar(key)
    else:
        load = module.fasttext.load_facebook_vectors if path.endswith(".bin") else module.KeyedVectors.load
        load(path).most_similar(key)


def keep_facebook(module, path: str, output: str, settings: dict) -> None:
    module.save_facebook_model(module.FastText(path, **settings), output)


def recommend(module, stem: str, path: str, output: str) -> None:
    model = module.Word2Vec.load(saved(module, stem), mmap="r")
    baskets = [line.split() for line in Path(path).read_text(encoding="utf-8").splitlines()]
    if is_ours(module):
        found = model.recommend_batch(baskets)[0].tolist()
    else:
        known = ([item for item in basket if item in model.wv] for basket in baskets)
        found = [[key for key, _ in model.wv.most_similar(basket)] if basket else [] for basket in known]
    Path(output).write_text("".join(" ".join(keys) + "\n" for keys in found), encoding="utf-8")


def embed(module, stem: str, path: str, output: str | None, query: str = "") -> None:
    """Write the lines' vectors, or else find those nearest to the query."""
    import numpy as np

    wv, lines = module.KeyedVectors.load(saved(module, stem), mmap="r"), Path(path).read_text("utf-8").splitlines()
    if is_ours(module):
        vectors = wv.embed([query, *lines])
    else:
        from gensim.utils import simple_preprocess

        vectors = np.array([wv.get_mean_vector(simple_preprocess(line) or [""]) for line in [query, *lines]])
    if output:
        np.save(output, vectors[1:])
    else:
        np.argsort(wv.cosine_similarities(vectors[0], vectors[1:] + 1e-9))


def explain(module, path: str, output: str) -> None:
    module.explain(path, output)
