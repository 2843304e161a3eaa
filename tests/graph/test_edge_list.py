"""Edge lists as people and programs write them."""

import csv
import gzip
import io
import shutil

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.io
import scipy.sparse

from cw2v import CorpusError, FormatError, Graph


def read(path, **options):
    return sorted(Graph.from_edgelist(path, directed=True, **options).edges())


def edges(text):
    """'a b, b c 2' as `read` gives it."""
    return sorted((a, b, float(*rest or [1])) for a, b, *rest in map(str.split, text.split(",")))


def lines(text):
    return text.replace(" / ", "\n") + "\n"


def as_text(graph):
    return sorted((str(a), str(b), weight) for a, b, weight in graph.edges())


@pytest.mark.usefixtures("splitter")
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("id,node1,node2,weight / 1,10,11,1 / 2,11,12,3", "10 11, 11 12 3"),
        (",node1,node2 / 0,10,20", "10 20"),
        ("Unnamed: 0,buyer,seller / 0,10,20 / 1,20,30", "10 20, 20 30"),
        (",0,1,2 / 0,10,20,0.5 / 1,20,30,2.0", "10 20 0.5, 20 30 2"),
        ("0,1 / ann,bob / bob,cy", "ann bob, bob cy"),
        ("column_0,column_1,column_2 / 10,20,0.5", "10 20 0.5"),
        ('"from" "to" "weight" / "1" 10 20 0.5', "10 20 0.5"),
        ('"V1" "V2" / "1" "a" "b" / "2" "b" "c"', "a b, b c"),
        ("from\tto / 1\ta\tb / 2\tb\tc", "a b, b c"),
        ("protein1 protein2 / 9606.A 9606.B", "9606.A 9606.B"),
        ("weight,to,from / 2,b,a", "a b 2"),
        ("edge_id,from_address,to_address,memo / 1,a,b,rent / 2,b,c,food", "a b, b c"),
        ("source,target,start,end,weight / a,b,1999,2001,2", "a b 2"),
        ("head,relation,tail / a,likes,b", "a b"),
        ("source,target,timestamp / a,b,1700000000", "a b"),
        ("buyer,seller,weight,date / a,b,2,2024-01-01", "a b 2"),
        ("id,friend,weight / 1,2,5 / 2,3,6", "1 2 5, 2 3 6"),
        ("# Nodes: 3 Edges: 2 / # FromNodeId\tToNodeId / 0\t1 / 1\t2", "0 1, 1 2"),
        ("# id node1 node2 / 7 10 20 / 9 20 30", "10 20, 20 30"),
        ("# from to cost / 1 2 7 / 2 3 9", "1 2 7, 2 3 9"),
        ("Trade report,, / ,, / source,target,weight / a,b,2", "a b 2"),
        ("Karate club edges / 1 2 / 2 3", "1 2, 2 3"),
        ("Ends,,Values / source,target,weight / a,b,2 / b,c,3", "a b 2, b c 3"),
        ("```csv / source,target / a,b / ```", "a b"),
        ("source,target / a,b / source,target / b,c", "a b, b c"),
        ("user1,user2 / user2,user3", "user1 user2, user2 user3"),
        ("0,1 / 1,2", "0 1, 1 2"),
        ("0 1 5 / 1 2 3 / 2 3 9 / 3 0 1", "0 1 5, 1 2 3, 2 3 9, 3 0 1"),
        ("a|b|2 / b|c|3", "a b 2, b c 3"),
        ("1::2::5 / 2::3::4", "1 2 5, 2 3 4"),
        ("std::a std::b / std::b std::c", "std::a std::b, std::b std::c"),
        ("NA,ZA / ZA,NA", "NA ZA, ZA NA"),
        ("1 2 / #2 3 / % 3 4 / 4 1", "1 2, 4 1"),
        ("a b / # b c / #note / c a", "a b, c a"),
        ("#ai,#ml / #ml,python / python,#ai", "#ai #ml, #ml python, python #ai"),
        ('a;b;"1.200,5" / b;c;1,250', "a b 1200.5, b c 1.25"),
        ('a,b,"1,200.5" / b,c,1.250', "a b 1200.5, b c 1.25"),
        ('source,target,note / a,b,"great / b,c,fine', "a b, b c"),
    ],
)
def test_the_only_sensible_reading_is_taken(write, text, expected):
    assert read(write(lines(text))) == edges(expected)


SECOND_AND_THIRD = {"source": 1, "target": 2}
STRING = "protein1 protein2 neighborhood fusion combined_score / A B 0 0 400 / B C 50 0 900"


@pytest.mark.parametrize(
    ("text", "given", "message", "remedy", "expected"),
    [
        (
            "id,a,z / 1,10,11 / 2,11,12",
            {},
            "0: 'id', 1: 'a', 2: 'z'.*source=",
            {"source": "a", "target": "z"},
            "10 11, 11 12",
        ),
        (
            "id,a,z / 1,10,11 / 2,11,12",
            {"weighted": False},
            "source='a' and target='z'",
            SECOND_AND_THIRD,
            "10 11, 11 12",
        ),
        (STRING, {"weighted": True}, "4: 'combined_score'.*weight=", {"weight": "combined_score"}, "A B 400, B C 900"),
        (STRING, {}, "weight=", {"weighted": False}, "A B, B C"),
        ("A pp B", {}, "source=", {"source": 0, "target": 2}, "A B"),
        ("A pp B / B pd C", {"weighted": False}, "source=0 and target=2", {"source": 0, "target": 2}, "A B, B C"),
        ("A pp B / C pp D", {"weighted": False}, "source=0 and target=2", {"source": 0, "target": 2}, "A B, C D"),
        ("EBI-1 P1 P2 / EBI-2 P2 P3", {}, "source=1 and target=2", SECOND_AND_THIRD, "P1 P2, P2 P3"),
        ("EBI-1 P1 P2 / EBI-2 P2 P3", {"weighted": False}, "source=1", SECOND_AND_THIRD, "P1 P2, P2 P3"),
        ("0 10 11 / 1 11 12 / 2 10 12", {}, "source=1", SECOND_AND_THIRD, "10 11, 11 12, 10 12"),
        (
            "0,10,11,0.5 / 1,11,12,2 / 2,10,12,3",
            {"weighted": True},
            "source=1",
            SECOND_AND_THIRD,
            "10 11 .5, 11 12 2, 10 12 3",
        ),
        ("tail,head / a,b", {}, "lead from 'tail'.*source=", {"source": "tail", "target": "head"}, "a b"),
        ("child,parent / a,b", {}, "source=", {"source": "child"}, "a b"),
        (
            "source,source_id,target,target_id / a,1,b,2",
            {},
            "source=",
            {"source": "source_id", "target": "target_id"},
            "1 2",
        ),
        ("1 2 1082040961 / 2 3 1082155839", {}, "weight or a time", {"weighted": False}, "1 2, 2 3"),
        ("a,z,amount / 1,2,5 / 2,3,6", {}, "weight=", {"weight": "amount"}, "1 2 5, 2 3 6"),
        ("source,target,count,score / a,b,2,3", {}, "weight=", {"weight": "score"}, "a b 3"),
        ("a b / #tag b / b c", {}, "line 2: .*comments=", {"comments": False}, "a b, #tag b, b c"),
        ("a b / #tag b / b c", {}, "line 2: .*comments=", {"comments": True}, "a b, b c"),
        ('a,b / b,"c / c,a', {}, "line 2: .*quoted=False", {"quoted": False}, 'a b, b "c, c a'),
        ("0,1 / 10,20 / 20,30", {}, "header=", {"header": True}, "10 20, 20 30"),
        ("source target / source a / a sink", {}, "header=", {"header": True}, "source a, a sink"),
        ("a;x,b / b;y,a;x", {"delimiter": ","}, None, {}, "a;x b, b;y a;x"),
        ("user,item / 1,1 / 2,1", {}, "two_sided=", {"two_sided": True}, "user:1 item:1, user:2 item:1"),
        ("user,item / 1,1 / 2,1", {}, "two_sided=", {"two_sided": False}, "1 1, 2 1"),
    ],
)
def test_a_table_with_two_readings_is_refused_and_the_remedy_works(write, text, given, message, remedy, expected):
    path = write(lines(text))
    if message:
        with pytest.raises(FormatError, match=message):
            read(path, **given)
    assert read(path, **given | remedy) == edges(expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a;b;0,5 / b;c;1.200", "line 2: 1.200 may be thousands"),
        ("source,target / a,b / New York, NY,b", "line 3: expected 2 cells"),
        ("source,target,weight / a,b,1 / Total,,1", "line 3: a value is missing in column 'target'"),
        ("1,2 / 2,NA", "line 2: a value is missing"),
        ("source,weight,day / a,1,2024-01-01", "source="),
        ('<?xml version="1.0"?> / <graphml>', "XML.*from_networkx"),
        ("graph [ / node [ / id 0", "GML"),
        ("*Vertices 3 / 1 a / *Edges / 1 2", "Pajek"),
        ("(0, 0) (0, 1) {} / (0, 1) (1, 1) {}", "line 1: expected"),
    ],
)
def test_a_broken_table_is_refused_with_the_place(write, text, message):
    with pytest.raises(FormatError, match=message):
        read(write(lines(text)))


def test_a_name_that_matches_wins_over_a_number(write):
    assert read(write("2019,1,0\nx,a,b\n"), source="0", target="1", header=True) == edges("b a")
    assert read(write("id,2019,2020\nx,a,b\n"), source="2020", target="2019") == edges("b a")
    assert read(write("0 1 2\n1 2 0\n"), source="2", target="0") == edges("2 0, 0 1")
    assert Graph.from_edges(pd.DataFrame({1: ["a"], 0: ["b"]}), True, source=0, target=1).edges() == edges("b a")


def test_a_first_row_whose_names_recur_only_far_down_is_an_edge(write):
    names = ["".join(chr(97 + int(digit)) for digit in str(number)) + "x" for number in range(6000)]
    text = "".join(f"{a} {b}\n" for a, b in zip(names[::2], names[1::2], strict=True))
    assert len(read(write(f"{text}{names[0]} z\n"))) == 3001
    with pytest.raises(FormatError, match="header="):
        read(write(text))


def test_a_very_long_name_is_read(write):
    name = "n" * 200_000
    assert read(write(f'a {name}\n"{name}" b\n')) == [("a", name, 1), (name, "b", 1)]


def test_an_adjacency_list_is_not_read_as_an_edge_list(write):
    path = write(lines("1 2 3 4 / 2 1 3 4 / 5 4"))
    for options in ({}, {"weighted": False}, {"weighted": True}):
        with pytest.raises(FormatError, match="from_adjlist") as error:
            read(path, **options)
        assert "weighted=" not in str(error.value)


@pytest.mark.parametrize(
    "text",
    ["1 2 3 / 2 3 / 4", "1,2,3 / 2,3, / 4,,", "1: 2, 3 / 2: 3 / 4:", "1\t2,3 / 2\t3 / 4", "# c / 1 2 3 # c / 2 3 / 4"],
)
def test_adjacency_lists_read_alike(write, text):
    graph = Graph.from_adjlist(write(lines(text)), directed=True)
    assert (graph.nodes, graph.edges()) == (["1", "2", "3", "4"], edges("1 2, 1 3, 2 3"))


def test_two_sided_graphs_keep_equal_ids_apart(write):
    graph = Graph.from_edgelist(write(lines("% bip unweighted / 1 1 / 2 1 / 1 2 / 3 2")))
    assert (graph.nodes, graph.edge_count) == (["source:1", "target:1", "source:2", "target:2", "source:3"], 4)
    frame = pd.DataFrame({"person": [1, 2], "film": [1, 1]})
    assert Graph.from_edges(frame, two_sided=True).nodes == ["person:1", "film:1", "person:2"]
    for rows in (frame.to_numpy(), [(1, 1), (2, 1)], pd.DataFrame(frame.to_numpy())):
        assert Graph.from_edges(rows, two_sided=True).nodes == ["source:1", "target:1", "source:2"]


@pytest.mark.parametrize("banner", ["%%MatrixMarket", "%MatrixMarket"])
def test_matrix_market_gives_the_graph_with_the_files_numbers(write, banner):
    path = write(lines(f"{banner} matrix coordinate pattern symmetric / % note / 4 4 2 / 2 1 / 3 2"))
    assert (Graph.from_edgelist(path).nodes, read(path)) == (["1", "2", "3", "4"], edges("1 2, 2 1, 2 3, 3 2"))
    path = write(lines(f"{banner} matrix coordinate real general / 2 3 2 / 1 1 0.5 / 2 3 4"))
    assert read(path) == edges("source:1 target:1 0.5, source:2 target:3 4")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("real general / 3 3 2 / 1 2 1", "should have 2 entries"),
        ("real general / 3 3 1 / 1 4 1", "entry 1 is not within"),
        ("real general / 3 3 1 / 1 2 -1", "line 3: .*weighted=False"),
        ("complex general / 3 3 1 / 1 2 1 1", "weighted=False"),
        ("real general / 3 3 / 1 2 1", "line 2: expected the size"),
        ("real general / 2000000000 2000000000 1 / 1 2 1", "limit"),
    ],
)
def test_a_bad_matrix_is_refused(write, text, message):
    with pytest.raises(FormatError, match=message):
        read(write(lines(f"%%MatrixMarket matrix coordinate {text}")))


@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize("dense", [False, True])
def test_what_scipy_writes_gives_its_graph(tmp_path, symmetric, dense):
    matrix = scipy.sparse.random(30, 30, 0.1, random_state=0)
    matrix = matrix + matrix.T if symmetric else matrix
    scipy.io.mmwrite(tmp_path / "m.mtx", matrix.toarray() if dense else matrix)
    expected = Graph.from_scipy(matrix, True, nodes=map(str, range(1, 31)))
    assert read(tmp_path / "m.mtx") == sorted(expected.edges())


@pytest.mark.parametrize(
    "network",
    [
        nx.karate_club_graph(),
        nx.les_miserables_graph(),
        nx.florentine_families_graph(),
        nx.path_graph(30),
        nx.star_graph(5),
        nx.balanced_tree(2, 4, nx.DiGraph),
        nx.gnm_random_graph(200, 900, 0, directed=True),
        nx.Graph([("#a", "#b"), ("#b", 'say"'), ('"x', "#a"), ("a,b", "#a")]),
    ],
)
def test_what_networkx_writes_gives_its_graph(tmp_path, network):
    path, directed = tmp_path / "graph", network.is_directed()

    def links(graph):
        return {(frozenset([a, b]) if not directed else (a, b), weight) for a, b, weight in as_text(graph)}

    nx.write_edgelist(network, path)
    assert links(Graph.from_edgelist(path, directed)) == links(Graph.from_networkx(network))
    nx.to_pandas_edgelist(network).to_csv(path)
    assert links(Graph.from_edgelist(path, directed)) == links(Graph.from_networkx(network))
    if "#a" not in network:  # Without the dicts, NetworkX cannot read such names back either.
        nx.write_weighted_edgelist(network, path)
        assert links(Graph.from_edgelist(path, directed)) == links(Graph.from_networkx(network))
        nx.write_adjlist(network, path)
        assert links(Graph.from_adjlist(path, directed)) == links(Graph.from_networkx(network, None))
        with pytest.raises(FormatError, match="adjlist"):
            Graph.from_edgelist(path)


def test_weight_names_an_attribute_of_networkx(write):
    network = nx.Graph([("a", "b", {"cost": 3, "weight": 9}), ("b", "c", {})])
    path = write("\n".join(nx.generate_edgelist(network)))
    assert read(path, weight="cost") == Graph.from_networkx(network, "cost").edges() == edges("a b 3, b c")
    for make in (lambda: read(path, weight="wieght"), lambda: Graph.from_networkx(network, weight="wieght")):
        with pytest.raises(CorpusError, match="attribute 'wieght'"):
            make()


def test_a_multigraphs_keys_are_not_weights():
    network = nx.MultiGraph([(1, 2), (1, 2), (2, 3)])
    for rows in (network.edges, network.edges(keys=True), list(network.edges), network.edges(keys=True, data=True)):
        assert Graph.from_edges(rows).edges() == [(1, 2, 1), (2, 3, 1)]
    assert Graph.from_edges(nx.MultiDiGraph([(1, 2)]).edges).edge_count == 1
    assert Graph.from_edges(nx.MultiGraph([(1, 2, {"weight": 4})]).edges(data="weight")).edges() == [(1, 2, 4)]


def with_csv_module(frame):
    writer = csv.writer(text := io.StringIO())
    writer.writerows([frame.columns, *frame.itertuples(index=False)])
    return text.getvalue()


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"target": [1, 2], "source": [2, 3]}, "2 1, 3 2"),
        ({"index": [0, 1], "source": [1, 2], "target": [2, 3]}, "1 2, 2 3"),
        ({"source": [1, 2], "target": [2, 3], "timestamp": [1700000000, 1700000001]}, "1 2, 2 3"),
        ({"weight": [0.5, 2], "node1": [2**53 + 1, 2], "node2": [2, 3]}, f"{2**53 + 1} 2 0.5, 2 3 2"),
        ({"from": ["a,b", 'x"y'], "to": ['x"y', "c;d"], "note": ["one\ntwo", None]}, None),
    ],
)
def test_a_table_means_the_same_as_a_frame_a_file_a_pipe_or_a_folder(write, pipe, tmp_path, columns, expected):
    expected = edges(expected) if expected else [("a,b", 'x"y', 1), ('x"y', "c;d", 1)]
    frame, polar = pd.DataFrame(columns), pl.DataFrame(columns)
    for table in (
        frame,
        polar,
        polar.lazy(),
        polar.to_arrow(),
        columns,
        frame.to_dict("records"),
        frame.to_records(False),
    ):
        assert as_text(Graph.from_edges(table, True)) == expected
    texts = [frame.to_csv(), frame.to_csv(sep="\t", index=False), polar.write_csv(), with_csv_module(frame)]
    texts += [frame.to_json(), frame.to_json(orient="records", lines=True), polar.write_json(), frame.to_parquet()]
    for text in texts:
        for path in (write(text, "edges"), pipe(text)):
            assert as_text(Graph.from_edgelist(path, True)) == expected
    write(frame[:1].to_csv(index=False), "parts/0.csv")
    write(gzip.compress(frame[1:].iloc[:, ::-1].to_csv(index=False).encode()), "parts/1.csv.gz")
    write("", "parts/_SUCCESS")
    assert as_text(Graph.from_edgelist(tmp_path / "parts", True)) == expected


def test_columns_of_rows_and_arrays_are_chosen_by_number():
    rows = [(7, 1, 2, 0.5), (8, 2, 3, 2.0)]
    for table in (rows, np.array(rows), iter(rows)):
        assert Graph.from_edges(table, source=1, target=2, weight=3, nodes=[9]).edges() == [(1, 2, 0.5), (2, 3, 2)]
    frame = pd.DataFrame({"a": [(0, 0)], "z": [(0, 1)], "amount": [5]})
    assert Graph.from_edges(frame, weights=[2]).edges() == [((0, 0), (0, 1), 2)]
    with pytest.raises(CorpusError, match="weight="):
        Graph.from_edges(frame)
    with pytest.raises(CorpusError, match=r"row 2: .* missing in column 'z'"):
        Graph.from_edges(pd.DataFrame({"a": [1, 2], "z": [2, None]}))


@pytest.mark.parametrize("gap", ["\n" * 1500, "# a note\n" * 1500, "# a note\n" * 130_000], ids=len)
def test_edges_are_found_below_many_comments_or_empty_lines(write, gap):
    for text in (f"source target\n{gap}a b\nb c\n", f"{gap}a b\nb c\n"):
        assert read(write(text)) == edges("a b, b c")


def test_a_long_name_is_read_when_columns_are_named(write, request):
    limit = csv.field_size_limit(131_072)  # Python's own, which an earlier test may have raised.
    request.addfinalizer(lambda: csv.field_size_limit(limit))
    name = "a" * 200_000
    assert read(write(f"x,y\n{name},b\n"), source="x", target="y") == [(name, "b", 1)]


def test_a_file_of_a_folder_that_lacks_the_header_loses_no_row(write):
    folder = write(lines(",0,1 / 0,1,2"), "parts/xaa").parent
    write(lines("1,3,4 / 2,5,6"), "parts/xab")
    with pytest.raises(FormatError, match=r"xab: there is no column '0'.*give every file the header"):
        read(folder)


@pytest.mark.parametrize(
    ("name", "text"),
    [("g.labels", "1 7 / 2 8"), ("h.edges", "%%MatrixMarket matrix coordinate pattern symmetric / 3 3 1 / 1 2")],
)
def test_other_kinds_of_file_beside_the_edges_are_not_read_as_more(write, name, text):
    path = write(lines("1 2 / 2 3"), "graph/g.edges")
    write(lines(text), f"graph/{name}")
    with pytest.raises(FormatError, match=f"{name} are different kinds of file"):
        read(path.parent)


def test_notes_and_bookkeeping_in_a_folder_or_an_archive_are_left_out(write, tmp_path):
    folder = write(lines("1 2 / 2 3"), "graph/g.edges").parent
    for name in ("readme.html", "LICENSE", "_temporary/g.edges"):
        write(lines("4 5"), f"graph/{name}")
    for source in (folder, shutil.make_archive(tmp_path / "packed", "zip", folder)):
        assert read(source) == edges("1 2, 2 3")
    assert read(folder / "LICENSE") == edges("4 5")


def test_weights_in_only_a_later_file_are_not_dropped_silently(write):
    paths = [write(lines("src,dst / 1,2"), "a.csv"), write(lines("src,dst,weight / 3,4,5"), "b.csv")]
    with pytest.raises(FormatError, match=r"b.csv has a column 'weight'.*weighted=False"):
        read(paths)
    assert read(paths, weighted=False) == edges("1 2, 3 4")


@pytest.mark.usefixtures("splitter")
def test_ids_that_pandas_made_floats_in_one_column_are_the_same_nodes(write):
    frame = pd.DataFrame({"source": [1, 2, 3], "target": [2, 3, None]}).dropna()
    assert read(write(frame.to_csv(index=False))) == as_text(Graph.from_edges(frame, True)) == edges("1 2, 2 3")
    assert read(write(lines("1.0 1.5 / 2.0 2"))) == edges("1.0 1.5, 2.0 2")


def test_the_names_that_polars_makes_up_are_a_header_above_words(write):
    assert read(write(pl.DataFrame([("a", "b"), ("b", "c")], orient="row").write_csv())) == edges("a b, b c")


def test_a_question_lists_the_names_in_a_commented_header(write):
    path = write(lines("#Interaction ID\tGene X\tGene Y\tAuthor / 103\t6416\t2318\tMarti / 117\t84\t88\tBang"))
    with pytest.raises(FormatError, match="1: 'Gene X'"):
        read(path)
    assert read(path, source=1, target=2) == edges("6416 2318, 84 88")


def test_a_line_of_counts_gets_advice_that_works(write):
    with pytest.raises(FormatError, match=r"line 1.*put # before a line that is no edge"):
        read(write(lines("4 2 / 0 1 5 / 1 2 7")))
    assert read(write(lines("#4 2 / 0 1 5 / 1 2 7"))) == edges("0 1 5, 1 2 7")


def test_lists_are_not_nodes(write):
    frame = pd.DataFrame({"node": ["a", "b"], "neighbours": [["b", "c"], []]})
    document = '{"nodes": [{"id": 1}, {"id": 2}],\n"links": [{"source": 1, "target": 2}]}'
    for table in (frame, write(frame.to_csv(index=False)), write(document, "g.json")):
        with pytest.raises(FormatError, match=r"holds lists.*from_adjlist"):
            read(table)
    assert read(write(lines("[1] [2] / [2] [3]"))) == edges("[1] [2], [2] [3]")


@pytest.mark.parametrize("text", ["node,neighbours / a,\"['b', 'c']\" / b,[]", "paper cites / 1 2 3 / 2"])
def test_an_adjacency_list_with_a_header_asks_and_is_then_read(write, text):
    path = write(lines(text))
    with pytest.raises(FormatError, match="header=True"):
        Graph.from_adjlist(path)
    assert as_text(Graph.from_adjlist(path, True, header=True)) in (edges("a b, a c"), edges("1 2, 1 3"))


def test_an_adjacency_list_may_have_brackets_or_be_a_frame_with_gaps(write):
    for table in (write(lines("1 [2, 3] / 2 [3]")), pd.DataFrame([[1, 2, 3], [2, 3, None]])):
        assert as_text(Graph.from_adjlist(table, True)) == edges("1 2, 1 3, 2 3")


def test_columns_that_a_table_or_a_matrix_cannot_have_are_refused(write):
    with pytest.raises(FormatError, match="which column is the weight"):
        Graph.from_edges(pd.DataFrame([[1, 2]]), weighted=True)
    with pytest.raises(FormatError, match="leave out source="):
        read(write(lines("%%MatrixMarket matrix coordinate pattern general / 2 2 1 / 1 2")), source=1, target=0)


def test_json_objects_are_not_nodes(write):
    path = write('{"source": "a", "target": {"id": 1}}\n{"source": "b", "target": {"id": 2}}\n')
    for make in (Graph.from_edgelist, Graph.from_adjlist):
        with pytest.raises(FormatError, match=r"not nodes|expected a node"):
            make(path)


def test_a_weight_that_only_late_rows_of_json_have_is_not_ignored(write):
    text = '{"source": 1, "target": 2}\n' * 60_000 + '{"source": 2, "target": 3, "weight": 5}\n'
    with pytest.raises(FormatError, match="only some rows from line"):
        read(write(text, "edges.jsonl"))
