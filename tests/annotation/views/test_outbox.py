"""Tests of validating the operations of an outbox request."""

from uuid import uuid4

import orjson
from django import forms

from annotation.forms.operations import IdListField, OperationForm
from annotation.views.outbox import apply_operations


class RangeForm(OperationForm):
    bounds = IdListField()

    def clean(self):
        bounds = self.cleaned_data.get("bounds", [])
        if bounds != sorted(bounds):
            raise forms.ValidationError({"bounds": "`bounds` must be ascending."})


def test_operations_pass_field_validation_and_the_forms_clean_method(rf, owner):
    operations = [{"id": uuid4().hex, "bounds": bounds} for bounds in ([1, 2], [2, 1], "1", [{}])]
    request = rf.post("/", {"user": owner.pk, "operations": operations}, "application/json")
    request.user, applied = owner, []

    def apply_all(cleaned_operations):
        applied.extend(operation["bounds"] for operation in cleaned_operations)
        return [None] * len(cleaned_operations)

    refused = orjson.loads(apply_operations(request, RangeForm, apply_all).content)["refused"]
    assert applied == [[1, 2]]
    assert [refusal["id"] for refusal in refused] == [item["id"] for item in operations[1:]]
    assert all("bounds" in refusal["reason"] for refusal in refused)
