//! Black-box tests: each starts the real binary and a Redis server of its own, on loopback.
//!
//! Redis is `valkey-server` or `redis-server` from PATH, or the program that `TEST_REDIS_SERVER` names.

mod support;

mod bad_input;
mod chat;
mod chat_recovery;
mod command_line;
mod delivery;
mod identity;
mod limits;
mod lobby_list;
mod lobby_watch;
mod lost_keys;
mod outages;
mod presence;
mod process;
mod room_faults;
mod rooms;
mod seats;
mod settings;
