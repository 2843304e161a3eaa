"""What `python -m bench` times, and the targets."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from bench import inputs, jobs
from bench.harness import as_flags, run_function
from bench.word2vec import EQUAL, MODES

# Times gensim's speed, from start to finish.
TRAINING_TARGET, SMALL_PROCESS_TARGET = 4, 2
SMALL_TOKENS = 60_000
VARIATIONS = {"vector_size": (32, 128, 300), "window": (2, 15), "negative": (1, 15, 25), "workers": (1, 8)}
SHAPES = ["sentences of 3", "one line", "non-English", "compressed", "30 words", "2M words"]


@dataclass
class Case:
    name: str
    prepare: Callable[[], tuple[list, list]]
    """Makes the inputs. Returns the name and arguments of a job, and the command that does the same."""
    python_target: float | None = None
    command_target: float | None = None
    peer: str | None = "gensim"
    on_one_thread: Callable[[], tuple[list, list]] | None = None


@dataclass(frozen=True)
class Bench:
    corpus: Path
    evaluation: Path
    folder: Path
    tokens: int
    epochs: int
    workers: int
    oldest_python: str
    """It saves the models that both sides open."""

    def text(self, tokens: int, shape: str = "plain") -> Path:
        return inputs.text(self.corpus, self.folder, tokens, shape)

    @property
    def settings(self) -> dict:
        return EQUAL | {"epochs": self.epochs, "workers": self.workers}

    def training(self, name: str, tokens: int, shape: str, settings: dict, *targets: float | None) -> Case:
        def prepare(settings: dict) -> tuple[list, list]:
            path, output = self.text(tokens, shape), self.folder / "model"
            return ["train", path, output, settings], ["train", path, "-o", output, *as_flags(settings)]

        alone = partial(prepare, settings | {"workers": 1}) if settings["workers"] > 1 else None
        return Case(name, partial(prepare, settings), *targets, on_one_thread=alone)

    def training_cases(self) -> Iterator[Case]:
        targets = TRAINING_TARGET, TRAINING_TARGET
        for mode in ("sg", "cbow", "sg-hs", "cbow-hs"):
            base = self.settings | MODES[mode]
            yield self.training(f"{mode}", self.tokens, "plain", base, *targets)
            yield self.training(
                f"{mode}, small", SMALL_TOKENS, "plain", base | {"epochs": 5}, None, SMALL_PROCESS_TARGET
            )
            if base["hs"]:
                continue
            for name, values in VARIATIONS.items():
                for value in values:
                    yield self.training(f"{mode}, {name} {value}", self.tokens, "plain", base | {name: value}, *targets)
            for shape in SHAPES:
                settings = base | {"min_count": 1, "epochs": 1} if shape == "2M words" else base
                yield self.training(f"{mode}, {shape}", self.tokens, shape, settings, *targets)

    def other_cases(self, size: str) -> Iterator[Case]:
        tokens, rows, nodes = (self.tokens, 100_000, 5000) if size == "large" else (SMALL_TOKENS, 2000, 200)
        folder, settings, model = self.folder, self.settings, self.folder / "model"
        flags = ["-o", model, *as_flags(settings)]

        @cache
        def kept(kind: str) -> Path:
            """The stem of each library's own file of random vectors, or of a trained model."""
            stem = folder / f"{size} {kind}"
            for library in ("gensim", "cw2v"):
                if kind == "model":
                    python = self.oldest_python if library == "cw2v" else sys.executable
                    run_function(jobs.run, library, "keep_model", self.text(tokens), stem, settings, python=python)
                else:
                    run_function(jobs.run, library, "keep_vectors", inputs.vectors(folder, rows, ".bin"), stem)
            return stem

        def raw_text():
            path = self.text(tokens, "raw")
            return ["train_raw", path, model, settings], ["train", path, "--tokenize", "--lowercase", *flags]

        def events():
            path, columns = inputs.events(folder, tokens), ["--group=user", "--item=sku", "--order=time"]
            return ["train_events", path, model, settings], ["train", path, *columns, *flags]

        def update():
            path = self.text(tokens, "non-English")
            return ["update", kept("model"), path, model], ["update", f"{kept('model')}.cw2v", path, "-o", model]

        def phrases():
            path, output = self.text(tokens), folder / "joined.txt"
            return ["phrases", path, output], ["phrases", path, "-n", 1, "-o", output]

        def node2vec():
            path, walks = inputs.edge_list(folder, nodes), {"p": 0.25, "q": 0.25, "epochs": 1, "workers": self.workers}
            return ["node2vec", path, model, walks], ["node2vec", path, "-o", model, *as_flags(walks)]

        def convert(start: str, end: str):
            path, output = inputs.vectors(folder, rows, start), folder / f"converted{end}"
            return ["convert", path, output], ["convert", path, "-o", output]

        def query(method: str, arguments: list, command: str, *options, kind: str = "vectors"):
            stem = f"{kept(kind)}{'.wv' * (kind == 'model')}"
            return ["query", stem, method, *arguments], [command, f"{stem}.cw2v", *options]

        def neighbors():
            keys = inputs.write_lines(folder / "keys.txt", ([f"word_{row}"] for row in range(1000)))
            stem, output = kept("vectors"), folder / "neighbors.csv"
            return ["neighbors", stem, keys, output], ["neighbors", f"{stem}.cw2v", "--keys", keys, "-o", output]

        def subwords():
            path, few = self.text(tokens), {"sg": 1, "bucket": 20 * rows}
            return ["train_subwords", path, model, settings | few], [
                "train",
                path,
                "--subwords",
                *flags,
                *as_flags(few),
            ]

        def gensims_file():
            path = f"{kept('vectors')}.gensim"
            return ["open_foreign", path, "word_1"], ["similar", path, "word_1"]

        def facebooks_file():
            path = folder / f"{size}.bin"
            run_function(jobs.run, "cw2v", "keep_facebook", self.text(tokens), path, settings | {"bucket": 20 * rows})
            return ["open_foreign", path, "kingly"], ["similar", path, "kingly"]

        def recommend():
            path, stem, output = self.text(tokens // 10), kept("model"), folder / "offers.csv"
            return ["recommend", stem, path, output], ["recommend", f"{stem}.cw2v", "--baskets", path, "-o", output]

        def embed(query: str | None):
            path, stem, output = self.text(tokens, "raw"), f"{kept('model')}.wv", folder / "texts.npy"
            if query:
                return ["embed", stem, path, None, query], ["search", f"{stem}.cw2v", query, path]
            return ["embed", stem, path, output], ["embed", f"{stem}.cw2v", path, "-o", output]

        def explain():
            path, page = self.text(200 if size == "large" else 20), folder / "page.html"
            return ["explain", path, page], ["explain", path, "-o", page]

        a, b, c = words = ["word_1", "word_2", "word_3"]
        analogies, pairs = self.evaluation / "questions-words.txt", self.evaluation / "simlex999.txt"
        drawn, picture = [f"word_{row}" for row in range(200 if size == "large" else 10)], folder / "plot.png"
        scoring = partial(query, kind="model")
        preparations = {
            "raw text": raw_text,
            "events": events,
            "update": update,
            "phrases": phrases,
            "text to binary": partial(convert, ".txt", ".bin"),
            "binary to text": partial(convert, ".bin", ".txt"),
            "similar": partial(query, "most_similar", [a], "similar", a),
            "analogy": partial(query, "most_similar", [[b, c], [a]], "analogy", *words),
            "odd one out": partial(query, "doesnt_match", [words], "odd-one-out", *words),
            "neighbors": neighbors,
            "subwords": subwords,
            "gensim's file": gensims_file,
            "Facebook's file": facebooks_file,
            "recommend": recommend,
            "embed": partial(embed, None),
            "search": partial(embed, "the king of france"),
            "analogy test": partial(
                scoring, "evaluate_word_analogies", [analogies], "evaluate", "--analogies", analogies
            ),
            "pair test": partial(scoring, "evaluate_word_pairs", [pairs], "evaluate", "--pairs", pairs),
        }
        yield from (Case(f"{name}, {size}", prepare) for name, prepare in preparations.items())
        yield Case(f"node2vec, {size}", node2vec, peer="pecanpy")
        yield Case(f"plot, {size}", partial(query, "plot", [drawn, picture], "plot", *drawn, "-o", picture), peer=None)
        yield Case(f"explain, {size}", explain, peer=None)

    def cases(self) -> list[Case]:
        return [*self.training_cases(), *self.other_cases("small"), *self.other_cases("large")]
