//! Gives players seats by role. This is bipartite matching: to make room for one player, others change seats.

use std::iter::from_fn;

use crate::{config::Queue, features::matchmaking::waiting::Player, protocol::MAX_ROLES};

/// A bit for each role. A queue without roles has one, which everybody plays.
pub type Roles = u8;
/// A bit for each *slot*: the seats of one role in one team. A match has at most 100 seats, so its slots fit.
pub type Slots = u128;
/// A number of seats for each role.
pub type Seats = [usize; MAX_ROLES];

const _: () = assert!(MAX_ROLES <= Roles::BITS as usize);

/// More than all lower choices in a match cost together, so that the number of first choices counts before them.
const NOT_FIRST_CHOICE: i32 = 1000;

/// A team that is to get exactly `size` players. Any further seats stay empty.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Team {
    pub size: usize,
    pub seats: Seats,
}

impl Team {
    pub fn of(queue: &Queue, size: usize) -> Self {
        Self::new(size, queue.roles.values().map(|&seats| seats as usize))
    }

    /// `roles` has the seats of each role, or nothing.
    pub fn new(size: usize, roles: impl Iterator<Item = usize>) -> Self {
        let mut seats = [0; MAX_ROLES];
        seats[0] = size;
        seats.iter_mut().zip(roles).for_each(|(seats, count)| *seats = count);
        Self { size, seats }
    }

    pub fn empty_seats(&self) -> usize {
        self.seats.iter().sum::<usize>().saturating_sub(self.size)
    }

    /// The seats of all the teams together.
    pub fn merge(teams: &[Self]) -> Self {
        let seats = std::array::from_fn(|role| teams.iter().map(|team| team.seats[role]).sum());
        Self { size: teams.iter().map(|team| team.size).sum(), seats }
    }
}

/// The indexes of the bits that are set.
pub fn bits(mut set: u128) -> impl Iterator<Item = usize> {
    from_fn(move || {
        let index = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(index)
    })
}

/// The roles in a player's list, out of `count`. An empty list means all.
pub fn role_set(list: &[usize], count: usize) -> Roles {
    let listed = list.iter().filter(|&&role| role < count).fold(0, |set, role| set | 1 << role);
    if listed == 0 { Roles::MAX >> (Roles::BITS as usize - count) } else { listed }
}

/// How much a player with this list minds the role.
pub fn cost(list: &[usize], role: usize) -> i32 {
    list.iter()
        .position(|&listed| listed == role)
        .filter(|&rank| rank > 0)
        .map_or(0, |rank| NOT_FIRST_CHOICE + rank as i32)
}

/// The roles that suit the players best among one team's seats, and their cost.
pub fn best_roles(seats: Seats, players: &[Player]) -> Option<(Vec<usize>, i32)> {
    let seating = Seating::new(&[Team { size: players.len(), seats }], MAX_ROLES);
    let wishes: Vec<_> =
        players.iter().map(|player| (Slots::from(role_set(&player.roles, MAX_ROLES)), &*player.roles)).collect();
    seating.best(&wishes)
}

#[derive(Clone, Copy)]
struct Occupant {
    allowed: Slots,
    slot: usize,
}

#[derive(Clone)]
pub struct Seating {
    roles: usize,
    /// The slot of every team's first role.
    first_slots: Slots,
    free: Vec<usize>,
    /// The slots with a free seat.
    open: Slots,
    /// Nobody is put in any other slot.
    pub usable: Slots,
    occupants: Vec<Occupant>,
}

impl Seating {
    pub fn new(teams: &[Team], roles: usize) -> Self {
        let free: Vec<usize> = teams.iter().flat_map(|team| &team.seats[..roles]).copied().collect();
        let open = free.iter().enumerate().fold(0, |open, (slot, &free)| open | Slots::from(free > 0) << slot);
        let first_slots = (0..teams.len()).fold(0, |slots, team| slots | 1 << (team * roles));
        Self { roles, first_slots, free, open, usable: Slots::MAX, occupants: Vec::new() }
    }

    pub fn in_team(&self, team: usize, roles: Roles) -> Slots {
        Slots::from(roles) << (team * self.roles)
    }

    pub fn in_any_team(&self, roles: Roles) -> Slots {
        Slots::from(roles) * self.first_slots
    }

    pub fn whole_team(&self, team: usize) -> Slots {
        self.in_team(team, role_set(&[], self.roles))
    }

    pub fn occupied(&self) -> usize {
        self.occupants.len()
    }

    /// False, with nothing changed, if no rearrangement makes room.
    pub fn add(&mut self, allowed: Slots) -> bool {
        let Some(slot) = self.make_room(allowed, &mut 0) else { return false };
        self.occupy(slot);
        self.occupants.push(Occupant { allowed, slot });
        true
    }

    /// Seats up to `wanted` of the players, each in any team, and the earliest that can be. Returns their keys.
    pub fn add_some<K>(&mut self, players: impl IntoIterator<Item = (K, Roles)>, wanted: usize) -> Vec<K> {
        // Where no room could be made for one player, none can be made for a later one.
        let (mut full, all) = (0, role_set(&[], self.roles));
        let mut added = Vec::new();
        for (key, roles) in players {
            if added.len() == wanted || full == all {
                break;
            } else if roles & !full != 0 && self.add(self.in_any_team(roles)) {
                added.push(key);
            } else {
                full |= roles;
            }
        }
        added
    }

    /// Removes those who were added last.
    pub fn truncate(&mut self, count: usize) {
        for Occupant { slot, .. } in self.occupants.drain(count..) {
            self.free[slot] += 1;
            self.open |= 1 << slot;
        }
    }

    /// Gives the occupant with this index more slots to move to.
    pub fn allow(&mut self, index: usize, slots: Slots) {
        self.occupants[index].allowed |= slots;
    }

    /// Seats all the players, each given as their slots and their list of roles, at the least cost. Nobody may be
    /// seated yet. Returns each player's slot, and the cost.
    pub fn best(mut self, players: &[(Slots, &[usize])]) -> Option<(Vec<usize>, i32)> {
        let roles = self.roles;
        let price = |player: usize, slot: usize| cost(players[player].1, slot % roles);
        for (player, &(allowed, _)) in players.iter().enumerate() {
            let slot = match bits(allowed & self.open).find(|&slot| price(player, slot) == 0) {
                Some(slot) => slot,
                None => self.make_cheapest_room(allowed, price)?,
            };
            self.occupy(slot);
            self.occupants.push(Occupant { allowed, slot });
        }
        let slots: Vec<usize> = self.occupants.iter().map(|occupant| occupant.slot).collect();
        let total = slots.iter().enumerate().map(|(player, &slot)| price(player, slot)).sum();
        Some((slots, total))
    }

    /// Frees a seat in one of the allowed slots.
    fn make_room(&mut self, allowed: Slots, seen: &mut Slots) -> Option<usize> {
        let fresh = allowed & self.usable & !*seen;
        if fresh & self.open != 0 || fresh == 0 {
            return bits(fresh & self.open).next();
        }
        *seen |= fresh;
        for index in 0..self.occupants.len() {
            let Occupant { allowed, slot } = self.occupants[index];
            if fresh >> slot & 1 == 1
                && let Some(other) = self.make_room(allowed, seen)
            {
                self.shift(index, other);
                return Some(slot);
            }
        }
        None
    }

    /// Frees a seat for the next player by the cheapest chain of moves (Bellman-Ford). The seating so far is the
    /// cheapest for its players, so no circle of moves has a negative cost.
    fn make_cheapest_room(&mut self, allowed: Slots, price: impl Fn(usize, usize) -> i32) -> Option<usize> {
        // For each slot, the least cost of one more player there, and the occupant who would move in.
        let mut chains: Vec<Option<(i32, Option<usize>)>> = vec![None; self.free.len()];
        for slot in bits(allowed) {
            chains[slot] = Some((price(self.occupied(), slot), None));
        }
        let mut changed = allowed;
        while changed != 0 {
            let sources = std::mem::take(&mut changed);
            for (index, &Occupant { allowed, slot }) in self.occupants.iter().enumerate() {
                let Some((so_far, _)) = chains[slot].filter(|_| sources >> slot & 1 == 1) else { continue };
                let without = so_far - price(index, slot);
                for other in bits(allowed) {
                    let total = without + price(index, other);
                    if chains[other].is_none_or(|(least, _)| total < least) {
                        chains[other] = Some((total, Some(index)));
                        changed |= 1 << other;
                    }
                }
            }
        }
        let (_, mut slot) = bits(self.open).filter_map(|slot| Some((chains[slot]?.0, slot))).min()?;
        while let Some((_, Some(index))) = chains[slot] {
            slot = self.shift(index, slot);
        }
        Some(slot)
    }

    /// Moves an occupant, and returns the slot that they left.
    fn shift(&mut self, index: usize, to: usize) -> usize {
        let from = std::mem::replace(&mut self.occupants[index].slot, to);
        self.free[from] += 1;
        self.open |= 1 << from;
        self.occupy(to);
        from
    }

    fn occupy(&mut self, slot: usize) {
        self.free[slot] -= 1;
        self.open &= !(Slots::from(self.free[slot] == 0) << slot);
    }
}
