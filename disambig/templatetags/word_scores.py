"""The template tag that gives a word's page its scores. That page's app cannot import this one."""

from django import template

from disambig.services.runs.word_scores import list_word_scores

register = template.Library()
register.simple_tag(list_word_scores)
