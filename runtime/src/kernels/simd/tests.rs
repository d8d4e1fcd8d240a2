//! Every operation on vectors and on lanes, against the same on one float.

use super::{Arithmetic, InstructionSet, Table, with_instructions};
use crate::kernels::lanes::{Lanes, Mask};
use crate::kernels::testing::Random;

fn table<const N: usize>() -> Table<N> {
    let double = core::array::from_fn(|row| 1.0 / (row + 3) as f64);
    Table { double, single: double.map(|it| it as f32) }
}

macro_rules! tests {
    ($module:ident: $F:ident, $Bits:ident) => {
        mod $module {
            use super::*;

            /// Special values, repeats and any bits at all.
            fn float(random: &mut Random) -> $F {
                let special =
                    [0.0, -0.0, 1.0, $F::INFINITY, -$F::INFINITY, $F::NAN, $F::from_bits(3)];
                match random.below(3) {
                    0 => special[random.below(special.len())],
                    1 => random.signed() as $F,
                    _ => $F::from_bits(random.bits() as $Bits),
                }
            }

            #[track_caller]
            fn agree(found: &[$F], expected: impl Fn(usize) -> $F) {
                for (lane, found) in found.iter().enumerate() {
                    let expected = expected(lane);
                    let is_nan = found.is_nan() && expected.is_nan();
                    assert!(is_nan || found.to_bits() == expected.to_bits(), "{found}, {expected}");
                }
            }

            fn check_vectors<S: Arithmetic<$F>>(simd: S, random: &mut Random) {
                let [a, b, c, d] = [(); 4].map(|()| [(); 16].map(|()| float(random)));
                let [p, q, r, s] = [a, b, c, d].map(|it| simd.pack(&it));
                let (i, j) = (a.map($F::to_bits), b.map($F::to_bits));
                let floats = |vector| simd.unpack(vector).as_ref().to_vec();
                agree(&floats(simd.and(p, q)), |n| $F::from_bits(i[n] & j[n]));
                agree(&floats(simd.xor(p, q)), |n| $F::from_bits(i[n] ^ j[n]));
                agree(&floats(simd.add_bits(p, q)), |n| $F::from_bits(i[n].wrapping_add(j[n])));
                agree(&floats(simd.sub_bits(p, q)), |n| $F::from_bits(i[n].wrapping_sub(j[n])));
                agree(&floats(simd.lesser(p, q)), |n| if a[n] < b[n] { a[n] } else { b[n] });
                agree(&floats(simd.greater(p, q)), |n| if a[n] > b[n] { a[n] } else { b[n] });
                agree(&floats(simd.if_less(p, q, r, s)), |n| if a[n] < b[n] { c[n] } else { d[n] });

                let count = random.below($Bits::BITS as usize) as u32;
                agree(&floats(simd.shift_left(p, count)), |n| $F::from_bits(i[n] << count));
                agree(&floats(simd.shift_right(p, count)), |n| $F::from_bits(i[n] >> count));
                let (short, long) = (table::<8>(), table::<16>());
                agree(&floats(simd.look_up(&short, p)), |n| short.$module[i[n] as usize % 8]);
                agree(&floats(simd.look_up(&long, p)), |n| long.$module[i[n] as usize % 16]);
                if let Some(scaled) = simd.scale(p, simd.splat(-2.25)) {
                    agree(&floats(scaled), |n| a[n] / 8.0);
                }

                let (length, mut written) = (random.below(17), b);
                agree(
                    &floats(simd.pack_some(&a[..length])),
                    |n| if n < length { a[n] } else { 0.0 },
                );
                simd.unpack_some(p, &mut written[..length]);
                agree(&written, |n| if n < length.min(S::LANES) { a[n] } else { b[n] });
            }

            fn check_lanes<S: Arithmetic<$F>, const R: usize>(simd: S, random: &mut Random) {
                let [a, b, c] = [(); 3].map(|()| [(); 64].map(|()| float(random)));
                let (same, count) = (Lanes::<$F, S, R>::splat(simd, a[0]), R * S::LANES);
                let [p, q, r] = [a, b, c].map(|it| same.by_lane(|n, _| it[n]));
                let floats = |it: Lanes<$F, S, R>| Vec::from_iter((0..count).map(|n| it.lane(n)));
                agree(&floats(same), |_| a[0]);
                agree(&floats(p + q), |n| a[n] + b[n]);
                agree(&floats(p - q), |n| a[n] - b[n]);
                agree(&floats(p * q), |n| a[n] * b[n]);
                agree(&floats(p / q), |n| a[n] / b[n]);
                agree(&floats(-p), |n| -a[n]);
                agree(&floats(p.abs()), |n| a[n].abs());
                agree(&floats(p.sqrt()), |n| a[n].sqrt());
                agree(&floats(p.map($F::floor)), |n| a[n].floor());
                agree(&floats(p.times_plus(q, r)), |n| {
                    if S::FUSED { a[n].mul_add(b[n], c[n]) } else { a[n] * b[n] + c[n] }
                });

                let mask = random.bits();
                agree(&floats(p.select(mask, q)), |n| if mask >> n & 1 == 1 { a[n] } else { b[n] });
                let holds = |test: fn(&$F, &$F) -> bool| -> Mask {
                    (0..count).map(|n| Mask::from(test(&a[n], &b[n])) << n).sum()
                };
                assert_eq!(p.less(q), holds($F::lt));
                assert_eq!(p.at_most(q), holds($F::le));
                assert_eq!(p.equal(q), holds($F::eq));
                assert_eq!(Lanes::<$F, S, R>::ALL, holds(|_, _| true));
            }

            #[test]
            fn operations_agree_with_those_of_one_float() {
                let random = &mut Random(1);
                for set in InstructionSet::available() {
                    for _ in 0..200 {
                        with_instructions!(set, |simd| {
                            check_vectors(simd, random);
                            check_lanes::<_, 1>(simd, random);
                            check_lanes::<_, 4>(simd, random);
                        })
                    }
                }
            }
        }
    };
}

tests!(single: f32, u32);
tests!(double: f64, u64);
