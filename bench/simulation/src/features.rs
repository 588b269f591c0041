//! The product's own files. They are included, since linking to lobbyd would mean building all of it.
#![allow(dead_code, unused_imports, reason = "the simulation uses only a part of them")]

#[path = "../../../src/features/matchmaking"]
pub mod matchmaking {
    pub mod plan;
    pub mod waiting;
}

#[path = "../../../src/features/ratings/model.rs"]
pub mod ratings;
