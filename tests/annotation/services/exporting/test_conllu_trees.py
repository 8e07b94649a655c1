"""CoNLL-U keeps fine tags, heads, relations, spacing and metadata in both directions."""

import io

from nltk.parse import DependencyGraph

from annotation.services.exporting.registry import Export
from annotation.text.model import Tokens
from annotation.text.optional_columns import HEAD
from tests.support.files import make_instance_row

TREEBANK = r"""# newdoc id = d
# meta::title = 通话
# meta::date = 2001-02-03
# sent_id = d1.s1
# text = 他 | 打电话\。
1→他→他→PRON→PRP→_→2→nsubj→_→SpacesAfter=\s\p\s
2→打电话→打电话→VERB→VV→_→0→root→_→SpacesAfter=\\
3→。→。→PUNCT→.→_→2→punct→_→_

""".replace("→", "\t")


def export_conllu(project, what):
    Export(project, what, "conllu").write(file := io.BytesIO())
    return file.getvalue().decode()


def test_treebank_is_exported_unchanged(project, importer):
    importer("articles", TREEBANK, "a.conllu")
    sentence = project.documents.get().sentences.get()
    assert sentence.text == "他 | 打电话\\。\n"
    assert Tokens.from_bytes(sentence.tokens).get_column(HEAD) == [1, 0, -1]
    assert export_conllu(project, "articles") == TREEBANK


def test_token_split_by_an_instance_stays_in_one_tree(project, importer):
    importer("articles", TREEBANK, "a.conllu")
    importer("instances", [make_instance_row("他 | [打]电话\\。", "call", document="d")])
    lines = [line for line in export_conllu(project, "instances").splitlines() if "\t" in line]
    graph = DependencyGraph(lines, cell_separator="\t", top_relation_label="root")
    assert str(graph.tree()) == "(打 他 电话 。)"


def test_head_outside_of_its_sentence_is_dropped(project, importer):
    importer("articles", TREEBANK.replace("\t2\tpunct", "\t9\tpunct"), "a.conllu")
    assert "\t_\t_\tpunct" in export_conllu(project, "articles")
