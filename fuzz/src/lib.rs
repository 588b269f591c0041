//! lobbyd's parsers, compiled on their own: they do no I/O, and the rest would only slow the instrumented build.

#[path = "../../src/protocol/invariants.rs"]
pub mod invariants;
#[path = "../../src/protocol/mod.rs"]
pub mod protocol;
