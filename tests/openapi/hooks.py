"""Adjusts the requests that schemathesis generates."""

import os

import schemathesis

LARGEST_BATCH = 1_000_000
LARGEST_TESTED_BATCH = 100
GUILD, GUILD_LEADER = os.environ["GUILD"], os.environ["GUILD_LEADER"]
ENDS_GUILD = ("/api/v1/guilds/{id}", "/api/v1/guilds/{id}/members/{user}")


@schemathesis.hook
def before_call(context, case, kwargs):
    if case.operation.label == "POST /api/v1/codes" and isinstance(case.body, dict):
        shrink_batch(case.body)
    if case.meta is not None and case.meta.generation.mode.is_positive:
        make_acceptable(case)
    if case.method.upper() == "DELETE" and case.operation.path in ENDS_GUILD:
        spare_guild(case.path_parameters)


def make_acceptable(case):
    # The stateful phase follows the ids in answers.
    if case.operation.path.startswith("/api/v1/guilds/") and case.meta.phase.name != "stateful":
        use_existing_guild(case)
    if case.operation.label == "PUT /api/v1/places/{id}":
        complete_location(case.body["location"])
    if case.operation.label == "GET /api/v1/nearby/places":
        complete_location(case.query)


def shrink_batch(body):
    """The export of a million codes takes too long. An invalid count stays."""
    count = body.get("count")
    if isinstance(count, int | float) and LARGEST_TESTED_BATCH < count <= LARGEST_BATCH and count % 1 == 0:
        body["count"] = LARGEST_TESTED_BATCH


def spare_guild(path):
    """Schemathesis learns ids from answers, and would end the guild that the other routes need."""
    if path.get("id") == GUILD and path.get("user", GUILD_LEADER) == GUILD_LEADER:
        path["id"] = "another-guild"


def use_existing_guild(case):
    if case.operation.label != "DELETE /api/v1/guilds/{id}":
        case.path_parameters["id"] = GUILD
    if "/mutes/" in case.operation.path:
        case.path_parameters["user"] = GUILD_LEADER


def complete_location(fields):
    """The schema has five optional fields, and few of their combinations are a location."""
    needed, others = (("lat", "lon"), ("map", "x", "y")) if fields.get("map") is None else (("x", "y"), ("lat", "lon"))
    for name in needed:
        fields[name] = fields.get(name) or 0
    for name in others:
        fields.pop(name, None)
