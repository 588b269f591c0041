//! Black-box tests: each starts the real binary and a Redis server of its own, on loopback.
//! Tests of timers and panics run the node in the test's own process instead: see `support::PausedNode`.
//!
//! Redis is `valkey-server` or `redis-server` from PATH, or the program that `TEST_REDIS_SERVER` names.
//! `TEST_REDIS_TOPOLOGY` is `single` (the default), `sentinel` or `cluster`.
//! With `TEST_REDIS_ACL` set, nodes log in as a user who has only the rules in `deploy/`.

#[allow(dead_code, unused_imports, reason = "the fault runner uses the rest")]
mod support;

mod activity;
mod api;
mod api_rooms;
mod bad_input;
mod balancers;
mod blocks;
mod board_periods;
mod board_results;
mod boards;
mod bucket_rules;
mod busy_rooms;
mod cards;
mod channel_life;
mod chat;
mod chat_recovery;
mod check;
mod command_line;
mod delivery;
mod deploy_files;
mod descriptions;
mod devices;
mod example_backend;
mod failover;
mod friends;
mod guests;
mod host_powers;
mod hosted_redis;
mod idempotency;
mod identity;
mod identity_providers;
mod inbox;
mod jobs;
mod large_buckets;
mod largest_messages;
mod leaks;
mod leases;
mod limits;
mod lobby_list;
mod lobby_watch;
mod lost_keys;
mod lost_publishes;
mod manual;
mod matches;
mod memory;
mod metrics;
mod moderation;
mod moderation_records;
mod new_names;
mod origins;
mod outages;
mod overload;
mod overview;
mod panics;
mod parties;
mod personal_data;
mod presence;
mod privacy;
mod private_rooms;
mod process;
mod profiles;
mod queue_entries;
mod queues;
mod quick_join;
mod reasons;
mod recommend;
mod redis_security;
mod refusals;
mod rolling_restart;
mod room_faults;
mod room_model;
mod rooms;
mod screening;
mod searches;
mod seats;
mod secrets;
mod settings;
mod soak;
mod status;
mod stored_formats;
mod surge;
mod teams;
mod text;
mod timers;
mod token_shapes;
mod told_of_sanctions;
mod unknown_fields;
mod webhooks;
mod whispers;
