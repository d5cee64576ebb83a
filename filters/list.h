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
FILTER(minimum_maximum)
FILTER(statistics)

/* pointwise */
FILTER(abs)
FILTER(add)
FILTER(additive_gaussian_noise)
FILTER(and)
FILTER(binary_threshold)
FILTER(cast)
FILTER(checker_board)
FILTER(clamp)
FILTER(compose)
FILTER(divide)
FILTER(exp)
FILTER(expression)
FILTER(intensity_windowing)
FILTER(invert_intensity)
FILTER(log)
FILTER(mask)
FILTER(maximum)
FILTER(minimum)
FILTER(multiply)
FILTER(normalize)
FILTER(not )
FILTER(or)
FILTER(rescale_intensity)
FILTER(shift_scale)
FILTER(shot_noise)
FILTER(sigmoid)
FILTER(sqrt)
FILTER(square)
FILTER(squared_difference)
FILTER(subtract)
FILTER(threshold)
FILTER(vector_index_selection_cast)
FILTER(vector_magnitude)
FILTER(xor)

/* smoothing */
FILTER(discrete_gaussian)

/* sources */
FILTER(constant)
FILTER(draw_shepp_logan)
