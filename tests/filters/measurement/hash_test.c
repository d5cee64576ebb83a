#include "support/images.h"

static const char *digest_of(vxg_filter *filter)
{
    assert_ok(vxg_update(filter));
    return vxg_object_data(vxg_output_object(filter, "hash"), &vxg_text_type);
}

START_TEST(gives_the_digests_of_abc)
{
    vxg_image *in = IMAGE(VXG_U8, "3", 'a', 'b', 'c');
    ck_assert_str_eq(digest_of(BUILD("hash", in)), "a9993e364706816aba3e25717850c26c9cd0d89d");
    ck_assert_str_eq(digest_of(BUILD("hash md5", in)), "900150983cd24fb0d6963f7d28e17f72");
}
END_TEST

TESTS(hash)
{
    ADD(gives_the_digests_of_abc);
}
