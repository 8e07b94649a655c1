"""Set a project's analyser, and bring its stored text up to that analyser."""

from collections import Counter
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db.models import Count, Sum

from annotation.core.i18n import format_list, join_sentences
from annotation.core.i18n import make_message as _
from annotation.core.i18n import make_plural_message as ngettext
from annotation.core.progress import Progress, ignore_progress, scale_progress
from annotation.db.locks import acquire_project_lock
from annotation.errors import Refusal
from annotation.models import Event, EventAction, Import, Job, Project, Sentence, Shard
from annotation.services.collocations.suggestions import refresh_dictionary_suggestions
from annotation.services.corpus.analysers import get_analyser_config, get_pipeline_registry
from annotation.services.importing.context import ImportContext
from annotation.services.importing.recovery import recover_project
from annotation.services.jobs import JobResult, start_job
from annotation.services.search.indexing import schedule_search_indexes
from annotation.text.analyser_config import ANALYSER_NAMES, SPACY, AnalyserConfig
from annotation.text.pipeline_registry import check_language, describe_missing_pipeline

MAX_PARSED_TOKENS = 200_000
"""Up to this many tokens of a project are parsed at once. The rest is parsed word by word."""
_MIN_TOKENS_PER_SENTENCE = 10


class AnalyserStatus(NamedTuple):
    """A project's analyser, and how much of its text has been through it."""

    analyser: str
    pipeline: str
    tokens: int
    parsed_tokens: int
    """The tokens of the imports that the pipeline has parsed whole."""
    pending_imports: int
    """The number of imports that have not been analysed under the current setting."""
    problem: str
    """Why the pipeline cannot be loaded on this server, or ""."""

    @property
    def summary(self) -> str:
        name = f"{self.analyser} ({self.pipeline})" if self.pipeline else self.analyser
        is_on_demand = bool(self.pipeline) and self.parsed_tokens < self.tokens
        on_demand_message = _(
            "{parsed:,} of {total:,} tokens are parsed. In the rest, a word's sentences are parsed "
            "when its relations are first shown.",
            parsed=self.parsed_tokens,
            total=self.tokens,
        )
        pending_message = ngettext(
            "The text of {n:,} import has not been analysed with this setting and word list yet.",
            "The text of {n:,} imports has not been analysed with this setting and word list yet.",
            self.pending_imports,
        )
        return join_sentences(
            _("The analyser is {name}.", name=name),
            self.problem or (on_demand_message if is_on_demand else ""),
            pending_message if self.pending_imports and not self.problem else "",
        )


class _PlannedImport(NamedTuple):
    source_import: Import
    config: AnalyserConfig
    """The configuration that its text must get."""
    token_count: int

    @property
    def is_pending(self) -> bool:
        stored = self.source_import
        return (stored.analysis_key, stored.analysis_step) != (self.config.key, None)

    def analyse_text(self, progress: Progress) -> None:
        from annotation.services.importing.reanalysis import ImportReanalysis

        ImportReanalysis(self.source_import, self.config, progress).run_steps()


def get_analyser_status(project: Project) -> AnalyserStatus:
    config = get_analyser_config(project)
    plan = _plan_imports(project, config)
    return AnalyserStatus(
        project.analyser or ANALYSER_NAMES[project.language][0],
        project.pipeline,
        sum(item.token_count for item in plan),
        sum(item.token_count for item in plan if item.config.pipeline and not item.is_pending),
        sum(item.is_pending for item in plan),
        describe_missing_pipeline(config.pipeline) if config.pipeline else "",
    )


def validate_analyser(project: Project, name: str, pipeline_name: str = "") -> str:
    """Return the name of the pipeline that the analyser `name` would use, or "" if it uses none.

    Raises `Refusal` if `project` cannot have that analyser on this server.
    """
    if name not in (names := ANALYSER_NAMES[project.language]):
        raise Refusal(
            _(
                'There is no analyser "{name}" for {language}. Choose from: {names}.',
                name=name,
                language=project.language,
                names=format_list(names),
            )
        )
    if name != SPACY:
        if pipeline_name:
            raise Refusal(_("Only the analyser spacy takes a pipeline."))
        return ""
    registry = get_pipeline_registry()
    pipeline = registry.get_pipeline(
        pipeline_name or project.pipeline or registry.get_default_name(project.language)
    )
    if problem := describe_missing_pipeline(pipeline):
        raise Refusal(problem)
    check_language(pipeline, project.language)
    return pipeline.name


def set_analyser(
    project: Project,
    name: str,
    pipeline_name: str = "",
    parse_all: bool = False,
    progress: Progress = ignore_progress,
) -> AnalyserStatus:
    """Give `project` the analyser `name`, and analyse its raw text again where that is needed.

    Repeating an interrupted call resumes it. `parse_all` lifts the limit `MAX_PARSED_TOKENS`.
    """
    if pipeline_name := validate_analyser(project, name, pipeline_name):
        # A pipeline that fails to load must not become the project's.
        progress(0, _("Checking {name}", name=pipeline_name))
        get_pipeline_registry().add_pipeline(pipeline_name)
    with acquire_project_lock(project.name):
        recover_project(project.name)
        stored_name = "" if name == ANALYSER_NAMES[project.language][0] else name
        Project.objects.filter(pk=project.pk).update(analyser=stored_name, pipeline=pipeline_name)
        project.refresh_from_db()
        plan = _plan_imports(project, get_analyser_config(project), parse_all)
        pending = [item for item in plan if item.is_pending]
        total_count, done_count = sum(item.token_count for item in pending), 0
        for item in pending:
            start, done_count = done_count / total_count, done_count + item.token_count
            item.analyse_text(scale_progress(progress, start, done_count / total_count))
        project.refresh_from_db()
        detail = {"analyser": name, "pipeline": pipeline_name}
        Event.objects.create(project=project, action=EventAction.SET_ANALYSER, detail=detail)
    refresh_dictionary_suggestions(project)
    schedule_search_indexes(project)
    return get_analyser_status(project)


def parse_new_import(context: ImportContext, progress: Progress) -> None:
    """Parse the text that an import has just segmented, if the project is still small."""
    config = get_analyser_config(project := context.project)
    if not config.pipeline:
        return
    for item in _plan_imports(project, config):
        if item.source_import == context.source_import:
            if problem := describe_missing_pipeline(config.pipeline):
                context.report.notes.append(join_sentences(_("The text was not parsed."), problem))
            elif item.is_pending:
                item.analyse_text(progress)
                project.refresh_from_db()


def _plan_imports(
    project: Project, config: AnalyserConfig, parse_all: bool = False
) -> list[_PlannedImport]:
    """List the imports that have text, oldest first. Those that fit the limit get the pipeline.

    An import whose parsing has begun keeps the pipeline, whatever its size.
    """
    shards = project.shards.exclude(kind=Shard.Kind.PAIRS)
    token_counts = Counter(dict(shards.values_list("source_import").annotate(Sum("size"))))
    # Articles that repeat background text have sentences but no shard.
    unsharded = project.imports.filter(kind__in=("articles", "instances")).exclude(
        pk__in=shards.values("source_import")
    )
    sentences = Sentence.objects.filter(document__source_import__in=unsharded).order_by()
    for pk, count in sentences.values_list("document__source_import").annotate(Count("pk")):
        token_counts[pk] = count * _MIN_TOKENS_PER_SENTENCE
    plan, parsed_count = [], 0
    for source_import in project.imports.defer("journal", "files").order_by("pk"):
        if token_count := token_counts[source_import.pk]:
            is_parsed = (
                parse_all
                or source_import.analysis_key == config.key
                or parsed_count + token_count <= MAX_PARSED_TOKENS
            )
            parsed_count += token_count * is_parsed
            import_config = config if is_parsed else config.segmenter_config
            plan.append(_PlannedImport(source_import, import_config, token_count))
    return plan


def start_analyser_job(
    project: Project, user: User, analyser: str, pipeline: str = "", parse_all: bool = False
) -> Job:
    """Start a job that calls `set_analyser`. Raises `Refusal` as `validate_analyser` does."""
    arguments = {
        "analyser": analyser,
        "pipeline": validate_analyser(project, analyser, pipeline),
        "parse_all": parse_all,
    }
    title = _("Analyse the text with {name}", name=analyser)
    return start_job(project, user, title, "set_analyser", **arguments)


def run_analyser_job(
    job: Job, progress: Progress, analyser: str, pipeline: str, parse_all: bool
) -> JobResult:
    """Job entry point for `set_analyser`."""
    return JobResult(set_analyser(job.project, analyser, pipeline, parse_all, progress).summary)
