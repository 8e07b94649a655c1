"""Expose the encoder fixtures to the disambig tests."""

from tests.support.assistance import encoder, encoder_registry, model_directory

__all__ = ["encoder", "encoder_registry", "model_directory"]
