//! The names of the methods and associated functions that the runtime has twins for.

use proc_macro2::Ident;

const RULED: &str = "abs abs_sub acos acosh and_then append arg as_mut_slice as_slice \
    as_slice_memory_order as_slice_memory_order_mut as_slice_mut as_standard_layout asin asinh \
    assign assign_to atan atan2 atanh axis_chunks_iter axis_chunks_iter_mut axis_iter \
    axis_iter_mut axis_windows axis_windows_with_stride back back_mut broadcast call cbrt ceil \
    cis clamp clear clone clone_from clone_from_slice cloned collapse_axis column column_mut \
    columns columns_mut concat conj convert copied copy_from_slice copy_within copysign cos cosh \
    cumprod diag diag_mut diff div_euclid dot drain entry_or_default_mut entry_or_mut \
    exact_chunks exact_chunks_mut exp exp2 exp_m1 expf extend extend_from_slice \
    extend_from_within fdiv field fill finv first first_key_value first_mut flatten \
    flatten_with_order floor fold for_each fract from from_diag from_diag_elem from_elem \
    from_f32 from_f64 \
    from_iter from_polar from_shape from_shape_vec from_vec from_walk from_walk_into front front_mut get \
    get_mut hypot index_axis index_axis_inplace index_axis_move index_axis_mut insert \
    insert_axis insert_axis_inplace into into_back_stepper into_boxed_slice into_diag into_dimensionality into_dyn \
    into_flat into_listed_entries into_mapped_array into_materialised into_occupied into_owned \
    into_raw_vec \
    into_raw_vec_and_offset into_scalar into_shape into_shape_clone into_shape_with_order \
    into_shared into_stepper into_values into_vec inv invert_axis keys l1_norm lanes lanes_mut \
    last last_key_value last_mut len linspace listed_entries ln ln_1p log log10 log2 map map_or \
    mark max mean mean_axis midpoint min mul_add multi_slice_mut new next next_back next_down next_up norm \
    norm_sqr ok ok_or or outer_iter outer_iter_mut permute_axes permuted_axes pop pop_back \
    pop_front pow pow2 powc powf powi powu product product_axis push push_back push_column \
    push_front push_row range reborrow recip reduce rem_euclid remove remove_axis repeat replace \
    reserve reserve_exact resize retain reverse reverse_axes reversed_axes rotate_left \
    rotate_right round round_ties_even row row_mut rows rows_mut scale scaled_add select shape \
    shrink_to_fit signum sin sin_cos sinh slice slice_axis slice_axis_inplace slice_axis_move \
    slice_axis_mut slice_collapse slice_move slice_mut sort_by sort_by_cached_key sort_by_key \
    sort_unstable_by sort_unstable_by_key split_at split_off sqrt squeeze std std_axis sum \
    sum_axis swap swap_axes swap_remove swap_with_slice t take tan tanh then_some to_degrees \
    to_f32 to_f64 to_owned to_polar to_radians to_shape to_shared to_vec tril triu trunc \
    truncate try_from try_into unscale unwrap_or unwrap_or_default values var var_axis view \
    view_mut walk_copied walk_shared walk_stored windows windows_with_stride xor";

const RULED_FOR_MATRICES: &str = "add_scalar cast cholesky clone_owned column_iter column_mean \
    column_sum component_div component_mul copy_from cross cross_matrix determinant diagonal \
    fill_column fill_diagonal fill_row fixed_columns fixed_columns_mut fixed_rows fixed_rows_mut \
    fixed_view fixed_view_mut from_column_slice from_columns from_diagonal from_diagonal_element \
    from_element from_fn from_iterator from_row_slice from_rows inverse l lerp ln_determinant \
    lower_triangle lu magnitude magnitude_squared norm_squared normalize perp row_iter row_mean \
    row_sum set_column set_row solve solve_lower_triangular solve_upper_triangular swap_columns \
    swap_rows to_homogeneous to_scalar tr_mul trace transpose try_inverse try_normalize unpack \
    upper_triangle xy xyz zip_map";

pub fn has_rule(name: &Ident) -> bool {
    super::methods::is_among(name, RULED) || super::methods::is_among(name, RULED_FOR_MATRICES)
}

#[cfg(test)]
#[test]
fn every_twin_of_the_runtime_is_listed() {
    let mut missing = Vec::new();
    for folder in ["rules", "arrays", "matrices", "data"] {
        let folder = format!("{}/../runtime/src/{folder}", env!("CARGO_MANIFEST_DIR"));
        for file in std::fs::read_dir(folder).unwrap() {
            let code = std::fs::read_to_string(file.unwrap().path()).unwrap();
            let words = code.split(|it: char| !it.is_alphanumeric() && it != '_');
            let names = words.filter_map(|word| word.strip_prefix("differentiable_"));
            let is_listed = |name: &&str| {
                [RULED, RULED_FOR_MATRICES, "operator m"].join(" ").split(' ').any(|it| it == *name)
            };
            missing.extend(names.filter(|name| !is_listed(name)).map(String::from));
        }
    }
    assert_eq!(missing, [""; 0]);
}
