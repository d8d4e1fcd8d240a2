//! Generators that show what rand keeps private: the noise in a sample, and a distribution's
//! parameters.

use rand::RngCore;
use rand::rand_core::impls::fill_bytes_via_next;

/// Gives the same bits each time.
#[derive(Clone, Copy)]
pub struct Repeating(pub u64);

impl RngCore for Repeating {
    #[inline]
    fn next_u32(&mut self) -> u32 {
        self.0 as u32
    }

    #[inline]
    fn next_u64(&mut self) -> u64 {
        self.0
    }

    fn fill_bytes(&mut self, bytes: &mut [u8]) {
        fill_bytes_via_next(self, bytes);
    }
}

/// Passes on what a generator gives, and keeps its last word.
pub struct Watched<'r, R: ?Sized> {
    pub generator: &'r mut R,
    pub last: Repeating,
}

impl<R: RngCore + ?Sized> RngCore for Watched<'_, R> {
    #[inline]
    fn next_u32(&mut self) -> u32 {
        self.last.0 = self.generator.next_u32().into();
        self.last.next_u32()
    }

    #[inline]
    fn next_u64(&mut self) -> u64 {
        self.last.0 = self.generator.next_u64();
        self.last.0
    }

    fn fill_bytes(&mut self, bytes: &mut [u8]) {
        self.generator.fill_bytes(bytes);
    }
}
