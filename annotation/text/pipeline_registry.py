"""The spaCy pipelines that the operator has installed or added. No other pipeline is loaded."""

import hashlib
from functools import lru_cache
from importlib.metadata import distributions, entry_points
from importlib.util import find_spec
from itertools import count
from pathlib import Path

import orjson

from annotation.core.atomic_file import write_atomically
from annotation.core.hashing import compute_digest
from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.text.analyser_config import Pipeline

DEFAULT_PIPELINES = {"zh": "zh_core_web_sm", "ja": "ja_core_news_sm", "en": "en_core_web_sm"}
MISSING_EXTRA_MESSAGE = _(
    "spaCy needs the extra “parser”. The server's operator installs it with make run PARSER=1, "
    'or with pip install ".[parser]" in a checkout.'
)
_ENTRY_POINT_GROUP = "spacy_models"
_MULTILINGUAL = "xx"

_Index = dict[str, dict[str, str]]


def is_parser_extra_installed() -> bool:
    return find_spec("spacy") is not None


def describe_missing_pipeline(pipeline: Pipeline) -> str:
    """Return why `pipeline` cannot be loaded and how to add it, or "" if it can."""
    if not is_parser_extra_installed():
        return MISSING_EXTRA_MESSAGE
    if pipeline.location:
        return ""
    return _(
        "The spaCy pipeline {name} is not on this server. The server's operator installs it with "
        "python -m spacy download {name}, or adds its directory with senseloom pipelines add "
        "DIRECTORY.",
        name=pipeline.name,
    )


class PipelineRegistry:
    """Installed pipeline packages, and the directories and defaults in the file `index_path`."""

    def __init__(self, index_path: Path) -> None:
        self._index_path = index_path

    def get_pipeline(self, name: str) -> Pipeline:
        """Return the pipeline `name`. Its location is "" if this server lacks it."""
        directory = self._read_index()["directories"].get(name)
        if directory and Path(directory, "meta.json").is_file():
            return _inspect_directory(Path(directory))._replace(name=name)
        for package in distributions(name=name) if name.isidentifier() else ():
            if package.entry_points.select(group=_ENTRY_POINT_GROUP):
                return Pipeline(name, package.version, name, name.partition("_")[0])
        return Pipeline(name)

    def list_pipelines(self, language: str = "") -> list[Pipeline]:
        """Return the available pipelines by name, or only those for `language`."""
        names = {*self._read_index()["directories"], *entry_points(group=_ENTRY_POINT_GROUP).names}
        return [
            pipeline
            for pipeline in map(self.get_pipeline, sorted(names))
            if pipeline.location and (not language or supports_language(pipeline, language))
        ]

    def get_default_name(self, language: str) -> str:
        """Return the default pipeline of `language`, whether or not it is available.

        That is the operator's choice, or else the built-in default, or else any available pipeline.
        """
        if chosen_name := self._read_index()["defaults"].get(language):
            return chosen_name
        names = [pipeline.name for pipeline in self.list_pipelines(language)]
        default_name = DEFAULT_PIPELINES[language]
        return names[0] if names and default_name not in names else default_name

    def add_pipeline(self, name_or_directory: str, default_for: str = "") -> Pipeline:
        """Check that a pipeline loads, and register it, as the default of `default_for` if set."""
        from annotation.text.parser import load_parser

        pipeline = self.get_pipeline(name_or_directory)
        path = Path(name_or_directory).expanduser()
        if is_new_directory := not pipeline.location and path.is_dir():
            pipeline = self._assign_name(_inspect_directory(_find_data_directory(path.resolve())))
        elif not pipeline.location and not name_or_directory.isidentifier():
            raise Refusal(_("There is no directory {path}.", path=name_or_directory))
        load_parser(pipeline)
        if default_for:
            check_language(pipeline, default_for)
        self._update_index(
            directories={pipeline.name: pipeline.location} if is_new_directory else {},
            defaults={default_for: pipeline.name} if default_for else {},
        )
        return pipeline

    def remove_pipeline(self, name: str) -> None:
        """Unregister the directory of the pipeline `name`, without deleting it."""
        index = self._read_index()
        if name not in index["directories"]:
            raise Refusal(_('No pipeline directory named "{name}" has been added.', name=name))
        languages = [language for language, chosen in index["defaults"].items() if chosen == name]
        self._update_index(directories={name: ""}, defaults=dict.fromkeys(languages, ""))

    def _assign_name(self, pipeline: Pipeline) -> Pipeline:
        """Add a suffix if another pipeline has the name: spaCy gives all new ones the same."""
        name, suffixes = pipeline.name, count(2)
        while self.get_pipeline(name).revision not in ("", pipeline.revision):
            name = f"{pipeline.name}_{next(suffixes)}"
        return pipeline._replace(name=name)

    def _read_index(self) -> _Index:
        try:
            index: _Index = orjson.loads(self._index_path.read_bytes())
        except FileNotFoundError:
            return {"directories": {}, "defaults": {}}
        except orjson.JSONDecodeError:
            cause = _(
                "{file} is damaged. Delete it, and add the pipelines again.",
                file=str(self._index_path),
            )
            raise Refusal(cause) from None
        return index

    def _update_index(self, **changes: dict[str, str]) -> None:
        """Merge `changes` into the sections of the index. An empty value deletes its key."""
        from filelock import FileLock

        with FileLock(self._index_path.with_suffix(".lock")):
            index = self._read_index()
            for section, entries in changes.items():
                merged_entries = index[section] | entries
                index[section] = {key: value for key, value in merged_entries.items() if value}
            with write_atomically(self._index_path) as file:
                file.write(orjson.dumps(index, option=orjson.OPT_INDENT_2))


def supports_language(pipeline: Pipeline, language: str) -> bool:
    return pipeline.language in (language, _MULTILINGUAL)


def check_language(pipeline: Pipeline, language: str) -> None:
    """Raise `Refusal` unless `pipeline` analyses text in `language`."""
    if not supports_language(pipeline, language):
        raise Refusal(
            _(
                "The pipeline {name} is for the language {actual}, not {expected}.",
                name=pipeline.name,
                actual=pipeline.language,
                expected=language,
            )
        )


def _find_data_directory(directory: Path) -> Path:
    """Return `directory`, or the data inside it if it is an unpacked pipeline package."""
    for pattern in ("config.cfg", "*/config.cfg", "*/*/config.cfg"):
        matches = [path.parent for path in directory.glob(pattern)]
        if len(matches) == 1 and (matches[0] / "meta.json").is_file():
            return matches[0]
    raise Refusal(
        _(
            "{path} is not the directory of one spaCy pipeline, with config.cfg and meta.json.",
            path=str(directory),
        )
    )


def _inspect_directory(directory: Path) -> Pipeline:
    files = sorted(path for path in directory.rglob("*") if path.is_file())
    return _read_directory(directory, tuple((path, path.stat().st_ctime_ns) for path in files))


@lru_cache(maxsize=32)
def _read_directory(directory: Path, changed_files: tuple[tuple[Path, int], ...]) -> Pipeline:
    """Describe the pipeline in `directory`. `changed_files` has each file's change time."""
    content_hash = compute_digest([_hash_file(path) for path, _time in changed_files])[:8]
    try:
        meta = orjson.loads((directory / "meta.json").read_bytes())
        name, revision = f"{meta['lang']}_{meta['name']}", f"{meta['version']}#{content_hash}"
    except ValueError, LookupError, TypeError:
        cause = _("{path} does not describe a spaCy pipeline.", path=str(directory / "meta.json"))
        raise Refusal(cause) from None
    return Pipeline(name, revision, str(directory), meta["lang"])


def _hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
