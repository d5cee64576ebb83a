/* Filters that consist of one hook. */
#ifndef TESTS_PORTING_FIXTURE_H
#define TESTS_PORTING_FIXTURE_H

#include "support/images.h"

#include <voxgraft/filter.h>

/* On the test's device, with `hook` as both data hooks. There is one such filter at a time. */
vxg_filter *filter_of(vxg_hook *hook, vxg_image *input, vxg_info output);
bool is_on_device(void);
int64_t count_of(const vxg_filter *filter, vxg_counter counter);

/* Brings the filter up to date and runs it again, which must allocate, plan and compile nothing. */
void assert_second_run_is_free(vxg_filter *filter);
/* Makes each call to sim fail in turn. A retry must then give `wanted`. */
void assert_survives_failures(vxg_filter *filter, vxg_image *wanted);

#endif
