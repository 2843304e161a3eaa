"""Wrote the files in this folder, with the commit ac58fad installed. They must never be written again."""

import json
import signal
import time
import zlib
from pathlib import Path

HERE = Path(__file__).parent
SETTINGS = {"vector_size": 6, "epochs": 3, "workers": 1, "seed": 3}
TEXTS = [f"In New York, topic{n % 4} has word{n % 4}{n % 3} and word{n % 4}{n % 5}." for n in range(120)]
TEXTS += [" ".join(f"rare{n}x{m}" for m in range(20)) for n in range(40)]
BASKETS = [[n % 5 * 10 + (n * step) % 4 for step in (1, 2, 3)] for n in range(4000)]
EDGES = [(node, (node + step) % 12) for node in range(12) for step in (1, 2)]


def facts(model):
    """What a later version must find in the file."""
    return {
        "keys": model.wv.index_to_key,
        "counts": model.vocabulary.counts.tolist(),
        "vectors": zlib.crc32(model.wv.vectors.tobytes()),
        "losses": [epoch.loss for epoch in model.history],
        "settings": {name: value for name, value in vars(model.config).items() if value is not None},
    }


def main():
    from cw2v.training.sources import CorpusSource

    import cw2v

    text = cw2v.Word2Vec(TEXTS, tokenize=True, lowercase=True, phrases=1, hs=1, **SETTINGS)
    text.freeze(["new_york"] if "new_york" in text.wv else ["in_new"])
    models = {"text": text, "integers": cw2v.Word2Vec(BASKETS, sg=1, window="all", **SETTINGS)}
    models["graph"] = cw2v.Node2Vec(cw2v.Graph.from_edges(EDGES), p=0.5, walk_length=10, **SETTINGS)
    for name, model in models.items():
        model.save(HERE / f"{name}.cw2v")
    phrases = cw2v.Phrases([line.split() for line in TEXTS], threshold=5, passes=2, connector_words=["and"])
    phrases.save(HERE / "phrases.cw2v")
    batch, calls = CorpusSource.batch, []

    def stopping(self, epoch, *rest):
        calls.append(epoch)
        if calls.count(1) == 3 and epoch == 1:
            signal.raise_signal(signal.SIGINT)
            time.sleep(0.2)
        return batch(self, epoch, *rest)

    CorpusSource.batch = stopping
    try:
        cw2v.Word2Vec(BASKETS, sg=1, checkpoint=HERE / "checkpoint.cw2v", **SETTINGS)
    except KeyboardInterrupt:
        models["checkpoint"] = cw2v.Word2Vec.load(HERE / "checkpoint.cw2v")
    found = {name: facts(model) for name, model in models.items()} | {"phrases": phrases.export_phrases()}
    (HERE / "facts.json").write_text(json.dumps(found) + "\n")


if __name__ == "__main__":
    main()
