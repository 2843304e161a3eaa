import subprocess
import sys

import pytest
from samples import as_text

WITHOUT_EXTRAS = """
import sys
sys.modules.update(dict.fromkeys("matplotlib plotly jinja2 sklearn pyarrow pandas mpi4py gensim".split()))
from cw2v.cli import main
sys.exit(main())
"""


@pytest.mark.parametrize(
    ("command", "extra"),
    [
        ("train text -o out --epochs 1", None),
        ("embed model text -o out.csv", None),
        ("search model t1w1 edges --text 0 --header 0", None),
        ("embed model text -o out.parquet", "tables"),
        ("plot model -o out.png", "plot"),
        ("plot model -o out.html --method tsne", "plot"),
        ("explain text -o out.html --epochs 1", "plot"),
        ("evaluate model --labels text", "graph"),
        ("evaluate-links edges", "graph"),
        ("train text --text column -o out", "tables"),
        ("convert model -o out.parquet", "tables"),
        ("train text -o out --mpi", "mpi"),
    ],
)
def test_a_missing_extra_names_the_command_that_installs_it(command, extra, model, sentences, write, tmp_path):
    model.save(tmp_path / "model")
    write(as_text(sentences[:100]), "text")
    write("".join(f"{i} {(i + step) % 40}\n" for i in range(40) for step in (1, 2)), "edges")
    done = subprocess.run(
        [sys.executable, "-c", WITHOUT_EXTRAS, *command.split()], capture_output=True, text=True, cwd=tmp_path
    )
    assert done.returncode == bool(extra), done.stderr
    assert "Traceback" not in done.stderr
    assert not extra or f'pip install "cw2v[{extra}]"' in done.stderr.splitlines()[-1]


def test_only_the_vectorizer_needs_scikit_learn():
    code = "import sys; sys.modules['sklearn'] = None; from cw2v import *; print(1); from cw2v import TextVectorizer"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "1\n"
    assert 'pip install "cw2v[sklearn]"' in done.stderr.splitlines()[-1]


def test_threads_can_be_the_first_to_use_different_names():
    code = """
import concurrent.futures, cw2v
list(concurrent.futures.ThreadPoolExecutor(8).map(lambda name: getattr(cw2v, name), cw2v.__all__[::-1]))
"""
    subprocess.run([sys.executable, "-c", code], check=True)
