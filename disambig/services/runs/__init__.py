"""Evaluation runs and studies: execution, storage, comparison and summaries."""
