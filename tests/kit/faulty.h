/* A filter that adds 1 to each voxel, and makes the one defect that it is told to. */
#ifndef TESTS_FAULTY_H
#define TESTS_FAULTY_H

#include <voxgraft/filter.h>

/* Registers it as "faulty", with the parameter `defect`. The test may change the descriptor. */
vxg_filter_type *register_faulty(const char *example);

#endif
