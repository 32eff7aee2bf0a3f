//! Random streams. Each derives from the seed and from names and dates, never from the order of
//! work, so results are the same on any number of threads.

use rand::SeedableRng;
use rand_distr::{Distribution, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus;

/// The seed of the substream `part`, by SplitMix64's finaliser.
pub(crate) fn mix(seed: u64, part: u64) -> u64 {
    let mut z = seed.rotate_left(23).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(part) ^ !0;
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// The seed of the substream called `name`.
pub(crate) fn mix_name(seed: u64, name: &str) -> u64 {
    name.bytes().fold(mix(seed, name.len() as u64), |seed, byte| mix(seed, byte.into()))
}

/// Standard normal draws. A longer run starts with the shorter one.
pub(crate) fn normals(seed: u64, count: usize) -> Vec<f64> {
    StandardNormal.sample_iter(Xoshiro256PlusPlus::seed_from_u64(seed)).take(count).collect()
}

/// A whole number below `limit`, from a seed that has been mixed.
pub(crate) fn below(seed: u64, limit: usize) -> usize {
    ((u128::from(seed) * limit as u128) >> 64) as usize
}
