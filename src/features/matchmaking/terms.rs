//! What a queue's settings ask of an entry.

use std::{collections::BTreeMap, ops::Deref};

use serde_json::{Map, Value};

use super::{
    plan::roles_fit,
    summary::{PoolEntry, PoolMember},
    waiting::{Player, Waiting, thousandths},
};
use crate::{
    config::{Matcher, Queue},
    protocol::{Code, Error, ErrorReason, Preferences, RegionName, Result, input::whole},
    redis,
};

/// A hash of the settings that decide which entries are admitted and what seats a match has. By it, nodes tell whether
/// they agree.
pub fn digest(queue: &Queue) -> String {
    let attributes: BTreeMap<_, _> = queue.attributes.iter().map(|name| (&**name, queue.allowed(name))).collect();
    let terms = (&queue.teams, &queue.roles, &*queue.regions, attributes);
    redis::digest(&[&serde_json::to_string(&terms).expect("the keys are strings")])
}

/// The entry as the matcher sees it, or why the queue could never match it.
pub fn admit(queue: &Queue, entry: &PoolEntry, since: u64) -> Result<Waiting> {
    let (size, most) = (entry.members.len(), queue.teams.values().copied().max().unwrap_or(0));
    if size as u64 > most {
        let cause = format!("queue: a party of {size} is too large for its teams of at most {most}");
        return Err(Code::TooLarge.because(cause).reason(ErrorReason::PartyTooLarge));
    } else if size > 1 && queue.is_free_for_all() {
        // Its members could let each other win.
        let cause = "queue: a rated free-for-all takes no party; to go alone, set solo";
        return Err(Code::TooLarge.because(cause).reason(ErrorReason::PartyTooLarge));
    }
    canonical(queue, redis::decode(entry.attributes.as_bytes())?)?;
    let player = |PoolMember { id, roles: names, .. }: &PoolMember| {
        let roles: Vec<_> = names.iter().filter_map(|name| queue.roles.keys().position(|own| own == name)).collect();
        (names.is_empty() || queue.roles.is_empty() || !roles.is_empty()).then(|| Player { id: id.clone(), roles })
    };
    let players: Option<Vec<_>> = entry.members.iter().map(player).collect();
    let players = players.filter(|players| players.len() == 1 || roles_fit(queue, players)).ok_or_else(|| {
        Code::BadRequest.because("roles: a team has too few seats for your party's").reason(ErrorReason::RolesDoNotFit)
    })?;
    let to_region = |region| entry.latency.as_ref().map_or(Some(0), |latency| latency.get(region).copied());
    let latency: Vec<_> = queue.regions.iter().map(to_region).collect();
    if !latency.is_empty() && latency.iter().all(Option::is_none) {
        let cause = "latency: your party's members have no region in common";
        return Err(Code::BadRequest.because(cause).reason(ErrorReason::NoCommonRegion));
    }
    let total: i64 = entry.members.iter().map(|member| thousandths(member.rating)).sum();
    let (id, attributes) = (entry.id.clone(), entry.attributes.clone());
    Ok(Waiting { id, since, attributes, players, total, rating: total / size.max(1) as i64, latency })
}

/// Refuses an entry that would wait for ever, because its latency is over a limit that does not grow.
pub fn check_reach(queue: &Queue, entry: &Waiting) -> Result<()> {
    let limit = queue.max_latency_ms;
    let is_fixed = queue.matcher == Matcher::Builtin && queue.latency_per_s == 0.0;
    if is_fixed && entry.latency.iter().flatten().min().is_some_and(|&best| best > limit) {
        let cause = format!("latency: no region is within this queue's limit of {limit} ms");
        return Err(Code::BadRequest.because(cause).reason(ErrorReason::NoCommonRegion));
    }
    Ok(())
}

/// Refuses a role or a region that the queue lacks.
pub fn check_names(queue: &Queue, Preferences { roles, latency }: &Preferences) -> Result<()> {
    let refuse = |field: &str, noun: &str, given: &str, known: String| {
        let known = if known.is_empty() { "none".into() } else { known };
        Err(Error::invalid_field(field, format!("{field}: this queue has no {noun} {given}; it has {known}")))
    };
    if let Some(role) = roles.iter().flatten().find(|role| !queue.roles.contains_key(*role)) {
        return refuse("roles", "role", role, list(queue.roles.keys()));
    }
    match latency.iter().flat_map(BTreeMap::keys).find(|region| !queue.regions.contains(region)) {
        Some(region) => refuse("latency", "region", region, list(queue.regions.iter())),
        None => Ok(()),
    }
}

/// Leaves out the roles and regions that the queue lacks. A player with none of its roles then plays any, but one who
/// has reported only other regions reaches none of its own.
pub fn known(queue: &Queue, Preferences { mut roles, mut latency }: Preferences) -> Preferences {
    roles.iter_mut().for_each(|roles| roles.retain(|role| queue.roles.contains_key(role)));
    latency.take_if(|latency| latency.is_empty() || queue.regions.is_empty());
    latency.iter_mut().for_each(|latency| latency.retain(|region, _| queue.regions.contains(region)));
    Preferences { roles: roles.filter(|roles| !roles.is_empty()), latency }
}

/// For [`PoolEntry::latency`].
pub fn worst_latency(queue: &Queue, players: &[Preferences]) -> Option<BTreeMap<RegionName, u32>> {
    let reports: Vec<_> = players.iter().filter_map(|player| player.latency.as_ref()).collect();
    let worst = |region: &RegionName| {
        let worst = reports.iter().try_fold(0, |worst: u32, report| Some(worst.max(*report.get(region)?)))?;
        Some((region.clone(), worst))
    };
    (!reports.is_empty()).then(|| queue.regions.iter().filter_map(worst).collect())
}

pub fn list<'a, Name: Deref<Target = str> + 'a>(names: impl IntoIterator<Item = &'a Name>) -> String {
    names.into_iter().map(|name| &**name).collect::<Vec<_>>().join(", ")
}

/// The attributes as JSON in which equal ones are equal text: `2`, `2.0` and `"2"` agree.
pub fn canonical(queue: &Queue, mut given: Map<String, Value>) -> Result<String> {
    let mut values = BTreeMap::new();
    for name in queue.attributes.iter() {
        let value = match given.remove(&**name) {
            Some(Value::String(text)) => text,
            Some(Value::Bool(flag)) => flag.to_string(),
            Some(Value::Number(number)) => whole(&number).map_or_else(|| number.to_string(), |whole| whole.to_string()),
            _ => {
                return Err(Error::invalid_field(
                    "attributes",
                    format!("attributes.{name}: this queue needs a string for it"),
                ));
            }
        };
        if let Some(allowed) = queue.allowed(name).filter(|allowed| !allowed.contains(&value)) {
            return Err(Error::invalid_field(
                "attributes",
                format!("attributes.{name}: must be one of {}", allowed.join(", ")),
            ));
        }
        Queue::check_length(&value).map_err(|cause| {
            Code::TooLarge
                .because(format!("attributes.{name}: {cause}"))
                .reason(ErrorReason::TooLong)
                .field("attributes")
        })?;
        values.insert(&**name, value);
    }
    match given.keys().next() {
        Some(name) => {
            Err(Error::invalid_field("attributes", format!("attributes.{name:.16}: this queue has no such attribute")))
        }
        None => serde_json::to_string(&values).map_err(Error::internal),
    }
}
