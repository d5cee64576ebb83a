/* What the tests of the algorithms share. The toys are registered. */
#ifndef TESTS_ALGORITHMS_FIXTURE_H
#define TESTS_ALGORITHMS_FIXTURE_H

#include "algorithms/toys.h"
#include "support/images.h"

bool on_cpu(void);
/* Each variant of a kernel costs a compilation, so sim gets only the cases that are `is_sampled`.
 */
bool is_left_out(bool is_sampled);

vxg_info row_info(vxg_type type, int64_t count);
/* Random, with many ties. Floats also have NaNs, infinities and zeros, each of both signs. */
vxg_image *awkward_image(vxg_info info, uint64_t seed);
/* Negative if the first sample comes before the second, in the order of the manual. */
int compare_samples(vxg_type type, const void *first, const void *second);
const char *samples_of(vxg_image *image);
/* The first `count` samples must have the same bits, NaNs too. */
void assert_bits(vxg_image *got, const void *wanted, int64_t count);
/* The output on the test's device must have the bits that the host gives on 1 and on 5 threads. */
vxg_image *run_everywhere(const char *text, vxg_image *in0, vxg_image *in1, vxg_image *in2);

#endif
