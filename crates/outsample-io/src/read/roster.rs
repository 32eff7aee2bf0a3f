//! A panel's entities, in the order in which they were met.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

pub(super) struct Member {
    pub name: Box<str>,
    pub rows: u32,
    /// An index into the groups, and the line that first gave it.
    pub group: Option<(u32, u32)>,
}

#[derive(Default)]
pub(super) struct Roster {
    pub members: Vec<Member>,
    /// Empty for as long as each new name sorts after the others, as in most files.
    places: HashTable<u32>,
    hasher: RandomState,
    latest: usize,
}

impl Roster {
    /// The place of `name`, which is added if it is new.
    #[inline]
    pub(super) fn place(&mut self, name: &str) -> usize {
        self.latest = self.find(name).unwrap_or_else(|| {
            self.members.push(Member { name: name.into(), rows: 0, group: None });
            self.members.len() - 1
        });
        self.latest
    }

    #[inline]
    fn find(&mut self, name: &str) -> Option<usize> {
        let Roster { members, places, hasher, latest } = self;
        if places.is_empty() && members.last().is_none_or(|last| *last.name < *name) {
            return None;
        }
        // Names mostly come round in turn, so a guess spares nearly every look-up.
        let is_it = |&at: &usize| members.get(at).is_some_and(|it| *it.name == *name);
        [*latest + 1, *latest, 0].into_iter().find(is_it).or_else(|| {
            let hash_at = |&at: &u32| hasher.hash_one(&*members[at as usize].name);
            for at in places.len() as u32..members.len() as u32 {
                places.insert_unique(hash_at(&at), at, hash_at);
            }
            places.find(hasher.hash_one(name), |&at| is_it(&(at as usize))).map(|&at| at as usize)
        })
    }

    pub(super) fn is_sorted(&self) -> bool {
        self.places.is_empty() || self.members.is_sorted_by(|a, b| a.name < b.name)
    }
}
