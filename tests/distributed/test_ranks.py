"""Training on real ranks."""

import gzip
import sys
import textwrap
from types import SimpleNamespace

import numpy as np
import pytest
from samples import as_text, topic_purity

import cw2v
from cw2v import Word2Vec
from cw2v.distributed.ranks import world

PREAMBLE = """
import os, signal, cw2v.distributed.shards, numpy as np
from pathlib import Path
from mpi4py.MPI import COMM_WORLD as comm
"""


@pytest.fixture
def script(mpiexec):
    return lambda ranks, code, **options: mpiexec(ranks, "-c", PREAMBLE + textwrap.dedent(code), **options)


@pytest.fixture
def corpus(sentences, write):
    return write(as_text(sentences * 3), "corpus.txt")


@pytest.mark.parametrize("mode", [["--sg=1"], ["--hs=1", "--negative=0"]], ids=str)
def test_the_command_trains_one_model_on_every_token(mpiexec, corpus, mode):
    said = mpiexec(3, "-m", "cw2v", "train", corpus, "--mpi", "-o", "model", "--epochs=10", *mode)
    model, alone = Word2Vec.load(corpus.with_name("model")), Word2Vec(corpus, epochs=1)
    assert (said.count("ranks 3"), said.count("wrote")) == (1, 1)
    assert model.wv.index_to_key == alone.wv.index_to_key
    assert model.vocabulary.counts.tolist() == alone.vocabulary.counts.tolist()
    assert [epoch.tokens_read for epoch in model.history] == [60_000] * 10
    assert topic_purity(model.wv) > 0.95


def test_each_kind_of_source_is_counted_and_trained_once(script, corpus, write):
    text = corpus.read_text()
    write(gzip.compress(text.encode()), "corpus.txt.gz")
    write(text.replace("\n", " "), "line.txt")
    for number in range(4):
        write(gzip.compress(text[number * len(text) // 4 :][: len(text) // 4].encode()), f"many/{number}.gz")
    script(
        3,
        """
        lines = [line.split() for line in open("corpus.txt")]
        cw2v.distributed.shards.LONGEST_TOKEN = 100
        own, only_mine = lines[comm.rank :: comm.size], lines * (comm.rank == 1)
        pairs = [(name, name) for name in ("corpus.txt", "corpus.txt.gz", "line.txt", "many", lines)]
        for budget in (1 << 26, 1000):
            cw2v.corpus.parts.TABLE_BUDGET = budget
            for source, whole in [*pairs, (iter(own), lines), (only_mine, lines)]:
                model, alone = cw2v.Word2Vec(source, comm=comm, epochs=1, seed=None), cw2v.Word2Vec(whole, epochs=1)
                counts = [{key: m.vocabulary.count(key) for key in m.vocabulary} for m in (model, alone)]
                assert counts[0] == counts[1]
                assert model.history[0].tokens_read == model.corpus_total_words == alone.corpus_total_words
                assert len(set(comm.allgather(model.wv.vectors.tobytes()))) == 1
        model.build_vocab("corpus.txt", update=True)
        assert 19_000 < model._counted[1].shard.corpus.total_tokens < 21_000
        """,
    )


def test_ranks_with_several_threads_each_end_with_one_good_model(script, corpus):
    said = script(
        2,
        """
        import logging
        logging.basicConfig(level=logging.INFO)
        model = cw2v.Word2Vec("corpus.txt", comm=comm, workers=2, sg=1, epochs=20, vector_size=20)
        assert len(set(comm.allgather(model.wv.vectors.tobytes()))) == 1
        assert [epoch.tokens_read for epoch in model.history] == [60_000] * 20
        model.save(f"model{comm.rank}")
        """,
    )
    assert said.count("on 2 threads") == 2
    assert topic_purity(Word2Vec.load(corpus.with_name("model1")).wv) > 0.99


def test_node2vec_separates_two_cliques(mpiexec, write):
    edges = write("".join(f"{side}{a} {side}{b}\n" for side in "xy" for a in range(12) for b in range(a)))
    mpiexec(2, "-m", "cw2v", "node2vec", edges, "--mpi", "-o", "model")
    model = cw2v.Node2Vec.load(edges.with_name("model"))
    assert model.history[0].tokens_read == 24 * 10 * 80
    assert all(key[0] == "x" for key, _ in model.wv.most_similar("x0", topn=11))


def test_bad_input_on_one_rank_ends_all_with_one_message(mpiexec, corpus):
    corpus.write_bytes(corpus.read_bytes() + b"caf\xe9\n")
    said = mpiexec(3, "-m", "cw2v", "train", corpus, "--mpi", "-o", "model", fails=True)
    assert said.count("not utf-8 text") == 1
    assert "cw2v: rank 2 of 3 failed" in said
    assert "Traceback" not in said


def test_errors_and_stops_reach_every_rank_and_leave_the_communicator_usable(script, corpus):
    script(
        2,
        """
        import pytest
        def on_rank_1(error):
            def callback(model):
                if comm.rank == 1:
                    raise error
            return [callback]
        with pytest.raises(OSError if comm.rank else cw2v.RankError, match="disk is gone"):
            cw2v.Word2Vec("corpus.txt", comm=comm, callbacks=on_rank_1(OSError("the disk is gone")))
        with pytest.raises((OSError, cw2v.RankError), match="missing"):
            cw2v.Word2Vec("corpus.txt", comm=comm, pretrained="missing" if comm.rank else None)
        with pytest.raises(ValueError, match="different settings"):
            cw2v.Word2Vec("corpus.txt", comm=comm, window=2 + comm.rank)
        with pytest.raises(ValueError, match="different graphs"):
            cw2v.Node2Vec(cw2v.Graph.from_edges([(0, 1), (1, 2 + comm.rank)]), comm=comm)
        with pytest.raises((cw2v.DivergenceError, cw2v.RankError), match="diverged"):
            cw2v.Word2Vec("corpus.txt", comm=comm, alpha=1000)
        assert len(cw2v.Word2Vec("corpus.txt", comm=comm, callbacks=on_rank_1(cw2v.StopTraining)).history) == 1
        """,
    )


@pytest.mark.parametrize(("name", "every"), [("SIGKILL", 0), ("SIGTERM", 600), ("SIGINT", 600)])
def test_the_death_of_a_rank_ends_all_and_the_run_resumes(script, mpiexec, corpus, name, every):
    said = script(
        2,
        f"""
        def die(model):
            if comm.rank == 1 and len(model.history) == 2:
                os.kill(os.getpid(), signal.{name})
        cw2v.Word2Vec("corpus.txt", comm=comm, epochs=5, checkpoint="run", checkpoint_every={every}, callbacks=[die])
        """,
        fails=True,
    )
    assert "signal" in said.lower() or "KeyboardInterrupt" in said
    assert 1 <= len(Word2Vec.load(corpus.with_name("run")).history) <= 2
    resume = ["-m", "cw2v", "train", corpus, "--mpi", "-o", "model", "--checkpoint=run", "--resume"]
    assert "on 2 ranks, not 3" in mpiexec(3, *resume, fails=True)
    assert "resuming in epoch" in mpiexec(2, *resume)
    model = Word2Vec.load(corpus.with_name("model"))
    assert [epoch.tokens_read for epoch in model.history] == [60_000] * 5
    assert topic_purity(model.wv) > 0.95


def test_merging_adds_up_few_visits_averages_many_and_lets_rare_rows_wait(script):
    script(
        2,
        """
        from cw2v.distributed.replicas import Replicas
        inputs, outputs = np.zeros((2, 4, 16), dtype=np.float32)
        outputs[:, 0] = 1  # So the inputs' loss is curved along axis 0 alone.
        visits = np.array([1e9, 1e-9, 1e9, 1e9])
        config = cw2v.config.Config(vector_size=8, sg=1)
        matrices = [(inputs, visits, None), (outputs, visits, None)]
        replicas = Replicas(cw2v.distributed.ranks.Ranks(comm), config, matrices, visits.sum())
        inputs[:2, :2] += 1 + comm.rank
        inputs[2, 0] += 100
        replicas.merge(1, 0.125, 1)
        np.testing.assert_allclose(inputs[:3, :2], [[1.5, 3], [1 + comm.rank] * 2, [8, 0]], rtol=1e-5)
        replicas.merge(None, 0.125, 1)
        np.testing.assert_allclose(inputs[:3, :2], [[1.5, 3], [3, 3], [8, 0]], rtol=1e-5)
        """,
    )


def test_ranks_choose_the_epochs_and_hold_old_keys_as_one_process_does(script, corpus, write):
    write("t1w1 t2w2 new\n" * 20, "new.txt")
    script(
        2,
        """
        models = cw2v.Word2Vec(comm=comm), cw2v.Word2Vec()
        for model in models:
            model.build_vocab("corpus.txt")
        assert comm.rank or models[0].epochs == models[1].epochs  # One rank alone may ask.
        for model in models:
            model.train()
        reports = [model.update("new.txt") for model in models]
        for report in reports:
            assert (report.new_keys, {key for key, _ in report.moved}) == (["new"], {"t1w1", "t2w2"})
            assert report.moved[0][1] < 0.05
        first, second = comm.allgather(models[0].wv.vectors)
        assert np.array_equal(first, second)
        """,
    )


def test_comm_must_be_a_communicator():
    with pytest.raises(TypeError, match="mpi4py communicator"):
        Word2Vec(np.zeros((2, 2), dtype=int), comm=True)


def test_more_ranks_than_merge_well_are_refused(mpiexec, corpus):
    said = mpiexec(9, "-m", "cw2v", "train", corpus, "--mpi", "-o", "model", fails=True)
    assert said.count("at most 8 ranks") == 1


@pytest.mark.parametrize(
    ("variables", "size", "is_refused"),
    [
        ("SLURM_STEP_NUM_TASKS=4 SLURM_NTASKS=4 SLURM_PROCID=0", 1, True),
        ("PMIX_RANK=2", 1, True),
        ("PMI_SIZE=2", 1, True),
        ("SLURM_STEP_NUM_TASKS=4 PMIX_RANK=3", 4, False),
        ("SLURM_NTASKS=4 SLURM_PROCID=0", 1, False),  # One process in an sbatch script.
        ("SLURM_STEP_NUM_TASKS=4 OMPI_COMM_WORLD_SIZE=2", 2, False),  # mpiexec on a part of an allocation.
    ],
)
def test_tasks_that_were_launched_together_but_are_alone_are_refused(monkeypatch, variables, size, is_refused):
    mpi = SimpleNamespace(COMM_WORLD=SimpleNamespace(size=size), get_vendor=lambda: ("Some MPI", (1,)))
    monkeypatch.setitem(sys.modules, "mpi4py", SimpleNamespace(MPI=mpi))
    for variable in variables.split():
        monkeypatch.setenv(*variable.split("="))
    if is_refused:
        with pytest.raises(ValueError, match=r"each is alone.*Some MPI"):
            world()
    else:
        assert world().size == size
