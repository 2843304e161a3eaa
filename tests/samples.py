"""Generated data with planted structure."""

import numpy as np

MODES = [{"sg": sg, "hs": hs, "negative": 0 if hs else 5} for sg in (1, 0) for hs in (0, 1)]


def topic_sentences(count=2000, topics=10, words=12, length=10, seed=0):
    """Each sentence draws on the words of one topic. "t3w7" is word 7 of topic 3."""
    random = np.random.default_rng(seed)
    return [
        [f"t{topic}w{word}" for word in random.integers(words, size=length)]
        for topic in random.integers(topics, size=count)
    ]


def topic_purity(wv):
    """The share of each word's five nearest neighbours that are of its topic."""
    neighbours, _ = wv.most_similar_batch(topn=5)
    pairs = [(key, other) for key, row in zip(wv.index_to_key, neighbours, strict=True) for other in row]
    return np.mean([key.split("w")[0] == other.split("w")[0] for key, other in pairs])


def as_text(sentences):
    return "".join(" ".join(sentence) + "\n" for sentence in sentences)


LONDON = "london bridge is falling down falling down falling down london bridge is falling down my fair lady"
ROSE = "every rose has its thorn just like every night has its dawn"
