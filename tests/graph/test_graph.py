import networkx as nx
import numpy as np
import pytest

from cw2v import CorpusError, FormatError, Graph

CLEAN = "007 7 1.5\n7 12345678901234567890 2\n007 0 3\n"
EDGES = [("007", "7", 1.5), ("007", "0", 3), ("7", "12345678901234567890", 2)]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "# a comment\n% another\n\n" + CLEAN.replace(" ", "\t"),
        "\ufeffsource,target,weight\r\n" + CLEAN.replace(" ", ",").replace("\n", "\r\n") + ",,\r\n",
        "sep=;\nVon;Nach;Weight\n" + CLEAN.replace(" ", ";").replace(".", ","),
        '"' + CLEAN.replace(" ", '", "').replace("\n", '"\n"')[:-1],
        " " + CLEAN.replace(" ", "   ").rstrip(),
        "007 7\t1.5\n7 12345678901234567890\t2\n007 0\t3\n",
        "Id,Target,Source,Type,Weight\n1,7,007,x,1.5\n2,12345678901234567890,7,x,2\n3,0,007,x,3\n",
        "007 7 {'weight': 1.5}\n7 12345678901234567890 {'a': 1, 'weight': 2}\n007 0 {'weight': 3}\n",
    ],
)
def test_an_edge_list_as_people_save_it_reads_as_the_clean_one(write, text):
    assert Graph.from_edgelist(write(text), directed=True).edges() == EDGES


@pytest.mark.parametrize(
    ("text", "nodes"),
    [
        ("source,target\na,b\n", ["a", "b"]),
        ("node_1 node_2\na b\n", ["a", "b"]),
        ("cited;citing\n1;2\n", ["1", "2"]),
        ("from to\nto be\n", ["from", "to", "be"]),
        ("1 2\n3 4\n", ["1", "2", "3", "4"]),
        ('"Smith, J" "O Neil"\n"O Neil" x\n', ["Smith, J", "O Neil", "x"]),
        ("New York\tRome\nRome\tSan José\n", ["New York", "Rome", "San José"]),
    ],
)
def test_headers_are_told_from_edges(write, text, nodes):
    assert Graph.from_edgelist(write(text)).nodes == nodes


@pytest.mark.parametrize(
    ("text", "message", "remedy"),
    [
        ("a b 1\nb c -1\n", "line 2: a weight must be", {"weighted": False}),
        ("a b 1\n\nb c nan\n", "line 3: a value is missing.*weighted=False", {"weighted": False}),
        ("a b 1\nb c 2020_01\n", "line 2: a weight must be", {"weighted": False}),
        ("a b 1\nb c\n", "line 2: expected 3 cells.*weighted=False", {"weighted": False}),
        ("a b 1 1999\nb c 1 2000\n", "which column is the weight.*weighted=", {"weighted": True}),
        ("source,target,year\na,b,1999\nb,c,2000", "'year' a weight", {"weighted": False}),
        ("buyer,seller\na,b\nb,c\n", "Is that a header", {"header": True}),
        ("a;b;1,250\nb;c;3\n", "line 1: 1,250 may be thousands", {"weighted": False}),
        ("a,b\n,c\n", "line 2: a value is missing", None),
        ('a b\n"b c\nd e\n', "line 2: a quotation mark", None),
        ("# nothing\n", "no edges", None),
    ],
)
def test_a_bad_or_ambiguous_list_is_refused_and_the_remedy_works(write, text, message, remedy):
    with pytest.raises(FormatError, match=message):
        Graph.from_edgelist(write(text))
    if remedy:
        assert Graph.from_edgelist(write(text), **remedy).nodes == ["a", "b", "c"]


def test_a_header_alone_is_no_graph(write):
    with pytest.raises(FormatError, match="no edges"):
        Graph.from_edgelist(write("source,target\n"), header=True)


def test_a_line_of_unclosed_braces_does_not_stall(write):
    with pytest.raises(FormatError, match="line 2"):
        Graph.from_edgelist(write("a b {}\n" + "{'weight': 1," * 9000))


def test_repeats_make_one_edge_with_the_largest_weight_and_zero_makes_none():
    assert Graph.from_edges([(1, 2), (2, 1), (1, 2), (3, 3)]).edges() == [(1, 2, 1), (3, 3, 1)]
    with pytest.warns(UserWarning, match="largest"):
        graph = Graph.from_edges([(1, 2, 3), (2, 1, 5), (2, 3, 0)])
    assert (graph.nodes, graph.edges()) == ([1, 2, 3], [(1, 2, 5)])
    assert Graph.from_edges([(1, 2, 3), (2, 1, 5)], directed=True).edge_count == 2


def test_arrays_networkx_and_scipy_give_the_same_graph():
    edges = [(0, 1, 2.5), (1, 2, 1), (2, 0, 4)]
    network = nx.DiGraph()
    network.add_weighted_edges_from(edges)
    array = np.array(edges)
    graphs = [
        Graph.from_edges(array, True),
        Graph.from_edges(array[:, :2].astype(int), True, weights=array[:, 2]),
        Graph.from_networkx(network),
        Graph.from_scipy(nx.to_scipy_sparse_array(network)),
    ]
    for graph in graphs:
        assert (graph.edges(), graph.directed, type(graph.nodes[0])) == (edges, True, int)
    assert Graph.from_networkx(nx.grid_2d_graph(1, 2)).edges() == [((0, 0), (0, 1), 1)]


@pytest.mark.parametrize(
    "edges",
    [[(1, 2), (1, None)], [(1, 2), (1, 2, -1)], [(1, 2), "ab"], [(1, 2), (1,)], [(1, 2), (1, 2, "x")],
     np.array([[1, 2], [np.nan, 1]]), np.array([[1, 2], [2.0**60, 1]]), np.array([[1, 2, 1], [1, 3, np.nan]])],
)  # fmt: skip
def test_a_bad_edge_is_refused_with_its_number(edges):
    with pytest.raises(CorpusError, match="edge 2"):
        Graph.from_edges(edges)
