/* FILTER(name) for each built-in filter, whose descriptor is name_filter. By folder. */

/* cone_beam */
FILTER(back_projection)
FILTER(conjugate_gradient)
FILTER(displaced_detector)
FILTER(fdk)
FILTER(fdk_weight_projection)
FILTER(fft_ramp)
FILTER(field_of_view)
FILTER(forward_projection)
FILTER(parker_short_scan)
FILTER(project_shepp_logan)
FILTER(raw_to_attenuation)
FILTER(sart)

/* derivatives */
FILTER(backward_difference_divergence)
FILTER(derivative)
FILTER(forward_difference_gradient)
FILTER(gradient)
FILTER(gradient_magnitude)
FILTER(gradient_magnitude_recursive_gaussian)
FILTER(gradient_recursive_gaussian)
FILTER(laplacian)

/* diffusion */
FILTER(curvature_anisotropic_diffusion)
FILTER(curvature_flow)
FILTER(gradient_anisotropic_diffusion)

/* distance */
FILTER(signed_maurer_distance_map)

/* edges */
FILTER(canny_edge_detection)

/* fields */
FILTER(displacement_field_jacobian_determinant)
FILTER(invert_displacement_field)
FILTER(transform_to_displacement_field)

/* fourier */
FILTER(fft_convolution)
FILTER(richardson_lucy_deconvolution)

/* grid */
FILTER(bin_shrink)
FILTER(change_information)
FILTER(constant_pad)
FILTER(crop)
FILTER(dicom_orient)
FILTER(extract)
FILTER(flip)
FILTER(join_series)
FILTER(maximum_projection)
FILTER(mean_projection)
FILTER(mirror_pad)
FILTER(paste)
FILTER(permute_axes)
FILTER(region_of_interest)
FILTER(shrink)
FILTER(wrap_pad)
FILTER(zero_flux_neumann_pad)

/* io */
FILTER(preview)
FILTER(read)
FILTER(write)
FILTER(write_transform)

/* labels */
FILTER(binary_fillhole)
FILTER(connected_component)
FILTER(connected_threshold)
FILTER(relabel_component)

/* level_sets */
FILTER(threshold_segmentation_level_set)

/* measurement */
FILTER(compare)
FILTER(histogram)
FILTER(histogram_matching)
FILTER(label_statistics)
FILTER(minimum_maximum)
FILTER(otsu_threshold)
FILTER(statistics)

/* metadata */
FILTER(copy_metadata)
FILTER(remove_metadata)
FILTER(set_metadata)

/* morphology */
FILTER(binary_contour)
FILTER(binary_dilate)
FILTER(binary_erode)
FILTER(binary_morphological_closing)
FILTER(binary_morphological_opening)
FILTER(grayscale_dilate)
FILTER(grayscale_erode)
FILTER(grayscale_morphological_closing)
FILTER(grayscale_morphological_opening)

/* overlay */
FILTER(label_overlay)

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

/* rank */
FILTER(median)

/* registration */
FILTER(demons_registration)

/* resampling */
FILTER(bspline_transform)
FILTER(compose_transforms)
FILTER(displacement_field_transform)
FILTER(invert_transform)
FILTER(make_transform)
FILTER(resample)
FILTER(warp)

/* smoothing */
FILTER(bilateral)
FILTER(convolution)
FILTER(discrete_gaussian)
FILTER(mean)
FILTER(recursive_gaussian)
FILTER(smoothing_recursive_gaussian)
FILTER(total_variation_denoising)

/* sources */
FILTER(constant)
FILTER(draw_shepp_logan)
