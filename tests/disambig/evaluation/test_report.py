"""Report tables, charts and score breakdowns."""

from xml.etree import ElementTree

from disambig.evaluation.breakdown import group_words
from disambig.evaluation.charts import Bar, Vertex, render_bar_chart, render_graph
from disambig.evaluation.report import Table


def extract_svg_texts(svg):
    return [node.text for node in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def test_latex_escapes_user_text():
    rows = [[r"\input{x} 5% & a_b", 0.5, 3], ["[1]\n\n*", None, -0.00001]]
    latex = Table("t", "PMI ≥ 1", ["Word", "#1", "n"], rows).render_latex()
    assert latex.splitlines()[2:9] == [
        r"\begin{tabular}{lrr}",
        r"\hline",
        r"Word & \#1 & n \\",
        r"\hline",
        r"\textbackslash{}input\{x\} 5\% \& a\_b & 0.5000 & 3 \\",
        r"{[}1{]} {*} & -- & 0.0000 \\",
        r"\hline",
    ]
    assert r"\caption{PMI $\geq$ 1.}" in latex


def test_table_chart_labels_both_axes_and_each_series():
    table = Table("t", "Title", ["Window", "k = 1"], [["1", 0.2], ["2", 0.4]], plots="Precision")
    assert {"Window", "Precision", "k = 1", "1", "2"} <= set(
        extract_svg_texts(table.render_chart())
    )


def test_bar_chart_shows_labels_and_values():
    chart = render_bar_chart("Macro", [Bar("<b>&", 0.25, (0.2, 0.3), muted=False)])
    assert {"Macro", "<b>&", "0.250"} <= set(extract_svg_texts(chart))


def test_only_cross_sentence_edges_are_dashed():
    vertices = [Vertex("sense 1", 0.5, 0, 1), Vertex("<near>", 0.3, 0), Vertex("far", 0.2, 4)]
    svg = ElementTree.fromstring(render_graph(vertices, [(0, 1, 2.0), (1, 2, 1.0)]))
    dashed = {path[0].text: "stroke-dasharray" in path.attrib for path in svg.findall("{*}path")}
    assert dashed == {
        "sense 1 – <near>: 2.00": False,
        "<near> – far: 1.00": True,
        "Within a sentence": False,
        "Across sentences": True,
    }


def test_words_fall_into_one_group_of_each_aspect():
    words = [
        {"pos": pos, "senses": senses, "labels": labels, "instances": 2}
        for pos, senses, labels in (("NOUN", 2, 0), ("NOUN", 5, 19), ("", 11, 20))
    ]
    assert [(g.aspect, g.name, g.instance_count) for g in group_words(words, held_out=True)] == [
        ("Part of speech", "any", 2),
        ("Part of speech", "noun", 4),
        ("Senses", "2", 2),
        ("Senses", "4–5", 2),
        ("Senses", "11 or more", 2),
        ("Training labels", "0", 2),
        ("Training labels", "5–19", 2),
        ("Training labels", "20–49", 2),
    ]
