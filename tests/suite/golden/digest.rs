//! Hashing results field by field, so that a struct may gain fields and keep its hash.

/// 64-bit FNV-1a over little-endian words. The standard library's hashers may change between
/// versions of Rust.
pub struct Digest(u64);

impl Digest {
    pub fn of(value: &impl Hashed) -> u64 {
        let mut digest = Self(0xcbf2_9ce4_8422_2325);
        value.feed(&mut digest);
        digest.0
    }

    pub fn add(&mut self, value: &(impl Hashed + ?Sized)) -> &mut Self {
        value.feed(self);
        self
    }

    fn add_word(&mut self, word: i128) {
        for byte in (word as u64).to_le_bytes() {
            self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        }
    }
}

/// A result, or a part of one. Each job's module implements this for its own results.
pub trait Hashed {
    fn feed(&self, digest: &mut Digest);
}

macro_rules! hashed_as_word {
    ($($integer:ty),*) => {$(
        impl Hashed for $integer {
            fn feed(&self, digest: &mut Digest) {
                digest.add_word((*self).into());
            }
        }
    )*};
}

hashed_as_word!(bool, u8, u16, i16, u32, u64);

impl Hashed for f32 {
    fn feed(&self, digest: &mut Digest) {
        digest.add(&self.to_bits());
    }
}

impl<T: Hashed + ?Sized> Hashed for &T {
    fn feed(&self, digest: &mut Digest) {
        (**self).feed(digest);
    }
}

impl<T: Hashed> Hashed for [T] {
    fn feed(&self, digest: &mut Digest) {
        digest.add(&(self.len() as u64));
        self.iter().for_each(|item| item.feed(digest));
    }
}

impl<T: Hashed> Hashed for Vec<T> {
    fn feed(&self, digest: &mut Digest) {
        digest.add(self.as_slice());
    }
}

impl<T: Hashed> Hashed for Option<T> {
    fn feed(&self, digest: &mut Digest) {
        digest.add(self.as_slice());
    }
}

impl Hashed for mvflow::Size {
    fn feed(&self, digest: &mut Digest) {
        digest.add(&self.width).add(&self.height);
    }
}

impl Hashed for mvflow::Point {
    fn feed(&self, digest: &mut Digest) {
        digest.add(&self.x).add(&self.y);
    }
}

impl Hashed for mvflow::PlaneBuf {
    fn feed(&self, digest: &mut Digest) {
        digest.add(&self.size()).add(self.pixels());
    }
}
