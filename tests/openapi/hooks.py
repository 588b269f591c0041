"""Adjusts the requests that schemathesis generates."""

import schemathesis

LARGEST_BATCH = 1_000_000
LARGEST_TESTED_BATCH = 100


@schemathesis.hook
def before_call(context, case, kwargs):
    """Shrinks a valid batch of codes, since the export of a million takes too long. An invalid count stays."""
    if case.operation.label == "POST /api/v1/codes" and isinstance(case.body, dict):
        count = case.body.get("count")
        if isinstance(count, int | float) and LARGEST_TESTED_BATCH < count <= LARGEST_BATCH and count % 1 == 0:
            case.body["count"] = LARGEST_TESTED_BATCH
