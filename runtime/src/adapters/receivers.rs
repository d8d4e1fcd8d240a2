//! How each library method that has a rule takes its receiver.
//!
//! The types are those on which the library defines the method, wherever its twin may be.

use crate::linear::proofs::any_value;
use crate::linear::proofs::lookup::{Library, Present};
use crate::linear::twins::call::{Reads, Takes, Writes};
use alloc::collections::{BTreeMap, VecDeque};
use alloc::vec::Vec;
#[cfg(feature = "nalgebra")]
use nalgebra::{DefaultAllocator, allocator::Allocator};

/// The companion of a `&mut self` method takes `&self`, since `&mut` is where its absence is found.
macro_rules! receivers {
    ([$($more:item)*] $(
        $(#[$attribute:meta])*
        $Name:ident[$($generics:tt)*] for $ty:ty $(where [$($bounds:tt)*])? {
            $(takes: $($taking:ident)+;)? $(reads: $($reading:ident)+;)? $(writes: $($writing:ident)+;)?
        }
    )*) => {$(
        $(#[$attribute])*
        pullback_macros::hidden_names! {
            pub trait $Name {
                $($(fn #receiver $taking(self) -> Present<Takes, Library> where Self: Sized { any_value() })+)?
                $($(fn #receiver $reading(&self) -> Present<Reads, Library> { any_value() })+)?
                $($(fn #receiver $writing(&self) -> Present<Writes, Library> { any_value() })+)?
            }

            impl<$($generics)*> $Name for $ty where $($($bounds)*)? {}
        }
    )*
        /// Without their names, which would hide the user's.
        pub mod all {
            $($(#[$attribute])* pub use super::$Name as _;)*
            $($more)*
        }
    };
}

receivers! {
    [
        #[cfg(feature = "nalgebra")]
        pub use crate::adapters::geometry::methods::*;
        #[cfg(feature = "glam")]
        pub use crate::adapters::glam::methods::*;
    ]
    Floats[F: num_traits::Float] for F {
        takes: recip sqrt cbrt powf powi mul_add midpoint exp exp2 exp_m1 ln ln_1p log2 log10 log
            sin cos tan sin_cos asin acos atan atan2 to_degrees to_radians sinh cosh tanh asinh
            acosh atanh fract next_up next_down abs abs_sub copysign hypot rem_euclid div_euclid max
            min clamp floor ceil round round_ties_even trunc signum;
    }
    Complexes[F] for num_complex::Complex<F> {
        takes: acos acosh arg asin asinh atan atanh cbrt cos cosh exp exp2 expf fdiv finv ln log
            log10 log2 norm powc powf sin sinh sqrt tan tanh to_polar;
        reads: conj inv l1_norm norm_sqr powi powu scale unscale;
    }
    Slices[T] for [T] {
        reads: array_windows as_chunks as_rchunks chunks chunks_exact concat first first_chunk get
            iter last last_chunk par_chunks par_chunks_exact par_rchunks par_windows rchunks
            rchunks_exact repeat split_at split_first split_first_chunk split_last split_last_chunk to_vec
            windows;
        writes: as_chunks_mut as_rchunks_mut chunks_exact_mut chunks_mut clone_from_slice
            copy_from_slice copy_within fill fill_with first_chunk_mut first_mut get_disjoint_mut
            get_mut iter_mut last_chunk_mut last_mut rchunks_exact_mut rchunks_mut reverse
            rotate_left rotate_right select_nth_unstable_by select_nth_unstable_by_key sort_by
            sort_by_cached_key sort_by_key sort_unstable_by sort_unstable_by_key split_at_mut
            split_first_chunk_mut split_first_mut split_last_chunk_mut split_last_mut swap
            swap_with_slice par_chunks_exact_mut par_chunks_mut par_rchunks_mut par_sort_by
            par_sort_by_cached_key par_sort_by_key;
    }
    SlicesOfArrays[T, const N: usize] for [[T; N]] {
        reads: as_flattened;
        writes: as_flattened_mut;
    }
    VectorsOfArrays[T, const N: usize] for Vec<[T; N]> {
        takes: into_flattened;
    }
    Arrays[T, const N: usize] for [T; N] {
        takes: map;
        reads: as_slice;
        writes: as_mut_slice;
    }
    Vectors[T] for Vec<T> {
        takes: into_boxed_slice;
        reads: as_slice;
        writes: append as_mut_slice clear drain extend extend_from_slice extend_from_within insert
            pop push remove reserve reserve_exact resize resize_with retain shrink_to_fit split_off
            swap_remove truncate;
    }
    #[cfg(feature = "smallvec")]
    SmallVectors[A: smallvec::Array] for smallvec::SmallVec<A> {
        takes: into_vec;
        reads: as_slice;
        writes: as_mut_slice clear drain extend extend_from_slice insert pop push remove reserve
            reserve_exact resize resize_with retain shrink_to_fit swap_remove truncate append;
    }
    #[cfg(feature = "arrayvec")]
    ArrayVectors[T, const N: usize] for arrayvec::ArrayVec<T, N> {
        reads: as_slice;
        writes: as_mut_slice clear drain extend insert pop push remove retain swap_remove truncate;
    }
    #[cfg(feature = "rand_distr")]
    Distributions[D: crate::adapters::sampling::Reparameterised] for D {
        reads: sample;
    }
    #[cfg(feature = "rand_distr")]
    Normals[F: num_traits::Float] for rand_distr::Normal<F>
        where [rand_distr::StandardNormal: rand_distr::Distribution<F>] {
        reads: from_zscore mean std_dev;
    }
    Queues[T] for VecDeque<T> {
        reads: back front get iter;
        writes: back_mut clear drain extend front_mut get_mut insert iter_mut pop_back pop_front
            push_back push_front remove rotate_left rotate_right swap truncate;
    }
    Options[T] for Option<T> {
        takes: and_then cloned copied expect filter is_none_or is_some_and map map_or map_or_else
            ok_or ok_or_else or or_else unwrap unwrap_or unwrap_or_default unwrap_or_else xor zip;
        reads: as_deref as_ref iter;
        writes: as_deref_mut as_mut iter_mut replace take;
    }
    Results[T, E] for Result<T, E> {
        takes: and_then expect map map_err map_or map_or_else ok unwrap unwrap_or unwrap_or_default
            unwrap_or_else;
        reads: as_ref;
        writes: as_mut;
    }
    Iterators[I: Iterator] for I {
        writes: all any find find_map next next_back nth position rfind try_fold try_for_each;
    }
    LentIterators[I: Iterator] for &mut I {
        takes: all any find find_map next next_back nth position rfind try_fold try_for_each;
    }
    Truths[] for bool {
        takes: then then_some;
    }
    OrderedMaps[K, V] for BTreeMap<K, V> {
        takes: into_values;
        reads: first_key_value get iter keys last_key_value values;
        writes: clear entry get_mut insert iter_mut remove values_mut;
    }
    #[cfg(feature = "std")]
    HashMaps[K, V, S] for std::collections::HashMap<K, V, S> {
        takes: into_values;
        reads: get iter keys values;
        writes: clear entry get_mut insert iter_mut remove values_mut;
    }
    #[cfg(feature = "ndarray")]
    ArrayBases[S: ndarray::RawData, D] for ndarray::ArrayBase<S, D> {
        takes: index_axis_move insert_axis into_diag into_dimensionality into_dyn into_flat
            into_owned into_raw_vec into_raw_vec_and_offset into_scalar into_shape into_shape_clone
            into_shape_with_order into_shared mapv_into mapv_into_any permuted_axes reborrow
            remove_axis reversed_axes slice_axis_move slice_move split_at squeeze;
        reads: to_shared;
        writes: append as_slice_memory_order_mut as_slice_mut collapse_axis index_axis_inplace
            insert_axis_inplace invert_axis permute_axes push push_column push_row reverse_axes
            slice_axis_inplace slice_collapse swap_axes;
    }
    #[cfg(feature = "ndarray")]
    ArrayRefs[A, D] for ndarray::ArrayRef<A, D> {
        reads: abs acos acosh as_slice as_slice_memory_order as_standard_layout asin asinh assign_to
            atan atanh axis_chunks_iter axis_iter axis_windows axis_windows_with_stride broadcast
            cbrt ceil clamp column columns cos cosh cumprod diag diff dot exact_chunks exp exp2
            exp_m1 first flatten flatten_with_order floor fold fold_axis for_each fract get hypot
            index_axis indexed_iter iter lanes last ln ln_1p log log10 log2 map map_axis mapv mean
            mean_axis outer_iter pow2 powf powi product product_axis recip round row rows select
            signum sin sinh slice slice_axis sqrt std std_axis sum sum_axis t tan tanh to_degrees
            to_radians to_shape to_vec tril triu trunc var var_axis view windows
            windows_with_stride slice_each_axis;
        writes: accumulate_axis_inplace as_slice_memory_order_mut as_slice_mut assign
            axis_chunks_iter_mut axis_iter_mut column_mut columns_mut diag_mut exact_chunks_mut fill
            first_mut get_mut index_axis_mut indexed_iter_mut iter_mut lanes_mut last_mut
            map_axis_mut map_inplace map_mut mapv_inplace multi_slice_mut outer_iter_mut row_mut
            rows_mut scaled_add slice_axis_mut slice_each_axis_mut slice_mut swap view_mut
            zip_mut_with par_map_inplace par_mapv_inplace;
    }
    #[cfg(feature = "ndarray")]
    ArrayViews[A, D] for ndarray::ArrayView<'_, A, D> {
        reads: to_slice to_slice_memory_order;
    }
    #[cfg(feature = "ndarray")]
    Folds[T] for ndarray::FoldWhile<T> {
        takes: into_inner;
        reads: is_done;
    }
    #[cfg(feature = "nalgebra")]
    Matrices[T, R, C, S] for nalgebra::Matrix<T, R, C, S> {
        takes: cast cholesky into_owned lu try_inverse;
        reads: abs add_scalar as_slice clone_owned column column_iter column_mean column_sum columns
            component_div component_mul cross cross_matrix determinant diagonal dot fixed_columns
            fixed_rows fixed_view fold get iter lerp lower_triangle magnitude magnitude_squared map
            max mean min norm norm_squared normalize perp product push row row_iter row_mean row_sum
            rows scale solve_lower_triangular solve_upper_triangular sum to_homogeneous to_scalar
            tr_mul trace transpose try_normalize unscale upper_triangle view xy xyz zip_map;
        writes: as_mut_slice column_mut columns_mut copy_from copy_from_slice fill fill_column
            fill_diagonal fill_row fixed_columns_mut fixed_rows_mut fixed_view_mut get_mut iter_mut
            row_mut rows_mut set_column set_row swap swap_columns swap_rows view_mut
            column_iter_mut row_iter_mut;
    }
    #[cfg(feature = "nalgebra")]
    Points[T: nalgebra::Scalar, const D: usize] for nalgebra::Point<T, D> {
        takes: cast;
        reads: iter map to_homogeneous;
        writes: iter_mut;
    }
    #[cfg(feature = "nalgebra")]
    CholeskyFactors[T: nalgebra::SimdComplexField, D: nalgebra::Dim] for nalgebra::Cholesky<T, D>
        where [DefaultAllocator: Allocator<D, D>] {
        takes: unpack;
        reads: determinant inverse l ln_determinant solve;
    }
    #[cfg(feature = "nalgebra")]
    LuFactors[T: nalgebra::ComplexField, D: nalgebra::DimMin<D>] for nalgebra::LU<T, D, D>
        where [DefaultAllocator: Allocator<D, D> + Allocator<nalgebra::DimMinimum<D, D>>] {
        reads: determinant solve try_inverse;
    }
}

/// For generic code whose bounds make these `Signed`'s on a reference. They mean the same.
pub mod signed {
    use super::{Library, Present, Reads, any_value};

    receivers! {
        []
        SignedNumbers[F: num_traits::Signed] for F {
            reads: abs abs_sub signum;
        }
    }
}
