"""The `encoder` method: the `features` classifier, with the target's contextual vector added."""

from collections.abc import Sequence
from typing import Self

from annotation.core.i18n import make_message as _
from disambig.methods.contract import MODEL_PARAMETER, Example, Resources
from disambig.methods.features import Features


class EncoderMethod(Features):
    """The `Features` classifier with a mandatory encoder."""

    name = "encoder"
    title = _("Encoder")
    summary = _(
        "A linear classifier per word on the target's vector from a pretrained encoder, with the "
        "evidence of “features” beside it."
    )
    parameters = (MODEL_PARAMETER,)
    needs_encoder = True

    def fit(self, examples: Sequence[Example], resources: Resources) -> Self:
        self.context.require_encoder()
        return super().fit(examples, resources)
