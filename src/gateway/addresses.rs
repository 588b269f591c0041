use std::{
    collections::{HashMap, hash_map::Entry},
    net::IpAddr,
};

/// How many connections each address has.
#[derive(Default)]
pub struct Addresses(HashMap<IpAddr, usize>);

impl Addresses {
    /// False, and nothing is counted, if the address has `most` already.
    pub fn add(&mut self, address: IpAddr, most: usize) -> bool {
        let count = self.0.entry(address).or_default();
        let has_room = *count < most;
        *count += usize::from(has_room);
        has_room
    }

    pub fn remove(&mut self, address: IpAddr) {
        if let Entry::Occupied(mut count) = self.0.entry(address) {
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
            }
        }
    }
}
