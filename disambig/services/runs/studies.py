"""Run, store and export studies."""

import io
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from django.contrib.auth.models import User
from django.template.loader import render_to_string
from django.urls import reverse

from annotation.core.i18n import make_message as _
from annotation.core.progress import Progress, ignore_progress
from annotation.errors import Refusal
from annotation.formats.writers import write_table
from annotation.models import Job, Project, Shard
from annotation.services.jobs import JobResult, start_job
from annotation.version import VERSION
from disambig.evaluation.report import Report, Table
from disambig.evaluation.splits import Protocol, plan_rounds
from disambig.methods import method_named
from disambig.methods.contract import Method
from disambig.models.runs import Study
from disambig.services.method_context import attach_method_context
from disambig.services.runs.snapshot import Snapshot, create_snapshot
from disambig.services.runs.summaries import list_gold_remarks

STUDY_TITLES = {
    "neighbours": _("Study neighbour sentences"),
    "collocations": _("Study the collocation dictionary"),
    "sweep": _("Sweep a method"),
    "curve": _("Draw learning curves"),
}
STUDY_KINDS = tuple(STUDY_TITLES)


@dataclass(frozen=True)
class StudyRequest:
    """The options of a study. The field names are stored as keys in `Study.request`."""

    kind: str
    methods: list[str] = field(default_factory=list)
    """Method names: one for a sweep, one or more for learning curves, none for a paper's study."""
    grid: dict[str, list[str]] = field(default_factory=dict)
    """The values of each parameter. Learning curves accept one value per parameter."""
    protocol: dict[str, Any] = field(default_factory=dict)
    training_only: bool = False
    """Exclude the test split and cross-validate the remainder, for unbiased parameter selection."""

    def build_methods(self) -> list[Method]:
        """Validate the request and return its configured methods: none for a paper's study."""
        from disambig.evaluation.sweep import expand_grid

        Protocol(**self.protocol)
        if self.kind in ("neighbours", "collocations"):
            if self.methods or self.grid:
                raise Refusal(_("A paper's study has its own methods and settings. Use a sweep."))
            return []
        if not self.methods or (self.kind == "sweep" and len(self.methods) > 1):
            raise Refusal(
                _("Choose one method to sweep.")
                if self.kind == "sweep"
                else _("Choose at least one method.")
            )
        configured_methods = [
            m for name in self.methods for m in expand_grid(method_named(name), self.grid)
        ]
        if self.kind == "curve" and len(configured_methods) > len(self.methods):
            raise Refusal(_("A learning curve takes one value of each parameter."))
        return configured_methods

    def build_report(self, snapshot: Snapshot, progress: Progress) -> Report:
        """Run the study on `snapshot`, and return its report."""
        from disambig.evaluation import learning_curves, papers, sweep_report

        last_fraction = 0.0

        def track_progress(fraction: float, step: str) -> None:
            nonlocal last_fraction
            progress(last_fraction := fraction, step)

        def attach_context(method: Method) -> Method:
            # Encoder steps are reported so that the job can be cancelled, but do not advance the
            # fraction.
            return attach_method_context(
                method, snapshot.project, lambda _, step: progress(last_fraction, step)
            )

        common_arguments = snapshot.dataset, Protocol(**self.protocol), track_progress
        if self.kind == "neighbours":
            return papers.run_neighbours_study(*common_arguments)
        if self.kind == "collocations":
            return papers.run_collocations_study(*common_arguments)
        if self.kind == "sweep":
            return sweep_report.run_grid_sweep(
                self.build_methods(), *common_arguments, attach_context
            )
        return learning_curves.compute_learning_curves(
            [*map(attach_context, self.build_methods())], *common_arguments
        )


def run_study(
    project: Project,
    request: StudyRequest,
    user: User | None = None,
    progress: Progress = ignore_progress,
) -> Study:
    """Run the study `request` on a snapshot of `project`, and store it."""
    request.build_methods()
    start_time = time.perf_counter()
    progress(0, _("Reading the gold labels"))
    snapshot = create_snapshot(project)
    if request.training_only:
        splits = {name: rows for name, rows in snapshot.dataset.splits.items() if name != "test"}
        snapshot = replace(
            snapshot,
            dataset=replace(snapshot.dataset, splits=splits),
            unusable_counts=Counter(
                {key: n for key, n in snapshot.unusable_counts.items() if key[1] != "test"}
            ),
        )
    report = request.build_report(snapshot, progress)
    plan = plan_rounds(snapshot.dataset, Protocol(**request.protocol), learns=False)
    report.notes.extend(list_gold_remarks(snapshot.count_gold_categories(plan)))
    background_shards = project.shards.exclude(kind=Shard.Kind.SNIPPETS)
    if request.kind == "collocations" and not background_shards.exists():
        report.notes.append(
            _(
                "PMI comes from the instances' own sentences, which were picked for their targets. "
                "Import background text to count it as the paper does."
            )
        )
    if request.training_only:
        report.findings.insert(0, _("The test split was set aside."))
    return Study.objects.create(
        project=project,
        user=user,
        title=report.title,
        request=asdict(request),
        gold_version=snapshot.gold_version,
        report=asdict(report),
        seconds=time.perf_counter() - start_time,
    )


def start_study_job(project: Project, user: User, request: StudyRequest) -> Job:
    """Start a job that runs the study `request`."""
    return start_job(project, user, STUDY_TITLES[request.kind], "study", request=asdict(request))


def run_study_job(job: Job, progress: Progress, request: dict[str, Any]) -> JobResult:
    """Job: run a study. `request` holds the fields of `StudyRequest`."""
    study = run_study(job.project, StudyRequest(**request), job.user, progress)
    return JobResult(
        _("Finished."), next_url=reverse("disambig:study", args=[job.project_id, study.pk])
    )


def render_html_report(study: Study) -> str:
    """Return the report of `study` as a self-contained HTML document."""
    context = {"study": study, "report": Report.from_dict(study.report), "version": VERSION}
    return render_to_string("runs/report.html", context)


def export_table(table: Table, suffix: str) -> bytes:
    """Return `table` as file content. `suffix` is "csv", "tex" or, if it has a chart, "svg"."""
    if suffix == "csv":
        file = io.BytesIO()
        write_table("csv", table.columns, table.rows, file)
        return file.getvalue()
    return (table.render_latex() if suffix == "tex" else table.render_chart()).encode()


def iter_study_files(study: Study) -> Iterator[tuple[str, bytes]]:
    """Yield the name and content of the HTML report, and of each table in each of its formats."""
    yield "report.html", render_html_report(study).encode()
    for table in Report.from_dict(study.report).tables:
        for suffix in table.suffixes:
            exported_table = table.parse_signed_numbers() if suffix == "csv" else table
            yield f"{table.name}.{suffix}", export_table(exported_table, suffix)
