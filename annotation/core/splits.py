"""Describe the splits that a run on the test split ignores."""

from collections.abc import Mapping

from annotation.core.count_messages import format_instance_count
from annotation.core.i18n import format_truncated_list
from annotation.core.i18n import make_message as _


def describe_unused_splits(instance_counts: Mapping[str, int]) -> list[str]:
    """Return a note on the splits of `instance_counts` other than train and test, if it has any."""
    splits = [
        _('"{split}" ({instances})', split=split, instances=format_instance_count(count))
        for split, count in instance_counts.items()
        if count and split not in ("train", "test")
    ]
    note = _(
        'A run trains on the split "train" and scores "test". Only cross-validation uses: '
        "{splits}.",
        splits=format_truncated_list(splits),
    )
    return [note] if splits else []
