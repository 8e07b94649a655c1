"""The runtime dependencies that an installation provides to a method."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from annotation.core.hashing import compute_digest
from annotation.core.i18n import make_message as _
from annotation.core.progress import Progress, ignore_progress
from annotation.errors import Refusal
from disambig.encoders.encoder import Encoder


@dataclass(frozen=True)
class MethodContext:
    """A method's dependencies other than its dataset: encoder, thesaurus and progress callback."""

    encoder: Encoder | None = None
    thesaurus_classes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Maps each lemma to the thesaurus classes of its senses."""
    progress: Progress = ignore_progress
    no_encoder_reason: str = _("No encoder was given to this method.")

    def require_encoder(self) -> Encoder:
        """Return `encoder`, or raise `Refusal` with `no_encoder_reason` if it is None."""
        if self.encoder is None:
            raise Refusal(self.no_encoder_reason)
        return self.encoder

    @property
    def signature(self) -> dict[str, str]:
        """The parts of a run's signature that identify the thesaurus classes and the encoder."""
        parts = (
            {"classes": compute_digest(sorted(self.thesaurus_classes.items()))[:8]}
            if self.thesaurus_classes
            else {}
        )
        if self.encoder:
            parts["encoder"] = f"{self.encoder.name}@{self.encoder.revision[:8]}"
        return parts
