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


def planted(keys, tokens, length, p, topics=20, seed=0):
    """Key i is of topic i mod `topics`. A token is of its sentence's topic with probability p, or else of any."""
    random, weights = np.random.default_rng(seed), (np.arange(keys) + 1) ** -0.7
    sentences = random.choice(keys, (tokens // length, length), p=weights / weights.sum())
    topic_of = np.where(random.random(sentences.shape) < p, random.integers(topics, size=(len(sentences), 1)), -1)
    for topic in range(topics):
        own, places = weights[topic::topics], topic_of == topic
        sentences[places] = topic + topics * random.choice(len(own), places.sum(), p=own / own.sum())
    return sentences


def planted_purity(wv, topics=20):
    """The share of each key's ten nearest neighbours that are of its topic."""
    return np.mean(wv.most_similar_batch(topn=10)[0].astype(int) % topics == np.c_[wv.index_to_key] % topics)
