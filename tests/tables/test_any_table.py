"""Tables with random separators, quoting, headers and column orders."""

import csv
import io
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cw2v import Corpus, Graph
from cw2v.errors import TableError

WORDS = st.text("abcé北,;|\"'# ", min_size=1, max_size=5).map(str.strip).filter(lambda word: word and word[:2] != "# ")
NAMES = st.sampled_from([st.integers(0, 9).map(str), st.integers(100, 105).map("n{}".format), WORDS])
HEADERS = [("source", "target", "weight"), ("node1", "node2", "Weight"), ("buyer", "seller", "amount")]
OTHERS = {"note": st.text('ab ,;"\n', max_size=6), "year": st.integers(1990, 2020), "id": None}


@st.composite
def tables(draw):
    """(text, rows, truth): the rows are (source, target, weight), and `truth` has the right value of each option."""
    names = draw(NAMES)
    pairs = draw(st.lists(st.tuples(names, names), min_size=4, max_size=12, unique=True))
    rows = [(*pair, draw(st.integers(1, 99)) + 0.5) for pair in pairs]
    has_header, header = draw(st.booleans()), draw(st.sampled_from(HEADERS))
    columns = dict(zip(header, zip(*rows, strict=True), strict=True))
    for name in draw(st.lists(st.sampled_from(list(OTHERS)), unique=True, max_size=2)):
        columns[name] = [number if name == "id" else draw(OTHERS[name]) for number in range(len(rows))]
    order = draw(st.permutations(list(columns)))
    if not has_header or header[0] == "buyer":  # Then nothing but their order tells the two ends apart.
        places = iter(header)
        order = [next(places) if name in header else name for name in order]
    delimiter = draw(st.sampled_from(",;\t| "))
    quoting = draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]))
    quoting = csv.QUOTE_NONNUMERIC if delimiter == " " else quoting  # Spaces cannot mark an empty cell.
    writer = csv.writer(text := io.StringIO(), delimiter=delimiter, quoting=quoting)
    writer.writerows([order] * has_header + list(zip(*(columns[name] for name in order), strict=True)))
    chosen = header if has_header else map(order.index, header)
    truth = dict(zip(("source", "target", "weight"), chosen, strict=True))
    return (
        text.getvalue(),
        rows,
        truth | {"header": has_header, "delimiter": delimiter, "quoted": True, "comments": False},
    )


def following_advice(read, truth):
    """Give only the options that the errors name."""
    options = {}
    while True:
        try:
            return read(**options)
        except TableError as error:
            advised = {name: truth[name] for name in re.findall(r"(\w+)=", str(error)) if name in truth}
            if advised.keys() <= options.keys():
                raise
            options |= advised


@pytest.mark.parametrize(
    "text", [';,;,1.5,\na,;;,1.5,\n#,;,1.5,\n#,a,1.5,"\n;"\n', 'a\tb\t"\n"\t1\nb\tc\t\t2\nc\ta\t\t3\n']
)
def test_the_rest_of_a_quoted_cell_does_not_sway_the_delimiter(write, text):
    options = {"source": 0, "target": 1, "weighted": False}
    truth = {"delimiter": "\t" if "\t" in text else ",", "header": False, "comments": False, "quoted": True}
    graph = following_advice(lambda **more: Graph.from_edgelist(write(text), True, **options | more), truth)
    rows = csv.reader(io.StringIO(text), delimiter=truth["delimiter"])
    assert sorted(edge[:2] for edge in graph.edges()) == sorted((row[0], row[1]) for row in rows)


@pytest.mark.parametrize(
    "text",
    [
        '#a,b,1,"x\n\ny"\nb,c,2,\nc,d,3,z\n',
        'b,c,2,\nc,d,3,z\n#a,b,1,"x\ny"\n',
        '"b" "c" 2 ""\n"c" "d" 3 ""\n"#a" "b" 1 "x"\n',
    ],
)
def test_a_note_of_several_lines_or_none_leaves_its_edge_whole(write, text):
    graph = Graph.from_edgelist(write(text), True, source=0, target=1, weight=2, comments=False)
    assert sorted(graph.edges()) == [("#a", "b", 1), ("b", "c", 2), ("c", "d", 3)]


def test_a_marked_line_that_opens_a_quote_is_asked_about(write):
    path = write('#a,#b,1\nx,#b,1\n#todo,"fix\nx,y,1\nz,tv 12",1\n')
    with pytest.raises(TableError, match=r"line 3: .* a comment or a row"):
        Graph.from_edgelist(path)
    assert len(list(Graph.from_edgelist(path, comments=True).edges())) == 3


@pytest.mark.usefixtures("splitter")
@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(table=tables())
def test_a_table_is_read_exactly_or_refused_with_a_remedy_that_works(write, table):
    text, rows, truth = table
    path = write(text)
    graph = following_advice(lambda **options: Graph.from_edgelist(path, True, **options), truth)
    assert sorted(graph.edges()) == sorted(rows)
    columns = truth["source"], truth["target"], truth["weight"]
    layout = {name: truth[name] for name in ("header", "delimiter", "quoted")}
    corpus = following_advice(lambda **options: Corpus.from_table(path, *columns, **options), layout)
    by_weight = sorted(rows, key=lambda row: row[2])
    groups = dict.fromkeys(row[0] for row in rows)
    assert list(corpus) == [[item for user, item, _ in by_weight if user == group] for group in groups]
