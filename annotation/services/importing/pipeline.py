"""Run the stages of an import: read and validate everything, and only then write rows.

Rows are written in short transactions, so that members can save labels concurrently. The `Import`
row is unfinished until the last transaction, and an unfinished import is always rolled back.
"""

from collections.abc import Callable
from contextlib import ExitStack, closing

from django.contrib.auth.models import User
from django.db.models import Max

from annotation.core.garbage_collection import disable_gc
from annotation.core.i18n import make_message as _
from annotation.core.progress import Progress, ignore_progress, scale_progress
from annotation.db.locks import acquire_project_lock
from annotation.errors import Refusal
from annotation.models import Event, Import, Project, Shard
from annotation.services.collocations.suggestions import refresh_dictionary_suggestions
from annotation.services.collocations.written_forms import refresh_default_forms
from annotation.services.corpus.analysers import get_analyser_config
from annotation.services.importing.analyser_choice import parse_new_import
from annotation.services.importing.analysis_pool import AnalysisPool
from annotation.services.importing.background_corpus import BackgroundCorpusBuilder
from annotation.services.importing.collocations import prepare_collocations
from annotation.services.importing.context import ImportContext, ImportReport, ImportRequest
from annotation.services.importing.documents import DocumentWriter
from annotation.services.importing.inventory import prepare_inventory
from annotation.services.importing.pending_shards import (
    PendingShardDirectories,
    track_pending_shards,
)
from annotation.services.importing.planning import ImportPlan
from annotation.services.importing.reading import iter_records
from annotation.services.importing.recovery import recover_project, roll_back_on_failure
from annotation.services.importing.spool import ImportSpool
from annotation.services.importing.user_dictionary import prepare_user_dictionary
from annotation.services.projects.creation import create_project
from annotation.services.search.indexing import schedule_search_indexes

_READING_PROGRESS_FRACTION = 0.4

_StoreFunction = Callable[[Progress], None]


def import_files(
    project: str | Project,
    request: ImportRequest,
    language: str = "",
    user: User | None = None,
    progress: Progress = ignore_progress,
) -> ImportReport:
    """Import the files of `request` into `project`, and return the report.

    If `project` is a name that no project has, one is created in `language`, with `user` as its
    owner. A failed import is rolled back.
    """
    name = project.strip() if isinstance(project, str) else project.name
    with acquire_project_lock(name), track_pending_shards() as pending_directories:
        recover_project(name)
        context = ImportContext(
            _get_or_build_project(name, language) if isinstance(project, str) else project, request
        )
        with roll_back_on_failure(name), ExitStack() as resources, disable_gc():
            store = _prepare_import(
                context,
                resources,
                pending_directories,
                scale_progress(progress, 0, _READING_PROGRESS_FRACTION),
            )
            progress(_READING_PROGRESS_FRACTION, _("Saving"))
            _store_import(
                context, store, user, scale_progress(progress, _READING_PROGRESS_FRACTION, 1)
            )
    if not request.dry_run:
        # Otherwise the next export of a large dictionary would have to search the corpus.
        refresh_default_forms(context.project)
    return context.report


def _get_or_build_project(name: str, language: str) -> Project:
    project = Project.objects.filter(name=name).first()
    if project is None and not language:
        raise Refusal(
            _(
                'There is no project named "{name}" yet. To create it, add --lang zh|ja|en.',
                name=name,
            )
        )
    if project and language and language != project.language:
        raise Refusal(
            _(
                '"{name}" is a project in {actual}, not {given}.',
                name=name,
                actual=project.language,
                given=language,
            )
        )
    return project or Project(name=name, language=language)


def _prepare_import(
    context: ImportContext,
    resources: ExitStack,
    pending_directories: PendingShardDirectories,
    progress: Progress,
) -> _StoreFunction:
    """Validate and analyse the input, and return a function that stores the result."""
    kind = context.request.kind
    if kind in ("articles", "instances"):
        spool = resources.enter_context(closing(ImportSpool()))
        plan = ImportPlan(
            context,
            spool,
            resources.enter_context(closing(AnalysisPool(pending_directories.allocate_directory))),
        )
        plan.build_parts(progress)
        return lambda progress: DocumentWriter(context, plan).store_documents(progress)
    records = iter_records(context, progress)
    if kind == "inventory":
        return prepare_inventory(context, records)
    if kind == "collocations":
        return prepare_collocations(context, records)
    if kind == "wordlist":
        return prepare_user_dictionary(context, (record for _, record in records))
    builder = BackgroundCorpusBuilder(
        context.project,
        get_analyser_config(context.project),
        pending_directories.allocate_directory,
    )
    builder.add_records(records)
    context.shards += builder.shards
    context.report.added["background document"] += builder.new_document_count
    context.report_existing_documents(builder.existing_document_count)
    return lambda _: None


def _store_import(
    context: ImportContext, store: _StoreFunction, user: User | None, progress: Progress
) -> None:
    last_event_id = Event.objects.aggregate(last=Max("pk"))["last"] or 0
    journal = {"made_project": context.project.pk is None, "event_before": last_event_id}

    def create_import_row(_: list[None]) -> None:
        if context.project.pk is None:
            context.project = create_project(context.project.name, context.project.language, user)
        context.source_import = context.project.imports.create(
            user=user,
            kind=context.request.kind,
            files=context.report.files,
            journal=journal,
            analysis_key=get_analyser_config(context.project).segmenter_config.key,
            finished=False,
        )

    def save_shards(shards: list[Shard]) -> None:
        for shard in shards:
            shard.project, shard.source_import = context.project, context.source_import
            context.report.added["pair" if shard.kind == Shard.Kind.PAIRS else "token"] += (
                shard.size
            )
        Shard.objects.bulk_create(shards)

    context.make_step_writer(create_import_row)([None])
    store(progress)
    context.make_step_writer(save_shards)(context.shards)
    if not context.request.dry_run:
        parse_new_import(context, progress)
        refresh_dictionary_suggestions(context.project)
        journal["made_project"] = False
        Import.objects.filter(pk=context.source_import.pk).update(
            summary=context.report.summary, journal=journal, finished=True
        )
        if context.shards:
            schedule_search_indexes(context.project)
