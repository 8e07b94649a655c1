"""The groups in which a sense's collocations are printed."""

from annotation.text.dictionary import EntryCollocation, EntrySense, Example


def make_collocation(collocate, pattern, *example_texts):
    examples = list(map(Example, example_texts))
    return EntryCollocation(
        collocate, "right", pattern, f"打{collocate}", examples=examples, relation=pattern
    )


def test_form_judged_under_two_patterns_is_printed_once_with_all_its_examples():
    collocations = [
        make_collocation("电话", "object", "他打电话。"),
        make_collocation("球", "compound"),
        make_collocation("电话", "compound", "他打电话。", "别打电话。"),
    ]
    groups = EntrySense("1", collocations=collocations).iter_printed_groups()
    assert [
        (relation, item.written_form, [example.text for example in item.examples])
        for relation, items in groups
        for item in items
    ] == [("object", "打电话", ["他打电话。", "别打电话。"]), ("compound", "打球", [])]
    assert len(collocations[0].examples) == 1
