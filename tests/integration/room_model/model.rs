//! The rules of rooms once more, with no Redis, nodes or concurrency.

use std::collections::{BTreeMap, HashSet};

use serde::Deserialize;

use super::ops::{NewRoom, Op};

/// The part of a room that the model predicts.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Room {
    pub id: String,
    pub code: String,
    pub bucket: String,
    pub host: String,
    capacity: usize,
    visibility: String,
    locked: bool,
    has_password: bool,
    state: String,
    teams: Option<BTreeMap<String, usize>>,
    late_join: bool,
    spectator_seats: usize,
    pub members: Vec<Member>,
    spectators: Vec<Spectator>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
struct Spectator {
    id: String,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Member {
    pub id: String,
    team: Option<String>,
    ready: bool,
}

/// An error code.
type Outcome<T = ()> = Result<T, &'static str>;

fn require(condition: bool, otherwise: &'static str) -> Outcome {
    if condition { Ok(()) } else { Err(otherwise) }
}

impl Room {
    pub fn is_joinable(&self) -> bool {
        self.visibility == "public" && self.takes_players() && !self.locked && self.members.len() < self.capacity
    }

    fn takes_players(&self) -> bool {
        self.state == "waiting" || self.late_join
    }

    pub fn seated(&self) -> impl Iterator<Item = &str> {
        self.members.iter().map(|member| &*member.id).chain(self.spectators.iter().map(|spectator| &*spectator.id))
    }

    pub fn seats(&self, user: &str) -> bool {
        self.seated().any(|seated| seated == user)
    }

    fn has_player(&self, user: &str) -> bool {
        self.members.iter().any(|member| member.id == user)
    }

    pub fn assert_sound(&self) {
        assert!(self.members.len() <= self.capacity, "over capacity: {self:?}");
        assert!(self.spectators.len() <= self.spectator_seats, "too many spectators: {self:?}");
        assert!(self.has_player(&self.host), "the host is no member: {self:?}");
        if let Some(teams) = &self.teams {
            assert!(teams.iter().all(|(team, size)| self.on_team(team) <= *size), "a team is too large: {self:?}");
            let placed: usize = teams.keys().map(|team| self.on_team(team)).sum();
            assert_eq!(placed, self.members.len(), "somebody has no team: {self:?}");
        }
    }

    fn on_team(&self, team: &str) -> usize {
        self.members.iter().filter(|member| member.team.as_deref() == Some(team)).count()
    }

    fn member(&mut self, user: &str) -> Outcome<&mut Member> {
        self.members.iter_mut().find(|member| member.id == user).ok_or("not_found")
    }

    fn seat(&mut self, user: &str, old_team: Option<&String>) {
        let open = self.teams.iter().flatten().filter(|(team, size)| self.on_team(team) < **size);
        let emptiest =
            open.min_by_key(|(team, size)| (Some(*team) != old_team, self.on_team(team), std::cmp::Reverse(**size)));
        self.members.push(Member { id: user.into(), team: emptiest.map(|(team, _)| team.clone()), ready: false });
    }

    fn unseat(&mut self, user: &str) {
        self.members.retain(|member| member.id != user);
        self.spectators.retain(|spectator| spectator.id != user);
        if let Some(heir) = self.members.first().filter(|_| self.host == user) {
            self.host = heir.id.clone();
        }
    }

    fn change(&mut self, user: &str, op: &Op) -> Outcome {
        require(self.host == user || matches!(op, Op::Leave | Op::Ready(_) | Op::Team(_)), "forbidden")?;
        require(self.has_player(user) || matches!(op, Op::Leave), "forbidden")?;
        match op {
            Op::Leave => self.unseat(user),
            Op::Lock(locked) => self.locked = *locked,
            Op::Kick(target) => {
                require(target != user, "bad_request")?;
                require(self.seats(target), "not_found")?;
                self.unseat(target);
            }
            Op::Finish => {
                require(self.state == "playing", "conflict")?;
                self.state = "waiting".into();
                self.members.iter_mut().for_each(|member| member.ready = false);
            }
            Op::Team(team) if self.member(user)?.team.as_deref() == Some(team) => {}
            Op::Resize(capacity) if self.teams.is_some() && *capacity != self.capacity => return Err("bad_request"),
            _ => require(self.state == "waiting", "conflict").and_then(|()| self.change_while_waiting(user, op))?,
        }
        Ok(())
    }

    fn change_while_waiting(&mut self, user: &str, op: &Op) -> Outcome {
        match op {
            Op::Ready(ready) => self.member(user)?.ready = *ready,
            Op::Team(team) => {
                let size = self.teams.as_ref().and_then(|teams| teams.get(*team)).ok_or("bad_request")?;
                require(self.on_team(team) < *size, "team_full")?;
                *self.member(user)? = Member { id: user.into(), team: Some(team.to_string()), ready: false };
            }
            Op::Resize(capacity) => {
                require(*capacity >= self.members.len(), "conflict")?;
                self.capacity = *capacity;
            }
            Op::Show(visibility) => self.visibility = visibility.to_string(),
            Op::Transfer(target) => self.host = self.member(target)?.id.clone(),
            Op::Start => {
                require(self.members.iter().all(|member| member.ready || member.id == user), "not_ready")?;
                self.state = "playing".into();
            }
            _ => unreachable!("{op:?} changes no waiting room"),
        }
        Ok(())
    }
}

#[derive(Clone, Default)]
pub struct Model {
    /// Oldest first.
    pub rooms: Vec<Room>,
    /// Room and user.
    kicked: HashSet<(String, String)>,
    /// By room, the team of each user who has played in its latest match.
    rosters: BTreeMap<String, BTreeMap<String, Option<String>>>,
}

impl Model {
    pub fn room_of(&self, user: &str) -> Option<&Room> {
        self.rooms.iter().find(|room| room.seats(user))
    }

    /// From the server's `answer` come only the things that it may choose: ids, codes and a quick join's room.
    pub fn apply(&mut self, user: &str, op: &Op, answer: Option<&Room>) -> Outcome {
        let own = self.rooms.iter().position(|room| room.seats(user));
        match (op, own) {
            (Op::Join { room, spectate, .. }, Some(own))
                if self.rooms[own].id == room.id && self.rooms[own].has_player(user) != *spectate =>
            {
                Ok(())
            }
            (Op::Join { room, by_code, with_password, spectate }, Some(_)) => {
                self.clone().join(user, &room.id, *by_code, *with_password, *spectate).and(Err("already_in_room"))
            }
            (Op::Create(_) | Op::QuickJoin(_), Some(_)) => Err("already_in_room"),
            (Op::Create(new), None) => self.create(user, new, answer),
            (Op::Join { room, by_code, with_password, spectate }, None) => {
                self.join(user, &room.id, *by_code, *with_password, *spectate)
            }
            (Op::QuickJoin(new), None) => {
                let is_open = |room: &&Room| room.is_joinable() && !room.has_password && !self.bars(&room.id, user);
                if !self.rooms.iter().filter(is_open).any(|room| room.bucket == new.bucket) {
                    return self.create(user, new, answer);
                }
                let chosen = answer.filter(|room| room.bucket == new.bucket).ok_or("a room of this bucket")?;
                self.join(user, &chosen.id, false, false, false)
            }
            (_, None) => Err("not_found"),
            (_, Some(own)) => {
                let room = &mut self.rooms[own];
                let has_played =
                    |target: &String| room.state == "playing" && self.rosters[&room.id].contains_key(target);
                let bars_a_leaver = matches!(op, Op::Kick(target) if !room.seats(target) && has_played(target));
                if !(bars_a_leaver && room.host == user) {
                    room.change(user, op)?;
                }
                if let Op::Kick(target) = op {
                    self.kicked.insert((self.rooms[own].id.clone(), target.clone()));
                }
                if let Op::Start = op {
                    let Room { id, members, .. } = self.rooms[own].clone();
                    self.rosters.insert(id, members.into_iter().map(|member| (member.id, member.team)).collect());
                }
                self.rooms.retain(|room| !room.members.is_empty());
                Ok(())
            }
        }
    }

    fn bars(&self, room: &str, user: &str) -> bool {
        self.kicked.contains(&(room.into(), user.into()))
    }

    fn create(&mut self, user: &str, new: &NewRoom, answer: Option<&Room>) -> Outcome {
        let Room { id, code, .. } = answer.ok_or("a new room")?.clone();
        let mut room = Room {
            id,
            code,
            bucket: new.bucket.into(),
            host: user.into(),
            capacity: new.capacity,
            visibility: new.visibility.into(),
            locked: false,
            has_password: new.password.is_some(),
            state: "waiting".into(),
            teams: new.teams.clone(),
            late_join: new.late_join,
            spectator_seats: new.spectators,
            members: Vec::new(),
            spectators: Vec::new(),
        };
        room.seat(user, None);
        self.rooms.push(room);
        Ok(())
    }

    fn join(&mut self, user: &str, id: &str, by_code: bool, with_password: bool, spectate: bool) -> Outcome {
        let barred = self.bars(id, user);
        let room = self.rooms.iter_mut().find(|room| room.id == id).ok_or("not_found")?;
        let roster = self.rosters.entry(id.into()).or_default();
        let old_team = roster.get(user).filter(|_| room.state == "playing" && !spectate);
        let comes_back = old_team.is_some();
        require(comes_back || by_code || room.visibility == "public", "not_found")?;
        require(!barred, "forbidden")?;
        require(comes_back || !room.locked && (spectate || room.takes_players()), "room_locked")?;
        let free =
            if spectate { room.spectator_seats - room.spectators.len() } else { room.capacity - room.members.len() };
        require(free > 0, "room_full")?;
        require(comes_back || with_password || !room.has_password, "wrong_password")?;
        if spectate {
            room.spectators.push(Spectator { id: user.into() });
        } else {
            room.seat(user, old_team.and_then(Option::as_ref));
            roster.insert(user.into(), room.member(user)?.team.clone());
        }
        Ok(())
    }
}
