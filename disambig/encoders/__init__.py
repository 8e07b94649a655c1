"""Pretrained encoders and their cached vectors.

Imports no Django. torch is imported only when a network is loaded.
"""
