//! Ranked play: roles, regions, flexible sizes, backfill, penalties, and a studio's own matcher.

mod backfill;
mod external;
mod game;
mod largest;
mod penalties;
mod regions;
mod results;
mod roles;
mod settings;
mod sizes;
mod waits;
