"""The registry of encoder models that the operator has added. No other model is loaded."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import orjson
from filelock import FileLock

from annotation.core.atomic_file import write_atomically
from annotation.core.hashing import compute_digest
from annotation.core.i18n import join_sentences
from annotation.core.i18n import make_message as _
from annotation.core.progress import Progress, ignore_progress
from annotation.errors import Refusal
from disambig.encoders.download import download_model
from disambig.encoders.encoder import Encoder


class DefaultEncoder(NamedTuple):
    """A language's default model, and its download size."""

    name: str
    megabytes: int


DEFAULT_ENCODERS = {
    "zh": DefaultEncoder("google-bert/bert-base-chinese", 412),
    "ja": DefaultEncoder("FacebookAI/xlm-roberta-base", 1125),
    "en": DefaultEncoder("sentence-transformers/all-MiniLM-L12-v2", 134),
}
MISSING_EXTRA_MESSAGE = _(
    "Encoders need the extra “neural”. The server's operator installs it with make run NEURAL=1, "
    'or with pip install ".[neural]" in a checkout.'
)


def is_neural_extra_installed() -> bool:
    return all(map(find_spec, ("torch", "transformers")))


class EncoderRegistry:
    """Model directories and per-language defaults, stored in models.json in `directory`."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self._index_path = directory / "models.json"

    def _read_index(self) -> dict[str, dict[str, str]]:
        """Return the index: "folders" maps model names to paths, "chosen" languages to names."""
        if not self._index_path.exists():
            return {"folders": {}, "chosen": {}}
        try:
            index: dict[str, dict[str, str]] = orjson.loads(self._index_path.read_bytes())
        except orjson.JSONDecodeError:
            cause = _(
                "{file} is damaged. Delete it, and add the encoders again.",
                file=str(self._index_path),
            )
            raise Refusal(cause) from None
        return index

    @property
    def names(self) -> list[str]:
        return list(self._read_index()["folders"])

    def get_default_name(self, language: str) -> str:
        """Return the name of the default model for `language`, whether or not it has been added."""
        return self._read_index()["chosen"].get(language, DEFAULT_ENCODERS[language].name)

    def get_encoder(self, name: str) -> Encoder:
        """Return the encoder `name`. Raise `Refusal` if it or the `neural` extra is missing."""
        if not is_neural_extra_installed():
            raise Refusal(MISSING_EXTRA_MESSAGE)
        directory = self._read_index()["folders"].get(name)
        if directory is not None and Path(directory, "config.json").exists():
            return self._build_encoder(name, Path(directory))
        if directory is None:
            problem = _("The encoder {name} has not been added.", name=name)
        else:
            problem = _("The encoder {name} is no longer in {folder}.", name=name, folder=directory)
        advice = _(
            "The server's operator adds it on the Encoders page, or with: senseloom encoders add "
            "{name}",
            name=name,
        )
        raise Refusal(join_sentences(problem, advice))

    def add_encoder(
        self, name: str, language: str = "", progress: Progress = ignore_progress
    ) -> Encoder:
        """Check and register `name`, which is a local directory or a Hugging Face model name.

        If `language` is set, the model becomes that language's default.
        """
        if not is_neural_extra_installed():
            raise Refusal(MISSING_EXTRA_MESSAGE)
        local_path = Path(name).expanduser()
        directory = local_path.resolve() if local_path.is_dir() else download_model(name, progress)
        progress(1, _("Checking {name}", name=name))
        from disambig.encoders.network import load_network

        encoder = self._build_encoder(name, directory)
        load_network(directory, encoder.revision)
        self._update_index(
            folders={name: str(directory)}, chosen={language: name} if language else {}
        )
        return encoder

    def remove_encoder(self, name: str) -> None:
        """Unregister `name` and delete its cached vectors.

        The model's files are not deleted, because other programs may use them.
        """
        index = self._read_index()
        if name not in index["folders"]:
            raise Refusal(_('No encoder named "{name}" has been added.', name=name))
        self._build_encoder(name, Path(index["folders"][name])).cache.path.unlink(missing_ok=True)
        languages = [
            language for language, default_name in index["chosen"].items() if default_name == name
        ]
        self._update_index(folders={name: None}, chosen=dict.fromkeys(languages))

    def _build_encoder(self, name: str, directory: Path) -> Encoder:
        if directory.parent.name == "snapshots":
            revision = directory.name  # Hugging Face's commit
        else:
            files = sorted(path for path in directory.glob("*") if path.is_file())
            revision = compute_digest(
                [(f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in files]
            )
        return Encoder(name, directory, revision, self.directory / "vectors")

    def _update_index(self, **changes: dict[str, Any]) -> None:
        """Merge `changes` into the index sections. A value of None deletes its key.

        The file is replaced atomically, so readers need no lock.
        """
        with FileLock(self._index_path.with_suffix(".lock")):
            index = {
                section: {
                    key: value for key, value in (entries | changes[section]).items() if value
                }
                for section, entries in self._read_index().items()
            }
            with write_atomically(self._index_path) as file:
                file.write(orjson.dumps(index, option=orjson.OPT_INDENT_2))
