use std::collections::VecDeque;

use proptest::prelude::*;

use super::*;
use crate::features::window::{Delta, diff};

#[derive(Clone, Debug)]
enum Step {
    Put {
        room: u8,
        score: u64,
        has_password: bool,
    },
    Remove {
        room: u8,
    },
    /// The oldest publish on its way reaches the mirror.
    Deliver,
    Tick {
        page: usize,
    },
    Trim {
        keep: usize,
    },
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let step = prop_oneof![
        4 => (0..20u8, 0..6u64, any::<bool>()).prop_map(|(room, score, has_password)| Step::Put { room, score, has_password }),
        1 => (0..20u8).prop_map(|room| Step::Remove { room }),
        4 => Just(Step::Deliver),
        2 => (1..6usize).prop_map(|page| Step::Tick { page }),
        1 => (1..8usize).prop_map(|keep| Step::Trim { keep }),
    ];
    prop::collection::vec(step, 0..150)
}

fn id(room: u8) -> RoomId {
    format!("duel.{room:012x}").parse().unwrap()
}

fn listing(room: u8, score: u64, has_password: bool) -> Listing {
    let (id, name, meta) = (id(room), String::new(), Default::default());
    Listing {
        bucket: id.bucket(),
        id,
        name,
        host: None,
        players: 1,
        capacity: 2,
        score,
        created: 0,
        has_password,
        meta,
    }
}

fn best_first(rooms: &HashMap<RoomId, Listing>) -> Vec<Listing> {
    let mut rooms: Vec<_> = rooms.values().cloned().collect();
    rooms.sort_by_key(|room| std::cmp::Reverse(room.position()));
    rooms
}

/// A list, a mirror that hears of its changes late, and a client that applies the deltas.
#[derive(Default)]
struct World {
    list: HashMap<RoomId, Listing>,
    in_flight: VecDeque<(RoomId, Option<Listing>)>,
    mirror: Mirror,
    shown: Window,
    client: HashMap<RoomId, Listing>,
}

impl World {
    fn change(&mut self, room: RoomId, listing: Option<Listing>) {
        self.list.remove(&room);
        self.list.extend(listing.clone().map(|listing| (room.clone(), listing)));
        self.in_flight.push_back((room, listing));
    }

    fn deliver(&mut self) -> Option<()> {
        self.in_flight.pop_front().map(|(room, listing)| self.mirror.change(&room, listing))
    }

    fn tick(&mut self, filter: &Filter, limit: usize, depth: usize, page: usize) {
        let window = loop {
            if let Some((window, _)) = self.mirror.window(filter, limit, depth) {
                break window;
            }
            let mut rest = best_first(&self.list);
            rest.retain(|room| self.mirror.floor().is_none_or(|floor| room.position() < *floor));
            let more = rest.len() > page;
            rest.truncate(page);
            self.mirror.deepen(rest, more);
        };
        if let Some(Delta { upsert, remove }) = diff(&self.shown, &window) {
            for room in remove {
                assert!(self.client.remove(&room.parse().unwrap()).is_some(), "removed a room that was not shown");
            }
            for room in upsert {
                assert_ne!(self.client.insert(room.id.clone(), room.clone()).as_ref(), Some(room), "a needless upsert");
            }
        }
        assert_eq!(best_first(&self.client), window.iter().map(|room| (**room).clone()).collect::<Vec<_>>());
        self.shown = window;
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn deltas_bring_a_client_to_the_first_page(
        steps in steps(),
        limit in 1..8usize,
        depth in 1..25usize,
        has_password in any::<Option<bool>>(),
    ) {
        let filter: Filter = serde_json::from_value(serde_json::json!({"has_password": has_password})).unwrap();
        let mut world = World::default();
        for step in steps {
            match step {
                Step::Put { room, score, has_password } => world.change(id(room), Some(listing(room, score, has_password))),
                Step::Remove { room } => world.change(id(room), None),
                Step::Deliver => drop(world.deliver()),
                Step::Tick { page } => world.tick(&filter, limit, depth, page),
                Step::Trim { keep } => world.mirror.trim(keep),
            }
        }
        while world.deliver().is_some() {}
        world.tick(&filter, limit, depth, 3);

        let first_page = best_first(&world.list).into_iter().take(depth).filter(|room| room.fits(&filter)).take(limit);
        prop_assert_eq!(best_first(&world.client), first_page.collect::<Vec<_>>());
    }
}
