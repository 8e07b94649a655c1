"""Build the tables and findings of a sweep's report."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence

from annotation.core import count_messages
from annotation.core.i18n import format_truncated_list
from annotation.core.i18n import make_message as _
from annotation.core.progress import Progress, ignore_progress
from disambig.evaluation.dataset import Dataset
from disambig.evaluation.report import Cell, Report, Table
from disambig.evaluation.significance import Difference
from disambig.evaluation.splits import Protocol
from disambig.evaluation.sweep import Sweep, Trial
from disambig.methods.contract import Method

MACRO_PRECISION_LABEL = _("Macro-average precision")
_SIGNIFICANCE_LEVEL = 0.05
_MAX_CHART_SERIES = 12


def run_grid_sweep(
    methods: Sequence[Method],
    dataset: Dataset,
    protocol: Protocol,
    progress: Progress = ignore_progress,
    attach_context: Callable[[Method], Method] = lambda method_class: method_class,
) -> Report:
    """Evaluate `methods`, the result of `expand_grid`, and compare each with a reference.

    The reference leaves the varied parameters at their defaults. `attach_context` sets a method's
    `context` and returns the method.
    """
    method_class, first_settings = type(methods[0]), methods[0].settings
    varied_parameters = [
        name for name in first_settings if len({method.settings[name] for method in methods}) > 1
    ]
    reference = method_class(
        **{name: value for name, value in first_settings.items() if name not in varied_parameters}
    )
    sweep = Sweep(map(attach_context, (*methods, reference)), dataset, protocol, progress)
    tables = []
    if varied_parameters:
        x_parameter = max(
            varied_parameters, key=lambda name: len({method.settings[name] for method in methods})
        )
        series_parameters = [name for name in varied_parameters if name != x_parameter]
        series: dict[str, list[Method]] = {}
        for method in methods:
            series.setdefault(
                format_settings(method, series_parameters) or method_class.name, []
            ).append(method)
        if len(series) <= _MAX_CHART_SERIES:
            x_values = [
                _format_setting(method, x_parameter) for method in next(iter(series.values()))
            ]
            title = _("{method} by {parameter}", method=method_class.name, parameter=x_parameter)
            tables.append(build_curves_table(sweep, "curves", title, x_parameter, x_values, series))
    title = _("Sweep of {method}", method=method_class.name)
    if varied_parameters:
        title = _(
            "Sweep of {method} over {parameters}",
            method=method_class.name,
            parameters=varied_parameters,
        )
    return build_sweep_report(sweep, title, [], tables, reference, varied_parameters)


def build_curves_table(
    sweep: Sweep,
    name: str,
    title: str,
    x_label: str,
    x_values: Sequence[object],
    series: Mapping[str, Sequence[Method]],
) -> Table:
    """Return a chart table of macro precision. Each of `series` has one method per x value."""
    rows: list[list[Cell]] = [
        [str(x), *(sweep[series_methods[index]].macro for series_methods in series.values())]
        for index, x in enumerate(x_values)
    ]
    return Table(name, title, [x_label, *series], rows, plots=MACRO_PRECISION_LABEL)


def build_sweep_report(
    sweep: Sweep,
    title: str,
    findings: list[str],
    tables: list[Table],
    reference: Method,
    varied_parameters: Sequence[str],
) -> Report:
    """Return a report of `findings` and `tables`, plus a table of all trials.

    Each trial is compared with `reference`. The best is marked, with a warning that its score is
    optimistic.
    """
    best = max(sweep.trials, key=lambda trial: trial.macro)
    selection_note = _("picked on the scored data")
    if sweep.scores_test_split:
        selection_note = _("picked on test data")
    has_multiple_trials = len(sweep.trials) > 1
    rows: list[list[Cell]] = []
    for trial in sweep.trials:
        is_reference = trial is sweep[reference]
        gain = (
            (None,) * 4
            if is_reference
            else sweep.compare_methods(reference, trial.method).compute_macro_difference()
        )
        remark = _("reference") if is_reference else ""
        if trial is best and has_multiple_trials:
            best_remark = _("best, {picked}", picked=selection_note)
            remark = (
                _("{first}; {second}", first=remark, second=best_remark) if remark else best_remark
            )
        name = _format_trial_name(trial, varied_parameters)
        rows.append([name, trial.macro, trial.micro, *gain, remark])
    settings_table = Table(
        "settings",
        _("Every setting"),
        [
            _("Setting"),
            _("Macro"),
            _("Micro"),
            _("Difference"),
            _("95% low"),
            _("95% high"),
            "p",
            _("Remark"),
        ],
        rows,
        _(
            "Differences in macro-average precision from the reference. The p values are not "
            "corrected for the number of settings."
        ),
    )
    scored = count_messages.format_instance_and_word_counts(len(sweep.words), len(set(sweep.words)))
    notes, setting_notes = _partition_notes(sweep.trials, varied_parameters)
    findings = [
        _("Scored on {data}: {scored}.", data=sweep.plan.description, scored=scored),
        *findings,
        *setting_notes,
    ]
    if has_multiple_trials:
        findings.append(
            _(
                "The best of {count} settings is {setting}, at {macro:.4f}. It was {picked}, so "
                "that figure is optimistic.",
                count=len(sweep.trials),
                setting=rows[sweep.trials.index(best)][0],
                macro=best.macro,
                picked=selection_note,
            )
        )
    trials = [trial.to_json() for trial in sweep.trials]
    return Report(title, findings, [*tables, settings_table], notes, trials)


def _partition_notes(
    trials: Sequence[Trial], varied_parameters: Sequence[str]
) -> tuple[list[str], list[str]]:
    """Return the notes that apply to every setting of a method, and the other notes.

    Each of the other notes is prefixed with the settings that it applies to.
    """
    trial_counts = Counter(trial.method.name for trial in trials)
    names_by_note: dict[tuple[str, str], list[str]] = defaultdict(list)
    for trial in trials:
        for note in trial.notes:
            names_by_note[trial.method.name, note].append(
                _format_trial_name(trial, varied_parameters)
            )
    general_notes, setting_notes = [], []
    for (method_name, note), names in names_by_note.items():
        if len(names) == trial_counts[method_name]:
            general_notes.append(note)
        else:
            setting_notes.append(
                _(
                    "Only for {settings}: {note}",
                    settings=format_truncated_list(names, 3),
                    note=note,
                )
            )
    return list(dict.fromkeys(general_notes)), setting_notes


def _format_trial_name(trial: Trial, varied_parameters: Sequence[str]) -> str:
    return f"{trial.method.name} {format_settings(trial.method, varied_parameters)}".strip()


def format_settings(method: Method, parameters: Sequence[str]) -> str:
    """Return "name=value" for each of `parameters` that `method` has."""
    return " ".join(
        f"{name}={_format_setting(method, name)}" for name in parameters if name in method.settings
    )


def _format_setting(method: Method, parameter: str) -> str:
    value = method.settings[parameter]
    if value is None:
        return "default"
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def describe_difference(first: str, second: str, gain: Difference) -> str:
    """Return a sentence that states whether `second` differs significantly from `first`.

    `gain` is their difference in macro-average precision.
    """
    statistics = _(
        "{value:+z.4f} (95% interval {low:+z.4f} to {high:+z.4f}, p = {p:.4f})",
        value=gain.value,
        low=gain.low,
        high=gain.high,
        p=gain.p,
    )
    if gain.p >= _SIGNIFICANCE_LEVEL:
        return _(
            "{second} does not differ significantly from {first}: {figures}.",
            second=second,
            first=first,
            figures=statistics,
        )
    if gain.value > 0:
        return _(
            "{second} is significantly better than {first}: {figures}.",
            second=second,
            first=first,
            figures=statistics,
        )
    return _(
        "{second} is significantly worse than {first}: {figures}.",
        second=second,
        first=first,
        figures=statistics,
    )
