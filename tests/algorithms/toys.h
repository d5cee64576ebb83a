/* Small filters on <voxgraft/algorithms.h>, which the tests and the benchmark register.
 *
 *     toy_scan inclusive= output_pixel_type=    measures `total`
 *     toy_sort falling= count=                  keys, and in1 or the indices as output 1
 *     toy_sort_keys                             without values
 *     toy_compact room= output_pixel_type=      in1 or the indices; measures `count`
 *     toy_reconstruct full= erode=              in0 is the marker, and in1 the mask
 *     toy_grow full= lower= upper=              in0 has the seeds, as u8, and in1 the intensities
 *     toy_march                                 in0 has the seeds' times, and in1 the speeds
 *     toy_flood full=                           in0 has the markers, and in1 the heights
 *
 * The last two start from the times or keys in in2.
 */
#ifndef TESTS_ALGORITHMS_TOYS_H
#define TESTS_ALGORITHMS_TOYS_H

#include <voxgraft/algorithms.h>

vxg_status register_algorithm_toys(void);

#endif
