import pytest

from cw2v.formats.labels import as_labels


@pytest.mark.parametrize(
    "text",
    [
        "a x y\nb x\n",
        "a\tx\nb\tx\na\ty\n",
        "node,labels\na,x,y\nb,x,\n",
        "Report;;\nClass;Node;Remarks\nx;a;ok\ny;a;ok\nx;b;\n",
    ],
)
def test_labels_as_people_save_them_read_alike(write, text):
    assert as_labels(write(text), {"a": 1, "b": 2}.get, "utf-8") == {1: ["x", "y"], 2: ["x"]}
