"""Format a stored run's name, metrics and remarks for display."""

from collections.abc import Callable

from django.utils.text import slugify

from annotation.core import count_messages
from annotation.core.i18n import make_message as _
from annotation.core.i18n import make_plural_message as ngettext
from disambig.evaluation.calibration import Band
from disambig.evaluation.report import Table
from disambig.evaluation.signature import get_signature_hash
from disambig.methods import METHODS
from disambig.models import Run
from disambig.services.runs.staleness import uses_curated_dictionary

METRIC_TITLES = {
    "macro": _("Macro"),
    "precision": _("Precision"),
    "recall": _("Recall"),
    "f1": "F1",
    "coverage": _("Coverage"),
}
_GOLD_REMARKS: dict[str, Callable[[int], str]] = {
    "assisted": lambda n: ngettext(
        "The gold of {n:,} instance was made while a suggestion was showing, which can favour the "
        "method that suggested.",
        "The gold of {n:,} instances was made while a suggestion was showing, which can favour the "
        "method that suggested.",
        n,
    ),
    "model": lambda n: ngettext(
        "The gold of {n:,} instance is model-labelled.",
        "The gold of {n:,} instances is model-labelled.",
        n,
    ),
    "special": lambda n: ngettext(
        "Left out: {n:,} instance whose gold is a special tag.",
        "Left out: {n:,} instances whose gold is a special tag.",
        n,
    ),
    "retired": lambda n: ngettext(
        "Left out: {n:,} instance whose gold names only retired senses.",
        "Left out: {n:,} instances whose gold names only retired senses.",
        n,
    ),
}


def format_changed_parameters(run: Run) -> str:
    """Return "name=value" for each non-default parameter, fold count and seed of `run`."""
    if run.uploaded:
        return ""
    method = METHODS.get(run.method)
    defaults = {p.name: p.default for p in method.parameters} if method else {}
    changed = [
        f"{name}={value}" for name, value in run.parameters.items() if value != defaults.get(name)
    ]
    changed += [
        f"{name}={run.protocol[name]}" for name in ("folds", "seed") if run.protocol.get(name)
    ]
    return " ".join(changed)


def format_run_name(run: Run) -> str:
    if run.uploaded:
        return _("{system} (uploaded)", system=run.method)
    return f"{run.method} {format_changed_parameters(run)}".strip()


def format_file_prefix(*runs: Run) -> str:
    """Return the prefix of the names of downloads about `runs`, such as "svm-run-12-"."""
    return "".join(f"{slugify(f'{run.method} run {run.pk}', allow_unicode=True)}-" for run in runs)


def format_metrics(run: Run) -> list[tuple[str, str, str]]:
    """Return each metric's title, formatted value and formatted 95% interval."""
    intervals = {name: f"{low:.3f}–{high:.3f}" for name, (low, high) in run.intervals.items()}
    return [
        (title, f"{getattr(run, metric):.3f}", intervals.get(metric, ""))
        for metric, title in METRIC_TITLES.items()
    ]


def list_run_remarks(run: Run) -> list[str]:
    """Return the notes, evidence counts and gold remarks of `run` as messages."""
    return [*run.notes, *list_count_remarks(run)]


def list_count_remarks(run: Run) -> list[str]:
    """Return the evidence counts and gold remarks of `run` as messages."""
    method = METHODS.get(run.method)
    phrases = method.counted_evidence if method else {}
    count_messages = [
        _(
            "{count:,} of {total:,} {did}.",
            count=count,
            total=run.instances,
            did=phrases.get(key, key),
        )
        for key, count in run.tallies.items()
    ]
    return [*count_messages, *list_gold_remarks(run.gold_makeup)]


def list_gold_remarks(gold_counts: dict[str, int]) -> list[str]:
    """Return a message for each non-zero category in `gold_counts`, a run's `gold_makeup`."""
    return [
        remark(gold_counts[key]) for key, remark in _GOLD_REMARKS.items() if gold_counts.get(key)
    ]


def describe_scope(run: Run) -> str:
    """Return a message with the numbers of instances and words that `run` scored and excluded."""
    scored = count_messages.format_instance_and_word_counts(run.instances, run.words)
    if not run.left_out_words:
        return scored
    return _(
        "{scored}; {words} with one sense ({instances}) left out",
        scored=scored,
        words=count_messages.format_word_count(run.left_out_words),
        instances=count_messages.format_instance_count(run.left_out_instances),
    )


def get_run_dictionary_version(run: Run) -> str:
    """Return the dictionary hash of `run`, or "" unless it used the curated dictionary."""
    if not uses_curated_dictionary(run.method, run.parameters):
        return ""
    return get_signature_hash(run.signature, "dictionary")


def build_calibration_table(run: Run) -> Table | None:
    """Return the table of calibration bands, or None if `run` has none."""
    columns = [
        _("Confidence of at least"),
        _("Answers"),
        _("Share of instances"),
        _("Precision"),
        _("Expected"),
    ]
    rows = [
        [f"{band['threshold']:g}", *(band[field] for field in Band._fields[1:])]
        for band in run.calibration
    ]
    note = _("Expected is the mean confidence, which a well calibrated method's precision equals.")
    return (
        Table("calibration", _("If you accept by confidence"), columns, rows, note)
        if rows
        else None
    )
