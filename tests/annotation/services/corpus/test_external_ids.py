"""Tests of the unique instance ids in exports."""

from annotation.models import Instance
from annotation.services.corpus.external_ids import get_instance_external_ids
from tests.support.files import make_instance_row


def test_external_id_is_the_source_id_only_if_unique(project, importer):
    source_ids = ("one", "a b", "a_b", "c\td", "")
    rows = [
        make_instance_row(f"{number}他[打]人", id=name) for number, name in enumerate(source_ids)
    ]
    importer("instances", [*rows, rows[-1] | {"lemma": "殴打"}])
    shuffle_keys = [
        f"{shuffle_key:012x}"
        for shuffle_key in Instance.objects.order_by("pk").values_list("shuffle_key", flat=True)
    ]
    importer("instances", [make_instance_row("她[打]水", id=f"id~{shuffle_keys[4]}")])

    external_ids = [name for _, name in sorted(get_instance_external_ids(project).items())]

    assert external_ids[:4] == ["one", f"a_b~{shuffle_keys[1]}", f"a_b~{shuffle_keys[2]}", "c_d"]
    assert (
        {name[:15] for name in external_ids[4:]} == {external_ids[6]} == {f"id~{shuffle_keys[4]}"}
    )
    assert len(set(external_ids)) == 7
