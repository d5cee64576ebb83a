/* Making and comparing files. Names are relative to the running test's folder. */
#ifndef TESTS_IO_FIXTURE_H
#define TESTS_IO_FIXTURE_H

#include "support/images.h"

#include <voxgraft/file.h>

typedef struct picture {
    vxg_info info;
    void *voxels;
} picture;

typedef struct bytes {
    char *at;
    size_t count;
} bytes;

/* What these give lasts until the test ends. */
/* Arbitrary values on a turned grid of 5 x 4 x 3 x 2, or its first axes. */
picture make_picture(vxg_type type, int dimension, int64_t components);
/* The same with axes that are reversed, but not turned. */
picture upright(picture image);
/* Bytes of one value, in a volume whose width follows from that value. */
enum { FLAT_SLICES = 3 };
picture flat_picture(int value);
/* Also checks that reading slice by slice, forwards and backwards, gives the same voxels. */
picture load_with(const char *name, const vxg_file_options *options);
picture load(const char *name);
bytes get_file(const char *name);

void save(const char *name, picture image, unsigned flags);
vxg_status try_save(const char *name, picture image);
int count_files(const char *folder);

/* Opens the file and closes it again. */
vxg_status try_open(const char *name);
void assert_same_voxels(picture got, picture wanted);
/* The file holds flat_picture(value). */
void assert_flat(const char *name, int value);
void assert_same_grid(const vxg_info *got, const vxg_info *wanted, double tolerance);

/* Adds the test, or a skip if the build lacks a library. */
#define ADD_IF(have, test, count)                                                                  \
    ((have) ? ADD_LOOP(test, count) : ADD_SKIPPED(test, "built without the format's library"))

/* Makes a locale named "commas", and switches to it. */
void use_decimal_commas(void);
bool can_make_locales(void);
#define ADD_WITH_COMMAS(test)                                                                      \
    (can_make_locales() ? ADD(test) : ADD_SKIPPED(test, "localedef is missing"))

#endif
