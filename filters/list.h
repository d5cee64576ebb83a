/* FILTER(name) for each built-in filter, whose descriptor is name_filter. By folder. */

/* derivatives */
FILTER(forward_difference_gradient)
FILTER(gradient_magnitude)

/* io */
FILTER(preview)
FILTER(read)
FILTER(write)

/* measurement */
FILTER(compare)

/* pointwise */
FILTER(binary_threshold)
FILTER(cast)
FILTER(compose)
FILTER(shift_scale)
FILTER(subtract)
FILTER(vector_index_selection_cast)

/* smoothing */
FILTER(discrete_gaussian)

/* sources */
FILTER(draw_shepp_logan)
